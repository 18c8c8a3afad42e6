package workspace

import (
	"context"
	"os"
	"strings"

	"pear/internal/fault"
)

// HookError is a commit that one of the user's hooks refused.
type HookError struct{ Output string }

func (e *HookError) Error() string { return "a git hook refused the commit:\n" + e.Output }

// Commit makes tree the next commit, with the user's hooks and signing but not
// their index: call Follow afterwards.
func (w *Workspace) Commit(ctx context.Context, tree Tree, message string) error {
	if err := w.Ready(); err != nil {
		return err
	}
	git, err := w.indexOf(ctx, tree, nil)
	if err != nil {
		return err
	}
	defer os.Remove(git.index)
	git.input, git.slow = message, true
	// Housekeeping would carry on in the background, where Pear allows nothing.
	out, err := git.run(ctx, "-c", "maintenance.auto=false", "-c", "gc.auto=0", "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	if exitCode(err) == 1 {
		return &HookError{strings.TrimSpace(out + strings.TrimPrefix(err.Error(), "git commit: "))}
	} else if exitCode(err) > 0 {
		return fault.New(fault.Environment, "%w", err).Hint("The work is still in the tree. Mend what git names, then try again.")
	}
	return err
}

// Follow brings the user's index along after HEAD moved between two trees.
// What they had staged stays staged.
func (w *Workspace) Follow(ctx context.Context, from, to Tree) error {
	// Writing a tree rewrites the index that it reads, so it reads a copy.
	copied, err := w.newIndex()
	if err != nil {
		return err
	}
	defer os.Remove(copied.index)
	if err := os.Link(w.userIndex(), copied.index); err != nil && !os.IsNotExist(err) {
		return err
	}
	staged, err := copied.line(ctx, "write-tree")
	if err != nil {
		return err
	}
	wanted, conflicts, err := w.Apply(ctx, from, to, Tree(staged))
	if err != nil {
		return err
	}
	changes, err := w.Changes(ctx, Tree(staged), wanted)
	if err != nil {
		return err
	}
	return w.git().stage(ctx, append(changes, conflicts...))
}

// Trailers returns the value of a trailer in each commit since one, newest
// first, and an empty value for a commit without it.
func (w *Workspace) Trailers(ctx context.Context, since, key string) ([]string, error) {
	commits := "HEAD"
	if since != "" {
		commits = since + "...HEAD"
	}
	values, err := w.git().list(ctx, "log", "-z", "--no-show-signature", "--format=%(trailers:valueonly,key="+key+")", commits, "--")
	for i, value := range values {
		values[i] = strings.TrimSpace(value)
	}
	return values, err
}

// Rewind moves the branch back to a commit, or to before its first. It touches no file.
func (w *Workspace) Rewind(ctx context.Context, commit string) error {
	head, err := w.Head(ctx)
	if err != nil {
		return err
	}
	if err := w.moveHead(ctx, Head{Branch: head.Branch, Commit: commit}, "pear undo"); err != nil {
		return err
	}
	tree, err := w.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	return w.Follow(ctx, head.Tree, tree)
}

// Push sends the branch to its remote.
func (w *Workspace) Push(ctx context.Context) error {
	_, err := call{dir: w.Root, slow: true}.run(ctx, "-c", "push.default=current", "push", "--quiet")
	return err
}
