package engine

import (
	"context"
	"slices"

	"pear/internal/checkout"
	"pear/internal/environment"
	"pear/internal/event"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Origin pins the tree that the run started from.
const Origin = "origin"

// Work is a run's version of the project. It is a tree in git's store and in no
// folder of the user's: a checkout is given it for each step, and to drop an
// attempt is to name an earlier tree.
type Work struct {
	run   *Run
	ws    *workspace.Workspace
	state *runState

	protected, hookFiles []string // absolute paths in the user's tree, or outside it

	checkout    *checkout.Private
	environment *environment.Environment // of the checkout
	databases   environment.Databases    // of that, the referee and git hooks
	source      checkout.Source          // of the checkout's ignored files
	users       checkout.Source          // the user's tree, which is the source unless this is a job
	copied      bool                     // the checkout has the source's ignored files, as far as the run should
	loaded      string                   // the tree and the commit that the checkout holds

	held map[string]bool           // by path: whether a document is in the tree, and not only on disk
	read map[workspace.File][]byte // the files that were read or written last

	readOutside Documents // those that are only on disk, as they were read since the latest landing was begun
}

// Tree returns the run's tree.
func (w *Work) Tree() workspace.Tree { return w.state.Tree }

// Head returns the branch that the work lands on, as the run last saw it.
func (w *Work) Head() workspace.Head {
	return workspace.Head{Branch: w.state.Branch, Commit: w.state.Head, Tree: w.state.Tip}
}

// Base returns the run's tree without the work that has yet to land, but with Pear's documents.
func (w *Work) Base(ctx context.Context) (workspace.Tree, error) {
	return w.ws.WithOnly(ctx, w.state.Base, w.state.Tree, w.IsDocument)
}

// Set replaces the run's tree. Pear's documents stay as they are.
func (w *Work) Set(ctx context.Context, tree workspace.Tree) error {
	tree, err := w.ws.WithOnly(ctx, w.state.Tree, tree, func(path string) bool { return !w.IsDocument(path) })
	if err == nil {
		w.state.Tree = tree
	}
	return err
}

// RollBack is Set for dropping the latest step, whose changes to ignored files go too.
func (w *Work) RollBack(ctx context.Context, tree workspace.Tree) error {
	if err := w.Set(ctx, tree); err != nil {
		return err
	}
	c, err := w.Checkout(ctx)
	if err != nil {
		return err
	}
	return c.Undo()
}

// Pin remembers a tree by name. A person's later edits are carried into it, so
// that they are never mistaken for an agent's, or rolled back with them.
func (w *Work) Pin(name string, tree workspace.Tree) { w.state.Pins[name] = tree }

// Unpin forgets a pin.
func (w *Work) Unpin(name string) { delete(w.state.Pins, name) }

// Pinned returns a pinned tree, or an empty name if there is none.
func (w *Work) Pinned(name string) workspace.Tree { return w.state.Pins[name] }

// Changed lists the files that differ from a pinned tree.
func (w *Work) Changed(ctx context.Context, pin string) ([]workspace.Change, error) {
	return w.ws.Changes(ctx, w.Pinned(pin), w.Tree())
}

// ShowDiff shows what has changed since a pin, unless the next gate has its answer already.
func (w *Work) ShowDiff(ctx context.Context, title, pin string, paths ...string) error {
	return w.ShowBetween(ctx, title, w.Pinned(pin), w.Tree(), paths...)
}

// ShowBetween is ShowDiff for any two trees.
func (w *Work) ShowBetween(ctx context.Context, title string, from, to workspace.Tree, paths ...string) error {
	diff, err := w.ws.Diff(ctx, from, to, paths...)
	if diff != "" {
		w.run.BeforeGate(ctx, func() { w.run.Show(event.Event{Kind: event.Diff, Title: title, Text: text.ClipDiff(diff, 256<<10)}) })
	}
	return err
}

// Protect puts a file or folder, given by its absolute path, out of agents'
// reach: whatever a step does to it is dropped. It holds for the current phase.
func (w *Work) Protect(path string) {
	if !slices.Contains(w.protected, path) {
		w.protected = append(w.protected, path)
	}
}

// Protected lists the absolute paths that no step may change: those given to Protect, and the git hooks.
func (w *Work) Protected() []string { return slices.Concat(w.protected, w.hookFiles) }

// IsProtected reports whether no step may change a path from the root.
func (w *Work) IsProtected(path string) bool {
	return w.IsDocument(path) || w.within(w.Protected(), path)
}

// within reports whether a path from the root is at or under one of some absolute paths.
func (w *Work) within(places []string, path string) bool {
	return slices.ContainsFunc(places, func(p string) bool { return workspace.Within(p, w.ws.Abs(path)) })
}

// IsDocument reports whether a path from the root is one of the files that Pear writes itself.
func (w *Work) IsDocument(path string) bool { return slices.Contains(w.state.Written, path) }
