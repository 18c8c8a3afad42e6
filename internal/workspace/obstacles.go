package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/fault"
	"pear/internal/text"
)

// InTheWayError is why Write stopped: the work tree does not have what some changes expect.
type InTheWayError struct {
	Paths []string // of those changes
}

func (e *InTheWayError) Error() string {
	return "something of yours is in the way of " + text.Some(e.Paths) + ", and stays as it is"
}

func inTheWay(paths ...string) error {
	return fault.New(fault.Environment, "%w", &InTheWayError{paths}).Hint("Move it away if git ignores it, as Pear does not overwrite ignored files. Then try again.")
}

// inspect sees that each change would replace only the version that it expects, and
// returns the state of the files by path. A file that is missing is in nobody's way.
func (w *Workspace) inspect(ctx context.Context, changes []Change) (map[string]fingerprint, error) {
	leaving := map[string]bool{}
	for _, change := range changes {
		if !change.New.Exists() {
			leaving[strings.ToLower(change.Path)] = true // The file system may not tell the cases apart.
		}
	}
	stays := func(file string) bool { return !leaving[strings.ToLower(file)] }
	seen := map[string]fingerprint{}
	var blocked []string
	var doubtful []Change
	for _, change := range changes {
		if change.New.Exists() && slices.ContainsFunc(w.clashing(change.Path), stays) {
			blocked = append(blocked, change.Path)
			continue
		}
		renamed := !change.Old.Exists() && !stays(change.Path)
		if renamed || !Reachable(w.Root, change.Path) {
			continue
		}
		seen[change.Path] = fingerprintOf(w.Abs(change.Path))
		if seen[change.Path] != "" && !w.holdsBlob(change.Path, change.Old) {
			doubtful = append(doubtful, change)
		}
	}
	edited, err := w.edited(ctx, doubtful)
	if err != nil {
		return nil, err
	}
	if blocked = append(blocked, edited...); len(blocked) > 0 {
		return nil, inTheWay(blocked...)
	}
	return seen, nil
}

// edited lists the changes whose file is not the old version as git reads it, through its filters.
// A file that is the new version already, byte for byte, has nothing to lose.
func (w *Workspace) edited(ctx context.Context, changes []Change) (paths []string, err error) {
	var expected []Change
	for _, change := range changes {
		switch {
		case w.holdsBlob(change.Path, change.New):
		case change.Old.Exists():
			expected = append(expected, Change{Path: change.Path, New: change.Old})
		default:
			paths = append(paths, change.Path)
		}
	}
	if len(expected) == 0 {
		return paths, nil
	}
	git, err := w.newIndex()
	if err != nil {
		return nil, err
	}
	defer os.Remove(git.index)
	if err := git.stage(ctx, expected); err != nil {
		return nil, err
	}
	if err := git.update(ctx, Paths(expected), "--info-only", "--remove"); err != nil {
		return nil, err
	}
	files, err := git.staged(ctx)
	found := map[string]Entry{}
	for _, file := range files {
		found[file.Path] = file.Entry
	}
	for _, change := range expected {
		if found[change.Path] != change.New {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}

// clashing lists the work tree's files that rule out a file at a path: one
// where it needs a folder, or those in a folder of its name.
func (w *Workspace) clashing(name string) (files []string) {
	for _, dir := range slices.Backward(folders(name)) {
		if info, err := os.Lstat(w.Abs(dir)); err == nil && !info.IsDir() {
			return []string{dir}
		}
	}
	_ = filepath.WalkDir(w.Abs(name), func(file string, entry fs.DirEntry, err error) error {
		if rel, _ := w.Rel(file); err == nil && !entry.IsDir() && rel != name {
			files = append(files, rel)
		}
		return nil
	})
	return files
}

// Obstacles lists the work tree's files that clash with the new files of some
// changes, as a file does with a folder. It leaves out what git ignores.
func (w *Workspace) Obstacles(ctx context.Context, changes []Change) ([]string, error) {
	var places []string
	for _, change := range changes {
		if change.Old.Exists() || change.New.Submodule() {
			continue
		}
		switch files := w.clashing(change.Path); len(files) {
		case 0:
		case 1:
			places = append(places, files[0])
		default:
			places = append(places, change.Path)
		}
	}
	if len(places) == 0 {
		return nil, nil
	}
	slices.Sort(places)
	list := []string{"--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}
	return w.git().list(ctx, append(list, slices.Compact(places)...)...)
}

// folders lists the folders around a path, from the inside out.
func folders(name string) (dirs []string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}
