package task

import (
	"cmp"
	"context"

	"pear/internal/engine"
	"pear/internal/plan"
)

// jobs are the tasks that run in checkouts of their own. They are not part of a
// checkpoint: after a kill they start again.
type jobs struct {
	running map[string]bool
	ended   chan job
	err     error // ends the run once the other jobs are in
}

// job is a task that has ended beside the run, with its work set aside.
type job struct {
	id   string
	task *Task
	err  error
}

// runJobs starts as many jobs as may run, and waits for one to end. Its work
// then lands like that of any task that was set aside.
func (q *Queue) runJobs(ctx context.Context, r *engine.Run, ready []plan.Task) error {
	if q.jobs.running == nil {
		q.jobs.running, q.jobs.ended = map[string]bool{}, make(chan job)
	}
	for _, task := range ready {
		if len(q.jobs.running) < q.Jobs && q.jobs.err == nil {
			if err := q.startJob(ctx, r, task); err != nil {
				return err
			}
		}
	}
	if len(q.jobs.running) == 0 {
		return q.jobs.err
	}
	q.showProgress(r)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case job := <-q.jobs.ended:
		delete(q.jobs.running, job.id)
		q.Begun[job.id] = job.task
		if job.task.Block != nil {
			q.warnOfBlock(r, job.id)
		}
		q.jobs.err = cmp.Or(q.jobs.err, job.err)
		return nil
	}
}

func (q *Queue) startJob(ctx context.Context, r *engine.Run, planned plan.Task) error {
	task, brief, results := q.newTask(planned), q.brief(r, planned), q.jobs.ended
	q.jobs.running[planned.ID] = true
	return r.Go(ctx, planned.ID, func(ctx context.Context, r *engine.Run) (err error) {
		for ended := false; !ended && err == nil; {
			ended, err = task.advanceToHold(ctx, r, brief)
		}
		if task.Phase != engine.Begin {
			task.Aside = &Aside{Start: r.Work.Pinned(Start), Locked: r.Work.Pinned(lockedPin), Head: r.Work.Tree()}
		}
		return err
	}, func(ctx context.Context, err error) {
		select {
		case results <- job{planned.ID, task, err}:
		case <-ctx.Done():
		}
	})
}
