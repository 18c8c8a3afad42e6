package referee_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pear/internal/config"
	"pear/internal/probe"
	"pear/internal/project"
	. "pear/internal/referee" //nolint:revive // The tables read better so.
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// world is a made-up project with one pytest suite, as experiments would find it.
type world struct {
	claim      Claim          // if it has no kind, it is that of pear check
	changed    []string       // the files that the change touches; cart.py if nil
	added      []string       // those of them that are new
	base, head []testrun.Test // what the suite reports on each tree
	silent     []string       // files with tests, of which nothing is reported
	edits      []Edit
	// reached says, for each changed function in cart.py, which tests run it. If it is nil, probes do not work.
	reached map[string][]string
	// answer may change what an experiment finds.
	answer func(Experiment, *Result)
}

// verdictCase is one row of a table of rules.
type verdictCase struct {
	name string
	world
	want Verdict
	says string // is in a finding or a warning; if it is empty, there are none
}

// judgeAll runs a table.
func judgeAll(t *testing.T, cases []verdictCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			j := c.judge(t)
			said := everythingSaid(j)
			if j.Verdict != c.want || !strings.Contains(said, c.says) || c.says == "" && said != "" {
				t.Errorf("got %s, want %s and %q; it says:\n%s", j.Verdict, c.want, c.says, said)
			}
		})
	}
}

func everythingSaid(j Judgement) (said string) {
	for _, f := range slices.Concat(j.Findings, j.Warnings) {
		said += f.String() + "\n"
	}
	return said
}

// judge answers the referee until it has enough. Every judgement must also survive its record's trip through JSON.
func (w world) judge(t *testing.T) Judgement {
	t.Helper()
	claim := w.claim
	claim.Kind, claim.Base, claim.Head = cmp.Or(claim.Kind, Whole), "base", "head"
	var evidence Evidence
	hearing := NewHearing(claim)
	j, next := hearing.Weigh(nil)
	for ; len(next) > 0; j, next = hearing.Weigh(evidence) {
		for _, x := range next {
			result := w.find(x)
			if w.answer != nil {
				w.answer(x, &result)
			}
			evidence = evidence.With(x, result)
		}
	}
	j.Record = &Record{Claim: claim, Evidence: evidence}

	var stored Record
	if err := json.Unmarshal(encode(t, j.Record), &stored); err != nil {
		t.Fatal(err)
	}
	if again := Decide(stored.Claim, stored.Evidence); !bytes.Equal(encode(t, again), encode(t, j)) {
		t.Errorf("from its record, the judgement is\n%s\nand not\n%s", encode(t, again), encode(t, j))
	}
	return j
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// find gives each experiment its plain result. One that it does not know finds nothing.
func (w world) find(x Experiment) Result {
	switch x.Action {
	case Read:
		return Result{Reading: w.reading()}
	case RunTests:
		return w.runTests(x)
	case Search:
		return Result{Files: slices.DeleteFunc(slices.Clone(x.Files), func(file string) bool { return !slices.Contains(w.silent, file) })}
	case Locate:
		var cases []Cases
		for _, e := range w.edits {
			ids := []string{e.Path + "::" + e.Test}
			cases = append(cases, Cases{Before: ids, After: ids})
		}
		return Result{Cases: cases}
	}
	return Result{}
}

func (w world) reading() *Reading {
	layout := Layout{Suites: []config.Suite{{Runner: "pytest"}}}
	r := &Reading{Base: layout, Head: layout, Edits: w.edits, Mark: "tmark", TestFiles: slices.Clone(w.silent)}
	changed := w.changed
	if changed == nil {
		changed = []string{"cart.py"}
	}
	for _, path := range slices.Sorted(slices.Values(changed)) {
		change := workspace.Change{Path: path, Old: workspace.Entry{Mode: "100644", Blob: "old"}, New: workspace.Entry{Mode: "100644", Blob: "new"}}
		if slices.Contains(w.added, path) {
			change.Old = workspace.Entry{}
		}
		r.Files = append(r.Files, change)
		if project.IsTest(path) {
			r.Tests = append(r.Tests, change)
		}
	}
	return r
}

func (w world) runTests(x Experiment) (result Result) {
	result.Report = report(w.head...)
	if x.Version.Code == "base" {
		result.Report = report(w.base...)
	}
	if x.Probes != InFunctions || w.reached == nil {
		return result
	}
	result.Functions, result.Probed = &Functions{}, []string{"cart.py"}
	result.Reached = map[int][]string{probe.Loaded: {""}}
	for name, tests := range w.reached {
		line := len(result.Functions.List) + 1
		result.Functions.List = append(result.Functions.List, Function{Name: name, Path: "cart.py", First: line, Last: line, End: line})
		result.Reached[line] = tests
	}
	return result
}

func report(tests ...testrun.Test) testrun.Report {
	return testrun.Report{Tests: tests, Runs: []testrun.Run{{Runner: "pytest", Dir: ".", Command: "pytest"}}}
}

type tests = []testrun.Test

// pass, fail and skip make a test of test_cart.py.
func pass(name string) testrun.Test {
	return testrun.Test{ID: "test_cart.py::" + name, Name: name, File: "test_cart.py", Status: testrun.Passed}
}

func fail(name, output string) testrun.Test {
	test := pass(name)
	test.Status, test.Output = testrun.Failed, output
	return test
}

func skip(name string) testrun.Test {
	test := pass(name)
	test.Status = testrun.Skipped
	return test
}
