package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file holds all of a run's writes to the user's branch, index and files.
// Each is put on record first, and can be made again after a kill.

// landing is accepted work on its way to the user.
type landing struct {
	From, To workspace.Head // the same, if nothing is committed
	Drafted  workspace.Tree // the commit's tree, before hooks changed it
	Landed   workspace.Tree // the next runState.Landed
	Tree     workspace.Tree // the run's, with the commit's documents
	Outside  Documents      // those that no tree holds
	Replaces Documents      // what is on disk in their place

	PostCommit bool // the user has that hook
}

// land moves the branch, and then the user's index and files if they are on it.
// It does nothing if the branch has moved since the commit was drafted, or a document on disk has changed.
func (w *Work) land(ctx context.Context, l landing, p position, subject string, commits bool) (err error) {
	if time.Since(p.seen) > 100*time.Millisecond { // Hooks take long enough for a person to move.
		p, err = w.awaitUser(ctx, commits)
	}
	if err != nil || p.tip != l.From || len(l.savedOutside()) > 0 {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	w.state.Landing = &l
	if err := w.run.save(ctx); err != nil {
		return err
	}
	if l.To != l.From {
		if err := w.ws.Move(ctx, l.From, l.To.Commit, "commit: "+subject); err != nil {
			if now, _ := w.locate(ctx); now.tip.Commit == l.From.Commit {
				return fault.New(fault.Environment, "cannot move %s: %w", l.From.Name(), err).Hint("Fix the problem that git reports. The accepted work waits, and `pear resume` lands it.")
			}
			return nil
		}
		p.tip = l.To
		if p.here {
			w.run.Say("Committed: %s", subject)
		} else {
			w.run.Say("Committed on %s: %s", l.To.Name(), subject)
		}
	}
	return w.finishWriting(ctx, p)
}

// awaitUser returns the user's position once work can land. It waits for as long as a person is there, and briefly if not.
func (w *Work) awaitUser(ctx context.Context, commits bool) (position, error) {
	const patience = 3 * time.Second
	for began := time.Now(); ; {
		p, err := w.locate(ctx)
		obstacle := p.busy
		switch {
		case err != nil || p.reachable():
			return p, err
		case obstacle == nil && commits:
			if obstacle = w.ws.Free(ctx, p.tip); obstacle == nil {
				return p, nil
			}
		case obstacle == nil:
			obstacle = fault.New(fault.Environment, "this run makes no commits, and you have left its branch").Hint("Go back with `git switch %s`.", p.tip.Name())
		}
		if w.run.engine.Asker == nil && time.Since(began) > patience || w.run.Budget.Outlasts(time.Now()) != nil {
			return p, fault.New(fault.Environment, "the accepted work waits, since %w", obstacle).Hint("%s `pear resume` then lands it, without calling the agent again.", fault.HintOf(obstacle))
		}
		w.run.WarnOnceInPassing("The accepted work waits, since %v.", obstacle)
		select {
		case <-ctx.Done():
			return p, ctx.Err()
		case <-time.After(time.Second / 2):
		}
	}
}

// finishWriting completes the writes that are on record as under way.
func (w *Work) finishWriting(ctx context.Context, p position) (err error) {
	s, l := w.state, w.state.Landing
	if l == nil || !w.onBranch(ctx, l, p.tip) {
		s.Landing = nil
		if s.Showing != "" && p.here {
			return w.write(ctx, s.Showing)
		}
		s.Showing = ""
		return nil
	}
	s.Tree = l.Tree
	if err := cmp.Or(w.takeRewrite(ctx, l), w.landOutside(l)); err != nil {
		return err
	}
	base := s.Base
	s.noteMade(l.From, l.To)
	s.Head, s.Tip, s.Landed, s.Base = l.To.Commit, l.To.Tree, l.Landed, s.Tree
	var index errgroup.Group
	var replaced []workspace.Change
	if p.here && p.tip == l.To && l.To != l.From {
		index.Go(func() (err error) {
			replaced, err = w.ws.Follow(ctx, l.From.Tree, l.To.Tree)
			return err
		})
	}
	if p.here {
		err = w.write(ctx, s.Tree)
	} else if err = w.takeBackShown(ctx, base, l); err == nil {
		err = w.writeAway(ctx, l)
	}
	if err = cmp.Or(index.Wait(), err); err != nil {
		return err
	}
	for _, change := range replaced {
		if known, _ := w.ws.File(ctx, base, change.Path); change.Old.Exists() && known.Entry != change.Old {
			w.run.Warn("The commit replaces the version of %s that you had staged. `git show %.12s` prints yours.", change.Path, change.Old.Blob)
		}
	}
	s.Landing, s.Offers, s.Mixed, s.Committed = nil, nil, nil, true
	if l.PostCommit {
		s.PostCommit = l.To.Commit
	}
	return nil
}

// onBranch reports whether the branch holds a landing's work. After a kill the
// index may lag behind the branch, and the person's next commit then takes the work off again.
func (w *Work) onBranch(ctx context.Context, l *landing, tip workspace.Head) bool {
	if tip == l.To || l.To == l.From {
		return true
	}
	clean, conflicts, err := w.ws.Merge(ctx, l.To.Tree, l.From.Tree, tip.Tree)
	return w.ws.Contains(ctx, tip.Commit, l.To.Commit) && (err != nil || len(clean)+len(conflicts) > 0)
}

// takeBackShown removes what a gate put in the tree of a user who then left the
// branch, as it would stop them coming back. What they have edited or committed stays.
func (w *Work) takeBackShown(ctx context.Context, base workspace.Tree, l *landing) error {
	back, err := w.ws.Changes(ctx, w.state.Shown, base)
	if err != nil || len(back) == 0 {
		return err
	}
	head, err := w.ws.Head(ctx)
	if err != nil {
		return err
	}
	now, err := w.ws.SnapshotOf(ctx, w.state.Shown, workspace.Paths(back))
	if err != nil {
		return err
	}
	entry := func(tree workspace.Tree, path string) workspace.Entry {
		file, failure := w.ws.File(ctx, tree, path)
		err = cmp.Or(err, failure)
		return file.Entry
	}
	back = slices.DeleteFunc(back, func(c workspace.Change) bool {
		return entry(now, c.Path) != c.Old || entry(head.Tree, c.Path) != c.New || entry(l.To.Tree, c.Path) == c.New
	})
	if err != nil {
		return err
	}
	for {
		err := w.ws.Write(ctx, back)
		saved, found := errors.AsType[*workspace.InTheWayError](err)
		if !found {
			return err
		}
		back = slices.DeleteFunc(back, func(c workspace.Change) bool { return slices.Contains(saved.Paths, c.Path) })
	}
}

// writeAway is write for a user on another branch, who gets the commit on coming back.
func (w *Work) writeAway(ctx context.Context, l *landing) (err error) {
	s := w.state
	if s.Shown, err = w.ws.Overlay(ctx, l.From.Tree, l.To.Tree, s.Shown); err != nil {
		return err
	}
	// A document that git does not track, such as their plan, has gone along with them.
	extra, err := w.ws.Changes(ctx, s.Tip, s.Shown)
	if err != nil {
		return err
	}
	return w.writeOnly(ctx, func(path string) bool {
		return w.IsDocument(path) && slices.ContainsFunc(extra, func(c workspace.Change) bool { return c.Path == path && !c.Old.Exists() })
	})
}

// write merges the changes that lead to a tree into the user's files. A file in which they conflict stays as it is.
func (w *Work) write(ctx context.Context, target workspace.Tree) error {
	ctx, s := context.WithoutCancel(ctx), w.state
	changes, err := w.ws.Changes(ctx, s.Shown, target)
	if err != nil {
		return err
	}
	if s.Landing == nil {
		s.Showing = target
		if err := w.run.save(ctx); err != nil {
			return err
		}
	}
	kept, err := w.mergeIntoFiles(ctx, changes, target)
	if err != nil {
		return err
	}
	if len(kept) > 0 {
		w.run.WarnOnce("Your edits of %s conflict with the run's, so your version stays in your tree.", text.Some(kept))
	}
	if target, err = w.without(ctx, s.Shown, target, kept); err != nil {
		return err
	}
	s.Shown, s.Showing = target, ""
	if err := w.noteOffers(ctx, slices.DeleteFunc(workspace.Paths(changes), func(path string) bool { return slices.Contains(kept, path) })); err != nil {
		return err
	}
	return w.run.save(ctx)
}

// mergeIntoFiles makes the changes from Shown to a tree in the user's files, and returns
// the paths that it left as they are. If they save a file meanwhile, it merges again.
func (w *Work) mergeIntoFiles(ctx context.Context, changes []workspace.Change, target workspace.Tree) (kept []string, err error) {
	const patience = 3
	blocked := map[string]int{}
	for {
		now, err := w.usersVersion(ctx, changes)
		if err != nil {
			return nil, err
		}
		clean, conflicts, err := w.ws.Merge(ctx, w.state.Shown, target, now)
		if err != nil {
			return nil, err
		}
		var writes []workspace.Change
		for _, change := range clean {
			switch {
			case !change.New.Exists() && w.run.keepsOnDisk(change.Path):
			case blocked[change.Path] < patience:
				writes = append(writes, change)
			default:
				conflicts = append(conflicts, change)
			}
		}
		err = w.ws.Write(ctx, writes)
		obstacle, found := errors.AsType[*workspace.InTheWayError](err)
		if !found {
			return workspace.Paths(conflicts), err
		}
		for _, path := range obstacle.Paths {
			blocked[path]++
		}
	}
}

// usersVersion returns Shown, with the files that bear on some changes, and some more, as the user has them now.
func (w *Work) usersVersion(ctx context.Context, changes []workspace.Change, more ...string) (workspace.Tree, error) {
	obstacles, err := w.ws.Obstacles(ctx, changes)
	if err != nil {
		return "", err
	}
	return w.ws.SnapshotOf(ctx, w.state.Shown, slices.Concat(workspace.Paths(changes), obstacles, more))
}

func (w *Work) writeOnly(ctx context.Context, wanted func(path string) bool) error {
	target, err := w.ws.WithOnly(ctx, w.state.Shown, w.Tree(), wanted)
	if err != nil {
		return err
	}
	return w.write(ctx, target)
}

// show puts the run's version of some files in the user's tree, uncommitted, if they are on its branch.
func (w *Work) show(ctx context.Context, wanted func(path string) bool) error {
	if w.run.lane != "" || w.state.Landing != nil {
		return nil
	}
	if changes, err := w.ws.Changes(ctx, w.state.Shown, w.Tree()); err != nil || !slices.ContainsFunc(workspace.Paths(changes), wanted) {
		return err
	}
	p, err := w.locate(ctx)
	if err != nil {
		return err
	}
	if !p.here && w.run.Options.Follows != nil {
		return nil
	}
	if !p.reachable() {
		w.run.WarnOnceInPassing("The run's latest files are not in your tree, which must be on %s with no merge or rebase under way.", p.tip.Name())
		return nil
	}
	if err := w.finishWriting(ctx, p); err != nil {
		return err
	}
	return w.writeOnly(ctx, wanted)
}

func everything(string) bool { return true }

// Refresh brings up to date what the user has of the work that has not landed:
// all of it, if they were shown some at a gate, and otherwise Pear's documents.
func (w *Work) Refresh(ctx context.Context) error {
	shown, err := w.ws.Changes(ctx, w.state.Base, w.state.Shown)
	if err != nil {
		return err
	} else if len(w.withoutDocuments(shown)) > 0 {
		return w.show(ctx, everything)
	}
	return w.show(ctx, w.IsDocument)
}

// handOver lets the person read and edit the work in their own tree while the run waits for them.
func (w *Work) handOver(ctx context.Context, wait func() error) error {
	if err := w.show(ctx, everything); err != nil {
		return err
	}
	if err := wait(); err != nil || w.run.lane != "" {
		return err
	}
	return w.catchUp(ctx)
}
