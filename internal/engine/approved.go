package engine

import (
	"context"
	"slices"

	"pear/internal/event"
	"pear/internal/referee"
)

// RecordApproval marks changes to tests as approved in the records of the accepted steps that made them,
// in one task or, if that is empty, in any. Only then do they count in reports, and when the whole run is judged.
func (r *Run) RecordApproval(ctx context.Context, task string, approved func(event.TestChange) bool) error {
	steps, err := r.Store.StandingSteps(ctx, r.ID)
	if err != nil {
		return err
	}
	for _, step := range steps {
		switch {
		case step.Ruling == nil, step.Ruling.Verdict == string(referee.Rejected):
		case task != "" && step.Task != task:
		case approve(step.Ruling, approved):
			if err := r.Store.Rule(ctx, r.ID, step.N, step.After, *step.Ruling); err != nil {
				return err
			}
		}
	}
	return nil
}

// approve reports whether it found any change to mark.
func approve(ruling *event.Ruling, approved func(event.TestChange) bool) (found bool) {
	for i, c := range ruling.Changes {
		if c.Approved || !approved(c) {
			continue
		}
		found, ruling.Changes[i].Approved = true, true
		change := referee.TestChange{Path: c.Path, Test: c.Test, Kind: referee.Effect(c.Kind), Approved: true}
		ruling.Touched = append(ruling.Touched, change.String())
		if !slices.Contains(ruling.Unlocked, c.Path) {
			ruling.Unlocked = append(ruling.Unlocked, c.Path)
		}
	}
	return found
}
