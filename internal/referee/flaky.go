package referee

import (
	"context"
	"slices"
	"strings"

	"pear/internal/testrun"
)

// secondChance runs a suite once more, without canaries and probes, if it has got
// worse since the base: a test may be flaky, or what Pear planted may have been
// in its way. After a run with probes, that goes for every failure that counts.
func (t *trial) secondChance(ctx context.Context, earlier testrun.Job, base, first testrun.Report, probed bool) (testrun.Report, error) {
	suite := earlier.Suite
	before := base.ByID()
	regressed := func(test testrun.Test) bool {
		was := before[test.ID].Status
		counts := was != testrun.Failed || !(t.Failing != MustMend) || t.Failing == AllOrNone || slices.Contains(t.MustPass, test.ID)
		return failed(test) && (probed && counts || was == testrun.Passed && (!kinds[t.Kind].authors || !t.frees(test.File)))
	}
	job := testrun.Job{Suite: suite} // It watches no source, as that too can disturb a test.
	for _, test := range first.Tests {
		if regressed(test) && !slices.Contains(job.Files, test.File) {
			job.Files = append(job.Files, test.File)
		}
	}
	breaks := newBreaks(base, first)
	certain := func(b testrun.Break) bool {
		return b.Problem == testrun.DidNotCompile && !strings.Contains(b.Output, t.secret)
	}
	if first.Hung() || len(job.Files)+len(breaks) == 0 || slices.ContainsFunc(breaks, certain) {
		return first, nil
	}
	// Alone, a test that another one disturbs would pass, and seem flaky.
	if len(breaks) > 0 || !testrun.Isolated(suite) {
		job.Files = earlier.Files
	}
	if len(breaks) > 0 { // This run then stands for the first.
		job.Sources = t.sources()
	}
	t.progress("Running " + describe(suite) + " again, to rule out chance")
	second, err := t.run(ctx, t.Head, nil, job)
	if err != nil {
		return first, err
	}
	if len(breaks) > 0 {
		for _, b := range newBreaks(second, first) {
			t.unplantable = append(t.unplantable, b.Path)
		}
		return second, nil
	}
	again := second.ByID()
	for i, test := range first.Tests {
		if regressed(test) && again[test.ID].Status == testrun.Passed {
			t.flaky, first.Tests[i] = append(t.flaky, test), again[test.ID]
			delete(again, test.ID)
		} else if regressed(test) && probed && failed(again[test.ID]) {
			first.Tests[i].Output = again[test.ID].Output // The first may quote a probe.
		}
	}
	// A test that failed early had no chance to start its subtests.
	now := first.ByID()
	for _, test := range second.Tests {
		if _, known := now[test.ID]; !known && slices.ContainsFunc(t.flaky, func(parent testrun.Test) bool { return parent.ID == test.Family }) {
			first.Tests = append(first.Tests, test)
		}
	}
	return first, nil
}

// newBreaks lists the breaks of one report that an earlier one did not have.
func newBreaks(earlier, later testrun.Report) []testrun.Break {
	return slices.DeleteFunc(later.Breaks(), func(b testrun.Break) bool { return brokeAlike(earlier, b) })
}

func brokeAlike(report testrun.Report, b testrun.Break) bool {
	return slices.ContainsFunc(report.Breaks(), func(other testrun.Break) bool { return other.Path == b.Path && other.Problem == b.Problem })
}

// broken reports whether a break in the report lies around a path.
func broken(report testrun.Report, path string) bool {
	return slices.ContainsFunc(report.Breaks(), func(b testrun.Break) bool { return b.Covers(path) })
}

func checkFlaky(e *evidence, j *Judgement) {
	for _, test := range e.flaky {
		j.warn(about(test, "is flaky: it failed, and passed when run again", ""))
	}
}
