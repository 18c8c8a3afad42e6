package workspace

import (
	"context"
	"crypto/sha1"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/fault"
)

// Snapshot records the work tree as it is: all but what Ignored lists.
func (w *Workspace) Snapshot(ctx context.Context) (Tree, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	sparse, err := w.leftOutBySparseness(ctx)
	if err == nil {
		err = w.openIndex(ctx)
	}
	if err != nil {
		return "", err
	}
	w.scan, err = w.Folder(w.Root, w.index).Scan(ctx, func(path string) bool { return sparse[path] })
	if exitCode(err) > 0 {
		return "", fault.New(fault.Environment, "cannot take a snapshot: %w", err).Hint("Fix the problem that git reports, or add the file to .gitignore. Nothing was lost.")
	}
	return w.scan.Tree, err
}

// Ignored lists what the latest snapshot left out, as Scan.Ignored does.
func (w *Workspace) Ignored(ctx context.Context) ([]string, error) {
	if scan := w.latest(); scan.Tree != "" {
		return scan.Ignored, nil
	}
	_, err := w.Snapshot(ctx)
	return w.latest().Ignored, err
}

func (w *Workspace) latest() Scan {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.scan
}

// SnapshotOf returns a tree with some of its paths as the work tree has them.
func (w *Workspace) SnapshotOf(ctx context.Context, tree Tree, paths []string) (Tree, error) {
	sparse, err := w.leftOutBySparseness(ctx)
	if err != nil {
		return "", err
	}
	var written []string
	var removed []Change
	for _, path := range paths {
		file, err := w.File(ctx, tree, path)
		if err != nil {
			return "", err
		}
		entry := file.Entry
		switch info, missing := os.Lstat(w.Abs(path)); {
		case entry.Submodule(), missing != nil && sparse[path]:
		case missing == nil && !info.IsDir() && Reachable(w.Root, path):
			if !w.holdsBlob(path, entry) {
				written = append(written, path)
			}
		case entry.Exists():
			removed = append(removed, Change{Path: path, Old: entry})
		}
	}
	return w.with(ctx, tree, removed, written)
}

// holdsBlob reports whether a file of the work tree is an entry, byte for byte. It spares a call of git.
func (w *Workspace) holdsBlob(path string, entry Entry) bool {
	info, err := os.Lstat(w.Abs(path))
	if err != nil || !info.Mode().IsRegular() || !entry.Regular() || (info.Mode()&0o100 != 0) != (entry.Mode == "100755") {
		return false
	}
	file, err := os.Open(w.Abs(path))
	if err != nil {
		return false
	}
	defer file.Close()
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	_, err = io.Copy(sum, file)
	return err == nil && fmt.Sprintf("%x", sum.Sum(nil)) == entry.Blob
}

// leftOutBySparseness lists the files that a sparse checkout lacks on purpose.
func (w *Workspace) leftOutBySparseness(ctx context.Context) (map[string]bool, error) {
	if _, none := os.Stat(filepath.Join(w.gitDir, "info", "sparse-checkout")); none != nil {
		return nil, nil
	}
	rows, err := w.git().list(ctx, "ls-files", "-t", "-z")
	sparse := map[string]bool{}
	for _, row := range rows {
		if path, skipped := strings.CutPrefix(row, "S "); skipped {
			sparse[path] = true
		}
	}
	return sparse, err
}

// Holds reports whether a file written at a path from the root would be part
// of a snapshot: not ignored, not in git's own folder, and not beyond a link.
func (w *Workspace) Holds(ctx context.Context, path string) bool {
	_, err := call{dir: w.Root, input: "./" + path + "\x00"}.run(ctx, "check-ignore", "-z", "--stdin")
	return exitCode(err) == 1 && !slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git") && Enclosing(w.latest().Repositories, path) == ""
}

// Unignored returns those of some paths in a submodule, from its top, that it does not ignore.
func (w *Workspace) Unignored(ctx context.Context, submodule string, paths []string) []string {
	if _, absent := os.Stat(w.Abs(submodule + "/.git")); absent != nil || len(paths) == 0 {
		return paths
	}
	ignored, _ := call{dir: w.Abs(submodule), input: strings.Join(paths, "\x00") + "\x00"}.list(ctx, "check-ignore", "-z", "--stdin") // It fails if none is.
	return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(ignored, path) })
}
