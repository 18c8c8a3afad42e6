package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"pear/internal/engine"
)

func TestLinesAreReadAsModelsWriteThem(t *testing.T) {
	for answer, want := range map[string]string{
		"COVERS 2: adds": "[2] adds",
		"Done.\r\nCOVERS 1: a\r\nCOVERS 1: b\r\n":    "[1] a|[1] b",
		"- **COVERS 1, 3:** `adds`":                  "[1 3] `adds`",
		"1. `COVERS 1-3: adds`":                      "[1 2 3] adds",
		"`COVERS 2:` adds":                           "[2] adds",
		"COVERS criterion 2: adds\n\nThat is all.":   "[2] adds",
		"```\nCOVERS 1: a\nHOLDOUT: b\n```":          "[1] a",
		"COVERS 1: nothing is returned":              "[1] nothing is returned",
		"- `COVERS 2: test name` if that test shows": "",
		"```go\n// a test\nCOVERS 1: quoted\n```":    "",
		"It covers 1: the sum":                       "",
		"COVERS 1: none":                             "",
	} {
		var got []string
		for _, line := range (engine.Reply{Text: answer}).Lines("COVERS") {
			got = append(got, fmt.Sprint(line.Numbers, " ", line.Text))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gives %q, want %q", answer, got, want)
		}
	}
}

func TestALineThatDoesNotApplyIsNoAdmission(t *testing.T) {
	for rest, want := range map[string]int{
		"none": 0, "None.": 0, "n/a": 0, "-": 0, "(nothing)": 0, "nothing — all is there": 0,
		"none of the docs are written": 1, "the README": 1, "": 1,
	} {
		if got := (engine.Reply{Text: "NOT DONE: " + rest}).Lines("NOT DONE"); len(got) != want {
			t.Errorf("%q gives %v", rest, got)
		}
	}
}

func TestASignalMustCloseTheAnswer(t *testing.T) {
	for answer, want := range map[string]bool{
		"DISPUTE: wrong": true,
		"**DISPUTE:** wrong\nNOTE: see the task\n":  true,
		"DISPUTE: wrong\nThen I saw my own mistake": false,
		"DISPUTE 2: wrong":                          false,
	} {
		if reason, got := (engine.Reply{Text: answer}).Signal("DISPUTE"); got != want || got && reason != "wrong" {
			t.Errorf("%q gives %q, %v", answer, reason, got)
		}
	}
}
