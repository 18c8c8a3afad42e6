package task

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/prompt"
	"pear/internal/referee/locked"
)

// This file is about a task whose author changes locked tests: its work goes on, and is held before it lands.

// withdraw is the phase in which a task goes back to its author, without the changes that a person did not approve.
const withdraw engine.Phase = "withdraw"

// proposal returns what the author's changes to locked tests are added to, or nil if nobody could approve one.
func (t *Task) proposal(b Brief) *Proposal {
	if b.NobodyApproves {
		return nil
	}
	return &t.Proposal
}

func (t *Task) proposalSections(b Brief) []prompt.Section {
	if b.NobodyApproves {
		return []prompt.Section{{Title: "Locked tests", Body: "Nobody can approve a change to a locked test in this run, so make none."}}
	}
	return t.Proposal.sections()
}

// changesOldTests reports whether the author has used the task's unlocks, or proposes to alter or remove a locked test.
func (t *Task) changesOldTests(ctx context.Context, r *engine.Run, b Brief, reply engine.Reply) bool {
	switch {
	case reply.After == reply.Before:
		return false
	case len(t.Unlock) > 0:
		return true
	case b.NobodyApproves:
		return false
	}
	edits, _ := editsBetween(ctx, r, r.Work.Pinned(Start), reply.After) // What fails here fails the next judgement too.
	return slices.ContainsFunc(edits, func(e locked.Edit) bool { return e.Reading != locked.Same && e.Reading != locked.Extended })
}

// advanceToHold is Advance for a task that lands by itself. Finished work is blocked if a change in it waits for a person.
func (t *Task) advanceToHold(ctx context.Context, r *engine.Run, b Brief) (ended bool, err error) {
	if ended, err = t.Advance(ctx, r, b); err != nil || !ended || t.Block != nil {
		return ended, err
	}
	err = t.Proposal.DropNeedless(ctx, r, Start)
	t.hold()
	return true, err
}

func (t *Task) hold() {
	t.Block = nil
	if len(t.Proposal.Waiting) > 0 {
		t.block(Held, t.Proposal.Summary())
	}
}

func (t *Task) isHeld() bool { return t.Block != nil && t.Block.Kind == Held }

// finished returns the task's work, in the run's tree or out of it.
func (t *Task) finished(r *engine.Run) Finished {
	if t.Aside != nil {
		return Finished{t.Title, t.Title, t.Aside.Start, t.Aside.Head}
	}
	return Finished{t.Title, t.Title, r.Work.Pinned(Start), r.Work.Tree()}
}

// CanLand reports whether the task is finished, with its work in the run's tree.
func (t *Task) CanLand() bool { return t.Phase == engine.Done && t.Block == nil && t.Aside == nil }

// answer is Unblock for a task that may be held.
func (t *Task) answer(ctx context.Context, r *engine.Run, answer event.Answer) (bool, error) {
	if !t.isHeld() {
		return t.Unblock(answer), nil
	}
	ruling, err := t.Proposal.Rule(ctx, r, t.finished(r), answer)
	if ruling == SentBack {
		t.Phase, t.Verdict = withdraw, ""
		t.guide(answer.Text)
		return true, err
	}
	t.hold()
	return ruling != NotRuled, err
}

// withdraw drops the code too, since it was written for the tests that are taken back. The author's other files stay.
func (t *Task) withdraw(ctx context.Context, r *engine.Run, _ Brief) (engine.Phase, error) {
	start := r.Work.Pinned(Start)
	tree, words, err := t.Proposal.Withdraw(ctx, r, start, r.Work.Pinned(lockedPin))
	if err != nil {
		return "", err
	}
	heldOut := t.HeldOut
	t.forgetTests()
	t.HeldOut, t.Turned, t.Findings = heldOut, nil, []string{words}
	r.Work.Pin(lockedPin, start)
	return red, r.Work.Set(ctx, tree)
}
