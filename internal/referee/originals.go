package referee

import (
	"path"
	"slices"

	"pear/internal/config"
	"pear/internal/testrun"
)

// runOriginals runs the base's version of some edited tests on the new code, and notes what that says of each.
func (q *inquiry) runOriginals(all *edits, open []*edit) {
	var reports []testrun.Report
	for _, s := range q.runs().suites {
		concerns := func(e *edit) bool { return Covers(s.Suite, e.Path) || testrun.Within(path.Dir(e.Path), s.Suite.Dir) }
		if !slices.ContainsFunc(open, concerns) {
			continue
		}
		if report, ok := q.passingOriginals(s, all, filter(open, concerns)); ok {
			reports = append(reports, report)
			continue
		}
		report, written := q.runTwiceIfWorse("Running "+Describe(s.Suite)+" as the base has them", Version{Code: q.Head, Tests: BaseTests}, s.Suite)
		q.dropOutputs(all, s.Suite, written)
		reports = append(reports, report)
	}
	original := index(testrun.Merge(reports...))
	stray, moved := q.strayFailure(all, original), q.movedIn(original, all)
	for _, e := range open {
		e.old = slices.Clone(e.old)
		for i, test := range e.old {
			if now, ok := moved[test.ID]; ok {
				now.Status = test.Status
				e.old[i] = now
			}
		}
		if e.failure = q.failureOf(e, original); e.failure == nil && e.shared {
			e.failure = stray
		}
		e.effect = q.effectByOriginal(e)
	}
}

// passingOriginals spares the whole suite a run, if the base's versions of some edited tests pass alone. Any test may rely on a helper or on data.
func (q *inquiry) passingOriginals(s *suiteRun, all *edits, open []*edit) (testrun.Report, bool) {
	if slices.ContainsFunc(all.list, func(e *edit) bool { return e.shared }) || q.runs().atBase(s.Suite) == nil {
		return testrun.Report{}, false
	}
	if q.restoresBase(q.change().Originals) && s.base.Green() {
		return s.base, true
	}
	var old []testrun.Test
	own := index(s.base)
	for _, e := range open {
		old = append(old, filter(e.old, func(test testrun.Test) bool { return own.has(test.ID) })...)
	}
	if len(old) == 0 || !every(old, passed) || !q.mayRunPart(s.Suite) {
		return testrun.Report{}, false
	}
	x := onlyTests(Experiment{Action: RunTests, Why: "Running the edited tests as the base has them, before the edits", Version: Version{Code: q.Head, Tests: BaseTests}, Suite: s.Suite}, old)
	report := q.run(x).Report
	return report, allPass(old, report)
}

// failureOf returns a failure of the base's tests on the new code that an edit accounts for, or nil.
func (q *inquiry) failureOf(e *edit, original tests) *testrun.Test {
	// Without a run of the base's version, any new one would seem as strong.
	if !e.shared && !e.idle() && !slices.ContainsFunc(idsOf(e.old), original.has) {
		return &testrun.Test{Unreached: true}
	}
	for _, test := range e.old {
		if e.incidental() && q.runs().head.status(test.ID) == testrun.Failed {
			continue
		}
		if failure := failureIn(original, test); failure != nil {
			return failure
		}
	}
	return nil
}

// strayFailure returns one that no edited test accounts for, or nil. It counts against every helper and data file.
func (q *inquiry) strayFailure(all *edits, original tests) *testrun.Test {
	for _, test := range q.runs().base.Tests {
		if all.of(test) != nil || q.runs().head.status(test.ID) != testrun.Passed {
			continue
		}
		if failure := failureIn(original, test); failure != nil {
			return failure
		}
	}
	return nil
}

func failureIn(report tests, test testrun.Test) *testrun.Test {
	result, ran := report.find(test.ID)
	if !ran && broken(report.Report, test.File) {
		return &testrun.Test{Status: testrun.Failed, Unreached: true}
	}
	if !failed(result) {
		return nil
	}
	return &result
}

// movedIn returns, by their IDs at the base, the tests that a run reports elsewhere because the file that they are in has moved.
func (q *inquiry) movedIn(report tests, all *edits) map[string]testrun.Test {
	before := q.pair(report, &edits{unlocked: all.unlocked}).before
	moved := map[string]testrun.Test{}
	for _, test := range report.Tests {
		if was, known := before.find(test.ID); known && was.File != test.File {
			moved[was.ID] = test
		}
	}
	return moved
}

// dropOutputs forgets the edits of files that the tests write rather than read. The
// run that wrote them may have been tampered with, so the base's code must write them too.
func (q *inquiry) dropOutputs(all *edits, suite config.Suite, written []string) {
	isOutput := func(e *edit) bool { return e.shared && slices.Contains(written, e.Path) }
	var suspects []string
	for _, e := range filter(all.list, isOutput) {
		suspects = append(suspects, e.Path)
	}
	if len(suspects) == 0 {
		return
	}
	written = q.run(Experiment{
		Action: RunTests, Why: "Running " + Describe(suite) + " on the base, to see which files they write",
		Version: Version{Code: q.Base, FromHead: slices.Compact(suspects)}, Suite: suite, Writes: true,
	}).Written
	all.list = filter(all.list, func(e *edit) bool { return !isOutput(e) })
	all.unlocked = unlockedBy(all.list)
}
