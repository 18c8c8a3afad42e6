package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// ErrCannotMerge is the error of a git older than 2.38, or of a clone that lacks the history.
var ErrCannotMerge = errors.New("git cannot merge without a work tree")

// MergeCommits merges two commits as `git merge` would, renames included, and touches no file or branch.
// The tree has git's markers in the files that conflict.
func (w *Workspace) MergeCommits(ctx context.Context, ours, theirs string) (tree Tree, conflicts []string, err error) {
	output, err := w.git().run(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	fields := strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
	if len(fields) == 0 || err != nil && exitCode(err) != 1 {
		return "", nil, errors.Join(ErrCannotMerge, err)
	}
	return Tree(fields[0]), slices.Compact(fields[1:]), nil
}

// Forward takes a branch to a commit, and the user's files with it if they are on that branch.
// It fails rather than touch an edit of theirs.
func (w *Workspace) Forward(ctx context.Context, branch Head, commit string) error {
	if branch.Commit == commit {
		return nil
	}
	head, err := w.Head(ctx)
	if err != nil {
		return err
	}
	if head.Branch == branch.Branch {
		_, err = w.Git(ctx, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
		return err
	}
	if err := w.Free(ctx, branch); err != nil {
		return err
	}
	return w.Move(ctx, branch, commit, "pear: follow the pull request")
}
