package task

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Aside is a task's work while it is out of the run's tree.
type Aside struct {
	Start, Locked, Head workspace.Tree
	Theirs              []string `json:",omitempty"` // the files of it that the person had edited, and that stayed with them
}

// SetAside takes the task's work out of the run's tree, so that others can go
// on. The next Advance lays it over the tree as that is by then.
func (t *Task) SetAside(ctx context.Context, r *engine.Run) error {
	if t.Aside != nil || t.Phase == engine.Begin {
		return nil
	}
	w := r.Work
	if w.Pinned(asidePin) == "" { // A replay finds the work gone from the tree, but still pinned.
		w.Pin(asidePin, w.Tree())
	}
	t.Aside = &Aside{Start: w.Pinned(Start), Locked: w.Pinned(lockedPin), Head: w.Pinned(asidePin)}
	kept := map[string]workspace.Tree{}
	for _, tree := range []workspace.Tree{t.Aside.Start, t.Aside.Locked, t.Aside.Head} {
		kept[r.ID+"/left-"+tree.Short()] = tree
	}
	if err := r.Workspace.KeepSnapshots(ctx, r.Work.Head().Tree, kept); err != nil {
		return err
	}
	theirs, without, err := w.LeaveMixed(ctx, t.Aside.Start)
	if err != nil {
		return err
	}
	if err := w.RollBack(ctx, without); err != nil {
		return err
	}
	t.Aside.Theirs = theirs
	if len(theirs) > 0 {
		r.Say("You have edited %s, so your version stays in your files, uncommitted.", text.Some(theirs))
	}
	return w.Refresh(ctx)
}

func (t *Task) takeUp(ctx context.Context, r *engine.Run) error {
	aside, w := t.Aside, r.Work
	t.Aside = nil
	if err := w.TakeBack(ctx, aside.Start, aside.Theirs); err != nil {
		return err
	}
	start, err := w.Base(ctx) // It is the same in a replay.
	if err != nil {
		return err
	}
	locked, testConflicts, err := r.Workspace.Apply(ctx, aside.Start, aside.Locked, start)
	if err != nil {
		return err
	}
	head, conflicts, err := r.Workspace.Apply(ctx, aside.Start, aside.Head, start)
	if err != nil {
		return err
	}
	if head, err = w.AsTheyHave(ctx, head, aside.Theirs); err != nil {
		return err
	}
	settled := func(path string) bool { return w.IsDocument(path) || slices.Contains(aside.Theirs, path) }
	if paths := slices.DeleteFunc(workspace.Paths(append(conflicts, testConflicts...)), settled); len(paths) > 0 {
		r.WarnInPassing("The work on %q conflicts with what has landed since, in %s. The task goes round again, on top of that work.", t.Title, paths[0])
		t.Phase, t.Verdict, t.Findings = engine.Begin, "", nil
		t.forgetTests()
		if _, start, err = w.LeaveMixed(ctx, start); err != nil {
			return err
		}
		return w.Set(ctx, start)
	}
	if t.Phase == engine.Done {
		t.Phase = rejudge
	}
	w.Unpin(asidePin)
	w.Unpin(triedPin)
	w.Pin(Start, start)
	w.Pin(lockedPin, locked)
	return w.Set(ctx, head)
}
