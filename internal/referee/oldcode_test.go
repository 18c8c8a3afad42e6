package referee_test

import (
	"testing"
	"time"

	. "pear/internal/referee" //nolint:revive // The tables read better so.
)

// TestTheRunOnOldCodeAfterASelection has a changed file of tests that are all skipped, so that the head's run takes no time.
func TestTheRunOnOldCodeAfterASelection(t *testing.T) {
	const wholeSuite = 5 * time.Minute
	var onOldCode Experiment
	world{
		claim: Claim{Selecting: Always}, changed: []string{"cart.py", "test_drawing.py"},
		base: tests{pass("old")}, head: tests{pass("old")},
		answer: func(x Experiment, result *Result) {
			switch {
			case x.Action == FindRecord:
				result.Recorded = true
			case x.Version.Tests == HeadTests:
				onOldCode = x
			case x.Affected:
				result.Partial, result.Report.Runs[0].Took = true, wholeSuite
			}
		},
	}.judge(t)

	if !onOldCode.Affected {
		t.Error("it has every test")
	}
	if onOldCode.Timeout < wholeSuite {
		t.Errorf("it counts as hung after %s", onOldCode.Timeout)
	}
}
