package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"pear/internal/fault"
)

// Write makes changes in the work tree, each file at one stroke. It leaves submodules as they are.
func (w *Workspace) Write(ctx context.Context, changes []Change) error {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Old.Submodule() || c.New.Submodule() })
	if len(changes) == 0 {
		return nil
	}
	git, err := w.newIndex()
	if err != nil {
		return err
	}
	defer os.Remove(git.index)
	staging := filepath.Join(w.TempDirFor(w.Abs(".git")), "."+filepath.Base(git.index))
	defer os.RemoveAll(staging)
	written := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.New.Exists() })
	if err = git.stage(ctx, written); err == nil {
		_, err = git.run(ctx, Plain("checkout-index", "--all", "--prefix="+staging+"/")...)
	}
	for _, change := range changes {
		if err == nil {
			err = w.displace(change)
		}
	}
	for _, change := range written {
		if err == nil {
			err = w.place(change, filepath.Join(staging, change.Path))
		}
	}
	if err != nil && ctx.Err() == nil {
		return fault.New(fault.Environment, "cannot write in your tree: %w", err).Hint("Check that the disk has room and that nothing of yours is in the way, then try again. Nothing was lost.")
	}
	return err
}

// displace keeps a copy of a file that is about to change, if a filter hides
// some of its bytes from git. It then removes the file, if that is the change.
func (w *Workspace) displace(change Change) error {
	name := w.Abs(change.Path)
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && change.Old.Regular() && !w.holdsBlob(change.Path, change.Old) {
		if err := copyFile(name, w.displaced(change.Path, change.Old)); err != nil {
			return err
		}
	}
	if change.New.Exists() || !Reachable(w.Root, change.Path) {
		return nil
	}
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return err
	}
	for dir := path.Dir(change.Path); dir != "." && syscall.Rmdir(w.Abs(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

// place moves a staged file into the work tree. A version that was displaced comes back with all its bytes.
func (w *Workspace) place(change Change, staged string) error {
	name := w.Abs(change.Path)
	if !Reachable(w.Root, change.Path) {
		return &fs.PathError{Op: "write", Path: name, Err: syscall.ENOTDIR}
	}
	if err := copyFile(w.displaced(change.Path, change.New), staged); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && change.New.Regular() && change.New.Mode == change.Old.Mode {
		_ = os.Chmod(staged, info.Mode().Perm()) // A private file stays private, where the file system has permissions.
	}
	_ = syscall.Rmdir(name) // An empty folder may be in its place.
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Rename(staged, name))
}

func copyFile(from, to string) error {
	contents, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, contents, 0o600))
}

// Within reports whether a path is a folder's own, or lies under it.
func Within(dir, name string) bool {
	return strings.HasPrefix(path.Clean(name)+"/", path.Clean(dir)+"/")
}

// Reachable reports whether a path under root can be made without passing through a link or a file.
func Reachable(root, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(root, dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

func (w *Workspace) displaced(path string, version Entry) string {
	return filepath.Join(w.StateDir(), "displaced", version.Mode+"-"+Tree(version.Blob).Short(), path)
}

// ForgetDisplaced deletes the displaced files that are older than a time.
func (w *Workspace) ForgetDisplaced(before time.Time) (err error) {
	dir := filepath.Join(w.StateDir(), "displaced")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil && info.ModTime().Before(before) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
