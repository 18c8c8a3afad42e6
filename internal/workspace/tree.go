package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"pear/internal/fault"
)

// Tree is the name of a git tree object: the files of a commit or a snapshot.
type Tree string

// Short abbreviates the name for display.
func (t Tree) Short() string { return string(t[:min(len(t), 12)]) }

// Entry is a file in a tree. The zero Entry is a file that is not there.
type Entry struct {
	Mode string // 100644, 100755, 120000 for a symbolic link, 160000 for a submodule
	Blob string
}

// Exists reports whether there is a file.
func (e Entry) Exists() bool { return e != Entry{} }

// Regular reports whether it is a file with contents, not a link or submodule.
func (e Entry) Regular() bool { return strings.HasPrefix(e.Mode, "100") }

// File is an entry with its slash-separated path from the root.
type File struct {
	Path string
	Entry
}

// Change is a path that differs between two trees.
type Change struct {
	Path     string
	Old, New Entry
}

// Paths lists the paths of some changes.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// Resolve returns the tree of a revision. Before the first commit, HEAD is the empty tree.
func (w *Workspace) Resolve(ctx context.Context, revision string) (Tree, error) {
	tree, err := w.Git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{tree}")
	if exitCode(err) > 0 && revision == "HEAD" {
		tree, err = w.Git(ctx, "mktree")
	} else if exitCode(err) > 0 {
		return "", fault.New(fault.Input, "%q is not a commit of this repository", revision).Hint("Name a branch, tag or commit; in a shallow clone, fetch it first.")
	}
	return Tree(tree), err
}

// Files lists a tree in path order.
func (w *Workspace) Files(ctx context.Context, tree Tree) ([]File, error) {
	return w.listings.get(tree, 2, func() ([]File, error) { return w.listFiles(ctx, tree) })
}

func (w *Workspace) listFiles(ctx context.Context, tree Tree) ([]File, error) {
	rows, err := w.git().list(ctx, "ls-tree", "-r", "-z", string(tree))
	files := make([]File, len(rows))
	for i, row := range rows {
		meta, path, _ := strings.Cut(row, "\t")
		files[i] = File{path, Entry{Mode: meta[:6], Blob: meta[strings.LastIndexByte(meta, ' ')+1:]}}
	}
	return files, err
}

// Read returns one file of a tree. The error is fs.ErrNotExist if it has none.
func (w *Workspace) Read(ctx context.Context, tree Tree, path string) ([]byte, error) {
	out, err := w.git().run(ctx, "cat-file", "blob", string(tree)+":"+path)
	if exitCode(err) > 0 {
		return nil, fmt.Errorf("%s in tree %s: %w", path, tree.Short(), fs.ErrNotExist)
	}
	return []byte(out), err
}

// Changes lists what differs between two trees, in path order.
func (w *Workspace) Changes(ctx context.Context, from, to Tree) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	return w.differences.get(from+to, 8, func() ([]Change, error) { return w.listChanges(ctx, from, to) })
}

func (w *Workspace) listChanges(ctx context.Context, from, to Tree) ([]Change, error) {
	fields, err := w.git().list(ctx, "diff-tree", "-r", "-z", "--no-renames", string(from), string(to))
	var changes []Change
	for i := 0; i+1 < len(fields); i += 2 {
		meta := strings.Fields(fields[i][1:])
		changes = append(changes, Change{fields[i+1], entry(meta[0], meta[2]), entry(meta[1], meta[3])})
	}
	return changes, err
}

func entry(mode, blob string) Entry {
	if mode == "000000" {
		return Entry{}
	}
	return Entry{mode, blob}
}

// Diff returns the unified diff between two trees, of all paths or only some.
func (w *Workspace) Diff(ctx context.Context, from, to Tree, paths ...string) (string, error) {
	args := []string{"--literal-pathspecs", "-c", "core.quotePath=false", "diff-tree", "-p", "-M", "--no-color", "--no-ext-diff", string(from), string(to), "--"}
	return w.git().run(ctx, append(args, paths...)...)
}

// Ignored lists what git ignores in the work tree. A folder that is ignored as
// a whole is one entry, which ends in a slash.
func (w *Workspace) Ignored(ctx context.Context) ([]string, error) {
	entries, err := w.git().list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	var ignored []string
	for i, entry := range entries {
		// Git also lists a folder that merely holds nothing else, followed by what it holds.
		if i+1 == len(entries) || !strings.HasSuffix(entry, "/") || !strings.HasPrefix(entries[i+1], entry) {
			ignored = append(ignored, entry)
		}
	}
	return ignored, err
}
