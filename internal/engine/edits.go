package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"pear/internal/project"
	"pear/internal/text"
	"pear/internal/workspace"
)

// A person's changes reach a run in two ways. Their commits on its branch are
// taken in before each landing. Their uncommitted edits are taken in only when
// the run has waited for them, so that work in progress beside it fails no test.

// position is where the user stands towards the run.
type position struct {
	tip  workspace.Head // of the run's branch
	here bool           // their tree is on that branch
	seen time.Time
	busy error // why their tree cannot be read or written now
}

func (p position) reachable() bool { return p.here && p.busy == nil }

func (w *Work) locate(ctx context.Context) (p position, err error) {
	s := w.state
	var beside sync.WaitGroup
	beside.Go(func() { p.busy = w.ws.Ready(ctx) })
	head, err := w.ws.Head(ctx)
	if beside.Wait(); err != nil {
		return p, err
	}
	p.tip = w.Head()
	if head.Branch == s.Branch && (s.Branch != "" || w.ws.Contains(ctx, head.Commit, s.Head)) {
		return position{tip: head, here: true, busy: p.busy, seen: time.Now()}, nil
	} else if p.busy != nil {
		return p, ctx.Err()
	}
	if s.Branch == "" {
		s.Branch = "refs/heads/pear/" + w.run.ID
	}
	tip, exists, err := w.ws.Tip(ctx, s.Branch)
	switch {
	case exists || err != nil:
		return position{tip: tip}, err
	case head.Branch != "" && w.ws.Renamed(ctx, s.Branch, head.Branch):
		s.Branch = head.Branch
		return position{tip: head, here: true}, nil
	case s.Head != "":
		w.run.Warn("No branch holds the run's work any more, so Pear makes %s for it.", w.Head().Name())
		err = w.ws.Move(ctx, workspace.Head{Branch: s.Branch}, s.Head, "pear: for run "+w.run.ID)
	}
	return position{tip: w.Head()}, err
}

// catchUp takes in the person's commits and, if they are on the run's branch, all their edits.
func (w *Work) catchUp(ctx context.Context) error {
	p, err := w.locate(ctx)
	if err != nil {
		return err
	} else if p.busy != nil {
		w.run.WarnOnceInPassing("Your edits do not reach the run for now, since %v.", p.busy)
		return nil
	}
	if _, err := w.takeCommits(ctx, p, false); err != nil {
		return err
	}
	if !p.here && w.run.Options.Follows != nil { // Nobody is expected on its branch.
		return w.run.save(ctx)
	}
	if !p.here {
		w.run.WarnOnceInPassing("This run works on %s, and you are not on it. Its work lands there, and what you edit here does not reach it.", p.tip.Name())
		return w.run.save(ctx)
	}
	now, err := w.ws.Snapshot(ctx)
	if err != nil {
		return err
	}
	w.copied = false // They may have installed something.
	if w.checkout != nil {
		w.checkout.Distrust()
	}
	if now, err = w.overlookStash(ctx, now); err != nil {
		return err
	}
	if err := w.takeEdits(ctx, now, false); err != nil {
		return err
	}
	if err := w.reclaim(ctx); err != nil {
		return err
	}
	return w.run.save(ctx)
}

// takeCommits takes in what has been committed on the branch since the run last
// looked. It returns the files that conflict with the run's work, which it leaves
// for later unless the person's version is to win.
func (w *Work) takeCommits(ctx context.Context, p position, theirsWin bool) (conflicts []string, err error) {
	if err := w.finishWriting(ctx, p); err != nil {
		return nil, err
	}
	s := w.state
	w.warnOfLostCommits(ctx, p.tip)
	for tip := p.tip.Tree; tip != s.Tip; {
		landed, err := w.ws.Overlay(ctx, s.Tip, tip, s.Landed)
		if err != nil {
			return nil, err
		}
		base, err := w.ws.Overlay(ctx, s.Landed, landed, s.Base)
		if err != nil {
			return nil, err
		}
		if !theirsWin && conflicts == nil {
			if conflicts, err = w.conflicts(ctx, s.Base, base); conflicts != nil && err == nil {
				if tip, err = w.without(ctx, s.Tip, tip, conflicts); err == nil {
					continue
				}
			}
			if err != nil {
				return nil, err
			}
		}
		if err := w.noteJoined(ctx, s.Base, base); err != nil {
			return nil, err
		}
		shown, err := w.ws.Overlay(ctx, s.Base, base, s.Shown)
		if err == nil {
			err = w.carry(ctx, s.Base, base, nil)
		}
		if err != nil {
			return nil, err
		}
		s.Tip, s.Landed, s.Base, s.Shown, w.copied = tip, landed, base, shown, w.copied && !p.here
	}
	s.Head = p.tip.Commit
	return conflicts, nil
}

// warnOfLostCommits says so if the person has taken commits of the run's off its branch, and their work with them.
func (w *Work) warnOfLostCommits(ctx context.Context, tip workspace.Head) {
	s := w.state
	if tip.Commit == s.Head || tip.Tree == s.Tip || s.Head == s.Start {
		return
	}
	own := func(since, until string) int {
		runs, _ := w.ws.Trailers(ctx, since, until, trailer) // A commit that git cannot read counts for nothing.
		return len(slices.DeleteFunc(runs, func(id string) bool { return id != w.run.ID }))
	}
	if lost := own(tip.Commit, s.Head) - own(s.Head, tip.Commit); lost > 0 {
		w.run.Warn("%s no longer has %s of this run. Pear does not commit that work again, and judges the rest with what the branch has.", tip.Name(), text.Count(lost, "commit"))
	}
}

