package workspace

import (
	"context"
	"os"
	"path/filepath"
)

// With returns tree with the new side of each change in place.
func (w *Workspace) With(ctx context.Context, tree Tree, changes []Change) (Tree, error) {
	if len(changes) == 0 {
		return tree, nil
	}
	git, err := w.indexOf(ctx, tree, changes)
	if err != nil {
		return "", err
	}
	defer os.Remove(git.index)
	result, err := git.line(ctx, "write-tree")
	return Tree(result), err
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
	ours, err := w.Changes(ctx, from, onto)
	if err != nil {
		return "", nil, err
	}
	theirs, err := w.Changes(ctx, from, to)
	if err != nil {
		return "", nil, err
	}
	current := make(map[string]Entry, len(ours))
	for _, change := range ours {
		current[change.Path] = change.New
	}
	var clean, conflicts []Change
	for _, change := range theirs {
		ours, both := current[change.Path]
		if !both {
			clean = append(clean, change)
		} else if ours != change.New {
			merged, err := w.mergeFile(ctx, change.Old, ours, change.New)
			switch {
			case err != nil:
				return "", nil, err
			case merged.Exists():
				clean = append(clean, Change{change.Path, ours, merged})
			default:
				conflicts = append(conflicts, Change{change.Path, ours, change.New})
			}
		}
	}
	tree, err := w.With(ctx, onto, clean)
	return tree, conflicts, err
}

// mergeFile returns the zero Entry if the two sides conflict.
func (w *Workspace) mergeFile(ctx context.Context, base, ours, theirs Entry) (Entry, error) {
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
	if merged.Mode = ours.Mode; theirs.Mode != base.Mode {
		merged.Mode = theirs.Mode
	}
	return merged, err
}
