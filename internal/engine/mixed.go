package engine

import (
	"context"
	"slices"

	"pear/internal/workspace"
)

// A person's edit within the run's own new lines joins the run's work. If that
// work is dropped or set aside, the edit must not go with it.

// noteMixed remembers the files in which a person's edits have joined the work that has yet to land.
func (w *Work) noteMixed(changes []workspace.Change) {
	for _, path := range workspace.Paths(w.withoutDocuments(changes)) {
		if !slices.Contains(w.state.Mixed, path) {
			w.state.Mixed = append(w.state.Mixed, path)
		}
	}
}

// BeginWork marks the start of a piece of work, in which no edit of the person's is mixed yet.
func (w *Work) BeginWork() { w.state.Mixed = nil }

// LeaveMixed makes the files of the work that the person has edited their own uncommitted work, as they have them.
// It returns those, and the tree that the work began from with those in it, to which the run can then go back.
func (w *Work) LeaveMixed(ctx context.Context, start workspace.Tree) (theirs []string, _ workspace.Tree, err error) {
	s := w.state
	theirs = slices.Clone(s.Mixed)
	if err := w.rebase(ctx, s.Shown, theirs); err != nil {
		return nil, "", err
	}
	for _, path := range theirs {
		delete(s.Offers, path)
	}
	start, err = w.AsTheyHave(ctx, start, theirs)
	return theirs, start, err
}

// TakeBack has the files that LeaveMixed left to the person rejoin the work that began from start.
// Those that they have committed since stay theirs.
func (w *Work) TakeBack(ctx context.Context, start workspace.Tree, paths []string) error {
	w.BeginWork()
	if len(paths) == 0 {
		return nil
	}
	committed, err := w.ws.Changes(ctx, start, w.state.Tip)
	if err != nil {
		return err
	}
	w.state.Mixed = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.Contains(workspace.Paths(committed), path)
	})
	return w.rebase(ctx, start, w.state.Mixed)
}

// AsTheyHave returns a tree with some files as the person has them.
func (w *Work) AsTheyHave(ctx context.Context, tree workspace.Tree, paths []string) (workspace.Tree, error) {
	return w.withFilesOf(ctx, tree, w.state.Shown, paths)
}

// rebase counts the run's work on some files from the versions in another tree.
func (w *Work) rebase(ctx context.Context, from workspace.Tree, paths []string) error {
	base, err := w.withFilesOf(ctx, w.state.Base, from, paths)
	if err != nil || base == w.state.Base {
		return err
	}
	origin, _, err := w.ws.Apply(ctx, w.state.Base, base, w.Pinned(Origin))
	if err != nil {
		return err
	}
	w.state.Base = base
	w.Pin(Origin, origin)
	return nil
}

func (w *Work) withFilesOf(ctx context.Context, tree, other workspace.Tree, paths []string) (workspace.Tree, error) {
	if len(paths) == 0 {
		return tree, nil
	}
	return w.ws.WithOnly(ctx, tree, other, func(path string) bool { return slices.Contains(paths, path) })
}
