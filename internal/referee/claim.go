package referee

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/inspect"
	"pear/internal/process"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Claim says that a change is done. It holds all that a workflow knows of the change.
type Claim struct {
	Kind Kind           `json:"kind"`
	Base workspace.Tree `json:"base"`
	Head workspace.Tree `json:"head"`
	// Start, if set, is the tree before the task's tests and stubs. Changed functions are counted from
	// it, and so are failing commands: one that runs the tests fails on any tree that holds new red ones.
	Start workspace.Tree `json:"start,omitempty"`

	Unlock    approval.Set `json:"unlock,omitempty"`    // the files and tests that may change
	Approvals string       `json:"approvals,omitempty"` // text that may hold a Judgement.Approval
	Documents []string     `json:"documents,omitempty"` // files that Pear writes itself, which are nobody's work
	Failing   Failing      `json:"failing,omitempty"`

	MustPass []string `json:"must_pass,omitempty"` // IDs of the tests that the step was to turn green
	// SeenRed are tests that Pear has seen fail for want of this work. One that passes
	// now shows the work, and in a test author's claim one that fails is still red.
	SeenRed []string `json:"seen_red,omitempty"`
	// RedOn is the tree on which they failed, if that is known. One that passes there too is flaky.
	RedOn workspace.Tree `json:"red_on,omitempty"`
	// Criteria, if the author named any, must each have a test or a reason.
	Criteria []Criterion `json:"criteria,omitempty"`
	// Hidden are test files that the implementer may not see. What is said of them gives no input or result away.
	Hidden []string `json:"hidden,omitempty"`

	// More for the change to meet.
	Holdout    bool                `json:"holdout,omitempty"` // the held-out tests
	Mutate     bool                `json:"mutate,omitempty"`
	Assertions []inspect.Assertion `json:"assertions,omitempty"`
	Demands    []Demand            `json:"demands,omitempty"`
	Program    *Program            `json:"program,omitempty"`

	Faults []Finding `json:"faults,omitempty"` // what is wrong with the step itself, such as that its agent gave up
	// LeftOut explains files that no commit would hold, and that the tests therefore run without.
	LeftOut []Finding `json:"left_out,omitempty"`
	// Doubts are reasons, known to the workflow, for which the work is at best unproven.
	Doubts []string `json:"doubts,omitempty"`

	// MadeAlready says that a person or the test author may have made the change, so that the step need make none.
	MadeAlready bool `json:"made_already,omitempty"`
	// Waived says that a person goes on although the tests leave no readable report.
	Waived bool `json:"waived,omitempty"`
	// ForPerson words the findings for a person rather than an agent, and finds out about
	// every edit of a test even when the claim is rejected already, or the edit approved.
	ForPerson bool `json:"for_person,omitempty"`
}

// Doubt adds a reason for which the work is at best unproven, if it holds.
func (c *Claim) Doubt(holds bool, reason string) {
	if holds {
		c.Doubts = append(c.Doubts, reason)
	}
}

// Program is a project's program, which must print one JSON object with a finite number under each of some names.
type Program struct {
	Build   string   `json:"build,omitempty"` // a command line
	Run     string   `json:"run"`
	Numbers []string `json:"numbers"`
}

// Demand is a workflow's own demand of some of the tests.
type Demand struct {
	Under string    `json:"under"` // the folder of the tests; skipped ones never count
	Holds Condition `json:"holds"`
	Else  Finding   `json:"else"`
}

// Condition is what a Demand wants of its tests.
type Condition int

// The conditions.
const (
	OnePasses   Condition = iota // there is one, and it passes
	OneTurnsRed                  // there is one that fails, and did not before
)

// Fault returns a finding about a step, for Claim.Faults or a Demand.
func Fault(message, fix string) Finding { return Finding{Check: "step", Message: message, Fix: fix} }

// checkRed demands that a test author's step did what it was for.
func checkRed(e *evidence, j *Judgement) {
	if !kinds[e.Kind].authors || len(j.Findings) > 0 {
		return
	}
	for _, test := range e.head.Failing() {
		revised := slices.Contains(e.SeenRed, test.ID) || kinds[e.Kind].revised && slices.Contains(e.unlocked, test.File)
		if revised && !slices.Contains(j.Red, test.ID) {
			j.Red = append(j.Red, test.ID)
		}
	}
	switch untouched := len(j.Vacuous)+len(j.Unlocked) == 0; {
	case len(j.Red) > 0 || kinds[e.Kind].needs == noTest || kinds[e.Kind].needs == failure && e.idle() && len(j.Criteria) > 0:
	case kinds[e.Kind].needs == newTest && untouched:
		j.reject(Fault("no new test ran", "Add tests where the runner finds them."))
	case kinds[e.Kind].needs == newTest:
	case len(j.Vacuous) > 0:
		j.reject(Fault("the new tests pass already, so they prove nothing: "+text.Some(j.Vacuous), "Write tests that fail until the task is done, and do not implement it."))
	case untouched && (kinds[e.Kind].needs == newFailure || e.head.Count(testrun.Failed) == 0):
		j.reject(Fault("no new test ran and failed", "Add tests where the runner finds them. If no test can show the task, say so with UNTESTABLE."))
	}
}

func checkDemands(e *evidence, j *Judgement) {
	if len(j.Findings) > 0 {
		return
	}
	for _, demand := range e.Demands {
		tests := slices.DeleteFunc(slices.Clone(e.head.Tests), func(test testrun.Test) bool {
			return test.Status == testrun.Skipped || !testrun.Within(demand.Under, test.File)
		})
		meets := func(test testrun.Test) bool {
			return map[Condition]bool{
				OnePasses: test.Status == testrun.Passed, OneTurnsRed: slices.Contains(j.Red, test.ID),
			}[demand.Holds]
		}
		if !slices.ContainsFunc(tests, meets) {
			j.reject(demand.Else)
		}
	}
}

func (t *trial) runProgram(ctx context.Context) error {
	if err := t.fill(ctx, t.Head); err != nil {
		return err
	}
	for _, line := range []string{t.Program.Build, t.Program.Run} {
		if line == "" {
			continue
		}
		t.progress("Running " + text.Line(line, 80))
		var stdout strings.Builder
		var stderr process.Output
		command := t.site()
		command.Args, command.Stdout, command.Stderr, command.Timeout = process.Shell(line), &stdout, &stderr, t.options.Tests.Timeout.Duration
		result, err := process.Run(ctx, command)
		if t.printed = stdout.String(); err != nil {
			return err
		}
		if !result.OK() {
			t.programProblem = fmt.Sprintf("`%s` failed with exit code %d", line, result.ExitCode)
			if result.TimedOut {
				t.programProblem = fmt.Sprintf("`%s` was ended after %s", line, command.Timeout)
			}
			t.programProblem = strings.TrimSpace(t.programProblem + "\n" + text.Clip(text.Clean(t.printed+stderr.String()), 2000))
			return nil
		}
	}
	t.numbers, t.programProblem = readNumbers(t.printed, t.Program.Numbers)
	return nil
}

func checkProgram(e *evidence, j *Judgement) {
	j.Printed, j.Numbers = e.printed, e.numbers
	if e.programProblem != "" {
		j.reject(Fault(e.programProblem, "The program must print one JSON object with a finite number for each quantity, and send all else to standard error."))
	}
}
