package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pear/internal/fault"
)

// Unseen finds the files that some changes to a snapshot would destroy, and which that
// snapshot does not hold, such as ignored files. It also returns the changes less those that are on disk already.
func (w *Workspace) Unseen(ctx context.Context, changes []Change) (inTheWay []string, needed []Change) {
	removed := map[string]string{}
	for _, change := range changes {
		if !change.New.Exists() {
			removed[strings.ToLower(change.Path)] = change.Path
		}
	}
	for _, change := range changes {
		if change.Old.Exists() || change.New.Submodule() {
			needed = append(needed, change)
			continue
		}
		// Where case does not count, a file that is renamed in case alone is in its own way.
		files := slices.DeleteFunc(w.occupying(change.Path), func(name string) bool { return w.sameFile(name, removed[strings.ToLower(name)]) })
		if slices.Equal(files, []string{change.Path}) && w.isVersion(ctx, change.Path, change.New) {
			continue
		}
		inTheWay, needed = append(inTheWay, files...), append(needed, change)
	}
	return slices.Compact(slices.Sorted(slices.Values(inTheWay))), needed
}

// occupying lists the files at a path, under it, or in the place of one of its folders.
func (w *Workspace) occupying(name string) []string {
	if files := w.clashing(name); len(files) > 0 {
		return files
	}
	if info, err := os.Lstat(w.Abs(name)); err == nil && !info.IsDir() {
		return []string{name}
	}
	return nil
}

func (w *Workspace) sameFile(a, b string) bool {
	first, _ := os.Lstat(w.Abs(a))
	second, _ := os.Lstat(w.Abs(b))
	return os.SameFile(first, second)
}

// isVersion reports whether git would store a file of the work tree as an entry. It stores nothing.
func (w *Workspace) isVersion(ctx context.Context, name string, entry Entry) bool {
	if info, err := os.Lstat(w.Abs(name)); err != nil || !info.Mode().IsRegular() || !entry.Regular() {
		return false
	}
	blob, _ := w.Git(ctx, Plain("hash-object", "--", name)...)
	return blob == entry.Blob
}

// SetAside moves files out of the work tree to a new folder, which it returns and Pear never cleans up.
// They stay out of git's objects, since an ignored file may hold keys.
func (w *Workspace) SetAside(label string, files []string) (string, error) {
	parent := filepath.Join(w.StateDir(), "kept")
	if err := w.MakeDirs(parent, 0o700); err != nil {
		return "", err
	}
	aside, err := os.MkdirTemp(parent, label+"-")
	if err != nil {
		return "", err
	}
	for _, name := range files {
		to := filepath.Join(aside, name)
		if err := w.MakeDirs(filepath.Dir(to), 0o700); err != nil {
			return aside, err
		}
		if err := os.Rename(w.Abs(name), to); err != nil {
			return aside, fault.New(fault.Environment, "cannot move %s to %s: %w", name, aside, err).Hint("Move it out of the way yourself, then try again.")
		}
		for dir := path.Dir(name); dir != "." && syscall.Rmdir(w.Abs(dir)) == nil; {
			dir = path.Dir(dir)
		}
	}
	return aside, nil
}

// Staged returns the user's index as a tree.
func (w *Workspace) Staged(ctx context.Context) (Tree, error) {
	// Writing a tree rewrites the index that it reads, so it reads a copy.
	copied, err := w.newIndex()
	if err != nil {
		return "", err
	}
	defer os.Remove(copied.index)
	if err := os.Link(filepath.Join(w.gitDir, "index"), copied.index); err != nil && !os.IsNotExist(err) {
		return "", err
	}
	tree, err := copied.line(ctx, writeTree(w.commonDir)...)
	return Tree(tree), err
}
