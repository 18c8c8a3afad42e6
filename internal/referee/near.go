package referee

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// nearTests ranks a suite's test files by how close they are to the change, and
// says how many are close at all.
func (e *evidence) nearTests(suite config.Suite, base testrun.Report) (files []string, near int) {
	const failing, changed, related, far = 0, 1, 2, 3
	ranks, stems, dirs := map[string]int{}, map[string]bool{}, map[string]bool{}
	for _, source := range e.sources() {
		stems[subject(source)], dirs[path.Dir(source)] = true, true
	}
	note := func(file string, rank int) {
		if old, known := ranks[file]; !known || rank < old {
			ranks[file] = rank
		}
	}
	for _, test := range base.Tests {
		switch {
		case test.Status == testrun.Failed:
			note(test.File, failing)
		case stems[subject(test.File)] || dirs[path.Dir(test.File)]:
			note(test.File, related)
		default:
			note(test.File, far)
		}
	}
	for _, b := range base.Breaks() {
		note(b.Path, failing)
	}
	for _, change := range e.changes {
		if change.New.Regular() && testrun.Within(suite.Dir, change.Path) && project.MayHoldTests(change.Path) {
			note(change.Path, changed)
		}
	}
	for file, rank := range ranks {
		files = append(files, file)
		if rank < far {
			near++
		}
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Or(cmp.Compare(ranks[a], ranks[b]), cmp.Compare(a, b)) })
	return files, near
}

// subject returns what a file is about: "cart" for cart.go and test_cart.py alike.
func subject(file string) string {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(file)), ".")
	return strings.Trim(strings.TrimSuffix(strings.TrimPrefix(name, "test"), "test"), "_-")
}

// authored returns the file in the tree that a test file is, or was compiled from.
func (l *listing) authored(file string) string {
	if l.has(file) || !syntax.LanguageOf(file).Script() {
		return file
	}
	for _, source := range l.files {
		if compiledFrom(file, source.Path) && project.MayHoldTests(source.Path) {
			return source.Path
		}
	}
	return ""
}

func compiledFrom(built, source string) bool {
	return strings.HasSuffix(built, "js") && strings.HasSuffix(source, "ts") && strings.TrimSuffix(path.Base(built), "js") == strings.TrimSuffix(path.Base(source), "ts")
}
