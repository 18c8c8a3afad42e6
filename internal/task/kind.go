package task

import (
	"encoding/json"

	"pear/internal/plan"
	"pear/internal/referee"
)

// Kind is the sort of work that a task is. A workflow picks one, and kinds says what that demands.
// A Feature becomes a Refactoring or a Coverage if its agents find that it is one.
type Kind string

// The kinds of task.
const (
	Feature     Kind = "feature"     // tests that fail, and then the code that makes them pass
	Coverage    Kind = "coverage"    // tests alone, for code that may work already
	TestsFirst  Kind = "tests-first" // tests alone, which must fail until other tasks write the code
	Revision    Kind = "revision"    // tests alone, which follow a change of design, and may pass or fail
	Unit        Kind = "unit"        // code alone, for tests that were written first
	Refactoring Kind = "refactoring" // a change that should alter no behaviour, or that no test can show
	Repair      Kind = "repair"      // code alone, for the tests that a review confirmed

	// With --no-red there is no test author.
	Direct            Kind = "direct"
	DirectRefactoring Kind = "direct-refactoring"
)

// demands is what a kind of task must achieve.
type demands struct {
	// tests is the test author's claim, and code the implementer's.
	// A task that has no code ends with its tests.
	tests, code referee.Kind

	noAuthor bool // the author comes in only to settle a dispute, or to mend tests that prove nothing
	// sameBehaviour says that no new test can show the task. Its author only changes
	// tests that are unlocked, and old tests may show that behaviour is kept.
	sameBehaviour bool
}

var kinds = map[Kind]demands{
	Feature:     {tests: referee.Tests, code: referee.Feature},
	Coverage:    {tests: referee.Coverage},
	TestsFirst:  {tests: referee.TestsFirst},
	Revision:    {tests: referee.Scaffold},
	Unit:        {tests: referee.Tests, code: referee.Unit, noAuthor: true},
	Refactoring: {tests: referee.Tests, code: referee.Refactoring, sameBehaviour: true},
	Repair:      {tests: referee.Tests, code: referee.Direct, noAuthor: true},

	Direct:            {tests: referee.Tests, code: referee.Direct, noAuthor: true},
	DirectRefactoring: {tests: referee.Tests, code: referee.Refactoring, noAuthor: true, sameBehaviour: true},
}

// kindOf returns the kind that a plan gives its task.
func kindOf(task plan.Task, noAuthor bool) Kind {
	switch {
	case noAuthor && task.Untestable:
		return DirectRefactoring
	case noAuthor:
		return Direct
	case task.Untestable:
		return Refactoring
	case task.TestsOnly:
		return Coverage
	}
	return Feature
}

func (k Kind) testsOnly() bool     { return kinds[k].code == "" }
func (k Kind) noAuthor() bool      { return kinds[k].noAuthor }
func (k Kind) sameBehaviour() bool { return kinds[k].sameBehaviour }

// updatesTests reports whether the author's whole part is to make unlocked tests follow the change.
func (t *Task) updatesTests() bool { return t.Kind.sameBehaviour() && len(t.Unlock) > 0 }

func (t *Task) skipsAuthor() bool {
	if t.Kind.noAuthor() {
		return true
	}
	return t.Kind.sameBehaviour() && !t.updatesTests()
}

// authorsClaim says what the author's next step must achieve.
func (t *Task) authorsClaim() referee.Kind {
	switch {
	case t.updatesTests():
		return referee.TestUpdate
	case t.Kind.testsOnly():
		return kinds[t.Kind].tests
	case t.Dispute != "":
		return referee.Correction
	case len(t.Targets) > 0: // Its tests came back, so the user's failing ones will no longer do.
		return referee.TestsFirst
	}
	return kinds[t.Kind].tests
}

// implementersClaim says what the implementer's work must achieve.
func (t *Task) implementersClaim(b Brief) referee.Kind {
	switch {
	case len(t.Targets) > 0:
	case b.Checkpoint:
		return referee.Checkpoint
	case t.Kind == Unit: // Its tests are still to come, or pass already.
		return referee.Direct
	}
	return kinds[t.Kind].code
}

// UnmarshalJSON also reads a task that a release stored with flags in place of a kind.
func (t *Task) UnmarshalJSON(data []byte) error {
	type fields Task
	stored := struct {
		*fields
		NoRed      bool `json:"no_red"`
		TestsOnly  bool `json:"tests_only"`
		MayPass    bool `json:"may_pass"`
		Untestable bool `json:"untestable"`
	}{fields: (*fields)(t)}
	t.Kind = ""
	if err := json.Unmarshal(data, &stored); err != nil || t.Kind != "" {
		return err
	}
	inPair := t.Supervised // Only pear new set that.
	switch {
	case stored.TestsOnly && !stored.MayPass:
		t.Kind = TestsFirst
	case stored.TestsOnly && inPair:
		t.Kind = Revision
	case stored.NoRed && inPair && !stored.Untestable:
		t.Kind = Unit
	default:
		t.Kind = kindOf(plan.Task{TestsOnly: stored.TestsOnly, Untestable: stored.Untestable}, stored.NoRed)
	}
	return nil
}
