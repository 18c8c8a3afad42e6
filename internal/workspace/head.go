package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pear/internal/fault"
)

// Head is where HEAD stands.
type Head struct {
	Branch string // the full name, or empty if HEAD is detached
	Commit string // empty before the first commit
	Tree   Tree
}

// Head reads HEAD.
func (w *Workspace) Head(ctx context.Context) (Head, error) {
	out, err := w.Git(ctx, "rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD", "--")
	if err == nil {
		lines := strings.Split(out, "\n")
		return Head{Commit: lines[0], Tree: Tree(lines[1]), Branch: strings.TrimPrefix(lines[2], "HEAD")}, nil
	}
	branch, err := w.Git(ctx, "symbolic-ref", "HEAD")
	if err != nil {
		return Head{}, err
	}
	tree, err := w.Resolve(ctx, "HEAD")
	return Head{Branch: branch, Tree: tree}, err
}

// moveHead puts HEAD and its branch somewhere, and touches no file.
func (w *Workspace) moveHead(ctx context.Context, to Head, why string) (err error) {
	if to.Branch == "" {
		_, err = w.Git(ctx, "update-ref", "-m", why, "--no-deref", "HEAD", to.Commit)
		return err
	}
	if to.Commit == "" {
		_, err = w.Git(ctx, "update-ref", "-d", to.Branch)
	} else {
		_, err = w.Git(ctx, "update-ref", "-m", why, to.Branch, to.Commit)
	}
	if err == nil {
		_, err = w.Git(ctx, "symbolic-ref", "HEAD", to.Branch)
	}
	return err
}

// unfinished names the git operation that is under way, if any.
func (w *Workspace) unfinished() string {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Stat(filepath.Join(w.gitDir, sign[0])); err == nil {
			return sign[1]
		}
	}
	return ""
}

// Ready says why the work tree cannot be worked in now, or returns nil.
func (w *Workspace) Ready() error {
	if operation := w.unfinished(); operation != "" {
		return fault.New(fault.Environment, "a git %s is in progress in %s", operation, w.Root).
			Hint("Finish it with `git %[1]s --continue` or drop it with `git %[1]s --abort`, then try again.", operation)
	}
	lock := filepath.Join(w.gitDir, "index.lock")
	// An editor's passing `git status` holds the lock for a moment.
	for tries := 0; ; tries++ {
		if _, err := os.Stat(lock); err != nil {
			break
		} else if tries == 20 {
			return fault.New(fault.Environment, "another git process holds %s", lock).Hint("Wait for it; if none is running, delete that file. Then try again.")
		}
		time.Sleep(50 * time.Millisecond)
	}
	if err := unix.Access(w.Root, unix.W_OK); err != nil {
		return fault.New(fault.Environment, "cannot write in %s: %w", w.Root, err).Hint("Make the folder writable, or work in a copy.")
	}
	return nil
}

// Identity returns who git commits as.
func (w *Workspace) Identity(ctx context.Context) (string, error) {
	ident, err := w.Git(ctx, "var", "GIT_COMMITTER_IDENT")
	if exitCode(err) > 0 {
		return "", fault.New(fault.Environment, "git does not know who you are, so it cannot commit").
			Hint("Set user.name and user.email with `git config`, or set commit = false under [git] in .pear/config.toml.")
	}
	name, _, _ := strings.Cut(ident, " <")
	return name, err
}
