package referee

import (
	"path"
	"slices"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/referee/faults"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file spares a suite the whole run without what was added to its tests. An old test can owe
// its pass to an addition only if the addition can affect it, and it would otherwise fail: because it
// did at the base, or because it ran changed code there. A run of those alone can only clear a change.
// If one of them fails, the whole suite runs, and only that run can accuse.

// needsNoAdditions reports whether a suite's old tests are known to pass without the additions.
func (q *inquiry) needsNoAdditions(s *suiteRun, unaided Version) bool {
	additions := q.change().Additions
	if !q.reachesInto(additions, s.Suite) {
		return true
	}
	if q.runs().atBase(s.Suite) == nil || len(s.base.Breaks()) > 0 {
		return false
	}
	if q.restoresBase(additions) && s.base.Green() {
		return true
	}
	if !q.mayRunPart(s.Suite) || len(s.written) > 0 {
		return false
	}
	old := q.oldPassing(s)
	suspects := q.atRisk(s, unaided, q.withinReachOfAdditions(s, old))
	if len(suspects) == len(old) {
		return false
	}
	x := q.unaidedRun(s.Suite, unaided, suspects)
	return len(x.Files) == 0 || allPass(suspects, q.run(x).Report)
}

func (q *inquiry) unaidedRun(suite config.Suite, unaided Version, suspects []testrun.Test) Experiment {
	why := "Running " + text.Count(len(suspects), "old test") + " without what was added to the tests"
	x := onlyTests(Experiment{Action: RunTests, Why: why, Version: unaided, Suite: suite}, suspects)
	if !testrun.Language(suite).Traits().ByFolder {
		x.Names = nil
		return x
	}
	// A package must also compile without them, even if none of its tests need run.
	x.Files = append(x.Files, filter(workspace.Paths(q.change().Additions), project.NamedAsTest)...)
	if x.Names = append(x.Names, q.change().Mark); len(x.Names) > mostNames {
		x.Names = nil
	}
	return x
}

// restoresBase reports whether some changes, laid over the head, give the base.
func (q *inquiry) restoresBase(undoing []workspace.Change) bool {
	return slices.EqualFunc(undoing, q.change().Files, func(undo, change workspace.Change) bool {
		return undo.Path == change.Path && undo.New == change.Old
	})
}

func allPass(some []testrun.Test, report testrun.Report) bool {
	if len(realBreaks(report.Breaks())) > 0 || slices.ContainsFunc(report.Tests, failed) {
		return false
	}
	ran := index(report)
	return every(some, func(test testrun.Test) bool { return ran.status(test.ID) == testrun.Passed })
}

// oldPassing lists, as the base had them, the locked tests that pass on the head.
func (q *inquiry) oldPassing(s *suiteRun) (old []testrun.Test) {
	for _, test := range s.Report.Tests {
		if was, known := q.census().before.find(test.ID); known && passed(test) && !skipped(was) && !q.frees(was.File) {
			old = append(old, was)
		}
	}
	return old
}

// withinReachOfAdditions picks the tests that the additions can affect. Where a runner
// keeps files apart, a file of tests reaches only its package and the files that import it.
func (q *inquiry) withinReachOfAdditions(s *suiteRun, all []testrun.Test) []testrun.Test {
	added := workspace.Paths(q.change().Additions)
	if !testrun.Isolated(s.Suite) || !every(added, project.HoldsTests) {
		return all
	}
	if testrun.Language(s.Suite).Traits().ByFolder { // Nothing can import a package's tests.
		return inFiles(all, added)
	}
	return q.affectedBy(s, added, all)
}

// atRisk picks the tests that could fail on the head's code.
func (q *inquiry) atRisk(s *suiteRun, unaided Version, all []testrun.Test) []testrun.Test {
	if len(all) == 0 {
		return all
	}
	risky := setOf(idsOf(q.runningChangedCode(s, unaided, all)))
	subjects := map[string]bool{}
	for _, source := range filter(q.sources(), project.IsCode) {
		subjects[faults.Subject(source)] = true
	}
	setUps := filter(workspace.Paths(q.change().Additions), project.IsSetUp)
	return filter(all, func(test testrun.Test) bool {
		switch {
		case risky[test.ID], !passed(test), q.changed(test.File), subjects[faults.Subject(test.File)]:
			return true
		}
		return slices.ContainsFunc(setUps, func(setUp string) bool { return testrun.Within(path.Dir(setUp), test.File) })
	})
}

// runningChangedCode goes by the base's record if there is one, and otherwise by imports.
// The head's run cannot tell, as an addition may have put other code in the place of what changed.
func (q *inquiry) runningChangedCode(s *suiteRun, unaided Version, all []testrun.Test) []testrun.Test {
	found := q.run(Experiment{Action: FindReached, Why: "Finding the old tests that run changed code", Version: unaided, Suite: s.Suite, Before: all})
	if found.Recorded {
		reached := setOf(found.IDs)
		return filter(all, func(test testrun.Test) bool { return reached[test.ID] })
	}
	var code []string
	for _, file := range q.change().Files {
		name := file.Path
		switch {
		case slices.Contains(q.Documents, name), project.IsTest(name), isDocument(name):
		case !file.New.Regular(), syntax.LanguageOf(name) == "", project.IsSetting(name), project.IsMigration(name):
			return all
		default:
			code = append(code, name)
		}
	}
	if len(code) == 0 {
		return nil
	}
	if testrun.Language(s.Suite).Traits().ByFolder || !every(code, func(name string) bool { return testrun.MayRun(s.Suite, name) }) {
		return all
	}
	return q.affectedBy(s, code, all)
}

// isDocument is narrower than project.IsProse, as nothing here looks for code that reads the file.
func isDocument(name string) bool {
	return path.Ext(name) == ".md" || path.Ext(name) == ".rst"
}

// affectedBy picks the tests that import some files, directly or not.
func (q *inquiry) affectedBy(s *suiteRun, files []string, all []testrun.Test) []testrun.Test {
	found := q.run(Experiment{Action: FindAffected, Why: "Finding the tests that " + text.Some(files) + " can affect", Suite: s.Suite, Files: files, Before: s.base.Tests})
	governs := func(name string) bool {
		return project.IsSetting(name) || project.LoadsByItself(name) || project.IsSetUp(name)
	}
	if found.All || slices.ContainsFunc(found.Files, governs) {
		return all
	}
	return inFiles(all, found.Files)
}

func inFiles(all []testrun.Test, files []string) []testrun.Test {
	picked := setOf(filter(filesOf(all), func(file string) bool { return RunsWith(files, file) }))
	return filter(all, func(test testrun.Test) bool { return picked[test.File] })
}
