package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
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
	// Branch is set if the user's tree is on another. Only that branch moved, and Kept is its last commit.
	Branch string `json:"branch,omitempty"`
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
	if err := (&shared{ID: record.ID, Workspace: ws, engine: e}).newLane("", last, nil, nil).Work.upgrade(ctx); err != nil {
		return done, err
	}
	tree, commit, err := e.undoTarget(ctx, record.ID, last, to)
	if err != nil {
		return done, err
	}
	head, err := ws.Head(ctx)
	if err != nil {
		return done, err
	}
	if tip, exists, err := ws.Tip(ctx, cmp.Or(last.Branch, "HEAD")); err != nil {
		return done, err
	} else if exists && last.Branch != "" && head.Branch != last.Branch {
		if done, err = e.undoElsewhere(ctx, record.ID, tip, commit); err != nil {
			return done, err
		}
		return done, e.rewindRun(ctx, record, last, tree, to.Savepoint)
	}
	now, err := ws.Snapshot(ctx)
	if err != nil {
		return done, err
	}
	target, conflicts, err := ws.Apply(ctx, last.Shown, tree, now)
	if err != nil {
		return done, err
	} else if len(conflicts) > 0 && !to.Force {
		return done, fault.New(fault.NotDone, "%s changed again after run %s, in the same lines", text.Some(workspace.Paths(conflicts)), record.ID).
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
	if err := ws.Write(ctx, changes); err != nil {
		return done, err
	}
	if done.Commits, err = e.uncommit(ctx, record.ID, head, commit, name+"-commit"); err != nil {
		return done, err
	} else if done.Commits > 0 {
		back, err := ws.Resolve(ctx, "HEAD")
		if err == nil {
			_, err = ws.Follow(ctx, head.Tree, back)
		}
		if err != nil {
			return done, err
		}
	}
	return done, e.rewindRun(ctx, record, last, tree, to.Savepoint)
}

// undoTarget returns the tree as it was then, with the edits that the person
// has made since: those are how the origin has moved.
func (e *Engine) undoTarget(ctx context.Context, run string, last *runState, to Undo) (tree workspace.Tree, commit string, err error) {
	if to.Savepoint != "" {
		then, err := load(ctx, e.Store, run, to.Savepoint, nil)
		if err == nil {
			tree, _, err = e.Workspace.Apply(ctx, then.Pins[Origin], last.Pins[Origin], then.Tree)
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

// undoElsewhere undoes a run on a branch that the user's tree is not on, and so leaves that tree alone.
func (e *Engine) undoElsewhere(ctx context.Context, run string, tip workspace.Head, commit string) (done Undone, err error) {
	if err := e.Workspace.Free(ctx, tip); err != nil {
		return done, err
	}
	name := fmt.Sprintf("%s/undone-%.12s", run, tip.Commit)
	if done.Commits, err = e.uncommit(ctx, run, tip, commit, name); err == nil && done.Commits == 0 && tip.Commit != commit {
		err = fault.New(fault.NotDone, "run %s worked on %s, where other commits follow its own", run, tip.Name()).Hint("Nothing was undone. Go there with `git switch %s`, and undo it in the tree.", tip.Name())
	}
	done.Files, done.Kept, done.Branch = []string{}, "refs/pear/"+name, tip.Name()
	return done, err
}

// uncommit takes the run's commits since one off a branch, unless others follow any of them, and returns how many.
func (e *Engine) uncommit(ctx context.Context, run string, tip workspace.Head, commit, keepAs string) (int, error) {
	if tip.Commit == commit || tip.Commit == "" {
		return 0, nil
	}
	runs, err := e.Workspace.Trailers(ctx, commit, tip.Commit, trailer)
	own := slices.IndexFunc(append(runs, ""), func(id string) bool { return id != run })
	if err != nil || own == 0 || slices.Contains(runs[own:], run) {
		return 0, err
	}
	if commit != "" || own < len(runs) {
		if commit, err = e.Workspace.Git(ctx, "rev-parse", fmt.Sprintf("%s~%d", tip.Commit, own)); err != nil {
			return 0, err
		}
	}
	if err := e.Workspace.Keep(ctx, map[string]workspace.Tree{keepAs: workspace.Tree(tip.Commit)}); err != nil {
		return 0, err
	}
	return own, e.Workspace.Move(ctx, tip, commit, "pear undo")
}

func (e *Engine) rewindRun(ctx context.Context, record store.Run, last *runState, tree workspace.Tree, savepoint string) (err error) {
	last.Tree, last.Shown = tree, tree
	checkpoint, err := e.Store.Checkpoint(ctx, record.ID, savepoint)
	if err != nil {
		return err
	}
	record.Status, record.Error, record.Hint, record.Undone = store.Interrupted, "", "", false
	if savepoint == "" {
		checkpoint.Engine = last.encode()
		record.Status, record.Error, record.Undone = store.Failed, "undone", true
	}
	if err := e.Store.Save(ctx, record.ID, checkpoint, ""); err != nil {
		return err
	}
	if err := e.Store.Update(ctx, record); err != nil || savepoint == "" {
		return err
	}
	return e.noteReturn(ctx, record.ID, savepoint)
}

// noteReturn puts on record that what a run did after a savepoint no longer counts.
func (e *Engine) noteReturn(ctx context.Context, run, savepoint string) error {
	log, err := e.Store.Log(run)
	if err != nil {
		return err
	}
	defer log.Close()
	log.Show(event.Event{Kind: event.Heading, Time: time.Now(), Title: "Undone, back to the end of " + strings.ReplaceAll(savepoint, "-", " ")})
	log.Show(event.Event{Kind: event.Progress})
	return e.Store.UndoSince(ctx, run, savepoint)
}
