package referee

import (
	"context"
	"slices"

	"pear/internal/inspect"
	"pear/internal/process"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Claim says that a change is done. It holds all that a workflow knows of the change.
type Claim struct {
	Base, Head workspace.Tree
	// Red marks a test author's step. New tests may fail, and so may those in
	// unlocked files; everything must still load, and a command may fail only for want of the work.
	Red       bool
	Unlock    []string // the files and tests that may change; see Unlocks
	Approvals string   // text that may hold a Judgement.Approval
	Documents []string // files that Pear writes itself, which are nobody's work
	MustPass  []string // IDs of the tests that the step was to turn green
	// AllowFailing lets tests and commands that failed at Base go on failing,
	// unless they are in MustPass.
	AllowFailing bool
	// AllOrNone takes that back for the tests, once the change makes one of them pass.
	AllOrNone bool
	// Start, if set, is the tree before the task's tests and stubs. Changed functions are counted from
	// it, and so are failing commands: one that runs the tests fails on any tree that holds new red ones.
	Start workspace.Tree
	// Final runs every suite, not only those that the change touches, and also
	// runs the base's tests without what the change added to them.
	Final      bool
	Holdout    bool // run the held-out tests
	Mutate     bool
	Assertions []inspect.Assertion

	// SeenRed are tests that Pear has seen fail for want of this work. One that
	// passes now shows the work, and in a Red claim one that fails is still red.
	SeenRed []string
	// RedAtBase says that they were seen to fail on Base itself, so one that passes there too is flaky.
	RedAtBase bool
	// Criteria, if the author named any, must each have a test or a reason.
	Criteria []Criterion
	// Hidden are test files that the implementer may not see. What is said of them gives no input or result away.
	Hidden []string
	// Disputed says that the author was asked to correct a test, so any failure in an unlocked file is red.
	Disputed   bool
	MayBreak   bool // of a Red claim: tests that it changed by permission need not load yet
	Needs      Need // of a Red claim
	MustChange bool // a change to nothing but Documents is rejected
	MustProve  bool // a change that no test shows is rejected
	MustReach  bool // so is one whose tests run none of its functions
	Checkpoint bool // the task asks only that all is well, so a good run of the tests shows it
	Demands    []Demand
	// Program, if set, runs the project's program in a checkout of Head, and says what is wrong with the result.
	// The command that it is given has the folder, the environment and the sandbox.
	Program func(ctx context.Context, site process.Command) ([]Finding, error)

	Faults     []Finding // what is wrong with the step itself, such as that its agent gave up
	FaultsOnly bool      // nothing is run, so at best it is unproven
	// LeftOut explains files that no commit would hold, and that the tests therefore run without.
	LeftOut []Finding

	// ForPerson words the findings for a person rather than an agent, and finds out about
	// every edit of a test even when the claim is rejected already, or the edit approved.
	ForPerson bool

	Waived     bool // a person goes on although the tests leave no readable report
	Unprovable bool // at best it is unproven, as some of the work went on without proof
}

// Need is the least that a test author's step must achieve.
type Need int

// The needs.
const (
	Nothing    Need = iota
	NewTest         // a new or changed test ran
	Failure         // a test fails, and no new one passes without the work
	NewFailure      // as Failure, and a test that failed before will not do
)

// Demand is a workflow's own demand of some of the tests.
type Demand struct {
	Of    func(testrun.Test) bool // picks the tests; skipped ones never count
	Holds Condition
	Else  Finding
}

// Condition is what a Demand wants of its tests.
type Condition int

// The conditions.
const (
	OneRuns       Condition = iota
	OnePasses               // there is one, and it passes
	OneTurnsRed             // there is one that fails, and did not before
	NotAllPassing           // if there are any, one fails
)

// Fault returns a finding about a step, for Claim.Faults, Claim.Program or a Demand.
func Fault(message, fix string) Finding { return Finding{Check: "step", Message: message, Fix: fix} }

// checkRed demands that a test author's step did what it was for.
func checkRed(e *evidence, j *Judgement) {
	if !e.Red || len(j.Findings) > 0 {
		return
	}
	for _, test := range e.head.Failing() {
		revised := slices.Contains(e.SeenRed, test.ID) || e.Disputed && slices.Contains(e.unlocked, test.File)
		if revised && !slices.Contains(j.Red, test.ID) {
			j.Red = append(j.Red, test.ID)
		}
	}
	switch untouched := len(j.Vacuous)+len(j.Unlocked) == 0; {
	case len(j.Red) > 0 || e.Needs == Nothing || e.Needs == Failure && e.idle() && len(j.Criteria) > 0:
	case e.Needs == NewTest && untouched:
		j.reject(Fault("no new test ran", "Add tests where the runner finds them."))
	case e.Needs == NewTest:
	case len(j.Vacuous) > 0:
		j.reject(Fault("the new tests pass already, so they prove nothing: "+text.Some(j.Vacuous), "Write tests that fail until the task is done, and do not implement it."))
	case untouched && (e.Needs == NewFailure || e.head.Count(testrun.Failed) == 0):
		j.reject(Fault("no new test ran and failed", "Add tests where the runner finds them. If no test can show the task, say so with UNTESTABLE."))
	}
}

func checkDemands(e *evidence, j *Judgement) {
	if len(j.Findings) > 0 {
		return
	}
	for _, demand := range e.Demands {
		tests := slices.DeleteFunc(slices.Clone(e.head.Tests), func(test testrun.Test) bool { return test.Status == testrun.Skipped || !demand.Of(test) })
		meets := func(test testrun.Test) bool {
			return map[Condition]bool{
				OneRuns: true, OnePasses: test.Status == testrun.Passed, OneTurnsRed: slices.Contains(j.Red, test.ID), NotAllPassing: test.Status == testrun.Failed,
			}[demand.Holds]
		}
		if !slices.ContainsFunc(tests, meets) && (len(tests) > 0 || demand.Holds != NotAllPassing) {
			j.reject(demand.Else)
		}
	}
}

func (t *trial) runProgram(ctx context.Context) (err error) {
	if err = t.fill(ctx, t.Head); err == nil {
		t.programFaults, err = t.Program(ctx, t.site())
	}
	return err
}

func checkProgram(e *evidence, j *Judgement) { j.Findings = append(j.Findings, e.programFaults...) }
