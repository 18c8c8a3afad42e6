package sprint

import (
	"context"

	"pear/internal/engine"
	"pear/internal/store"
)

// noteLanded keeps Landed up to date. A story of an earlier run landed before this run's first step.
func (w *Workflow) noteLanded(ctx context.Context, r *engine.Run) error {
	landed := map[int64]int{}
	for _, e := range Completed(w.sprint) {
		step, known := w.Landed[e.ID]
		if !known {
			totals, err := r.Store.Totals(ctx, r.ID)
			if err != nil {
				return err
			}
			step = totals.LastStep
		}
		landed[e.ID] = step
	}
	w.Landed = landed
	return nil
}

// Undo undoes a sprint's run. While the sprint is active, the stories whose work
// that takes out of the tree go back to pending, and the rest stay completed.
func Undo(ctx context.Context, e *engine.Engine, run store.Run, to engine.Undo) (undone engine.Undone, err error) {
	var w Workflow
	if err := engine.Load(ctx, e.Store, run.ID, &w); err != nil {
		return undone, err
	}
	before, err := e.Store.Sprint(ctx, w.ID)
	if err != nil {
		return undone, err
	}
	// The store reopens every story with the run, so a kill here leaves none completed without its work.
	if undone, err = e.Undo(ctx, run, to); err != nil || before.Stage == store.Closed {
		return undone, err
	}
	for _, entry := range Completed(before) {
		if step, known := w.Landed[entry.ID]; entry.Outcome == store.ByHand {
			continue
		} else if known && step < max(to.Step, 1) {
			err = e.Store.CompleteStory(ctx, w.ID, entry)
		} else {
			entry.Status = store.Pending
			err = e.Store.UpdateStory(ctx, entry.Story, false)
		}
		if err != nil {
			break
		}
	}
	return undone, err
}
