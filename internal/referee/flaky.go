package referee

import (
	"slices"
	"strings"

	"pear/internal/probe"
	"pear/internal/testrun"
)

// secondChance sets a suite's report from its first run. If that is worse than the base's, it runs the suite once
// more, without canaries and probes: a test may be flaky, or what Pear planted may have been in its way.
func (q *inquiry) secondChance(s *suiteRun, asked Experiment, first *Result) {
	s.Report = first.Report
	probed := len(first.Probed) > 0 || first.Recorded
	doubtful := q.doubtfulFailure(index(s.base), probed)
	suspects := filter(first.Report.Tests, doubtful)
	breaks := newBreaks(s.base, first.Report)
	if first.Partial && len(first.Files) == 0 {
		return
	}
	if first.Report.Hung() || len(suspects)+len(breaks) == 0 || slices.ContainsFunc(breaks, q.isCertain) {
		return
	}
	// It watches no source, as that too can disturb a test.
	x := Experiment{Action: RunTests, Why: "Running " + Describe(s.Suite) + " again, to rule out chance", Version: asked.Version, Suite: s.Suite, Files: asked.Files, Selected: first.Partial, Try: 1}
	if len(breaks) > 0 { // This run then stands for the first.
		x.Sources = asked.Sources
		s.Report = q.run(x).Report
		if first.Partial {
			s.Report = WithUnselected(s.Report, first.Report, first.Files)
		}
		for _, b := range newBreaks(s.Report, first.Report) {
			s.unplantable = append(s.unplantable, b.Path)
		}
		return
	}
	alone, confirmed := q.runAlone(x, suspects, testrun.Failed)
	if confirmed {
		s.takeSecondResults(alone, doubtful, probed)
		return
	}
	// In a run that is not isolated, a test that another one disturbs would pass alone, and seem flaky.
	if testrun.Isolated(s.Suite) {
		x.Files = filesOf(suspects)
	}
	s.takeSecondResults(index(q.run(x).Report), doubtful, probed)
	// One that has passed alone may still be flaky, so it gets as many chances as it has had to fail.
	if slices.ContainsFunc(s.Report.Tests, func(test testrun.Test) bool { return doubtful(test) && passed(alone.get(test.ID)) }) {
		x.Try++
		s.takeSecondResults(index(q.run(x).Report), doubtful, probed)
	}
	s.flaky = filter(s.flaky, func(test testrun.Test) bool { return !slices.Contains(first.Unsure, test.File) })
}

// doubtfulFailure picks the failures that get a second run. After a run with probes, that is every failure that counts.
func (q *inquiry) doubtfulFailure(base tests, probed bool) func(testrun.Test) bool {
	return func(test testrun.Test) bool {
		was := base.status(test.ID)
		switch {
		case !failed(test):
			return false
		case q.demands.authors:
			return was == testrun.Passed && !q.meantToFail(test)
		case was == testrun.Failed:
			tolerated := q.Failing == MayFail || q.Failing == Excused
			return probed && (!tolerated || slices.Contains(q.MustPass, test.ID))
		}
		return probed || was == testrun.Passed
	}
}

// meantToFail reports a test that its author may have changed so that it fails.
func (q *inquiry) meantToFail(test testrun.Test) bool {
	edited := slices.ContainsFunc(q.change().Edits, func(e Edit) bool { return e.Path == test.File })
	return q.demands.authors && (edited || q.change().unlock.Frees(test.File))
}

// isCertain reports a break that is neither chance, nor the doing of what Pear planted.
func (q *inquiry) isCertain(b testrun.Break) bool {
	planted := strings.Contains(b.Output, q.change().Mark) || strings.Contains(b.Output, probe.RecordMark)
	return b.Problem == testrun.DidNotCompile && !planted
}

func (s *suiteRun) takeSecondResults(second tests, doubtful func(testrun.Test) bool, probed bool) {
	first := index(s.Report)
	s.Report.Tests = slices.Clone(first.Tests)
	for i, test := range first.Tests {
		again := second.get(test.ID)
		switch {
		case !doubtful(test):
		case passed(again):
			s.flaky, s.Report.Tests[i] = append(s.flaky, test), again
		case probed && failed(again):
			s.Report.Tests[i].Output = again.Output // The first may quote a probe.
		}
	}
	// A test that failed early had no chance to start its subtests.
	flaky := setOf(idsOf(s.flaky))
	for _, test := range second.Tests {
		if !first.has(test.ID) && flaky[test.Family] {
			s.Report.Tests = append(s.Report.Tests, test)
		}
	}
}

// checkFlaky names the tests that failed, and passed when run again.
func checkFlaky(q *inquiry) (findings []Finding) {
	for _, s := range q.runs().suites {
		retried := filter(s.Report.Tests, func(test testrun.Test) bool { return test.Retried })
		for _, test := range slices.Concat(s.flaky, retried) {
			findings = append(findings, about(test, "is flaky: it failed, and passed when run again", "").as(warning))
		}
	}
	return findings
}
