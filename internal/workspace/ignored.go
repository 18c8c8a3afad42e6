package workspace

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
)

// Ignored lists what the latest snapshot left out of the work tree, in order:
// the untracked files that git ignores, and installed packages even if it does
// not. A folder that is left out whole is one entry, which ends in a slash.
func (w *Workspace) Ignored(ctx context.Context) ([]string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ignored == nil {
		environments, err := w.environments(ctx)
		if err != nil {
			return nil, err
		}
		if w.ignored, err = w.listIgnored(ctx, environments); err != nil {
			return nil, err
		}
	}
	return slices.Clone(w.ignored), nil
}

func (w *Workspace) forgetIgnored() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ignored = nil
}

func (w *Workspace) listIgnored(ctx context.Context, environments []string) ([]string, error) {
	entries, err := w.git().list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	ignored := append([]string{}, environments...)
	for i, entry := range entries {
		// Git also lists a folder that merely holds nothing else, followed by what it holds.
		holdsNext := i+1 < len(entries) && strings.HasSuffix(entry, "/") && strings.HasPrefix(entries[i+1], entry)
		if !holdsNext && !slices.ContainsFunc(environments, func(folder string) bool { return strings.HasPrefix(entry, folder) }) {
			ignored = append(ignored, entry)
		}
	}
	slices.Sort(ignored)
	return ignored, nil
}

// environments lists the folders of installed packages that git neither tracks
// nor ignores, each with a slash. They are what tests run in, and nobody's change.
func (w *Workspace) environments(ctx context.Context) ([]string, error) {
	const depth = 2 // reaches web/node_modules, and spares a large tree one more walk
	found := w.installed(".", depth)
	if len(found) == 0 {
		return nil, nil
	}
	untracked, err := w.git().list(ctx, append([]string{"--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--"}, found...)...)
	return slices.DeleteFunc(found, func(folder string) bool { return !slices.Contains(untracked, folder) }), err
}

// installed finds node_modules and Python's virtual environments under a folder.
func (w *Workspace) installed(dir string, depth int) (found []string) {
	entries, _ := os.ReadDir(w.Abs(dir))
	for _, entry := range entries {
		if !entry.IsDir() || entry.Name() == ".git" {
			continue
		}
		folder := path.Join(dir, entry.Name())
		if _, missing := os.Lstat(w.Abs(folder + "/pyvenv.cfg")); missing == nil || entry.Name() == "node_modules" {
			found = append(found, folder+"/")
		} else if depth > 1 {
			found = append(found, w.installed(folder, depth-1)...)
		}
	}
	return found
}
