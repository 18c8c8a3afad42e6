package engine

import (
	"context"
	"slices"
	"time"

	"pear/internal/referee/locked"
	"pear/internal/workspace"
)

// sync takes in what changed in the work tree while no agent ran: that is the
// person's. An edit that cannot be told apart from the run's work joins it.
func (r *Run) sync(ctx context.Context) error {
	ws, m := r.Workspace, &r.marks
	now, err := ws.Snapshot(ctx)
	if r.synced = time.Now(); err != nil || now == m.Seen {
		return err
	}
	seen, err := r.withTouched(ctx, now)
	if err != nil {
		return err
	}
	base, _, err := r.carry(ctx, seen, now, m.Base)
	if err != nil {
		return err
	}
	pins := make(map[string]workspace.Tree, len(m.Pins))
	for name, pinned := range m.Pins {
		pinned, conflicts, err := r.carry(ctx, seen, now, pinned)
		if err != nil {
			return err
		}
		// A person may rewrite any test, so their version is the one to hold agents to.
		tests := slices.DeleteFunc(conflicts, func(c workspace.Change) bool {
			return !c.Old.Exists() || !locked.IsTest(c.Path) && !locked.IsSetting(c.Path)
		})
		if name == Origin { // That version holds the run's work too, which the origin must not.
			m.Rewritten, tests = append(m.Rewritten, workspace.Paths(tests)...), nil
		}
		if pins[name], err = ws.With(ctx, pinned, tests); err != nil {
			return err
		}
	}
	for i, reply := range m.Replies { // A step that has yet to be judged is judged with the edit.
		if reply.After == seen {
			before, _, err := ws.Apply(ctx, seen, now, reply.Before)
			if err != nil {
				return err
			}
			m.Replies[i].Before, m.Replies[i].After = before, now
		}
	}
	m.Base, m.Seen, m.Pins, m.Touching = base, now, pins, nil
	return r.save(ctx)
}

// carry merges a person's edits into a tree. A file that they have put back to
// HEAD's version, as a stash does, holds no work of the run's and so cannot conflict.
func (r *Run) carry(ctx context.Context, seen, now, onto workspace.Tree) (workspace.Tree, []workspace.Change, error) {
	ws := r.Workspace
	tree, conflicts, err := ws.Apply(ctx, seen, now, onto)
	if err != nil || len(conflicts) == 0 {
		return tree, nil, err
	}
	head, err := ws.Resolve(ctx, "HEAD")
	if err != nil {
		return "", nil, err
	}
	changes, err := ws.Changes(ctx, head, now)
	if err != nil {
		return "", nil, err
	}
	uncommitted := workspace.Paths(changes)
	clean := func(c workspace.Change) bool { return !slices.Contains(uncommitted, c.Path) }
	tree, err = ws.With(ctx, tree, slices.DeleteFunc(slices.Clone(conflicts), func(c workspace.Change) bool { return !clean(c) }))
	return tree, slices.DeleteFunc(conflicts, clean), err
}

// withTouched returns the tree as last seen, with the paths that Pear itself is changing as they are now.
func (r *Run) withTouched(ctx context.Context, now workspace.Tree) (workspace.Tree, error) {
	return r.WithOnly(ctx, r.marks.Seen, now, func(path string) bool { return slices.Contains(r.marks.Touching, path) })
}

// WithOnly returns from, with those of the differences to another tree that keep accepts.
func (r *Run) WithOnly(ctx context.Context, from, to workspace.Tree, keep func(path string) bool) (workspace.Tree, error) {
	changes, err := r.Workspace.Changes(ctx, from, to)
	if err != nil {
		return "", err
	}
	kept := slices.DeleteFunc(slices.Clone(changes), func(c workspace.Change) bool { return !keep(c.Path) })
	if len(kept) == len(changes) {
		return to, nil
	}
	return r.Workspace.With(ctx, from, kept)
}
