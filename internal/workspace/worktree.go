package workspace

import (
	"context"
	"os"
	"path/filepath"
)

// WorktreeDir returns where the worktree of that name belongs: outside the
// repository, whose test runners would otherwise collect its tests too.
func (w *Workspace) WorktreeDir(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	parent := filepath.Join(cache, "pear", "worktrees", worktreesFolder(w.Root))
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	parent, err = filepath.EvalSymlinks(parent)
	return filepath.Join(parent, name), err
}

// AddWorktree checks a branch out in dir. It makes the branch at HEAD if need be.
func (w *Workspace) AddWorktree(ctx context.Context, dir, branch string) error {
	// Forcing twice takes over the place of one whose folder is gone.
	args := []string{"worktree", "add", "--quiet", "--force", "--force"}
	if _, err := w.Git(ctx, "show-ref", "--verify", "refs/heads/"+branch); err == nil {
		args = append(args, dir, branch)
	} else {
		args = append(args, "-b", branch, dir)
	}
	_, err := w.Git(ctx, args...)
	return err
}

// RemoveWorktree deletes a worktree, in whatever state it was left.
func (w *Workspace) RemoveWorktree(ctx context.Context, dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	_, _ = w.Git(ctx, "worktree", "remove", "--force", "--force", dir) // Git may never have heard of it.
	return nil
}
