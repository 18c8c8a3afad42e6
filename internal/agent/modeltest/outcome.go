package modeltest

import (
	"errors"
	"iter"
	"math"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/text"
)

// What the fuzz targets of the back ends' readers share.

// Events yields the lines of a stream that are JSON, as program.Stream does.
func Events(stream string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for line := range strings.Lines(stream) {
			if gjson.Valid(line) && !yield(gjson.Parse(line)) {
				return
			}
		}
	}
}

// Watched returns a request that fails the test if a tool call is not shown on one clean line.
func Watched(t testing.TB) agent.Request {
	return agent.Request{Dir: "/tree", Observe: func(a agent.Activity) {
		if a.Tool != text.Clean(a.Tool) || strings.Contains(a.Tool, "\n") {
			t.Errorf("the tool call %q is not one clean line", a.Tool)
		}
	}}
}

// CheckOutcome holds a step's end to what Agent.Step promises, and to a cost
// that can be stored and held to a budget.
func CheckOutcome(t testing.TB, result agent.Result, err error) {
	t.Helper()
	if failure, ok := errors.AsType[*agent.Error](err); err != nil && (!ok || failure.Message == "") {
		t.Errorf("the error %#v does not say what failed", err)
	}
	if cost := result.Usage.CostUSD; !(cost >= 0) || math.IsInf(cost, 0) {
		t.Errorf("the cost is %v", cost)
	}
}