// takeEdits is takeCommits for a snapshot of the person's tree. An edit within
// the run's own new lines joins its work, and any other stays the person's.
func (w *Work) takeEdits(ctx context.Context, now workspace.Tree, theirsWin bool) error {
	s := w.state
	conflicts, err := w.conflicts(ctx, s.Shown, now)
	if err == nil && !theirsWin {
		now, err = w.without(ctx, s.Shown, now, conflicts)
	}
	if err != nil || now == s.Shown {
		return err
	}
	if err := w.noteJoined(ctx, s.Shown, now); err != nil {
		return err
	}
	uncommitted, err := w.ws.Changes(ctx, s.Tip, now)
	if err != nil {
		return err
	}
	// A file that they have put back to HEAD's version, as `git restore` does, holds no work of the run's.
	theirs := func(path string) bool { return theirsWin || !slices.Contains(workspace.Paths(uncommitted), path) }
	base, mixed, err := w.merge(ctx, s.Shown, now, s.Base, theirs)
	if err == nil {
		err = w.carry(ctx, s.Shown, now, theirs)
	}
	if err == nil {
		s.Base, s.Shown = base, now
		w.noteMixed(mixed)
	}
	return err
}

// conflicts lists the files in which a person's change does not merge with the run's tree.
func (w *Work) conflicts(ctx context.Context, from, to workspace.Tree) ([]string, error) {
	if from == to || from == w.Tree() {
		return nil, nil
	}
	_, conflicts, err := w.ws.Merge(ctx, from, to, w.Tree())
	if conflicts = w.withoutDocuments(conflicts); len(conflicts) == 0 {
		return nil, err
	}
	return workspace.Paths(conflicts), err
}

// without returns to, with some paths as from has them.
func (w *Work) without(ctx context.Context, from, to workspace.Tree, paths []string) (workspace.Tree, error) {
	if len(paths) == 0 {
		return to, nil
	}
	return w.ws.WithOnly(ctx, from, to, func(path string) bool { return !slices.Contains(paths, path) })
}

func (w *Work) withoutDocuments(changes []workspace.Change) []workspace.Change {
	return slices.DeleteFunc(changes, func(c workspace.Change) bool { return w.IsDocument(c.Path) })
}

// carry merges a person's change into the run's tree, its pins, and the step that has yet to be judged.
func (w *Work) carry(ctx context.Context, from, to workspace.Tree, theirs func(path string) bool) error {
	next := *w.state
	tree, err := w.ws.Overlay(ctx, from, to, next.Tree)
	if err != nil {
		return err
	}
	next.Pins, next.Replies = make(map[string]workspace.Tree, len(next.Pins)), slices.Clone(next.Replies)
	for name, pinned := range w.state.Pins {
		pinned, conflicts, err := w.merge(ctx, from, to, pinned, theirs)
		if err != nil {
			return err
		}
		// A person may rewrite any test, so their version is the one to hold agents to.
		tests := slices.DeleteFunc(conflicts, func(c workspace.Change) bool {
			return !c.Old.Exists() || !project.IsTest(c.Path) && !project.IsSetting(c.Path)
		})
		if name == Origin { // That version holds the run's work too, which the origin must not.
			next.Rewritten, tests = append(next.Rewritten, workspace.Paths(tests)...), nil
		}
		if next.Pins[name], err = w.ws.With(ctx, pinned, tests); err != nil {
			return err
		}
	}
	for i, reply := range next.Replies {
		if reply.After == next.Tree {
			if reply.Before, _, err = w.ws.Apply(ctx, from, to, reply.Before); err != nil {
				return err
			}
			next.Replies[i].Before, next.Replies[i].After = reply.Before, tree
		}
	}
	next.Tree = tree
	*w.state = next
	return nil
}

// merge is Apply, where the person's version wins the conflicts in the files that theirs accepts.
func (w *Work) merge(ctx context.Context, from, to, onto workspace.Tree, theirs func(path string) bool) (workspace.Tree, []workspace.Change, error) {
	tree, conflicts, err := w.ws.Apply(ctx, from, to, onto)
	if err != nil || theirs == nil {
		return tree, conflicts, err
	}
	tree, err = w.ws.With(ctx, tree, slices.DeleteFunc(slices.Clone(conflicts), func(c workspace.Change) bool { return !theirs(c.Path) }))
	return tree, slices.DeleteFunc(conflicts, func(c workspace.Change) bool { return theirs(c.Path) }), err
}

// Disown leaves to the person what they have of the work that has not landed, and drops the rest.
func (w *Work) Disown(ctx context.Context) error {
	if err := w.Set(ctx, w.state.Shown); err != nil {
		return err
	}
	origin, _, err := w.ws.Apply(ctx, w.state.Base, w.state.Shown, w.Pinned(Origin))
	if err != nil {
		return err
	}
	w.Pin(Origin, origin)
	w.state.Base, w.state.Offers, w.state.Mixed = w.state.Shown, nil, nil
	return w.catchUp(ctx)
}
