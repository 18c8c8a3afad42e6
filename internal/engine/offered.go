package engine

import (
	"context"
	"slices"

	"pear/internal/text"
	"pear/internal/workspace"
)

// Work that is shown at a gate can leave the user's tree and come back: by a
// stash, a patch, or a commit that is reset. It would come back looking like an
// edit of theirs, which no commit holds. This file keeps it the run's.

// offer is the run's work on one file, as it was put in the user's tree before it landed.
type offer struct {
	Without, With workspace.Entry
	Committed     workspace.Entry // the branch's version. With any other, the offer does not count.
}

// noteOffers remembers the work on some files that have just been shown.
func (w *Work) noteOffers(ctx context.Context, paths []string) error {
	s := w.state
	if s.Offers == nil {
		s.Offers = map[string]offer{}
	}
	for _, path := range paths {
		delete(s.Offers, path)
	}
	work, err := w.ws.Changes(ctx, s.Base, s.Shown)
	if err != nil {
		return err
	}
	for _, change := range work {
		if !slices.Contains(paths, change.Path) {
			continue
		}
		committed, err := w.ws.File(ctx, s.Tip, change.Path)
		if err != nil {
			return err
		}
		s.Offers[change.Path] = offer{Without: change.Old, With: change.New, Committed: committed.Entry}
	}
	return nil
}

// reclaim takes the run's own work out of what counts as the user's uncommitted
// work, so that the next commit holds all of it that the referee judged.
func (w *Work) reclaim(ctx context.Context) error {
	s := w.state
	if len(s.Offers) == 0 {
		return nil
	}
	uncommitted, err := w.ws.Changes(ctx, s.Tip, s.Base)
	if err != nil {
		return err
	}
	var reclaimed []workspace.Change
	for _, change := range uncommitted {
		offer, offered := s.Offers[change.Path]
		if !offered || offer.Committed != change.Old {
			continue
		}
		theirs, err := w.withoutOffer(ctx, change.New, offer)
		if err != nil {
			return err
		} else if theirs != change.New {
			reclaimed = append(reclaimed, workspace.Change{Path: change.Path, Old: change.New, New: theirs})
		}
	}
	base, err := w.ws.With(ctx, s.Base, reclaimed)
	if err != nil {
		return err
	}
	origin, _, err := w.ws.Apply(ctx, s.Base, base, w.Pinned(Origin))
	if err != nil {
		return err
	}
	s.Base = base
	w.Pin(Origin, origin)
	return nil
}

// withoutOffer returns a version of a file, less as much of an offer as it holds.
func (w *Work) withoutOffer(ctx context.Context, file workspace.Entry, o offer) (workspace.Entry, error) {
	switch {
	case file == o.With, file == o.Without, !o.Without.Exists():
		return o.Without, nil
	case !file.Exists(), !o.With.Exists():
		return file, nil
	}
	theirs, err := w.ws.MergeFile(ctx, o.With, file, o.Without)
	if !theirs.Exists() { // They have edited the run's own lines, and such an edit joins its work.
		return o.Without, err
	}
	return theirs, err
}

// stashed lists the files whose shown work is missing from a snapshot of the user's tree because it is in git's stash.
func (w *Work) stashed(ctx context.Context, now workspace.Tree) ([]string, error) {
	s := w.state
	if now == s.Shown || s.Base == s.Shown {
		return nil, nil
	}
	var lists [3][]string
	for i, trees := range [][2]workspace.Tree{{s.Base, s.Shown}, {s.Shown, now}, {s.Tip, now}} {
		changes, err := w.ws.Changes(ctx, trees[0], trees[1])
		if err != nil {
			return nil, err
		}
		lists[i] = workspace.Paths(changes)
	}
	shown, edited, uncommitted := lists[0], lists[1], lists[2]
	gone := slices.DeleteFunc(shown, func(path string) bool {
		return !slices.Contains(edited, path) || slices.Contains(uncommitted, path)
	})
	if len(gone) == 0 {
		return nil, nil
	}
	inStash, err := w.ws.Stashed(ctx, w.run.record.Created)
	return slices.DeleteFunc(gone, func(path string) bool { return !inStash[path] }), err
}

// overlookStash returns a snapshot of the user's tree as if the run's work in it had not been
// stashed. That work is not shown again meanwhile, as it would be in the way of `git stash pop`.
func (w *Work) overlookStash(ctx context.Context, now workspace.Tree) (workspace.Tree, error) {
	stashed, err := w.stashed(ctx, now)
	if err != nil || len(stashed) == 0 {
		return now, err
	}
	w.run.WarnOnceInPassing("The run's work on %s is in git's stash, and still counts. `git stash pop` brings it back, and `git stash drop` takes it out of the run.", text.Some(stashed))
	return w.without(ctx, w.state.Shown, now, stashed)
}

// unshowStashed notes that the user's tree lacks the work that they have stashed, so that a landing writes it.
func (w *Work) unshowStashed(ctx context.Context) error {
	s := w.state
	shown, err := w.ws.Changes(ctx, s.Base, s.Shown)
	if err != nil || len(shown) == 0 {
		return err
	}
	now, err := w.ws.SnapshotOf(ctx, s.Shown, workspace.Paths(shown))
	if err != nil {
		return err
	}
	stashed, err := w.stashed(ctx, now)
	if err != nil {
		return err
	}
	without, err := w.without(ctx, now, s.Shown, stashed)
	if err == nil {
		s.Shown = without
	}
	return err
}
