package engine

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"pear/internal/checkout"
	"pear/internal/event"
	"pear/internal/fault"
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

	checkout *checkout.Private
	source   checkout.Source // of the checkout's ignored files
	copied   bool            // the checkout has the source's ignored files, as far as the run should
	loaded   string          // the tree and the commit that the checkout holds

	held map[string]bool           // by path: whether a document is in the tree, and not only on disk
	read map[workspace.File][]byte // the files that were read or written last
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
	if w.run.Answered(ctx) {
		return nil
	}
	diff, err := w.ws.Diff(ctx, w.Pinned(pin), w.Tree(), paths...)
	if diff != "" {
		w.run.Show(event.Event{Kind: event.Diff, Title: title, Text: text.Clip(diff, 256<<10)})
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
	return w.IsDocument(path) || slices.ContainsFunc(w.Protected(), func(p string) bool { return strings.HasPrefix(w.ws.Abs(path)+"/", p+"/") })
}

// IsDocument reports whether a path from the root is one of the files that Pear writes itself.
func (w *Work) IsDocument(path string) bool { return slices.Contains(w.state.Written, path) }

// Read returns the run's version of a file, given by its absolute path in the user's tree.
func (w *Work) Read(ctx context.Context, path string) ([]byte, error) {
	name, held := w.locateFile(ctx, path)
	if !held {
		return text.ReadFile(name)
	}
	file, err := w.ws.File(ctx, w.Tree(), name)
	if contents, known := w.read[file]; known || err != nil {
		return contents, err
	}
	contents, err := w.ws.ReadFile(ctx, w.Tree(), name)
	if err == nil {
		w.remember(file, contents)
	}
	return contents, err
}

func (w *Work) remember(file workspace.File, contents []byte) {
	maps.DeleteFunc(w.read, func(earlier workspace.File, _ []byte) bool { return earlier.Path == file.Path })
	w.read[file] = contents
}

// Documents are files that Pear writes itself, by their absolute paths in the user's tree.
type Documents map[string][]byte

// Write makes documents part of the run's work. No rollback touches them.
func (w *Work) Write(ctx context.Context, documents Documents) error {
	tree, outside, err := w.withDocuments(ctx, documents)
	if err != nil {
		return err
	}
	w.state.Tree = tree
	return w.writeOutside(outside)
}

// withDocuments returns the run's tree with documents in it, and those of them that no tree can hold.
func (w *Work) withDocuments(ctx context.Context, documents Documents) (tree workspace.Tree, outside Documents, err error) {
	inside, outside := Documents{}, Documents{}
	for path, contents := range documents {
		name, held := w.locateFile(ctx, path)
		if !held {
			outside[name] = contents
		} else if inside[name] = contents; !w.IsDocument(name) {
			w.state.Written = append(w.state.Written, name)
		}
	}
	tree, err = w.ws.WithFiles(ctx, w.Tree(), inside)
	for name, contents := range inside {
		if file, _ := w.ws.File(ctx, tree, name); file.Exists() {
			w.remember(file, contents)
		}
	}
	return tree, outside, err
}

// locateFile returns a file's path from the root if trees hold it. It returns
// the absolute path of one that is ignored or outside, and so only on disk.
func (w *Work) locateFile(ctx context.Context, path string) (name string, held bool) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	rel, inside := w.ws.Rel(path)
	if _, known := w.held[rel]; inside && !known {
		w.held[rel] = w.IsDocument(rel) || w.ws.Holds(ctx, rel)
	}
	if w.held[rel] {
		return rel, true
	}
	return path, false
}

func (w *Work) writeOutside(documents Documents) error {
	for path, contents := range documents {
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil {
			err = renameio.WriteFile(path, contents, 0o644, renameio.WithTempDir(w.ws.TempDirFor(path)))
		}
		if err != nil {
			return fault.New(fault.Environment, "cannot write %s: %w", path, err).Hint("Check that the disk has room and the folder is writable, then `pear resume`.")
		}
	}
	return nil
}
