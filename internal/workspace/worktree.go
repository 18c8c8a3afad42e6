package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// WorktreeDir returns where the worktree of that name belongs: outside the
// repository, whose test runners would otherwise collect its tests too.
func (w *Workspace) WorktreeDir(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	parent := filepath.Join(cache, "pear", "worktrees", fmt.Sprintf("%s-%.4x", filepath.Base(w.Root), sha256.Sum256([]byte(w.Root))))
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	parent, err = filepath.EvalSymlinks(parent)
	return filepath.Join(parent, name), err
}

// AddWorktree checks HEAD out in dir, on a branch that it makes if need be, or
// detached if branch is empty.
func (w *Workspace) AddWorktree(ctx context.Context, dir, branch string) (*Workspace, error) {
	// Forcing twice takes over the place of one whose folder is gone.
	args := []string{"worktree", "add", "--quiet", "--force", "--force"}
	if branch == "" {
		args = append(args, "--detach", dir)
	} else if _, err := w.Git(ctx, "show-ref", "--verify", "refs/heads/"+branch); err == nil {
		args = append(args, dir, branch)
	} else {
		args = append(args, "-b", branch, dir)
	}
	w.mu.Lock() // Git reads the other worktrees' records, and trips over half-made ones.
	_, err := w.Git(ctx, args...)
	w.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return Open(ctx, dir)
}

// RemoveWorktree deletes a worktree, in whatever state it was left.
func (w *Workspace) RemoveWorktree(ctx context.Context, dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = w.Git(ctx, "worktree", "remove", "--force", "--force", dir) // Git may never have heard of it.
	return nil
}

// AddJob makes the nth worktree for parallel jobs.
func (w *Workspace) AddJob(ctx context.Context, n int) (*Workspace, error) {
	dir, err := w.WorktreeDir(fmt.Sprintf("job.%d", n))
	if err != nil {
		return nil, err
	}
	if err := w.RemoveWorktree(ctx, dir); err != nil {
		return nil, err
	}
	return w.AddWorktree(ctx, dir, "")
}

// RemoveJobs deletes every worktree that AddJob made.
func (w *Workspace) RemoveJobs(ctx context.Context) error {
	parent, err := w.WorktreeDir("")
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "job.") {
			err = errors.Join(err, w.RemoveWorktree(ctx, filepath.Join(parent, entry.Name())))
		}
	}
	return err
}

// SnapshotDir records a folder outside the work tree as a tree.
func (w *Workspace) SnapshotDir(ctx context.Context, dir string) (Tree, error) {
	git, err := w.newIndex()
	if err != nil {
		return "", err
	}
	defer os.Remove(git.index)
	git.dir = dir
	if _, err := git.run(ctx, plain("--git-dir="+w.gitDir, "--work-tree=.", "add", "--all")...); err != nil {
		return "", err
	}
	tree, err := git.line(ctx, "--git-dir="+w.gitDir, "write-tree")
	return Tree(tree), err
}
