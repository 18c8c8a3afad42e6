package referee

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/referee/faults"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// IsSlow reports whether a suite is worth running in part, given tests.select_after.
func IsSlow(report testrun.Report, selectAfter time.Duration) bool {
	return selectAfter > 0 && len(report.Runs) == 1 && report.Runs[0].Took >= selectAfter
}

// mayRecord leaves out a test author's step, whose failures should read as they do without probes.
func (q *inquiry) mayRecord(suite config.Suite) bool {
	return !q.demands.authors && testrun.Records(suite)
}

func (q *inquiry) hasRecord(suite config.Suite) bool {
	return q.run(Experiment{Action: FindRecord, Why: "Looking for a record of which code each test runs", Version: Version{Code: q.Head}, Suite: suite}).Recorded
}

// records reports whether the head's run notes which tests reach which functions. A quick
// suite does so only at a person's first check, so that one with --affected can follow.
func (q *inquiry) records(suite config.Suite, base testrun.Report) bool {
	switch {
	case !q.mayRecord(suite):
		return false
	case q.demands.everything && q.Selecting == "" && !q.ForPerson: // A run's last verdict is on the code as it is.
		return false
	case q.Selecting == Always, IsSlow(base, q.change().SelectAfter):
		return true
	}
	return q.ForPerson && q.change().SelectAfter > 0 && !q.hasRecord(suite)
}

// selectsByRecord reports whether a record says which of a suite's tests have to run.
func (q *inquiry) selectsByRecord(suite config.Suite, base testrun.Report) bool {
	if !q.mayRecord(suite) || q.demands.everything && q.Selecting == "" {
		return false
	}
	return (q.Selecting == Always || IsSlow(base, q.change().SelectAfter)) && q.hasRecord(suite)
}

// selectByImports returns the test files that a step has to run of a slow suite that has no record, or nil for all.
// A test author's step runs those that it touched, and any other those that import what it changed.
func (q *inquiry) selectByImports(suite config.Suite, base testrun.Report) []string {
	if q.demands.everything || testrun.InBrowser(suite) || !q.worthSelecting(suite, base) {
		return nil
	}
	var changed []string
	for _, file := range q.change().Files {
		name := file.Path
		switch {
		case project.IsMigration(name): // No test imports one, and any may need it.
			return nil
		case slices.Contains(q.Documents, name), !Covers(suite, name):
		case path.Ext(name) == ".md" && !project.IsTest(name):
		case !file.New.Regular(), !testrun.MayRun(suite, name), project.IsSetting(name):
			return nil
		case !q.demands.authors, project.IsTest(name), project.MayHoldTests(name):
			changed = append(changed, name)
		}
	}
	found := q.run(Experiment{Action: FindAffected, Why: "Finding the tests that the change can affect", Suite: suite, Files: changed, Before: base.Tests})
	governs := func(name string) bool { return project.IsSetting(name) || project.LoadsByItself(name) }
	if found.All || slices.ContainsFunc(found.Files, governs) {
		return nil
	}
	awaited := setOf(slices.Concat(q.MustPass, q.SeenRed))
	files := filesOf(filter(base.Tests, func(test testrun.Test) bool { return awaited[test.ID] || RunsWith(found.Files, test.File) }))
	files = append(files, filter(found.Files, func(name string) bool { return project.MayHoldTests(name) && testrun.Within(suite.Dir, name) })...)
	slices.Sort(files)
	return slices.Compact(files)
}

func (q *inquiry) worthSelecting(suite config.Suite, base testrun.Report) bool {
	return IsSlow(base, q.change().SelectAfter) && len(base.Breaks()) == 0 && testrun.Selects(suite)
}

// RunsWith reports whether a file is among some, or in Go, in the package of one.
func RunsWith(files []string, file string) bool {
	byFolder := syntax.LanguageOf(file).Traits().ByFolder
	return slices.ContainsFunc(files, func(other string) bool {
		return other == file || byFolder && path.Dir(other) == path.Dir(file)
	})
}

// WithUnselected completes the report of some files with what the base's says of the rest.
func WithUnselected(report, base testrun.Report, files []string) testrun.Report {
	ran := index(report)
	rest := filter(base.Tests, func(test testrun.Test) bool { return !ran.has(test.ID) && !RunsWith(files, test.File) })
	report.Tests, report.Runs = slices.Concat(report.Tests, rest), slices.Clone(report.Runs)
	for i := range report.Runs {
		report.Runs[i].Took = base.Runs[0].Took
	}
	return report
}

// nearTests ranks a suite's test files by how close they are to the change, and says how many are close at all.
func (q *inquiry) nearTests(suite config.Suite, report testrun.Report) (files []string, near int) {
	const failing, changed, related, far = 0, 1, 2, 3
	ranks, subjects, dirs := map[string]int{}, map[string]bool{}, map[string]bool{}
	for _, source := range q.sources() {
		subjects[faults.Subject(source)], dirs[path.Dir(source)] = true, true
	}
	note := func(file string, rank int) {
		if old, known := ranks[file]; !known || rank < old {
			ranks[file] = rank
		}
	}
	for _, file := range filesOf(report.Tests) {
		if subjects[faults.Subject(file)] || dirs[path.Dir(file)] {
			note(file, related)
		} else {
			note(file, far)
		}
	}
	for _, test := range filter(report.Tests, failed) {
		note(test.File, failing)
	}
	for _, b := range report.Breaks() {
		note(b.Path, failing)
	}
	for _, file := range q.change().Files {
		if file.New.Regular() && testrun.Within(suite.Dir, file.Path) && project.MayHoldTests(file.Path) {
			note(file.Path, changed)
		}
	}
	for file, rank := range ranks {
		files = append(files, file)
		if rank < far {
			near++
		}
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Or(cmp.Compare(ranks[a], ranks[b]), strings.Compare(a, b)) })
	return files, near
}
