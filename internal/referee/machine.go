package referee

import (
	"slices"

	"pear/internal/config"
	"pear/internal/testrun"
	"pear/internal/text"
)

// This file tells the machine's faults from the change's. For those there is no verdict.

// fewRegressions that pass on the base now are enough to show that the change is to blame.
const fewRegressions = 5

// rerunBase runs on the base, now, the tests that passed there earlier and fail at the head. It returns nil if there are none.
func (q *inquiry) rerunBase(s *suiteRun) *testrun.Report {
	base := index(s.base)
	regressed := filter(s.Report.Tests, func(test testrun.Test) bool {
		return ranAndFailed(test) && base.status(test.ID) == testrun.Passed && !q.meantToFail(test)
	})
	breaks := filter(newBreaks(s.base, s.Report), func(b testrun.Break) bool { return q.mayBeTheMachines(b, s.base) })
	if len(regressed)+len(breaks) == 0 {
		return nil
	}
	x := Experiment{Action: RunTests, Why: "Running " + Describe(s.Suite) + " on the base again, to rule out the machine as the cause", Version: Version{Code: q.Base}, Suite: s.Suite}
	if len(breaks) == 0 {
		if now, confirmed := q.runAlone(x, sample(regressed, fewRegressions), testrun.Passed); confirmed {
			return &now.Report
		}
		x.Files = filesOf(regressed)
	}
	now := q.run(x).Report
	if x.Files != nil && !testrun.Isolated(s.Suite) && len(worseThan(s.base, now)) > 0 { // They may fail only for want of the others.
		x.Files = nil
		now = q.run(x).Report
	}
	return &now
}

// mayBeTheMachines reports a break in tests that the base ran, for which the change is not plainly to blame.
func (q *inquiry) mayBeTheMachines(b testrun.Break, base testrun.Report) bool {
	if b.Problem == testrun.DidNotCompile || q.changed(b.Path) {
		return false
	}
	return slices.ContainsFunc(base.Tests, func(test testrun.Test) bool { return passed(test) && b.Covers(test.File) })
}

// worseThan lists the tests that passed in one report, and fail in a later one.
func worseThan(earlier, later testrun.Report) []testrun.Test {
	was := index(earlier)
	return filter(later.Tests, func(test testrun.Test) bool { return failed(test) && was.status(test.ID) == testrun.Passed })
}

// machineFailures describes what went wrong at the head, and now goes wrong at the base too.
func (s *suiteRun) machineFailures() (findings []Finding) {
	if s.atBaseNow == nil {
		return nil
	}
	head := index(s.Report)
	for _, b := range realBreaks(newBreaks(s.base, *s.atBaseNow)) {
		if s.Report.BrokeLike(b) {
			findings = append(findings, Finding{Path: b.Path, Message: Describe(s.Suite) + " " + b.Problem, Detail: b.Output})
		}
	}
	for _, test := range worseThan(s.base, *s.atBaseNow) {
		if head.status(test.ID) == testrun.Failed {
			findings = append(findings, about(test, "fails", ""))
		}
	}
	return findings
}

// baseHasAged reports whether the base now fails in a way that may last, as with a test of the date. After a mere
// outage its old report stays good, so that no change is blamed for as long as the outage lasts.
func (s *suiteRun) baseHasAged() bool {
	failures := s.machineFailures()
	return len(failures) > 0 && !slices.ContainsFunc(failures, func(f Finding) bool { return outage.MatchString(f.Detail) })
}

// checkMachine blames no change for a failure that the base has gained since it last ran.
func checkMachine(q *inquiry) []Finding {
	for _, s := range q.runs().suites {
		for _, f := range s.machineFailures() {
			f.Check = "machine"
			f.Message += " without the change too, unlike earlier, so something outside the code is at fault"
			f.Fix = "Fix what the tests need, such as a database or the network, and try again."
			return []Finding{f.as(undeciding)}
		}
	}
	return nil
}

// What is said of a test file in a project with no suite.
const (
	NoSuiteProblem = "looks like a test, but Pear has no suite that runs it"
	NoSuiteFix     = "Say how the tests run under [[tests.suite]] in " + config.Path + ", and commit it. Any runner that writes JUnit XML will do."
)

// checkSomeRan gives no verdict on a project that has tests, if none of them ran.
func checkSomeRan(q *inquiry) []Finding {
	head := q.runs().head
	if q.demands.authors || q.waived() || len(q.Faults) > 0 || !every(head.Tests, skipped) {
		return nil
	}
	if breaks := head.Breaks(); len(breaks) > 0 && !head.Runs[0].Opaque() {
		return []Finding{Finding{
			Check: "machine", Message: "no test ran, here or at the base: the tests " + breaks[0].Problem, Detail: text.Clip(breaks[0].Output, 1500),
			Fix: "Install the project's dependencies, or say how its tests run under [[tests.suite]] in " + config.Path + ".",
		}.as(undeciding)}
	}
	// A step may write a project's first tests before its manifest.
	stray := q.change().LikeliestTest
	if len(head.Runs) > 0 || stray == "" || !q.demands.everything && q.changed(stray) {
		return nil
	}
	return []Finding{Finding{Check: "machine", Message: stray + " " + NoSuiteProblem, Fix: NoSuiteFix}.as(undeciding)}
}
