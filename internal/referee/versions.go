package referee

import (
	"slices"

	"pear/internal/probe"
	"pear/internal/referee/faults"
	"pear/internal/testrun"
)

// This file runs the two versions of some edited tests, with a fault or without.

// missRetries is how often a missed fault is tried again, since a test with random inputs may pass by chance.
const missRetries = 2

// planted is one fault, as it is made for each version of the tests.
type planted struct {
	old, now    []faults.Patch
	probe       int // of the statement that it lies in; 0 if none
	description string
	batch       batch
}

// batch is the faults that are planted one after another, for each version of the tests.
type batch struct{ old, now [][]faults.Patch }

func (b *batch) add(old, now []faults.Patch) { b.old, b.now = append(b.old, old), append(b.now, now) }

// cases picks the tests of one version of an edit.
type cases func(*comparedTest) []testrun.Test

func oldCases(t *comparedTest) []testrun.Test { return t.old }
func newCases(t *comparedTest) []testrun.Test { return t.now }

func (c *comparison) original() Version { return Version{Code: c.q.Head, Tests: BaseTests} }
func (c *comparison) edited() Version   { return Version{Code: c.q.Head} }

// experiment runs as little as the runner can beyond some edited tests.
func (c *comparison) experiment(version Version, tests []*comparedTest, of cases) Experiment {
	x := Experiment{Action: RunTests, Why: c.why, Version: version, Suite: c.suite, Timeout: c.timeout, Budget: Comparing}
	if c.whole {
		return x
	}
	var picked []testrun.Test
	for _, t := range tests {
		picked = append(picked, of(t)...)
	}
	return onlyTests(x, picked)
}

// onlyTests narrows a run to some tests.
func onlyTests(x Experiment, picked []testrun.Test) Experiment {
	for _, test := range picked {
		x.Names = append(x.Names, outermost(test))
	}
	slices.Sort(x.Names)
	x.Files, x.Names, x.Selected = filesOf(picked), slices.Compact(x.Names), true
	return x
}

// run returns an empty result once time has run out.
func (c *comparison) run(x Experiment) *Result {
	if c.outOfTime {
		return &Result{}
	}
	result := c.q.run(x)
	c.outOfTime = result.OutOfTime
	return result
}

// passAlone reports whether both versions of the edited tests pass in a run of only them.
// Otherwise any fault would seem to be caught, or none.
func (c *comparison) passAlone(tests []*comparedTest) bool {
	pass := func(x Experiment, of cases) bool {
		x.Timeout = 0 // A part of the suite may be compiled anew.
		alone := index(c.run(x).Report)
		return every(tests, func(t *comparedTest) bool {
			return every(filter(of(t), passed), func(test testrun.Test) bool { return alone.status(test.ID) == testrun.Passed })
		})
	}
	// The run with probes is needed anyway, but the probes may be in a test's way.
	if !pass(c.probing(tests), oldCases) && !pass(c.experiment(c.original(), tests, oldCases), oldCases) {
		return false
	}
	return pass(c.experiment(c.edited(), tests, newCases), newCases)
}

// plant runs some tests with a fault, and marks those that miss it. It returns the run of their new versions.
func (c *comparison) plant(f planted, edited []*comparedTest) tests {
	now, missing := c.runBoth(f, edited, 0)
	for try := 1; try <= missRetries && len(missing) > 0; try++ {
		_, missing = c.runBoth(f, missing, try)
	}
	for _, t := range missing {
		t.weaker = "it misses a fault that the base's version catches (" + f.description + ")"
	}
	return now
}

// runBoth runs the new versions of some tests with a fault, and where one passes, its old version.
// It returns those whose old version alone fails.
func (c *comparison) runBoth(f planted, edited []*comparedTest, try int) (now tests, missing []*comparedTest) {
	run := func(version Version, patches []faults.Patch, batch [][]faults.Patch, some []*comparedTest, of cases) tests {
		x := c.experiment(version, some, c.reaching(f, of))
		x.Patches, x.Batch, x.Fault, x.Try = patches, batch, f.description, try
		return index(c.run(x).Report)
	}
	now = run(c.edited(), f.now, f.batch.now, edited, newCases)
	noticed, broke := c.caughtIn(now), len(realBreaks(now.Breaks())) > 0
	passes := func(test testrun.Test) bool { return now.status(test.ID) == testrun.Passed }
	doubted := filter(edited, func(t *comparedTest) bool {
		if !slices.ContainsFunc(t.now, passes) {
			return false
		}
		return t.shared || !broke && !slices.ContainsFunc(t.now, noticed)
	})
	if len(doubted) == 0 {
		return now, nil
	}
	caught := c.caughtIn(run(c.original(), f.old, f.batch.old, doubted, oldCases))
	return now, filter(doubted, func(t *comparedTest) bool {
		unnoticed := !slices.ContainsFunc(t.now, noticed)
		return slices.ContainsFunc(t.old, func(test testrun.Test) bool { return caught(test) && (unnoticed || passes(test)) })
	})
}

// caughtIn returns whether a test failed in a run with a fault, and would not have without it.
func (c *comparison) caughtIn(report tests) func(testrun.Test) bool {
	return func(test testrun.Test) bool {
		return ranAndFailed(report.get(test.ID)) && !report.Hung() && c.q.runs().head.status(test.ID) != testrun.Failed
	}
}

// reaching narrows the many tests that may rely on a helper to those that were seen to run a fault's statement.
func (c *comparison) reaching(f planted, of cases) cases {
	from := c.places[f.probe]
	if f.probe == probe.Loaded || slices.Contains(from, "") {
		return of
	}
	return func(t *comparedTest) []testrun.Test {
		if !t.shared {
			return of(t)
		}
		reaching := filter(of(t), func(test testrun.Test) bool {
			return slices.Contains(from, outermost(test)) || slices.Contains(from, test.File)
		})
		if len(reaching) == 0 {
			return of(t)
		}
		return reaching
	}
}
