package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"pear/internal/fault"
	"pear/internal/text"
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

// Empty reports whether it is a file of no bytes, by the name that SHA-1 or SHA-256 gives one.
func (e Entry) Empty() bool {
	return strings.HasPrefix(e.Blob, "e69de29bb2d1d6434b8b") || strings.HasPrefix(e.Blob, "473a0f4c3be8a93681a2")
}

// Submodule reports whether it is a commit of another repository.
func (e Entry) Submodule() bool { return e.Mode == "160000" }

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

// Files lists a tree in path order, but for its Absent files. The caller must not change the list.
func (w *Workspace) Files(ctx context.Context, tree Tree) ([]File, error) {
	absent, err := w.Absent(ctx, tree)
	if err != nil {
		return nil, err
	}
	files, err := w.allFiles(ctx, tree)
	if len(absent) == 0 {
		return files, err
	}
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		_, found := Find(absent, f.Path)
		return found
	}), err
}

func (w *Workspace) allFiles(ctx context.Context, tree Tree) ([]File, error) {
	w.listed.Lock()
	defer w.listed.Unlock()
	var files []File
	var err error
	if w.listed.tree != "" { // Trees differ in few files, so the last listing needs only mending.
		var changes []Change
		changes, err = w.Changes(ctx, w.listed.tree, tree)
		files = changed(w.listed.files, changes)
	}
	if w.listed.tree == "" || err != nil {
		if files, err = w.listFiles(ctx, tree); err != nil {
			return nil, err
		}
	}
	w.listed.tree, w.listed.files = tree, files
	return files, nil
}

// File returns one file of a tree, whose Entry is zero if there is none.
func (w *Workspace) File(ctx context.Context, tree Tree, path string) (File, error) {
	files, err := w.allFiles(ctx, tree)
	if i, found := Find(files, path); found {
		return files[i], nil
	}
	return File{Path: path}, err
}

// changed returns a listing with some changes made. Both are in path order.
func changed(files []File, changes []Change) []File {
	if len(changes) == 0 {
		return files
	}
	result := make([]File, 0, len(files)+len(changes))
	for _, change := range changes {
		i, found := Find(files, change.Path)
		result, files = append(result, files[:i]...), files[i:]
		if found {
			files = files[1:]
		}
		if change.New.Exists() {
			result = append(result, File{change.Path, change.New})
		}
	}
	return append(result, files...)
}

// Find returns where a path is in a listing, or would be, and whether it is there.
func Find(files []File, path string) (int, bool) {
	return slices.BinarySearchFunc(files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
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

// Versions lists the blobs that some paths have in any of some trees.
func (w *Workspace) Versions(ctx context.Context, trees []Tree, paths []string) ([]string, error) {
	git := w.git()
	for _, tree := range trees {
		for _, path := range paths {
			git.input += string(tree) + ":" + path + "\n"
		}
	}
	answers, err := git.run(ctx, "cat-file", "--batch-check=%(objecttype) %(objectname)")
	var blobs []string
	for answer := range strings.Lines(answers) {
		if blob, found := strings.CutPrefix(strings.TrimSpace(answer), "blob "); found && !slices.Contains(blobs, blob) {
			blobs = append(blobs, blob)
		}
	}
	return blobs, err
}

// Read returns one file of a tree. The error is fs.ErrNotExist if it has none.
func (w *Workspace) Read(ctx context.Context, tree Tree, path string) ([]byte, error) {
	return w.ReadStart(ctx, tree, path, 0)
}

// ReadCode is Read for a file that is to be parsed. Of one that is syntax.TooLarge, it returns only enough to show that.
func (w *Workspace) ReadCode(ctx context.Context, tree Tree, path string) ([]byte, error) {
	return w.ReadStart(ctx, tree, path, text.MaxCode+1)
}

// ReadStart is Read for so many bytes at most. Zero is all.
func (w *Workspace) ReadStart(ctx context.Context, tree Tree, path string, most int) ([]byte, error) {
	git := w.git()
	git.most = most
	out, err := git.run(ctx, "cat-file", "blob", string(tree)+":"+path)
	if exitCode(err) > 0 {
		return nil, fmt.Errorf("%s in tree %s: %w", path, tree.Short(), fs.ErrNotExist)
	}
	return []byte(out), err
}

// ReadText is Read, for a file that a person wrote.
func (w *Workspace) ReadText(ctx context.Context, tree Tree, path string) (string, error) {
	data, err := w.Read(ctx, tree, path)
	return text.Decode(data), err
}

// ReadFile is Read, as git would write the file in the work tree.
func (w *Workspace) ReadFile(ctx context.Context, tree Tree, path string) ([]byte, error) {
	out, err := w.git().run(ctx, "cat-file", "--filters", string(tree)+":"+path)
	if exitCode(err) > 0 {
		return nil, fault.New(fault.Input, "cannot read %s: %w", path, fs.ErrNotExist).Hint("Put the file back, then try again.")
	}
	return []byte(out), err
}

// Changes lists what differs between two trees, in path order.
func (w *Workspace) Changes(ctx context.Context, from, to Tree) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	first, second := min(from, to), max(from, to) // One answer serves both directions.
	changes, err := w.differences.get(first+second, func() ([]Change, error) { return w.listChanges(ctx, first, second) })
	for i := 0; first != from && i < len(changes); i++ {
		changes[i].Old, changes[i].New = changes[i].New, changes[i].Old
	}
	return changes, err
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

// Diff returns the unified diff between two trees, of all paths or only some. A file past text.MaxCode is only named, as a binary one is.
func (w *Workspace) Diff(ctx context.Context, from, to Tree, paths ...string) (string, error) {
	const gitsOwn = 3
	return w.DiffWithContext(ctx, from, to, gitsOwn, paths...)
}

// DiffWithContext is Diff with a number of unchanged lines around each change.
func (w *Workspace) DiffWithContext(ctx context.Context, from, to Tree, lines int, paths ...string) (string, error) {
	args := []string{"--literal-pathspecs", "-c", "core.quotePath=false", "-c", fmt.Sprint("core.bigFileThreshold=", text.MaxCode), "diff-tree", "-p", fmt.Sprint("-U", lines), "-M", "--no-color", "--no-ext-diff", string(from), string(to), "--"}
	return w.git().run(ctx, append(args, paths...)...)
}
