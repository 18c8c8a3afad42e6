package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// Move takes a branch from where it stands to a commit, or to before its
// first. It fails if the branch has moved since, and it touches no file.
func (w *Workspace) Move(ctx context.Context, from Head, commit, why string) error {
	args := []string{cmp.Or(from.Branch, "HEAD"), commit, from.Commit}
	if commit == "" {
		args = []string{"-d", from.Branch, from.Commit}
	}
	_, err := w.Git(ctx, append([]string{"update-ref", "-m", why}, args...)...)
	return err
}

// Follow brings the user's index along after HEAD moved between two trees. What
// they had staged stays staged, except where it conflicts: it returns those changes.
func (w *Workspace) Follow(ctx context.Context, from, to Tree) (replaced []Change, err error) {
	// Another git process may take the index's lock at any moment.
	for tries := 1; ; tries++ {
		replaced, err = w.follow(ctx, from, to)
		if err == nil || tries == 20 || !strings.Contains(err.Error(), "index.lock") {
			return replaced, err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (w *Workspace) follow(ctx context.Context, from, to Tree) ([]Change, error) {
	// Writing a tree rewrites the index that it reads, so it reads a copy.
	copied, err := w.newIndex()
	if err != nil {
		return nil, err
	}
	defer os.Remove(copied.index)
	if err := os.Link(filepath.Join(w.gitDir, "index"), copied.index); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var entries []string
	var beside errgroup.Group
	beside.Go(func() (err error) {
		entries, err = copied.list(ctx, "ls-files", "-v", "-z")
		return err
	})
	staged, err := copied.line(ctx, writeTree(w.commonDir)...)
	if err := cmp.Or(beside.Wait(), err); err != nil {
		return nil, err
	}
	clean, conflicts, err := w.Merge(ctx, from, to, Tree(staged))
	if err != nil {
		return nil, err
	}
	changes := slices.Concat(clean, conflicts)
	if err := w.git().stage(ctx, changes); err != nil {
		return nil, err
	}
	// Staging clears the flags with which people hide their local edits. These are git's letters for them.
	for flag, letters := range map[string]string{"--skip-worktree": "Ss", "--assume-unchanged": "hs"} {
		var hidden []string
		for _, entry := range entries {
			if strings.Contains(letters, entry[:1]) && slices.ContainsFunc(changes, func(c Change) bool { return c.Path == entry[2:] && c.New.Exists() }) {
				hidden = append(hidden, entry[2:])
			}
		}
		err = cmp.Or(err, w.git().update(ctx, hidden, flag))
	}
	return conflicts, err
}

// Trailers returns the value of a trailer in each commit from one to another,
// newest first, and an empty value for a commit without it.
func (w *Workspace) Trailers(ctx context.Context, since, until, key string) ([]string, error) {
	if since != "" {
		until = since + ".." + until
	}
	values, err := w.git().list(ctx, "log", "-z", "--first-parent", "--no-show-signature", "--format=%(trailers:valueonly,key="+key+")", until, "--")
	for i, value := range values {
		values[i] = strings.TrimSpace(value)
	}
	return values, err
}
