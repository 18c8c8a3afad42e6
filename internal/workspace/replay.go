package workspace

import (
	"context"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/text"
)

// Logged is a commit of the history.
type Logged struct {
	ID, Parent          string // Parent is empty for a first commit
	Tree                Tree
	Author, Email, Date string
	Message             string
}

// Subject returns the message's first line.
func (c Logged) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// SameAs reports whether two commits are copies of each other, as a rebase or Recommit makes them.
func (c Logged) SameAs(other Logged) bool {
	return c.Email == other.Email && c.Date == other.Date && c.Message == other.Message
}

// Log lists the commits of a range, oldest first and without merges.
func (w *Workspace) Log(ctx context.Context, revisions ...string) ([]Logged, error) {
	const format, width = "--format=%H%x00%P%x00%T%x00%an%x00%ae%x00%ad%x00%B", 7
	args := []string{"log", "-z", "--reverse", "--topo-order", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--date=raw", format}
	fields, err := w.git().list(ctx, slices.Concat(args, revisions, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	var commits []Logged
	for f := range slices.Chunk(fields, width) {
		commits = append(commits, Logged{ID: f[0], Parent: f[1], Tree: Tree(f[2]), Author: f[3], Email: f[4], Date: f[5], Message: f[6]})
	}
	return commits, nil
}

// Pick is Apply for the change that a commit made.
func (w *Workspace) Pick(ctx context.Context, c Logged, onto Tree) (Tree, []Change, error) {
	before, err := w.TreeBefore(ctx, c)
	if err != nil {
		return "", nil, err
	}
	return w.Apply(ctx, before, c.Tree, onto)
}

// TreeBefore returns the tree of a commit's parent, which is empty for a first commit.
func (w *Workspace) TreeBefore(ctx context.Context, c Logged) (Tree, error) {
	if c.Parent != "" {
		return w.Resolve(ctx, c.Parent)
	}
	empty, err := w.Git(ctx, "mktree")
	return Tree(empty), err
}

// Recommit copies a commit, with its author and message, onto another parent and tree. It signs the copy
// if the user signs commits or the original is signed. As in a rebase, no hook runs. It moves no branch.
func (w *Workspace) Recommit(ctx context.Context, c Logged, parent string, tree Tree, limit time.Duration) (string, error) {
	if c.Parent == parent && c.Tree == tree {
		return c.ID, nil
	}
	habits, err := w.Habits(ctx)
	if err != nil {
		return "", err
	}
	original, err := w.Git(ctx, "cat-file", "commit", c.ID)
	if err != nil {
		return "", err
	}
	headers, _, _ := strings.Cut(original, "\n\n")
	args := []string{"git", "-c", "i18n.commitEncoding=UTF-8", "commit-tree", string(tree), "-p", parent}
	if habits.Signed || strings.Contains(headers, "\ngpgsig") {
		args = append(args, "-S")
	}
	var stdout, stderr process.Output
	result, err := process.Run(ctx, process.Command{
		Args: args, Dir: w.Root, Timeout: limit,
		Env:   append(process.Environ(), "GIT_AUTHOR_NAME="+c.Author, "GIT_AUTHOR_EMAIL="+c.Email, "GIT_AUTHOR_DATE=@"+c.Date),
		Stdin: strings.NewReader(c.Message), Stdout: &stdout, Stderr: &stderr,
	})
	if err == nil && !result.OK() {
		err = fault.New(fault.Environment, "git cannot copy the commit %.7s: %s", c.ID, text.Line(stderr.String(), 600)).
			Hint("Unlock your signing key, or fix the problem that git reports. Then try again.")
	}
	return strings.TrimSpace(stdout.String()), err
}

// ForkPoint returns the tree of the last commit that two commits share, which a pull request's diff starts from.
func (w *Workspace) ForkPoint(ctx context.Context, one, other string) (Tree, error) {
	shared, err := w.Git(ctx, "merge-base", one, other)
	if err != nil {
		return "", err
	}
	return w.Resolve(ctx, shared)
}
