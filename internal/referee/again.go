package referee

import (
	"slices"

	"pear/internal/config"
	"pear/internal/testrun"
	"pear/internal/text"
)

// This file runs a few tests again without the others, which is quick. Such a run can only confirm
// what a wider one showed: a test may need the tests before it, or be disturbed by them.

// mostNames is how many tests a command line picks by name.
const mostNames = 200

// mayRunPart reports whether some of a suite's tests can run without the others.
func (q *inquiry) mayRunPart(suite config.Suite) bool {
	return q.change().SelectAfter > 0 && (testrun.Selects(suite) || testrun.Records(suite)) && !testrun.InBrowser(suite)
}

// runAlone runs only some tests of an experiment. It is not confirmed unless each of them has the expected status.
func (q *inquiry) runAlone(x Experiment, some []testrun.Test, expected testrun.Status) (ran tests, confirmed bool) {
	if !q.mayRunPart(x.Suite) || len(some) == 0 {
		return ran, false
	}
	x = onlyTests(x, some)
	if len(x.Names) > mostNames {
		x.Names = nil
	}
	ran = index(q.run(x).Report)
	return ran, every(some, func(test testrun.Test) bool { return ran.status(test.ID) == expected })
}

// sample picks so many tests at most, evenly.
func sample(all []testrun.Test, most int) (some []testrun.Test) {
	count := min(most, len(all))
	for i := range count {
		some = append(some, all[i*len(all)/count])
	}
	return some
}

// runTwiceIfWorse runs a whole suite of another version, and allows for flaky tests: one that
// passed on the head counts as passed if it does so in either run.
func (q *inquiry) runTwiceIfWorse(why string, version Version, suite config.Suite) (report testrun.Report, written []string) {
	x := Experiment{Action: RunTests, Why: why, Version: version, Suite: suite, Writes: true}
	if head := q.runs().atHead(suite); head != nil {
		x.Affected = q.selectsByRecord(suite, head.base)
	}
	first := q.run(x)
	worse := filter(first.Report.Tests, func(test testrun.Test) bool {
		return ranAndFailed(test) && q.runs().head.status(test.ID) != testrun.Failed
	})
	if first.Report.Hung() || len(worse) == 0 {
		return first.Report, first.Written
	}
	again := Experiment{Action: RunTests, Why: "Running " + text.Count(len(worse), "test") + " again, to rule out chance", Version: version, Suite: suite, Try: 1}
	if _, confirmed := q.runAlone(again, worse, testrun.Failed); confirmed {
		return first.Report, first.Written
	}
	x.Try++
	second := q.run(x)
	earlier := first.Report.ByID()
	report = second.Report
	report.Tests = slices.Clone(report.Tests)
	for i, test := range report.Tests {
		if passed(earlier[test.ID]) {
			report.Tests[i] = earlier[test.ID]
		}
	}
	return report, second.Written
}
