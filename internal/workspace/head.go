package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pear/internal/fault"
)

// Head is where a branch, or a detached HEAD, stands.
type Head struct {
	Branch string // the full name, or empty if HEAD is detached
	Commit string // empty before the first commit
	Tree   Tree
}

// Name returns what people call the branch.
func (h Head) Name() string {
	if h.Branch == "" {
		return "a detached HEAD"
	}
	return strings.TrimPrefix(h.Branch, "refs/heads/")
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

// Tip reads a branch, and reports whether it exists.
func (w *Workspace) Tip(ctx context.Context, branch string) (Head, bool, error) {
	out, err := w.Git(ctx, "rev-parse", branch, branch+"^{tree}", "--")
	if exitCode(err) > 0 {
		return Head{}, false, nil
	} else if err != nil {
		return Head{}, false, err
	}
	lines := strings.Split(out, "\n")
	return Head{branch, lines[0], Tree(lines[1])}, true, nil
}

// Renamed reports whether one branch got its name from another, by `git branch -m`.
func (w *Workspace) Renamed(ctx context.Context, from, to string) bool {
	moves, _ := w.Git(ctx, "log", "--walk-reflogs", "--format=%gs", to, "--")
	return strings.Contains(moves, "renamed "+from+" to ")
}

// Contains reports whether a commit is another, or descends from it.
func (w *Workspace) Contains(ctx context.Context, commit, ancestor string) bool {
	_, err := w.Git(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// Refs lists the branches and tags, as a packed-refs file has them.
func (w *Workspace) Refs(ctx context.Context) (string, error) {
	return w.git().run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
}

// Ready says why Pear cannot read and write the work tree now, or returns nil.
func (w *Workspace) Ready(ctx context.Context) error {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"},
	} {
		if _, err := os.Stat(filepath.Join(w.gitDir, sign[0])); err == nil {
			return fault.New(fault.Environment, "a git %s is in progress in %s", sign[1], w.Root).
				Hint("Finish it with `git %[1]s --continue` or drop it with `git %[1]s --abort`, then try again.", sign[1])
		}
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
	unmerged, err := w.git().list(ctx, "ls-files", "--unmerged", "-z")
	if len(unmerged) > 0 {
		_, path, _ := strings.Cut(unmerged[0], "\t")
		return fault.New(fault.Environment, "%s has a conflict that is not resolved", path).Hint("Resolve it and `git add` it, then try again.")
	}
	return err
}

// Free says why a branch that this work tree is not on cannot move now, or returns nil.
func (w *Workspace) Free(ctx context.Context, branch Head) error {
	tree, err := w.Git(ctx, "for-each-ref", "--format=%(worktreepath)", branch.Branch)
	if tree != "" {
		return fault.New(fault.Environment, "the branch %s is checked out in %s", branch.Name(), tree).Hint("Switch that tree to another branch, then try again.")
	}
	// A tree that is rebasing a branch is not on it meanwhile.
	gitDirs := os.DirFS(w.commonDir)
	for _, pattern := range []string{"rebase-*/head-name", "worktrees/*/rebase-*/head-name"} {
		names, _ := fs.Glob(gitDirs, pattern)
		for _, name := range names {
			if rebased, _ := fs.ReadFile(gitDirs, name); strings.TrimSpace(string(rebased)) == branch.Branch {
				return fault.New(fault.Environment, "the branch %s is being rebased in another work tree", branch.Name()).Hint("Finish that rebase, and switch that tree to another branch.")
			}
		}
	}
	return err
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

// Who names the person at the keyboard.
func (w *Workspace) Who(ctx context.Context) string {
	name, _ := w.Identity(ctx) // Without one, the login name serves.
	return cmp.Or(name, os.Getenv("USER"), "unknown")
}
