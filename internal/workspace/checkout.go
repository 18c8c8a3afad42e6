package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

const submodule = "160000"

// Restore changes the work tree from one snapshot to another. It touches only
// the paths in which the two differ.
func (w *Workspace) Restore(ctx context.Context, from, to Tree) error {
	changes, err := w.Changes(ctx, from, to)
	if err != nil {
		return err
	}
	return w.Checkout(ctx, w.Root, changes)
}

// Export writes all of a tree into dir.
func (w *Workspace) Export(ctx context.Context, tree Tree, dir string) error {
	files, err := w.Files(ctx, tree)
	if err != nil {
		return err
	}
	changes := make([]Change, len(files))
	for i, file := range files {
		changes[i] = Change{Path: file.Path, New: file.Entry}
	}
	return w.Checkout(ctx, dir, changes)
}

// Checkout makes changes in dir, an absolute path that need not be the work
// tree. A submodule is only ever an empty folder made for it.
func (w *Workspace) Checkout(ctx context.Context, dir string, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var written []Change
	for _, change := range changes {
		if change.New.Exists() {
			written = append(written, change)
		} else if change.Old.Mode != submodule {
			if err := remove(root, change.Path); err != nil {
				return err
			}
		}
	}
	if len(written) == 0 {
		return nil
	}
	index, err := w.temporary()
	if err != nil {
		return err
	}
	defer os.Remove(index)
	git := call{dir: w.Root, index: index}
	if err := git.stage(ctx, written); err != nil {
		return err
	}
	_, err = git.run(ctx, "checkout-index", "--all", "--force", "--prefix="+dir+"/")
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

// stage puts the new side of each change in the call's index.
func (c call) stage(ctx context.Context, changes []Change) error {
	var input strings.Builder
	for _, change := range changes {
		if e := change.New; e.Exists() {
			input.WriteString(e.Mode + " " + e.Blob + "\t" + change.Path + "\x00")
		} else {
			input.WriteString("0 " + strings.Repeat("0", len(change.Old.Blob)) + "\t" + change.Path + "\x00")
		}
	}
	c.input = input.String()
	_, err := c.run(ctx, "update-index", "-z", "--index-info")
	return err
}
