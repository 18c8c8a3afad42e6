package referee_test

import (
	"fmt"
	"testing"
	"time"

	"pear/internal/approval"
	. "pear/internal/referee" //nolint:revive // The tables read better so.
	"pear/internal/referee/faults"
	"pear/internal/referee/locked"
	"pear/internal/referee/rewrite"
)

// comparing is a world in which the test b was rewritten, and the code has 40 faults.
// Each function says whether one version of the test catches the fault on a line.
func comparing(old, now func(line int) bool, each Result) world {
	plan := &faults.Plan{Queues: make([]faults.Queue, 1)}
	for line := range 40 {
		patch := faults.Patch{Path: "cart.py", Start: line}
		plan.Faults = append(plan.Faults, faults.Fault{Patch: patch, InOriginal: patch, Line: line, Description: fmt.Sprint("fault ", line)})
		plan.Queues[0].All = append(plan.Queues[0].All, line)
	}
	plan.Queues[0].Direct = plan.Queues[0].All
	edit := locked.Edit{Path: "test_cart.py", Test: "b", Reading: locked.Differs, Message: "b was changed", Digest: "0123456789abcdef"}
	return world{
		changed: []string{"test_cart.py"}, base: green, head: green, edits: []Edit{{Edit: edit, FullName: "b", OneTest: true}},
		answer: func(x Experiment, r *Result) {
			catches := now
			if x.Version.Tests == BaseTests {
				catches = old
			}
			switch {
			case x.Action == FindFaults:
				r.Plan = plan
			case x.Action == FindRewrites:
				r.Rewrites = make([]rewrite.Test, 1)
			case len(x.Patches) > 0 && each.OutOfTime:
				*r = each
			case len(x.Patches) > 0 && catches(x.Patches[0].Start):
				r.Report = report(red...)
			}
			r.Took = each.Took
		},
	}
}

func all(int) bool           { return true }
func none(int) bool          { return false }
func notThird(line int) bool { return line != 3 }

func TestStrength(t *testing.T) {
	approved := func(digest string) world {
		w := comparing(all, none, Result{})
		w.claim.Unlock = approval.Set{{Files: "test_cart.py", Test: "b", Digest: digest}}
		return w
	}
	judgeAll(t, []verdictCase{
		{"as strong", comparing(all, all, Result{}), Unproven, ""},
		{"with the same blind spot", comparing(notThird, notThird, Result{}), Unproven, ""},
		{"weaker", comparing(all, notThird, Result{}), Rejected, "it misses a fault that the base's version catches (cart.py:3: fault 3)"},
		{"neither catches any", comparing(none, none, Result{}), Rejected, "too few planted faults were caught"},
		{"time runs out", comparing(all, all, Result{OutOfTime: true}), Rejected, "the two versions were not compared"},
		{"approved as it is", approved("0123456789abcdef"), Unproven, ""},
		{"approved as it was", approved("fedcba9876543210"), Rejected, "it misses a fault"},
	})
}

func TestASlowMachineMakesTheSameExperiments(t *testing.T) {
	fast := comparing(notThird, notThird, Result{Took: time.Millisecond}).judge(t)
	slow := comparing(notThird, notThird, Result{Took: time.Hour}).judge(t)
	if fast.Verdict != slow.Verdict || len(fast.Record.Evidence) != len(slow.Record.Evidence) {
		t.Errorf("%s after %d experiments, but %s after %d", fast.Verdict, len(fast.Record.Evidence), slow.Verdict, len(slow.Record.Evidence))
	}
}
