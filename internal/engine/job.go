package engine

import (
	"context"
	"maps"
	"slices"
)

// keepsOnDisk reports whether an agent has taken a file out of git, and not deleted it.
func (r *Run) keepsOnDisk(path string) bool {
	r.packages.Lock()
	defer r.packages.Unlock()
	return slices.Contains(r.state.Untracked, path) || slices.Contains(r.untracked, path)
}

// Go runs a job beside the run, on a copy of its tree and in a checkout of its
// own, and then calls ended. A job is no part of a checkpoint, and ends with the run.
func (r *Run) Go(ctx context.Context, lane string, job func(context.Context, *Run) error, ended func(context.Context, error)) error {
	origin, err := r.Work.Checkout(ctx)
	if err != nil {
		return err
	}
	state := *r.state
	state.Pins, state.Written, state.Replies, state.Guidance = maps.Clone(state.Pins), slices.Clone(state.Written), nil, nil
	state.Untracked, state.Needed = nil, slices.Clone(state.Needed)
	beside := r.newLane(lane, &state, slices.Clone(r.Work.protected), r.Referee.commands)
	beside.Work.source, beside.Work.hookFiles = origin.AsSource(), r.Work.hookFiles
	beside.Work.users = r.Work.users
	ctx, cancel := context.WithCancel(ctx)
	r.endJobs = append(r.endJobs, cancel)
	r.jobs.Go(func() {
		err := job(ctx, beside)
		if err == nil && beside.Work.checkout != nil {
			r.packages.Lock()
			err = origin.TakePackages(beside.Work.checkout)
			r.untracked = append(r.untracked, state.Untracked...)
			r.packages.Unlock()
		}
		beside.close()
		beside.Busy("")
		ended(ctx, err)
	})
	return nil
}
