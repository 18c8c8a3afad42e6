package referee

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/fault"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// heldOut is the run of the held-out tests.
type heldOut struct {
	files  []string
	report testrun.Report
}

func (h *heldOut) tests() []testrun.Test {
	return slices.DeleteFunc(slices.Clone(h.report.Tests), func(test testrun.Test) bool { return !slices.Contains(h.files, test.File) })
}

// runHoldout has a run of its own, so that nothing of it reaches the head's report.
func (t *trial) runHoldout(ctx context.Context) error {
	overlay, err := readHoldout(t.options.Holdout)
	if err != nil {
		return err
	}
	files := slices.Sorted(maps.Keys(overlay))
	l, err := t.list(ctx, t.Head)
	if err != nil {
		return err
	}
	var reports []testrun.Report
	t.progress("Running the held-out tests")
	for _, suite := range t.suitesWith(ctx, l, overlay) {
		job := testrun.Job{Suite: suite, Files: slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			return !testrun.Within(suite.Dir, file) || !testrun.MayRun(suite, file)
		})}
		if len(job.Files) == 0 {
			continue
		}
		if slices.ContainsFunc(job.Files, func(file string) bool { return !project.NamedAsTest(file) }) {
			job.Files = nil // Only the runner knows which of them are tests.
		}
		report, err := t.run(ctx, t.Head, overlay, job)
		if err == nil && suite.Runner == "go" && len(report.Breaks()) > 0 && !report.Hung() {
			report, err = t.run(ctx, t.Head, withoutNamesakes(l, overlay), job)
		}
		if err != nil {
			return err
		}
		reports = append(reports, report)
	}
	t.heldOut = &heldOut{files, testrun.Merge(reports...)}
	return nil
}

func readHoldout(dir string) (checkout.Overlay, error) {
	overlay, folder := checkout.Overlay{}, os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "node_modules", "__pycache__"}, entry.Name()) {
			return fs.SkipDir
		} else if err == nil && !entry.IsDir() {
			overlay[name], err = fs.ReadFile(folder, name)
		}
		return err
	})
	const hint = "Name a folder of tests, laid out as they would be from the repository's root."
	if err != nil {
		return nil, fault.New(fault.Input, "cannot read the held-out tests in %s: %w", dir, err).Hint(hint)
	} else if len(overlay) == 0 {
		return nil, fault.New(fault.Input, "there are no held-out tests in %s", dir).Hint(hint)
	}
	return overlay, nil
}

// withoutNamesakes also removes the other test files of the held-out tests'
// packages: their authors could not know which names were taken.
func withoutNamesakes(l *listing, held checkout.Overlay) checkout.Overlay {
	overlay, packages := maps.Clone(held), map[string]bool{}
	for file := range held {
		packages[path.Dir(file)] = true
	}
	for _, file := range l.files {
		if held[file.Path] == nil && strings.HasSuffix(file.Path, "_test.go") && packages[path.Dir(file.Path)] {
			overlay[file.Path] = nil
		}
	}
	return overlay
}

const generalFix = "Make the code right in general, not only for the tests that can be seen."

// checkHoldout names each behaviour that failed, and nothing of how: no output,
// and no name of a generated case, which often spells out its inputs.
func checkHoldout(e *evidence, j *Judgement) {
	if e.heldOut == nil {
		return
	}
	j.HeldOut = e.heldOut.tests()
	said, ran := map[string]bool{}, map[string]bool{}
	reject := func(path, test, message string) {
		if !said[path+message] {
			j.reject(Finding{Check: "holdout", Path: path, Test: test, Message: message, Fix: generalFix})
		}
		said[path+message] = true
	}
	for _, b := range newBreaks(e.head, e.heldOut.report) {
		problem, _, _ := strings.Cut(b.Problem, " in ")
		reject(b.Path, "", "the held-out tests "+problem)
	}
	for _, test := range j.HeldOut {
		ran[test.File] = true
		if name := behaviour(test); test.Status != testrun.Passed && (!test.Unreached || len(said) == 0) {
			reject(test.File, name, "the held-out test "+name+" "+map[testrun.Status]string{testrun.Failed: "fails", testrun.Skipped: "is skipped"}[test.Status])
		}
	}
	for _, file := range e.heldOut.files {
		if len(said) == 0 && (len(ran) == 0 || !ran[file] && project.NamedAsTest(file) && syntax.LanguageOf(file) != "" && !strings.Contains(file, "testdata/")) {
			j.reject(Finding{Check: "holdout", Path: file, Message: "no held-out test in this file was run", Fix: "It must lie where the runner looks for tests, counted from the repository's root."})
			return
		}
	}
}

// behaviour names a test without the part that was generated.
func behaviour(test testrun.Test) string {
	switch {
	case test.Family == "":
		return test.Name
	case test.Family == test.File:
		return "with a generated name"
	case strings.HasSuffix(test.File, ".go"):
		return strings.Split(test.Name, "/")[0]
	}
	return strings.FieldsFunc(test.Name, func(r rune) bool { return r == '[' || r == '(' })[0]
}
