package main

import (
	"fmt"
	"slices"
	"time"
)

const tableHead = "| Measure | Result | Target | |\n| --- | --- | --- | --- |\n"

// unit is the format of a figure.
type unit string

const (
	times        unit = "%.2f×"
	milliseconds unit = "%.0f ms"
	count        unit = "%.0f"
	seconds      unit = "%.1f s"
	megabytes    unit = "%.0f MB"
)

func (u unit) of(figure float64) string { return fmt.Sprintf(string(u), figure) }

// row is a result beside its target.
type row struct {
	measure        string
	result, target float64
	unit           unit
	atLeast        bool   // the target is a floor, not a ceiling
	detail         string // the figures behind the result
}

func (r row) String() string {
	bound, met := "at most ", r.result <= r.target
	if r.atLeast {
		bound, met = "at least ", r.result >= r.target
	}
	result, outcome := r.unit.of(r.result), "**missed**"
	if r.detail != "" {
		result += " (" + r.detail + ")"
	}
	if r.target == 0 {
		return fmt.Sprintf("| %s | %s | none | |", r.measure, result)
	}
	if met {
		outcome = "met"
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", r.measure, result, bound+r.unit.of(r.target), outcome)
}

// timeRatio is the row for one time as a multiple of another.
func timeRatio(measure string, took, against time.Duration, target float64) row {
	return row{measure: measure, result: took.Seconds() / against.Seconds(), target: target, unit: times, detail: brief(took) + " against " + brief(against)}
}

func brief(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func median(durations []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(durations))[len(durations)/2]
}
