package engine

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/workspace"
)

// Undo says how far back to go. The zero value is to before the run.
type Undo struct {
	Step      int    // to before this step
	Savepoint string // to this savepoint, from which the run can go on
	Force     bool   // even over later edits to the same lines
}

// Undone is what an undo did.
type Undone struct {
	Files   []string `json:"files"`
	Commits int      `json:"commits"` // taken off the branch
	Kept    string   `json:"kept"`    // the ref of the tree as it was
}

// Undo takes a run's work out of the tree, and its commits off the branch if
// nobody else's follow them. Edits made since the run stay.
func (e *Engine) Undo(ctx context.Context, record store.Run, to Undo) (done Undone, err error) {
	lock, err := e.lock(ctx, record.ID)
	if err != nil {
		return done, err
	}
	defer lock.Release()
	ctx, ws := context.WithoutCancel(ctx), e.Workspace
	last, err := load(ctx, e.Store, record.ID, "", nil)
	if err != nil {
		return done, err
	}
	tree, commit, err := e.undoTarget(ctx, record.ID, last, to)
	if err != nil {
		return done, err
	}
	now, err := ws.Snapshot(ctx)
	if err != nil {
		return done, err
	}
	target, conflicts, err := ws.Apply(ctx, last.Seen, tree, now)
	if err != nil {
		return done, err
	} else if len(conflicts) > 0 && !to.Force {
		return done, fault.New(fault.NotDone, "%s changed again after run %s, in the same lines", some(workspace.Paths(conflicts)), record.ID).
			Hint("Nothing was undone. --force undoes those files too, and keeps their present contents under refs/pear/.")
	}
	if target, err = ws.With(ctx, target, conflicts); err != nil {
		return done, err
	}
	changes, err := ws.Changes(ctx, now, target)
	if err != nil {
		return done, err
	}
	name := fmt.Sprintf("%s/undone-%s", record.ID, now.Short())
	done.Files, done.Kept = workspace.Paths(changes), "refs/pear/"+name
	if err := ws.Keep(ctx, map[string]workspace.Tree{name: now}); err != nil {
		return done, err
	}
	if err := ws.Checkout(ctx, changes); err != nil {
		return done, err
	}
	if done.Commits, err = e.uncommit(ctx, record.ID, commit, name); err != nil {
		return done, err
	}
	return done, e.rewindRun(ctx, record, last, tree, to.Savepoint)
}

// undoTarget returns the tree as it was then, with the edits that the person
// has made since: those are how the origin has moved.
func (e *Engine) undoTarget(ctx context.Context, run string, last marks, to Undo) (tree workspace.Tree, commit string, err error) {
	if to.Savepoint != "" {
		then, err := load(ctx, e.Store, run, to.Savepoint, nil)
		if err == nil {
			tree, _, err = e.Workspace.Apply(ctx, then.Pins[Origin], last.Pins[Origin], then.Seen)
		}
		return tree, then.Head, err
	} else if to.Step == 0 {
		return last.Pins[Origin], last.Start, nil
	}
	steps, err := e.Store.Steps(ctx, run)
	if i := slices.IndexFunc(steps, func(s store.Step) bool { return s.N == to.Step }); i >= 0 {
		tree = workspace.Tree(steps[i].Before)
		if origin, unknown := e.Workspace.Resolve(ctx, fmt.Sprintf("refs/pear/%s/%d-origin", run, to.Step)); unknown == nil {
			tree, _, err = e.Workspace.Apply(ctx, origin, last.Pins[Origin], tree)
		}
		return tree, steps[i].Head, err
	} else if err != nil {
		return "", "", err
	}
	return "", "", fault.New(fault.Input, "run %s has no step %d", run, to.Step).Hint("`pear log %s` lists its steps.", run)
}

// uncommit moves the branch back to commit if all since then is the run's.
func (e *Engine) uncommit(ctx context.Context, run, commit, keepAs string) (int, error) {
	head, err := e.Workspace.Head(ctx)
	if err != nil || head.Commit == commit || head.Commit == "" {
		return 0, err
	}
	runs, err := e.Workspace.Trailers(ctx, commit, trailer)
	if err != nil || slices.ContainsFunc(runs, func(id string) bool { return id != run }) {
		return 0, err
	}
	if err := e.Workspace.Keep(ctx, map[string]workspace.Tree{keepAs + "-commit": workspace.Tree(head.Commit)}); err != nil {
		return 0, err
	}
	return len(runs), e.Workspace.Rewind(ctx, commit)
}

func (e *Engine) rewindRun(ctx context.Context, record store.Run, last marks, tree workspace.Tree, savepoint string) (err error) {
	last.Seen = tree
	checkpoint, err := e.Store.Checkpoint(ctx, record.ID, savepoint)
	if err != nil {
		return err
	}
	record.Status, record.Error, record.Undone = store.Interrupted, "", false
	if savepoint == "" {
		checkpoint.Marks = last.encode()
		record.Status, record.Error, record.Undone = store.Failed, "undone", true
	}
	if err := e.Store.Save(ctx, record.ID, checkpoint, ""); err != nil {
		return err
	}
	return e.Store.Update(ctx, record)
}
