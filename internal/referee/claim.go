package referee

import (
	"pear/internal/approval"
	"pear/internal/inspect"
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

	// Review is what a reviewer holds against the change.
	Review []ReviewFinding `json:"review,omitempty"`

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
	// Explained holds the agent's notes, once a finding has been put to it. One that names removed or generated code leaves that to a person.
	Explained string `json:"explained,omitempty"`

	// MadeAlready says that a person or the test author may have made the change, so that the step need make none.
	MadeAlready bool `json:"made_already,omitempty"`
	// Last says that the whole run is judged next, on the same tree if all goes well. No verdict depends on it.
	Last bool `json:"last,omitempty"`
	// Interim says that the work goes on after the verdict, as in a conversation. Only the browser tests that it touches run.
	Interim bool `json:"interim,omitempty"`
	// Selecting lets a claim that would run every test run only those that the change can affect.
	Selecting Selecting `json:"selecting,omitempty"`
	// Waived says that a person goes on although the tests leave no readable report.
	Waived bool `json:"waived,omitempty"`
	// ForPerson words the findings for a person rather than an agent, and finds out about
	// every edit of a test even when the claim is rejected already, or the edit approved.
	ForPerson bool `json:"for_person,omitempty"`
}

// Selecting says when a record of reach may spare tests.
type Selecting string

// The choices. A workflow's step always has the first.
const (
	IfSlow Selecting = "if-slow" // in a suite that takes as long as tests.select_after
	Always Selecting = "always"
)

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
