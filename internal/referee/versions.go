package referee

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/checkout"
	"pear/internal/probe"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file runs the two versions of some edited tests, with a fault or without.

// checkAlone finds out whether both versions of the edited tests pass in a run of only them.
// Otherwise any fault would seem to be caught, or none.
func (c *comparison) checkAlone(ctx context.Context) error {
	for _, version := range []struct {
		tree  workspace.Tree
		tests func(*edit) []testrun.Test
	}{{c.original, oldCases}, {c.Head, newCases}} {
		job := c.job(c.open, version.tests)
		job.Timeout = 0 // A part of the suite may be compiled anew.
		report, err := c.run(ctx, version.tree, nil, job)
		if err != nil {
			return err
		}
		results := report.ByID()
		differs := func(test testrun.Test) bool {
			return test.Status == testrun.Passed && results[test.ID].Status != testrun.Passed
		}
		if c.whole = slices.ContainsFunc(c.open, func(e *edit) bool { return slices.ContainsFunc(version.tests(e), differs) }); c.whole {
			break
		}
	}
	return nil
}

func oldCases(e *edit) []testrun.Test { return e.old }
func newCases(e *edit) []testrun.Test { return e.now }

// missRetries is how often a missed fault is tried again, since a test with random inputs may pass by chance.
const missRetries = 2

// planted is the files that hold one fault, for each version of the tests.
type planted struct {
	old, now    checkout.Overlay
	probe       int // of the statement that it lies in; 0 if none
	description string
}

func (s *site) planted() planted {
	return planted{
		old: checkout.Overlay{s.path: s.inOriginal.Apply(s.original)}, now: checkout.Overlay{s.path: s.Apply(s.source)},
		probe: s.probe, description: fmt.Sprintf("%s:%d: %s", s.path, s.Line, s.Description),
	}
}

// plant runs some tests with a fault, and marks the edits that miss it. It returns the run of their new versions.
func (c *comparison) plant(ctx context.Context, f planted, edits []*edit) (testrun.Report, error) {
	now, missing, err := c.runBoth(ctx, f, edits)
	for retry := 0; retry < missRetries && len(missing) > 0 && err == nil; retry++ {
		var still []*edit
		if _, still, err = c.runBoth(ctx, f, missing); err == nil {
			missing = still
		}
	}
	for _, e := range missing { // A miss stands if the budget ends before its retries do.
		e.weaker = "it misses a fault that the base's version catches (" + f.description + ")"
	}
	return now, err
}

// runBoth runs the new versions of some tests with a fault, and where one passes, its old version.
// It returns the edits whose old version alone fails.
func (c *comparison) runBoth(ctx context.Context, f planted, edits []*edit) (now testrun.Report, missing []*edit, err error) {
	if now, err = c.run(ctx, c.Head, f.now, c.job(edits, c.reaching(f, newCases))); err != nil {
		return now, nil, err
	}
	is, noticed := now.ByID(), c.caughtIn(now)
	passes := func(test testrun.Test) bool { return is[test.ID].Status == testrun.Passed }
	doubted := slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool {
		return !slices.ContainsFunc(e.now, passes) || !e.loose && (slices.ContainsFunc(e.now, noticed) || len(slices.DeleteFunc(now.Breaks(), testrun.Break.WantsCoverage)) > 0)
	})
	if len(doubted) == 0 {
		return now, nil, nil
	}
	old, err := c.run(ctx, c.original, f.old, c.job(doubted, c.reaching(f, oldCases)))
	if err != nil {
		return now, nil, err
	}
	caught := c.caughtIn(old)
	return now, slices.DeleteFunc(doubted, func(e *edit) bool {
		return !slices.ContainsFunc(e.old, func(test testrun.Test) bool {
			return caught(test) && (passes(test) || !slices.ContainsFunc(e.now, noticed))
		})
	}), nil
}

// caughtIn returns whether a test failed in a run with a fault, and would not have without it.
func (c *comparison) caughtIn(report testrun.Report) func(testrun.Test) bool {
	results, head := report.ByID(), c.head.ByID()
	return func(test testrun.Test) bool {
		return ranAndFailed(results[test.ID]) && !report.Hung() && head[test.ID].Status != testrun.Failed
	}
}

// reaching narrows the many tests that may rely on a helper to those that were seen to run a fault's statement.
func (c *comparison) reaching(f planted, cases func(*edit) []testrun.Test) func(*edit) []testrun.Test {
	from := c.places[f.probe]
	elsewhere := func(test testrun.Test) bool {
		return !slices.Contains(from, outermost(test)) && !slices.Contains(from, test.File)
	}
	return func(e *edit) []testrun.Test {
		if tests := slices.DeleteFunc(slices.Clone(cases(e)), elsewhere); e.loose && f.probe != probe.Loaded && !slices.Contains(from, "") && len(tests) > 0 {
			return tests
		}
		return cases(e)
	}
}

// job runs as little as the runner can beyond the tests of some edits.
func (c *comparison) job(edits []*edit, of func(*edit) []testrun.Test) testrun.Job {
	if c.whole {
		return testrun.Job{Suite: c.suite, Timeout: c.timeout}
	}
	var tests []testrun.Test
	var names []string
	for _, e := range edits {
		for _, test := range of(e) {
			tests, names = append(tests, test), append(names, outermost(test))
		}
	}
	slices.Sort(names)
	return testrun.Job{Suite: c.suite, Files: filesOf(tests), Names: slices.Compact(names), Timeout: c.timeout}
}

func ranAndFailed(test testrun.Test) bool { return failed(test) && !test.Unreached }
