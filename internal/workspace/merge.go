package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// With returns tree with the new side of each change in place.
func (w *Workspace) With(ctx context.Context, tree Tree, changes []Change) (Tree, error) {
	return w.with(ctx, tree, changes, nil)
}

// with is With, and also takes some files as the work tree has them.
func (w *Workspace) with(ctx context.Context, tree Tree, changes []Change, files []string) (Tree, error) {
	if len(changes)+len(files) == 0 {
		return tree, nil
	}
	git, err := w.indexOf(ctx, tree, changes)
	if err != nil {
		return "", err
	}
	defer os.Remove(git.index)
	if err := git.update(ctx, files, "--add", "--remove", "--replace"); err != nil {
		return "", err
	}
	result, err := git.line(ctx, writeTree(w.commonDir)...)
	return Tree(result), err
}

// WithOnly returns from, with those of the differences to another tree that keep accepts.
func (w *Workspace) WithOnly(ctx context.Context, from, to Tree, keep func(path string) bool) (Tree, error) {
	changes, err := w.Changes(ctx, from, to)
	if err != nil {
		return "", err
	}
	kept := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !keep(c.Path) })
	if len(kept) == len(changes) {
		return to, nil
	}
	return w.With(ctx, from, kept)
}

// Without returns tree less some files, which it need not have.
func (w *Workspace) Without(ctx context.Context, tree Tree, paths []string) (Tree, error) {
	var removals []Change
	for _, path := range paths {
		file, err := w.File(ctx, tree, path)
		if err != nil {
			return "", err
		} else if file.Exists() {
			removals = append(removals, Change{Path: path, Old: file.Entry})
		}
	}
	return w.With(ctx, tree, removals)
}

// WithFiles returns tree with some files written, as git would take them from the work tree.
func (w *Workspace) WithFiles(ctx context.Context, tree Tree, contents map[string][]byte) (Tree, error) {
	var changes []Change
	for path, data := range contents {
		entry := Entry{Mode: "100644"}
		file, err := w.File(ctx, tree, path)
		if err != nil {
			return "", err
		} else if file.Regular() {
			entry.Mode = file.Mode
		}
		if entry.Blob, err = (call{dir: w.Root, input: string(data)}).line(ctx, Plain("hash-object", "-w", "--stdin", "--path="+path)...); err != nil {
			return "", err
		}
		changes = append(changes, Change{Path: path, New: entry})
	}
	return w.With(ctx, tree, changes)
}

// Store saves contents as an ordinary file's entry, for use with With.
func (w *Workspace) Store(ctx context.Context, contents []byte) (Entry, error) {
	blob, err := call{dir: w.Root, input: string(contents)}.line(ctx, "hash-object", "-w", "--stdin")
	return Entry{"100644", blob}, err
}

// Apply carries the difference between from and to over to onto, as a
// three-way merge. A path that conflicts keeps onto's version, and is returned
// as the change from that version to the one in to.
func (w *Workspace) Apply(ctx context.Context, from, to, onto Tree) (Tree, []Change, error) {
	if from == onto {
		return to, nil, nil
	} else if from == to || to == onto {
		return onto, nil, nil
	}
	clean, conflicts, err := w.Merge(ctx, from, to, onto)
	if err != nil {
		return "", nil, err
	}
	tree, err := w.With(ctx, onto, clean)
	return tree, conflicts, err
}

// Overlay is Apply, where a path that conflicts takes the version in to.
func (w *Workspace) Overlay(ctx context.Context, from, to, onto Tree) (Tree, error) {
	tree, conflicts, err := w.Apply(ctx, from, to, onto)
	if err != nil {
		return "", err
	}
	return w.With(ctx, tree, conflicts)
}

// Merge returns the changes that Apply would make to onto, and those that conflict.
// Where one side has a file and the other a folder, the files of both conflict.
func (w *Workspace) Merge(ctx context.Context, from, to, onto Tree) (clean, conflicts []Change, err error) {
	ours, err := w.Changes(ctx, from, onto)
	if err != nil {
		return nil, nil, err
	}
	theirs, err := w.Changes(ctx, from, to)
	if err != nil {
		return nil, nil, err
	}
	current := make(map[string]Entry, len(ours))
	for _, change := range ours {
		current[change.Path] = change.New
	}
	clashes := Clashes(ours, theirs)
	for _, change := range ours {
		if clashes[change.Path] && change.New.Exists() {
			conflicts = append(conflicts, Change{Path: change.Path, Old: change.New})
		}
	}
	for _, change := range theirs {
		ours, both := current[change.Path]
		switch {
		case clashes[change.Path] && change.New.Exists():
			conflicts = append(conflicts, Change{Path: change.Path, New: change.New})
		case clashes[change.Path], both && ours == change.New:
		case !both:
			clean = append(clean, change)
		default:
			merged, err := w.MergeFile(ctx, change.Old, ours, change.New)
			if err != nil {
				return nil, nil, err
			}
			if merged.Exists() {
				clean = append(clean, Change{change.Path, ours, merged})
			} else {
				conflicts = append(conflicts, Change{change.Path, ours, change.New})
			}
		}
	}
	slices.SortFunc(conflicts, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return clean, conflicts, nil
}

// Clashes returns the paths of the files that two sets of changes write, and that
// no tree can hold together, as one side needs a folder where the other has a file.
func Clashes(ours, theirs []Change) map[string]bool {
	clashes := map[string]bool{}
	for _, sides := range [][2][]Change{{ours, theirs}, {theirs, ours}} {
		files := map[string]bool{}
		for _, change := range sides[0] {
			files[change.Path] = change.New.Exists()
		}
		for _, change := range sides[1] {
			for _, dir := range folders(change.Path) {
				if files[dir] && change.New.Exists() {
					clashes[dir], clashes[change.Path] = true, true
				}
			}
		}
	}
	return clashes
}

// MergeFile merges two versions of a file. It returns the zero Entry if they conflict.
func (w *Workspace) MergeFile(ctx context.Context, base, ours, theirs Entry) (Entry, error) {
	if !base.Regular() || !ours.Regular() || !theirs.Regular() {
		return Entry{}, nil
	}
	dir, err := w.temporary()
	if err != nil {
		return Entry{}, err
	}
	defer os.RemoveAll(dir)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return Entry{}, err
	}
	for name, side := range map[string]Entry{"base": base, "ours": ours, "theirs": theirs} {
		contents, err := w.git().run(ctx, "cat-file", "blob", side.Blob)
		if err != nil {
			return Entry{}, err
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o600); err != nil {
			return Entry{}, err
		}
	}
	contents, err := call{dir: dir}.run(ctx, "merge-file", "--stdout", "ours", "base", "theirs")
	if exitCode(err) > 0 {
		return Entry{}, nil
	} else if err != nil {
		return Entry{}, err
	}
	merged, err := w.Store(ctx, []byte(contents))
	merged.Mode = ours.Mode
	if theirs.Mode != base.Mode {
		merged.Mode = theirs.Mode
	}
	return merged, err
}
