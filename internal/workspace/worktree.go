package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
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
	args := []string{"worktree", "add", "--quiet", "--force", "--force", "--no-checkout"}
	if _, err := w.Git(ctx, "show-ref", "--verify", "refs/heads/"+branch); err == nil {
		args = append(args, dir, branch)
	} else {
		args = append(args, "-b", branch, dir)
	}
	if _, err := w.Git(ctx, args...); err != nil {
		return err
	}
	added, err := Open(ctx, dir)
	if err != nil {
		return err
	}
	if err := w.ShareFilterState(added.gitDir); err != nil {
		return err
	}
	if _, err := (call{dir: dir, env: []string{NoDownloads}}).run(ctx, "checkout", "--quiet", "--force"); err != nil {
		return err
	}
	files, err := added.Files(ctx, "HEAD")
	if err != nil {
		return err
	}
	return added.Folder(dir, "").Hydrate(ctx, files)
}

// gitsOwn matches what git itself, or Pear, keeps at the top of a git folder.
var gitsOwn = regexp.MustCompile(`^([A-Z_]+|(config|index|sharedindex|gc|shallow|packed-refs|fsmonitor|rebase)\b.*|.*\.lock|` +
	`objects|refs|reftable|logs|hooks|info|branches|remotes|description|modules|worktrees|commondir|gitdir|locked|sequencer|rr-cache|pear)$`)

// ShareFilterState lets another git folder have what other programs keep in this
// work tree's, such as git-crypt's key. Filters look for that beside the files that they work on.
func (w *Workspace) ShareFilterState(gitDir string) error {
	for _, dir := range []string{w.gitDir, w.commonDir} {
		entries, _ := os.ReadDir(dir) // Git has just read it.
		for _, entry := range entries {
			if gitsOwn.MatchString(entry.Name()) {
				continue
			}
			err := os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(gitDir, entry.Name()))
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return nil
}

// RemoveWorktree deletes a worktree, in whatever state it was left.
func (w *Workspace) RemoveWorktree(ctx context.Context, dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	_, _ = w.Git(ctx, "worktree", "remove", "--force", "--force", dir) // Git may never have heard of it.
	return nil
}
