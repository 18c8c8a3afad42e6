package engine

import (
	"context"
	"slices"
	"time"

	"pear/internal/event"
	"pear/internal/text"
	"pear/internal/workspace"
)

// filesUndo is what an undo does to the user's files and index.
type filesUndo struct {
	now     workspace.Tree
	changes []workspace.Change
	ignored []string // in the way of those

	staged, toStage workspace.Tree
	losesStaged     bool // a version that only the index has
}

// planFiles merges the way back into the user's tree.
func (u *undoing) planFiles(ctx context.Context) (err error) {
	f := &u.files
	if f.now, err = u.ws.Snapshot(ctx); err != nil {
		return err
	}
	then, err := u.withinReach(ctx)
	if err != nil {
		return err
	}
	// Their plan keeps every edit of theirs. If need be, its boxes are unticked one by one.
	if then, err = u.ws.WithOnly(ctx, u.last.Shown, then, func(path string) bool { return !u.isPlan(path) || !slices.Contains(u.mixed, path) }); err != nil {
		return err
	}
	target, conflicts, err := u.ws.Apply(ctx, u.last.Shown, then, f.now)
	if err != nil {
		return err
	}
	conflicts = slices.DeleteFunc(conflicts, func(c workspace.Change) bool { return u.isPlan(c.Path) })
	if len(conflicts) > 0 {
		u.stopFor("%s changed again after run %s, in the same lines", text.Some(workspace.Paths(conflicts)), u.record.ID)
	}
	if target, err = u.ws.With(ctx, target, conflicts); err != nil {
		return err
	}
	if u.planFollowsUser(ctx) {
		if target, err = u.untickIn(ctx, target); err != nil {
			return err
		}
	}
	changes, err := u.ws.Changes(ctx, f.now, target)
	if err != nil {
		return err
	}
	if f.ignored, f.changes = u.ws.Unseen(ctx, changes); len(f.ignored) > 0 {
		u.stopFor("undo would overwrite your %s, which git ignores", text.Some(f.ignored))
	}
	u.done.Files = workspace.Paths(changes)
	if err := u.checkMixed(ctx); err != nil {
		return err
	}
	return u.planIndex(ctx, then)
}

// withinReach returns the tree to go back to, as far as it concerns the user's files. On
// another branch that is only the uncommitted work that went along with them.
func (u *undoing) withinReach(ctx context.Context) (workspace.Tree, error) {
	b := u.branch
	if b.here {
		return u.then, nil
	}
	uncommitted, err := u.differing(ctx, b.head.Tree, u.files.now)
	if err != nil {
		return "", err
	}
	branchesDiffer, err := u.differing(ctx, b.head.Tree, b.from.Tree)
	if err != nil {
		return "", err
	}
	committed, err := u.differing(ctx, b.from.Tree, b.to.Tree)
	if err != nil {
		return "", err
	}
	return u.ws.WithOnly(ctx, u.last.Shown, u.then, func(path string) bool {
		return uncommitted[path] && !branchesDiffer[path] && !committed[path]
	})
}

// checkMixed stops for the edits that the person made during the run, within lines that go.
func (u *undoing) checkMixed(ctx context.Context) error {
	leaving, err := u.differing(ctx, u.branch.from.Tree, u.branch.to.Tree)
	for _, path := range u.done.Files {
		leaving[path] = true
	}
	var lost []string
	for _, path := range slices.Compact(slices.Sorted(slices.Values(u.mixed))) {
		if leaving[path] && !u.isPlan(path) {
			lost = append(lost, path)
		}
	}
	if len(lost) > 0 {
		u.stopFor("you edited %s during run %s, within its new lines, and your edits would go with them", text.Some(lost), u.record.ID)
	}
	return err
}

// planIndex lets the index follow the branch, and unstages the work that the user has staged but not committed.
func (u *undoing) planIndex(ctx context.Context, then workspace.Tree) (err error) {
	f, b := &u.files, u.branch
	if f.staged, err = u.ws.Staged(ctx); err != nil {
		return err
	}
	head := b.head.Tree
	if b.here {
		head = b.to.Tree
	}
	following, conflicts, err := u.ws.Merge(ctx, b.head.Tree, head, f.staged)
	if err != nil {
		return err
	}
	if !b.buried {
		clean, clashing, err := u.stagedWork(ctx, then, head)
		if err != nil {
			return err
		}
		following, conflicts = append(following, clean...), append(conflicts, clashing...)
	}
	var lost []string
	for _, conflict := range conflicts {
		onDisk, err := u.ws.File(ctx, f.now, conflict.Path)
		if err != nil {
			return err
		}
		if conflict.Old.Exists() && conflict.Old != onDisk.Entry && !u.stepLeft(ctx, conflict) {
			lost = append(lost, conflict.Path)
		}
	}
	if f.losesStaged = len(lost) > 0; f.losesStaged {
		u.stopFor("undo would replace the version of %s that you have staged", text.Some(lost))
	}
	f.toStage, err = u.ws.With(ctx, f.staged, append(following, conflicts...))
	return err
}

// stagedWork merges the way back into the staged files that the branch's move leaves alone.
func (u *undoing) stagedWork(ctx context.Context, then, head workspace.Tree) (clean, conflicts []workspace.Change, err error) {
	staged, err := u.differing(ctx, u.branch.head.Tree, u.files.staged)
	if err != nil || len(staged) == 0 {
		return nil, nil, err
	}
	moved, err := u.differing(ctx, u.branch.head.Tree, head)
	if err != nil {
		return nil, nil, err
	}
	notTheirs, err := u.differing(ctx, u.files.staged, u.last.Pins[Origin])
	if err != nil {
		return nil, nil, err
	}
	clean, conflicts, err = u.ws.Merge(ctx, u.last.Shown, then, u.files.staged)
	other := func(c workspace.Change) bool { return !staged[c.Path] || moved[c.Path] || !notTheirs[c.Path] }
	// A staged version that conflicts may well be from before the run, unless a step left it.
	conflicts = slices.DeleteFunc(conflicts, func(c workspace.Change) bool { return other(c) || !u.stepLeft(ctx, c) })
	return slices.DeleteFunc(clean, other), conflicts, err
}

// stepLeft reports whether the old side of a change is a version that one of the run's steps wrote.
func (u *undoing) stepLeft(ctx context.Context, change workspace.Change) bool {
	steps, _ := u.engine.Store.Steps(ctx, u.record.ID) // In doubt, the version is the person's.
	for _, step := range steps {
		written, _ := u.ws.Changes(ctx, workspace.Tree(step.Before), workspace.Tree(step.After))
		if slices.ContainsFunc(written, func(c workspace.Change) bool { return c.Path == change.Path && c.New == change.Old }) {
			return true
		}
	}
	return false
}

func (u *undoing) writeFiles(ctx context.Context) error {
	if ignored := u.files.ignored; len(ignored) > 0 {
		aside, err := u.ws.SetAside(u.record.ID, ignored)
		if err != nil {
			return err
		}
		// It is said at once, since an undo that follows a kill would not know of it.
		u.engine.View.Show(event.Event{Kind: event.Warning, Time: time.Now(), Text: "Moved your " + text.Some(ignored) + " to " + u.ws.Display(aside) + "."})
		u.done.SetAside = aside
	}
	return u.ws.Write(ctx, u.files.changes)
}

func (u *undoing) writeIndex(ctx context.Context) error {
	if u.files.toStage == u.files.staged {
		return nil
	}
	_, err := u.ws.Follow(ctx, u.files.staged, u.files.toStage)
	return err
}
