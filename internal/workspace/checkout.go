package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// Restore changes the work tree from one snapshot to another. It touches only
// the paths in which the two differ.
func (w *Workspace) Restore(ctx context.Context, from, to Tree) error {
	changes, err := w.Changes(ctx, from, to)
	if err != nil {
		return err
	}
	return w.Checkout(ctx, changes)
}

// Checkout makes changes in the work tree. A submodule is only ever an empty
// folder made for it.
func (w *Workspace) Checkout(ctx context.Context, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	w.forgetIgnored() // A .gitignore may be among them.
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	var written []Change
	for _, change := range changes {
		if change.New.Exists() {
			written = append(written, change)
		} else if !change.Old.Submodule() {
			if err := remove(root, change.Path); err != nil {
				return err
			}
		}
	}
	if len(written) == 0 {
		return nil
	}
	git, err := w.newIndex()
	if err != nil {
		return err
	}
	defer os.Remove(git.index)
	if err := git.stage(ctx, written); err != nil {
		return err
	}
	_, err = git.run(ctx, "checkout-index", "--all", "--force")
	return err
}

// remove deletes a file, and the folders that this leaves empty.
func remove(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() || root.Remove(dir) != nil {
			break
		}
	}
	return nil
}
