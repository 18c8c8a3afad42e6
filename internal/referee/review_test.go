package referee_test

import (
	"testing"

	. "pear/internal/referee" //nolint:revive // The tables read better so.
	"pear/internal/testrun"
)

func TestReviewCountsOnlyByItsTests(t *testing.T) {
	failing := tests{fail("test_free", "90 != 0")}
	passing := tests{pass("test_free")}
	breaks := ReviewFinding{Kind: Breaks, Test: "test_free"}
	misses := ReviewFinding{Kind: Misses, Test: "test_free", Criterion: 1}
	// otherwise changes the result of one run of the tests on a tree.
	otherwise := func(tree string, try int, r testrun.Report) func(Experiment, *Result) {
		return func(x Experiment, result *Result) {
			if x.Action == RunTests && string(x.Version.Code) == tree && x.Try == try {
				result.Report = r
			}
		}
	}
	hung, unloaded := report(failing...), report(failing...)
	hung.Runs[0].Hung = true
	unloaded.Runs[0].Breaks = []testrun.Break{{Path: "test_cart.py", Problem: testrun.DidNotLoad}}
	cases := []struct {
		name      string
		claimed   ReviewFinding
		world     world
		confirmed bool
		why       string
	}{
		{"a regression", breaks, world{base: passing, head: failing}, true, "passes on the base, and fails on the change"},
		{"a missed criterion", misses, world{head: failing}, true, "fails on the change, and criterion 1 demands it: FREE costs nothing"},
		{"it never worked", breaks, world{base: failing, head: failing}, false, "does not pass on the base either"},
		{"it does not load on the base", breaks, world{head: failing}, false, "does not pass on the base either"},
		{"it passes", misses, world{head: passing}, false, "passes on the change"},
		{"it is skipped", misses, world{head: tests{skip("test_free")}}, false, "is skipped"},
		{"no such criterion", ReviewFinding{Kind: Misses, Test: "test_free", Criterion: 2}, world{head: failing}, false, "names no criterion"},
		{"words alone", breaks, world{}, false, "is not among the reviewer's new tests that ran"},
		{"it passes at the third run", misses, world{head: failing, answer: otherwise("change", 2, report(passing...))}, false, "is flaky"},
		{"it is flaky on the base", breaks, world{base: passing, head: failing, answer: otherwise("base", 1, report(failing...))}, false, "is flaky"},
		{"it hangs", misses, world{answer: otherwise("change", 0, hung)}, false, "did not end in time"},
		{"it does not load", misses, world{answer: otherwise("change", 0, unloaded)}, false, "did not run, as test_cart.py did not load"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			w := c.world
			w.changed = []string{"cart.py", "test_cart.py"}
			w.claim = Claim{Kind: Review, Start: "change", Review: []ReviewFinding{c.claimed}, Criteria: []Criterion{{Text: "FREE costs nothing"}}}
			w.answer = func(x Experiment, result *Result) {
				if x.Action == Read {
					result.Reading.SinceStart = []string{"test_cart.py"}
				} else if c.world.answer != nil {
					c.world.answer(x, result)
				}
			}
			j := w.judge(t)
			if got := j.Review[0]; got.Confirmed != c.confirmed || got.Why != c.why || (j.Verdict == Rejected) != c.confirmed {
				t.Errorf("got %s and %+v", j.Verdict, got)
			}
		})
	}
}
