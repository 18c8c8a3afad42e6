// Package testrun finds a project's test runners, runs them, and turns what
// each says into one kind of report.
package testrun

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"pear/internal/syntax"
)

// Status is the result of one test.
type Status string

// The results. A test that is expected to fail counts as skipped.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Test is one test and its result.
type Test struct {
	ID     string `json:"id"`   // stable across trees, and unique in the repository
	Name   string `json:"name"` // as its author wrote it
	File   string `json:"file"` // from the repository's root
	Line   int    `json:"line,omitempty"`
	Status Status `json:"status"`
	Output string `json:"output,omitempty"` // clipped, and for failures only

	// Family is shared by cases that one piece of test code may have generated,
	// whose names can therefore change from run to run.
	Family string `json:"family,omitempty"`
	// Unreached marks a test that counts as failed because it never got to run.
	Unreached bool `json:"unreached,omitempty"`
	// Wildcard is the place, as file:line, that handed the test a value which
	// equals everything.
	Wildcard string `json:"wildcard,omitempty"`
	// SkippedBy is the place in changed code, as file:line, that skipped the test.
	SkippedBy string `json:"skipped_by,omitempty"`

	// Browser marks a test of a suite that is InBrowser. Only those have the other fields.
	Browser    bool   `json:"browser,omitempty"`
	Screenshot string `json:"screenshot,omitempty"` // the path of a picture of its page, at its end
	Trace      string `json:"trace,omitempty"`      // the path of a recording of its failure
	Refused    string `json:"refused,omitempty"`    // a server that its page was kept from, if it failed
	Retried    bool   `json:"retried,omitempty"`    // it passed only at one of the runner's own retries
}

// Break is a failure that belongs to no single test.
type Break struct {
	Path    string `json:"path"`    // a file, a package or the suite's folder
	Problem string `json:"problem"` // what the tests did, such as DidNotCompile
	Output  string `json:"output,omitempty"`
	Package bool   `json:"package,omitempty"` // Path is a folder, without those inside it
}

// The commonest problems.
const (
	DidNotCompile = "did not compile"
	DidNotLoad    = "did not load" // of a file whose tests could not even be listed
	// Unprepared tests were started by detection, as the project's command failed before it came to them.
	Unprepared    = "were not prepared, as an earlier step of the project's command failed"
	failedOutside = "failed outside any test"
)

// Covers reports whether the break accounts for the tests of a file or a package.
func (b Break) Covers(name string) bool {
	return Within(b.Path, name) && (!b.Package || b.Path == name || b.Path == path.Dir(name) && syntax.LanguageOf(name).Traits().ByFolder)
}

// WantsCoverage reports a run that failed for a threshold of coverage, which part of the tests cannot be expected to meet.
func (b Break) WantsCoverage() bool {
	return b.Problem != DidNotCompile && b.Problem != DidNotLoad && regexp.MustCompile(`(?i)coverage.*(threshold|not reached|fail-under|not met)`).MatchString(b.Output)
}

// Run is one run of one suite.
type Run struct {
	Runner     string        `json:"runner"`
	Dir        string        `json:"dir"`
	Command    string        `json:"command"`
	Output     string        `json:"output,omitempty"`  // of the first break
	Problem    string        `json:"problem,omitempty"` // of the first break
	Breaks     []Break       `json:"breaks,omitempty"`
	Omitted    []Omission    `json:"omitted,omitempty"`
	Partial    bool          `json:"partial,omitempty"` // of a browser suite: only the files of Specs were asked for
	Specs      []string      `json:"specs,omitempty"`
	Unreadable bool          `json:"unreadable,omitempty"` // it ran, but left no readable report
	Hung       bool          `json:"hung,omitempty"`
	Took       time.Duration `json:"took_ns,omitempty"` // when the whole suite last ran
	// Started lists the runners' commands, where Command is the project's own.
	Started []string `json:"started,omitempty"`
	// RestPassed says that every other step of that command ran and passed, so that its check need not.
	RestPassed bool `json:"-"`
}

// Report is the result of every test in some suites.
type Report struct {
	Tests []Test `json:"tests"`
	Runs  []Run  `json:"runs"`
}

// Breaks lists the breaks of every run.
func (r Report) Breaks() []Break {
	var breaks []Break
	for _, run := range r.Runs {
		breaks = append(breaks, run.Breaks...)
	}
	return breaks
}

// Hung reports whether a run had to be ended at its time limit.
func (r Report) Hung() bool {
	return slices.ContainsFunc(r.Runs, func(run Run) bool { return run.Hung })
}

// Green reports whether nothing failed or broke.
func (r Report) Green() bool { return r.Count(Failed) == 0 && len(r.Breaks()) == 0 }

// Count returns the number of tests with a status.
func (r Report) Count(status Status) int {
	n := 0
	for _, test := range r.Tests {
		if test.Status == status {
			n++
		}
	}
	return n
}

// ByID indexes the tests.
func (r Report) ByID() map[string]Test {
	tests := make(map[string]Test, len(r.Tests))
	for _, test := range r.Tests {
		tests[test.ID] = test
	}
	return tests
}

// BrokeLike reports whether the report has a break in the same place as another, and of the same kind.
func (r Report) BrokeLike(b Break) bool {
	return slices.ContainsFunc(r.Breaks(), func(other Break) bool { return other.Path == b.Path && other.Problem == b.Problem })
}

// Merge joins the reports of several suites. A test that two of them ran
// appears once, and as failed if it failed in either.
func Merge(reports ...Report) Report {
	if len(reports) == 1 { // It has each ID once already.
		return Report{Tests: slices.Clone(reports[0].Tests), Runs: slices.Clone(reports[0].Runs)}
	}
	var merged Report
	index := map[string]int{}
	for _, report := range reports {
		merged.Runs = append(merged.Runs, report.Runs...)
		for _, test := range report.Tests {
			if i, seen := index[test.ID]; !seen {
				index[test.ID] = len(merged.Tests)
				merged.Tests = append(merged.Tests, test)
			} else if test.Status == Failed || merged.Tests[i].Status == Skipped {
				merged.Tests[i] = test
			}
		}
	}
	return merged
}

// order sorts tests by their place, and numbers those that share an ID, so
// that one of two namesakes cannot vanish unseen.
func order(tests []Test) {
	slices.SortStableFunc(tests, func(a, b Test) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	seen := map[string]int{}
	for i, test := range tests {
		if seen[test.ID]++; seen[test.ID] > 1 {
			tests[i].ID = fmt.Sprintf("%s (%d)", test.ID, seen[test.ID])
		}
	}
}

// Failing lists the tests that failed.
func (r Report) Failing() (failing []Test) {
	for _, test := range r.Tests {
		if test.Status == Failed {
			failing = append(failing, test)
		}
	}
	return failing
}

// Unreadable returns the raw output of the runs that left no report.
func (r Report) Unreadable() string {
	var outputs []string
	for _, run := range r.Runs {
		if run.Unreadable {
			outputs = append(outputs, "$ "+run.Command+"\n"+run.Output)
		}
	}
	return strings.Join(outputs, "\n")
}
