package workspace

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// Stashed returns the paths of the files that were put in git's stash since a time, and are still there.
func (w *Workspace) Stashed(ctx context.Context, since time.Time) (map[string]bool, error) {
	entries, err := w.Git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%ct %H %P", "refs/stash", "--")
	if err != nil {
		return nil, err
	}
	paths := map[string]bool{}
	for entry := range strings.Lines(entries) {
		var made int64
		var files, head, index, untracked string
		_, _ = fmt.Sscan(entry, &made, &files, &head, &index, &untracked) // Most have no commit of untracked files.
		if made < since.Unix() {
			continue
		}
		changes, err := w.listChanges(ctx, Tree(head), Tree(files))
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			paths[change.Path] = true
		}
		if untracked == "" {
			continue
		}
		added, err := w.listFiles(ctx, Tree(untracked))
		if err != nil {
			return nil, err
		}
		for _, file := range added {
			paths[file.Path] = true
		}
	}
	return paths, nil
}
