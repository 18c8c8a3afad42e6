package engine

import (
	"cmp"
	"context"
	"slices"

	"pear/internal/inspect"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/workspace"
)

// Task is the red-to-green loop for one piece of work:
//
//	red ──▶ green ──▶ (strengthen) ──▶ done
//	 ▲ ╰─╮   │ ╰─╮ rejected: again, with the findings
//	 ╰───┴───╯   ╰─▶ blocked: a stall, spent attempts or a question
//	 dispute
//
// A workflow keeps it in its state, advances it a phase at a time, and commits
// the result. It never asks: when it is blocked, the workflow puts its Gate.
type Task struct {
	Title      string   `json:"title"`
	Unlock     []string `json:"unlock,omitempty"`     // existing tests that the author may change
	NoRed      bool     `json:"no_red,omitempty"`     // there is no test author, so unproven will do
	TestsOnly  bool     `json:"tests_only,omitempty"` // there is no implementer, so it ends red
	MayPass    bool     `json:"may_pass,omitempty"`   // with TestsOnly: tests that pass will do, as unproven
	Untestable bool     `json:"untestable,omitempty"` // said beforehand: no test can show it
	Blind      *Blind   `json:"blind,omitempty"`
	Against    string   `json:"against,omitempty"`    // the pin on which new tests must fail, if not the task's start
	Holdout    bool     `json:"holdout,omitempty"`    // the held-out tests must pass too
	Supervised bool     `json:"supervised,omitempty"` // a person may wave an unreadable report through
	Targets    []string `json:"targets,omitempty"`    // the tests that must turn green

	Phase    Phase           `json:"phase,omitempty"`
	Block    *Block          `json:"block,omitempty"`
	Verdict  referee.Verdict `json:"verdict,omitempty"`
	Turned   []string        `json:"turned,omitempty"`   // the tests that turned green
	Unlocked []string        `json:"unlocked,omitempty"` // the files whose existing tests the author changed
	Notes    string          `json:"notes,omitempty"`    // what the last agent said
	Origin   workspace.Tree  `json:"origin,omitempty"`   // the run's, when the task began: it moves when a person edits
	Accepted workspace.Tree  `json:"accepted,omitempty"`
	Paths    []string        `json:"paths,omitempty"` // that the accepted work changes
	Shelf    *Shelf          `json:"shelf,omitempty"`

	Guidance []string `json:"guidance,omitempty"`
	Findings []string `json:"findings,omitempty"` // for the next attempt
	Attempts attempts `json:"attempts"`
	Dispute  string   `json:"dispute,omitempty"`  // one that the author has yet to settle
	Disputed bool     `json:"disputed,omitempty"` // the author has had its turn
	Asked    bool     `json:"asked,omitempty"`    // a question was skipped under --yes
}

// Brief is what a workflow tells a task in each phase. It is not stored.
type Brief struct {
	Sections     []prompt.Section
	Conversation []string
	Assertions   []inspect.Assertion
	Class        string // agent.Strong or agent.Cheap, where no model is configured
	// Vet, if set, may Reject new tests that the referee accepted.
	Vet func(*referee.Judgement)
}

// The phases of a task.
const (
	red        Phase = "red"
	green      Phase = "green"
	strengthen Phase = "strengthen"
	rejudge    Phase = "rejudge"
)

// The pins of a task.
const (
	TaskStart  = "task"    // the tree before its first step
	lockedPin  = "locked"  // the tree with its tests, to which the implementer is held
	shelvedPin = "shelved" // the tree with all its work, once that is shelved
)

// The words that open a reply's last line to mean something.
const (
	dispute    = "DISPUTE"
	question   = "QUESTION"
	untestable = "UNTESTABLE"
)

// Advance runs one phase. It reports whether the task has ended: done, or with Block set.
func (t *Task) Advance(ctx context.Context, r *Run, b Brief) (ended bool, err error) {
	if t.Block != nil {
		return true, nil
	}
	if t.Shelf != nil {
		return false, t.unshelve(ctx, r)
	}
	with := func(phase func(context.Context, *Run, Brief) (Phase, error)) func(context.Context, *Run) (Phase, error) {
		return func(ctx context.Context, r *Run) (Phase, error) { return phase(ctx, r, b) }
	}
	done, err := Phases{
		Begin:      t.begin,
		red:        with(t.red),
		green:      with(t.green),
		strengthen: with(t.strengthen),
		rejudge:    with(t.rejudge),
	}.Advance(ctx, r, &t.Phase)
	if done && err == nil {
		var work []workspace.Change
		work, err = r.Changed(ctx, TaskStart)
		t.Accepted, t.Paths = r.Tree(), workspace.Paths(r.withoutDocuments(work))
	}
	return done || t.Block != nil, err
}

// Stale sends a finished task back to the referee if a person has changed its
// files since, so that what lands is what was judged.
func (t *Task) Stale(ctx context.Context, r *Run) (bool, error) {
	edits, err := r.Workspace.Changes(ctx, cmp.Or(t.Accepted, r.Tree()), r.Tree())
	if err != nil || !slices.ContainsFunc(edits, func(c workspace.Change) bool { return slices.Contains(t.Paths, c.Path) }) {
		return false, err
	}
	head, err := r.Workspace.Head(ctx)
	if err != nil {
		return false, err
	}
	if made, err := r.committedAlready(ctx, head); made || err != nil {
		return false, err
	}
	t.Phase = rejudge
	return true, r.abandonCommit(ctx)
}

func (t *Task) begin(_ context.Context, r *Run) (Phase, error) {
	t.Origin = r.Pinned(Origin)
	r.Unpin(shelvedPin)
	r.Pin(TaskStart, r.Tree())
	r.Pin(lockedPin, r.Tree())
	if t.NoRed || t.Untestable {
		return green, nil
	}
	return red, nil
}

// Reopen sends a finished task back to its last agent with a finding, such as a
// hook's. That uses an attempt.
func (t *Task) Reopen(r *Run, finding string) {
	t.Phase, t.Verdict = t.lastPhase(), ""
	t.spend(r, t.Phase, []string{finding})
}

// Revise sends a finished task back to its last agent with a person's feedback, and fresh attempts.
func (t *Task) Revise(feedback string) {
	t.Phase, t.Verdict = t.lastPhase(), ""
	t.guide(feedback)
}

func (t *Task) lastPhase() Phase {
	if t.TestsOnly {
		return red
	}
	return green
}
