package referee

import (
	"pear/internal/config"
	"pear/internal/testrun"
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
