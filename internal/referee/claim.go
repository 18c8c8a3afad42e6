package referee

import (
	"context"
	"slices"

	"pear/internal/inspect"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Claim says that a change is done. It holds all that a workflow knows of the change.
type Claim struct {
	Base, Head workspace.Tree
	// Red marks a test author's step. New tests may fail, and so may those in
	// unlocked files; everything must still load; commands are not run.
	Red       bool
	Unlock    []string // globs of the files whose tests may change
	Documents []string // files that Pear writes itself, which are nobody's work
	MustPass  []string // IDs of the tests that the step was to turn green
	// AllowFailing lets tests and commands that failed at Base go on failing,
	// unless they are in MustPass.
	AllowFailing bool
	// Start, if set, takes Base's place in that for commands: one that runs the
	// tests fails on any tree that holds new red ones.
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
	// Disputed says that the author was asked to correct a test, so any failure in an unlocked file is red.
	Disputed   bool
	Needs      Need // of a Red claim
	MustChange bool // a change to nothing but Documents is rejected
	MustProve  bool // a change that no test shows is rejected
	Demands    []Demand
	// Program, if set, runs the project's program in a checkout of Head, and says what is wrong with the result.
	Program func(ctx context.Context, dir string, env []string) ([]Finding, error)

	Faults     []Finding // what is wrong with the step itself, such as that its agent gave up
	FaultsOnly bool      // nothing is run, so at best it is unproven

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
	case len(j.Red) > 0 || e.Needs == Nothing:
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

// checkStep comes last: it adds the step's own faults, and demands that work which breaks nothing also did something.
func checkStep(e *evidence, j *Judgement) {
	j.Findings = append(j.Findings, e.Faults...)
	switch {
	case len(j.Findings) > 0 || e.proven(j):
	case e.MustChange && e.idle():
		j.reject(Fault("the step changed nothing that counts", "Do the task in the project's files. Words and ticked boxes finish nothing."))
	case e.MustProve:
		j.Unshown = true
		j.reject(Fault("no test shows this change: none that failed before passes now", "Write a test that fails without it. If none can, the test author must say so with UNTESTABLE."))
	}
}

// idle reports whether the change is to nothing but Pear's documents.
func (e *evidence) idle() bool {
	return !slices.ContainsFunc(e.changes, func(c workspace.Change) bool { return !slices.Contains(e.Documents, c.Path) })
}

// proven reports whether a test shows the change.
func (e *evidence) proven(j *Judgement) bool {
	turned := func(test testrun.Test) bool {
		return test.Status == testrun.Passed && slices.Contains(e.SeenRed, test.ID)
	}
	// With no change, a test that is fixed shows only that the machine was mended.
	return !e.Red && (len(j.Fixed) > 0 && !e.idle() || slices.ContainsFunc(e.head.Tests, turned))
}

func (t *trial) runProgram(ctx context.Context) (err error) {
	if err = t.fill(ctx, t.Head); err == nil {
		t.programFaults, err = t.Program(ctx, t.checkout.Dir, t.checkout.Environ())
	}
	return err
}

func checkProgram(e *evidence, j *Judgement) { j.Findings = append(j.Findings, e.programFaults...) }
