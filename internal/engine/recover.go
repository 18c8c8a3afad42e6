package engine

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/store"
	"pear/internal/workspace"
)

// recover rolls back the step during which a run was killed. What was written
// after the kill is a person's, and stays.
func (e *Engine) recover(ctx context.Context) error {
	ws := e.Workspace
	guard, err := ws.AbandonedGuard()
	if guard == nil || err != nil {
		return err
	}
	run, number := path.Split(guard.Name)
	run = strings.TrimSuffix(run, "/")
	n, _ := strconv.Atoi(number)
	steps, err := e.Store.Steps(ctx, run)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(steps, func(s store.Step) bool { return s.N == n }) {
		guard.Release() // The step was finished; only the guard was left.
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	repairs, err := guard.Repair(ctx)
	if err != nil {
		return err
	}
	left, err := ws.Snapshot(ctx)
	if err != nil {
		return err
	}
	// A kill during this very rollback must not overwrite what it set aside.
	kept := guard.Name + "-killed-" + left.Short()
	if err := ws.Keep(ctx, map[string]workspace.Tree{guard.Name + "-before": guard.Before, kept: left}); err != nil {
		return err
	}
	changes, err := ws.Changes(ctx, left, guard.Before)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c workspace.Change) bool {
		return guard.Later(ws.Abs(c.Path)) || !c.New.Exists() && guard.WasIgnored(c.Path)
	})
	if err := ws.Checkout(ctx, changes); err != nil {
		return err
	}
	if undone := append(workspace.Paths(changes), repairs.Files...); len(undone) > 0 {
		e.View.Show(event.Event{Kind: event.Warning, Time: time.Now(), Text: fmt.Sprintf(
			"Run %s was killed during step %d. Its unfinished changes to %s were rolled back, and are kept in refs/pear/%s or %s.", run, n, some(undone), kept, ws.DisplacedDir())})
	}
	guard.Release()
	return nil
}
