package engine

import (
	"context"

	"pear/internal/referee"
	"pear/internal/workspace"
)

// Shelf is a task's work while it is out of the work tree.
type Shelf struct {
	Start, Locked, Head workspace.Tree
}

// Shelve takes the task's work out of the tree, so that others can go on. The
// next Advance lays it over the tree as that is by then.
func (t *Task) Shelve(ctx context.Context, r *Run) error {
	if t.Shelf != nil || t.Phase == Begin {
		return nil
	}
	if err := r.sync(ctx); err != nil {
		return err
	}
	if r.Pinned(shelvedPin) == "" { // A replay finds the work gone from the tree, but still pinned.
		r.Pin(shelvedPin, r.Tree())
	}
	t.Shelf = &Shelf{r.Pinned(TaskStart), r.Pinned(lockedPin), r.Pinned(shelvedPin)}
	return r.RollBack(ctx, TaskStart)
}

func (t *Task) unshelve(ctx context.Context, r *Run) error {
	shelf := t.Shelf
	t.Shelf = nil
	// Base lacks the run's uncommitted work, so it is the same in a replay.
	start, err := r.WithOnly(ctx, r.marks.Base, r.Tree(), r.written)
	if err != nil {
		return err
	}
	locked, testConflicts, err := r.Workspace.Apply(ctx, shelf.Start, shelf.Locked, start)
	if err != nil {
		return err
	}
	head, conflicts, err := r.Workspace.Apply(ctx, shelf.Start, shelf.Head, start)
	if err != nil {
		return err
	}
	if conflicts = r.withoutDocuments(append(conflicts, testConflicts...)); len(conflicts) > 0 {
		r.Warn("The work on %q conflicts with what has landed since, in %s. The task goes round again.", t.Title, conflicts[0].Path)
		t.Phase, t.Targets, t.Verdict, t.Findings, t.Unlocked = Begin, nil, "", nil, nil
		return nil
	}
	if t.Phase == Done {
		t.Phase = rejudge
	}
	r.Unpin(shelvedPin)
	r.Pin(TaskStart, start)
	r.Pin(lockedPin, locked)
	return r.moveTo(ctx, head)
}

// rejudge judges work that was accepted again, after a merge or a person's edit.
func (t *Task) rejudge(ctx context.Context, r *Run, b Brief) (Phase, error) {
	claim := referee.Claim{Base: r.Pinned(TaskStart), Head: r.Tree(), Red: t.TestsOnly, Unlock: Literal(t.Unlocked), AllowFailing: true}
	if !t.TestsOnly {
		claim.MustPass, claim.Holdout, claim.Assertions = t.Targets, t.Holdout, b.Assertions
	}
	j, err := r.Judge(ctx, claim)
	if err != nil {
		return "", err
	}
	work, err := r.Changed(ctx, TaskStart)
	if err != nil {
		return "", err
	}
	if len(t.Paths) > 0 && len(t.Targets) == 0 && len(r.withoutDocuments(work)) == 0 {
		Reject(&j, "the task's work is no longer in the tree", "Do the task again.")
	}
	if j.Verdict != referee.Rejected {
		j.Verdict, j.Fixed = t.Verdict, nil
		return Done, r.Rule(ctx, Reply{}, t.Title+", merged", j)
	}
	t.spend(r, t.lastPhase(), Describe(j.Findings))
	return t.lastPhase(), r.Rule(ctx, Reply{}, t.Title+", merged", j)
}
