package engine

import (
	"context"
	"maps"
	"slices"
)

// Go runs a job beside the run, on a copy of its tree and in a checkout of its
// own, and then calls ended. A job is no part of a checkpoint, and ends with the run.
func (r *Run) Go(ctx context.Context, lane string, job func(context.Context, *Run) error, ended func(context.Context, error)) error {
	origin, err := r.Work.Checkout(ctx)
	if err != nil {
		return err
	}
	state := *r.state
	state.Pins, state.Written, state.Replies, state.Guidance = maps.Clone(state.Pins), slices.Clone(state.Written), nil, nil
	beside := r.newLane(lane, &state, slices.Clone(r.Work.protected), r.Referee.commands)
	beside.Work.source, beside.Work.hookFiles = origin.AsSource(), r.Work.hookFiles
	ctx, cancel := context.WithCancel(ctx)
	r.endJobs = append(r.endJobs, cancel)
	r.jobs.Go(func() {
		err := job(ctx, beside)
		if err == nil && beside.Work.checkout != nil {
			r.packages.Lock()
			err = origin.TakePackages(beside.Work.checkout)
			r.packages.Unlock()
		}
		beside.close()
		beside.Busy("")
		ended(ctx, err)
	})
	return nil
}
