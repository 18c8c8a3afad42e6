package engine

import (
	"context"

	"pear/internal/workspace"
)

// Scope says whose uncommitted work is meant.
type Scope bool

// The scopes.
const (
	OwnWork Scope = false // the run's, including what it left because commits are turned off
	AllWork Scope = true  // the user's too
)

// Uncommitted lists what CommitAsAsked would commit.
func (r *Run) Uncommitted(ctx context.Context, scope Scope) ([]workspace.Change, error) {
	head, base, err := r.baseOf(ctx, scope)
	if err != nil {
		return nil, err
	}
	tree, conflicts, err := r.Workspace.Apply(ctx, base, r.Tree(), head)
	if err != nil {
		return nil, err
	}
	if tree, err = r.Workspace.With(ctx, tree, conflicts); err != nil {
		return nil, err
	}
	return r.Workspace.Changes(ctx, head, tree)
}

// CommitAsAsked makes a commit that a person asked for, even with commits turned off.
func (r *Run) CommitAsAsked(ctx context.Context, message string, scope Scope) error {
	_, base, err := r.baseOf(ctx, scope)
	if err != nil {
		return err
	}
	earlier, configured := r.marks.Base, r.Config.Git.Commit
	r.marks.Base, r.Config.Git.Commit = base, true
	err = r.Commit(ctx, message, nil)
	if r.Config.Git.Commit = configured; err != nil {
		r.marks.Base = earlier
	}
	return err
}

// baseOf returns HEAD's tree, and the tree from which a scope's work is counted.
func (r *Run) baseOf(ctx context.Context, scope Scope) (head, base workspace.Tree, err error) {
	if err := r.sync(ctx); err != nil {
		return "", "", err
	}
	now, err := r.Workspace.Head(ctx)
	if err != nil || scope == AllWork {
		return now.Tree, now.Tree, err
	}
	if base = r.marks.Base; !r.Config.Git.Commit {
		base = r.Pinned(Origin)
	}
	// Pear's documents go in whole, even over an earlier run's that was never committed.
	base, err = r.WithOnly(ctx, base, now.Tree, r.written)
	return now.Tree, base, err
}

// Disown leaves the run's work since its last commit in the tree as the user's, so that no later commit takes it along.
func (r *Run) Disown() { r.marks.Base = r.Tree() }
