package engine

import (
	"context"
	"slices"
	"sync"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/workspace"
)

// jobs are the tasks that run in worktrees beside the main tree. They are not
// part of a checkpoint: after a kill they start again.
type jobs struct {
	running sync.WaitGroup
	cancels []context.CancelFunc
	ended   chan Job
	mu      sync.Mutex
	idle    []*workspace.Workspace
	made    int
}

// Job is a task that has ended in a worktree, with its work on its shelf.
type Job struct {
	Name string
	Task *Task
	Err  error
}

// Spawn starts a task in a worktree that holds the tree as it is now.
func (r *Run) Spawn(ctx context.Context, name string, task *Task, brief Brief) {
	if r.jobs.ended == nil {
		r.jobs.ended = make(chan Job)
	}
	ctx, cancel := context.WithCancel(ctx)
	r.jobs.cancels = append(r.jobs.cancels, cancel)
	start := marks{Start: r.marks.Start, Landed: r.marks.Landed, Base: r.Tree(), Seen: r.Tree(), Judged: r.marks.Judged, Written: slices.Clone(r.marks.Written), Pins: map[string]workspace.Tree{}}
	commands, protected := r.commands, slices.Clone(r.protected)
	r.jobs.running.Go(func() {
		ws, err := r.worktree(ctx, start.Seen)
		if err == nil {
			job := r.runIn(ws, start, commands)
			job.lane, job.mains, job.protected = name, protected, append(job.protected, r.counterparts(ws, protected)...)
			err = job.finish(ctx, task, brief)
			job.referee.Close()
			job.Busy("")
			r.jobs.mu.Lock()
			r.jobs.idle = append(r.jobs.idle, ws)
			r.jobs.mu.Unlock()
		}
		select {
		case r.jobs.ended <- Job{name, task, err}:
		case <-ctx.Done():
		}
	})
}

// Await returns the next job to end.
func (r *Run) Await(ctx context.Context) (Job, error) {
	select {
	case job := <-r.jobs.ended:
		return job, r.sync(ctx)
	case <-ctx.Done():
		return Job{}, ctx.Err()
	}
}

func (r *Run) finish(ctx context.Context, task *Task, brief Brief) (err error) {
	for ended := false; !ended && err == nil; {
		r.marks.Replies, r.repliesUsed = nil, 0
		ended, err = task.Advance(ctx, r, brief)
	}
	if task.Phase != Begin {
		task.Shelf = &Shelf{r.Pinned(TaskStart), r.Pinned(lockedPin), r.Tree()}
	}
	return err
}

// counterparts maps paths in the main tree to the same paths in a worktree.
func (r *Run) counterparts(ws *workspace.Workspace, paths []string) (mapped []string) {
	for _, path := range paths {
		if rel, inside := r.Workspace.Rel(path); inside {
			mapped = append(mapped, ws.Abs(rel))
		}
	}
	return mapped
}

// worktree returns a worktree that holds tree, reusing an idle one.
func (r *Run) worktree(ctx context.Context, tree workspace.Tree) (ws *workspace.Workspace, err error) {
	r.jobs.mu.Lock()
	fresh := len(r.jobs.idle) == 0
	if fresh {
		r.jobs.made++
	} else {
		ws, r.jobs.idle = r.jobs.idle[0], r.jobs.idle[1:]
	}
	n := r.jobs.made
	r.jobs.mu.Unlock()
	if fresh {
		if ws, err = r.Workspace.AddJob(ctx, n); err != nil {
			return nil, err
		}
	}
	now, err := ws.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if err := ws.Restore(ctx, now, tree); err != nil || !fresh {
		return ws, err
	}
	return ws, SetUp(ctx, r.Config.Worktree.Setup, ws.Root, r.Workspace.Root)
}

// SetUp runs the configured command, if any, in a new worktree of the repository at root.
func SetUp(ctx context.Context, command, dir, root string) error {
	if command == "" {
		return nil
	}
	output, result, err := process.Capture(ctx, process.Command{Args: process.Shell(command), Dir: dir, Env: append(process.Environ(), "PEAR_ROOT="+root)})
	if err == nil && !result.OK() {
		return fault.New(fault.Environment, "the worktree's set-up command failed:\n%s", output).Hint("Correct `setup` under [worktree] in .pear/config.toml.")
	}
	return err
}

// endJobs stops what still runs, and removes the worktrees.
func (r *Run) endJobs(ctx context.Context) {
	for _, cancel := range r.jobs.cancels {
		cancel()
	}
	r.jobs.running.Wait()
	if r.jobs.made == 0 {
		return
	}
	if err := r.Workspace.RemoveJobs(ctx); err != nil {
		r.Warn("A job's worktree could not be removed: %v", err)
	}
}
