package main

import (
	"testing"
	"time"
)

func TestRowSaysWhetherTheTargetIsMet(t *testing.T) {
	for want, r := range map[string]row{
		"| a | 1.50× (3.0 s against 2.0 s) | at most 1.50× | met |":          timeRatio("a", 3*time.Second, 2*time.Second, 1.5),
		"| b | 2.00× (8.0 ms against 4.0 ms) | at most 1.00× | **missed** |": timeRatio("b", 8*time.Millisecond, 4*time.Millisecond, 1),
		"| c | 3 | none | |":                                                    {measure: "c", result: 3, unit: count},
		"| d | 2.90× | at least 3.00× | **missed** |":                           {measure: "d", result: 2.9, target: 3, unit: times, atLeast: true},
		"| e | 61 MB (40 MB of it mapped files) | at most 60 MB | **missed** |": memoryRow("e", memory{peak: 61, mapped: 40}, 60),
	} {
		if got := r.String(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
