package sprint

import (
	"context"

	"pear/internal/engine"
	"pear/internal/store"
)

// noteLanded keeps Landed up to date. A story of an earlier run landed before this run's first step.
func (w *Workflow) noteLanded(ctx context.Context, r *engine.Run) error {
	landed := map[int64]int{}
	for _, e := range completed(w.sprint) {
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

// UndoneStories says what going back to before a step, or before the run, means for an active
// sprint: the stories that lose their work go back to pending, and the rest stay completed.
func UndoneStories(ctx context.Context, s *store.Store, run store.Run, step int) (stories store.UndoneStories, err error) {
	var w Workflow
	if err := engine.Load(ctx, s, run.ID, &w); err != nil {
		return stories, err
	}
	sprint, err := s.Sprint(ctx, w.ID)
	if err != nil || sprint.Stage == store.Closed {
		return stories, err
	}
	stories.Sprint = w.ID
	for _, entry := range completed(sprint) {
		landed, known := w.Landed[entry.ID]
		switch {
		case entry.Outcome == store.ByHand:
		case known && landed < max(step, 1):
			stories.Kept = append(stories.Kept, entry)
		default:
			stories.Lost = append(stories.Lost, entry)
		}
	}
	return stories, nil
}
