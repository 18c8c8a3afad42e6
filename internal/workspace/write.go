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
//
// It replaces or removes a file only if that is the change's old version. Otherwise, as for an edit
// or an ignored file in a new file's place, it returns an *InTheWayError. It has then
// written nothing, unless that file was saved while it was writing the others.
func (w *Workspace) Write(ctx context.Context, changes []Change) error {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Old.Submodule() || c.New.Submodule() })
	if len(changes) == 0 {
		return nil
	}
	err := w.write(ctx, changes)
	if _, blocked := errors.AsType[*InTheWayError](err); blocked || err == nil || ctx.Err() != nil {
		return err
	}
	return fault.New(fault.Environment, "cannot write in your tree: %w", err).Hint("Check that the disk has room and that nothing of yours is in the way, then try again. Nothing was lost.")
}

func (w *Workspace) write(ctx context.Context, changes []Change) error {
	git, err := w.newIndex()
	if err != nil {
		return err
	}
	defer os.Remove(git.index)
	staging := filepath.Join(w.TempDirFor(w.Abs(".git")), "."+filepath.Base(git.index))
	defer os.RemoveAll(staging)
	written := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.New.Exists() })
	removed := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.New.Exists() })
	if err := git.stage(ctx, written); err != nil {
		return err
	}
	if _, err := git.run(ctx, Plain("checkout-index", "--all", "--prefix="+staging+"/")...); err != nil {
		return err
	}
	seen, err := w.inspect(ctx, changes)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if err := w.displace(change); err != nil {
			return err
		}
	}
	for _, change := range slices.Concat(removed, written) {
		if change.New.Exists() {
			err = w.place(change, filepath.Join(staging, change.Path), seen[change.Path])
		} else {
			err = w.remove(change.Path, staging+"-removed", seen[change.Path])
		}
		if errors.Is(err, errSaved) {
			return inTheWay(change.Path)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// displace keeps a copy of a file that is about to change, if a filter hides some of its bytes from git.
func (w *Workspace) displace(change Change) error {
	name := w.Abs(change.Path)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || !change.Old.Regular() {
		return nil
	}
	if w.holdsBlob(change.Path, change.Old) || w.holdsBlob(change.Path, change.New) {
		return nil
	}
	return copyFile(name, w.displaced(change.Path, change.Old))
}

// remove takes a file out of the work tree, with the folders that it leaves empty.
func (w *Workspace) remove(file, aside string, seen fingerprint) error {
	if !Reachable(w.Root, file) {
		return nil
	}
	if seen != "" {
		if err := removeFile(w.Abs(file), aside, seen); err != nil {
			return err
		}
	}
	for dir := path.Dir(file); dir != "." && syscall.Rmdir(w.Abs(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

// place moves a staged file into the work tree. A version that was displaced comes back with all its bytes.
func (w *Workspace) place(change Change, staged string, seen fingerprint) error {
	name := w.Abs(change.Path)
	if !Reachable(w.Root, change.Path) {
		return errSaved
	}
	if err := copyFile(w.displaced(change.Path, change.New), staged); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && change.New.Regular() && change.New.Mode == change.Old.Mode {
		_ = os.Chmod(staged, info.Mode().Perm()) // A private file stays private, where the file system has permissions.
	}
	removeEmptyFolders(name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return replaceFile(staged, name, seen)
}

// removeEmptyFolders removes a folder, if there is one, that holds nothing but folders.
func removeEmptyFolders(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir) // What stays is found to be in the way.
	for _, entry := range entries {
		removeEmptyFolders(filepath.Join(dir, entry.Name()))
	}
	_ = syscall.Rmdir(dir)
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
