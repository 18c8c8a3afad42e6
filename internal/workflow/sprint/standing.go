package sprint

import (
	"context"

	"pear/internal/engine"
	"pear/internal/store"
)

// Blocks says, by story, why the sprint's run cannot go on with it without a person.
func Blocks(ctx context.Context, s *store.Store, p store.Sprint) (map[int64]string, error) {
	if p.Run == "" || p.Stage == store.Closed {
		return nil, nil
	}
	var w Workflow
	err := engine.Load(ctx, s, p.Run, &w)
	reasons := map[int64]string{}
	for _, entry := range p.Unfinished() {
		if t := w.Queue.Begun[taskID(entry.ID)]; t != nil && t.Block != nil && !w.outdated(entry) {
			reasons[entry.ID] = t.Block.Reason
		}
	}
	return reasons, err
}

// Overtaken reports whether a person has changed a sprint's stories since its run stopped. The run's
// gate or error is then about stories that are no longer so, and its next command looks afresh.
func Overtaken(ctx context.Context, s *store.Store, run store.Run) (bool, error) {
	if run.Workflow != store.SprintWorkflow || !run.Resumable() || s.Live(run) {
		return false, nil
	}
	active, err := s.ActiveSprint(ctx)
	return active != nil && active.Run == run.ID && active.Revised.After(run.Updated), err
}
