package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"pear/internal/workspace"
)

// tidy undoes what an agent may not do, and sets reply.After. With undo, it
// undoes everything. It returns the snapshot that keeps the agent's work.
func (r *Run) tidy(ctx context.Context, guard *workspace.Guard, room blindRoom, reply *Reply, undo bool) (workspace.Tree, error) {
	ws := r.Workspace
	repairs, err := guard.Repair(ctx)
	if err != nil {
		return "", err
	}
	if repairs.Head != "" {
		r.Warn("The agent moved HEAD. Pear put it back, kept the agent's commit as %s, and judges the change like any other.", repairs.Head)
	}
	for _, file := range repairs.Files {
		reply.Restored = append(reply.Restored, r.Display(file))
	}
	if len(reply.Restored) > 0 {
		r.Warn("Put back %s, which a step may not change. Replaced versions are in %s.", some(reply.Restored), ws.DisplacedDir())
	}

	left, err := ws.Snapshot(ctx)
	if r.synced = time.Now(); err != nil {
		return "", err
	}
	if err := r.adoptUnignored(ctx, guard, reply, left); err != nil {
		return "", err
	}
	if reply.After, err = r.withUsersWork(ctx, guard, left); err != nil {
		return "", err
	}
	if reply.After, reply.Refused, err = room.bringBack(ctx, ws, reply.After); err != nil {
		return "", err
	}
	if room.dir != "" { // The guard did not watch the room, and no rollback would mend Pear's documents.
		if reply.After, err = r.WithOnly(ctx, left, reply.After, func(path string) bool { return !r.written(path) && !strings.HasPrefix(path, ".pear/") }); err != nil {
			return "", err
		}
	}
	work := reply.After
	if undo {
		reply.After = reply.Before
	}
	kept := map[string]workspace.Tree{guard.Name + "-before": reply.Before, guard.Name + "-after": work}
	if r.lane == "" {
		kept[guard.Name+"-origin"] = r.Pinned(Origin) // By which undo tells a person's later edits.
	}
	if err := ws.Keep(ctx, kept); err != nil {
		return "", err
	}
	undone, err := ws.Changes(ctx, reply.After, work)
	if err != nil {
		return "", err
	} else if len(undone) > 0 {
		r.Warn("Changes to %s during this step were rolled back. If they were yours: git restore --source=refs/pear/%s-after FILE", some(workspace.Paths(undone)), guard.Name)
	}
	return work, ws.Restore(ctx, left, reply.After)
}

// adoptUnignored counts as the user's the files that only a changed .gitignore
// brought to light, so that no rollback deletes them and no commit holds them.
func (r *Run) adoptUnignored(ctx context.Context, guard *workspace.Guard, reply *Reply, left workspace.Tree) (err error) {
	if len(guard.Ignored) == 0 {
		return nil
	}
	changes, err := r.Workspace.Changes(ctx, reply.Before, left)
	if changes = slices.DeleteFunc(changes, func(c workspace.Change) bool { return c.Old.Exists() || !guard.WasIgnored(c.Path) }); err != nil || len(changes) == 0 {
		return err
	}
	for name, tree := range r.marks.Pins {
		if r.marks.Pins[name], err = r.Workspace.With(ctx, tree, changes); err != nil {
			return err
		}
	}
	if r.marks.Base, err = r.Workspace.With(ctx, r.marks.Base, changes); err != nil {
		return err
	}
	reply.Before, err = r.Workspace.With(ctx, reply.Before, changes)
	return err
}

// withUsersWork lays the user's uncommitted work over the tree again. Where it
// is still there that changes nothing; where the agent cleaned it away, it is back.
func (r *Run) withUsersWork(ctx context.Context, guard *workspace.Guard, left workspace.Tree) (workspace.Tree, error) {
	if r.Config.Git.Commit && r.lane == "" {
		r.marks.Landed = guard.Head.Tree
	}
	if left == guard.Before {
		return left, nil
	}
	whole, _, err := r.Workspace.Apply(ctx, r.marks.Landed, r.marks.Base, left)
	if err != nil {
		return "", err
	}
	returned, err := r.Workspace.Changes(ctx, left, whole)
	if len(returned) > 0 {
		r.Warn("The agent removed your uncommitted work in %s. Pear put it back.", some(workspace.Paths(returned)))
	}
	return whole, err
}
