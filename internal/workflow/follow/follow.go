// Package follow works on an open pull request, until it is green with nothing open.
//
//	start ─▶ watch ─▶ (merge) ─▶ work ─▶ judge ─▶ push ─▶ watch … ─▶ done, or failed
//
// A round takes what one look at the request found, and ends with a push and the replies.
package follow

import (
	"context"
	"slices"
	"time"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/store"
	"pear/internal/task"
)

// mostRounds bounds what one command pushes.
const mostRounds = 3

// Follow is the state of pear pr --follow.
type Follow struct {
	Earlier task.Earlier `json:"earlier"`          // the work that the request holds
	NoRed   bool         `json:"no_red,omitempty"` // as that work was done

	Phase   engine.Phase `json:"phase,omitempty"`
	Watch   watching     `json:"watch,omitzero"`
	Rounds  int          `json:"rounds,omitempty"`
	Round   *round       `json:"round,omitempty"`
	Failure string       `json:"failure,omitempty"`

	Finished []report.Task `json:"finished,omitempty"`
	// Left are the tasks that could not be done. They get no second round unless the run is started again.
	Left     []item        `json:"left,omitempty"`
	Reviewed report.Review `json:"review,omitzero"`
	Count    int           `json:"count,omitempty"` // of all tasks so far, which numbers the next
	Measured bool          `json:"measured,omitempty"`

	request *forge.Followed
	said    string // what the run last said that it waits for
}

const (
	watch  engine.Phase = "watch"
	merge  engine.Phase = "merge"
	work   engine.Phase = "work"
	judge  engine.Phase = "judge"
	push   engine.Phase = "push"
	failed engine.Phase = "failed"
)

// Name implements engine.Workflow.
func (*Follow) Name() string { return store.FollowWorkflow }

// Advance implements engine.Workflow.
func (f *Follow) Advance(ctx context.Context, r *engine.Run) (bool, error) {
	if f.request == nil {
		f.request = forge.Follow(ctx, r.Workspace, *r.Options.Follows, r.Wait)
		f.Watch.Since = time.Time{} // The time for which the run was stopped is no waiting.
		if ended, err := f.endedMeanwhile(ctx, r); ended || err != nil {
			return ended, err
		}
	}
	return engine.Phases{
		engine.Begin: engine.Do(f.start).Then(watch),
		watch:        engine.Do(f.watch).Then(merge, work, failed, engine.Done),
		merge:        engine.Do(f.merge).Then(work, push, failed),
		work:         engine.Do(f.work).Then(judge),
		judge:        engine.Do(f.judge).Then(work, push, failed),
		push:         engine.Do(f.push).Then(watch, merge, work, engine.Done),
		failed:       engine.Do(f.fail),
	}.Advance(ctx, r, &f.Phase)
}

// endedMeanwhile keeps a run that was stopped in a round from spending on a request that is no longer open.
func (f *Follow) endedMeanwhile(ctx context.Context, r *engine.Run) (bool, error) {
	if f.Round == nil {
		return false, nil
	}
	standing, err := f.request.Look(ctx)
	if err != nil || standing.Ended == "" {
		return false, err
	}
	f.Phase = f.end(ctx, r, "The request is "+standing.Ended+".")
	return true, nil
}

func (f *Follow) start(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	r.Heading("Following %s", r.Options.Follows.URL)
	return watch, step.Prepare(ctx, r, step.TestAuthor, step.Implementer)
}

func (f *Follow) end(ctx context.Context, r *engine.Run, why string) engine.Phase {
	r.Say("%s", why)
	if f.unpushed(r) {
		r.Warn("The last round's commits were not pushed. They are on the branch %s.", r.Work.Head().Name())
	} else {
		r.Work.DropBranch(ctx)
	}
	return engine.Done
}

func (f *Follow) unpushed(r *engine.Run) bool {
	return f.Watch.Head != "" && r.Work.Head().Commit != f.Watch.Head
}

func (f *Follow) stop(why string) engine.Phase {
	f.Failure = why
	return failed
}

func (f *Follow) fail(_ context.Context, r *engine.Run) (engine.Phase, error) {
	return "", fault.New(fault.NotDone, "%s", f.Failure).
		Hint("`pear log %s` shows every attempt. `pear pr --follow` goes on, with three more rounds.", r.ID)
}

// Retry gives fresh rounds, and what was left another try.
func (f *Follow) Retry() {
	f.Rounds, f.Left, f.Failure = 0, nil, ""
	f.Watch = watching{Head: f.Watch.Head, Expected: f.Watch.Expected}
	if f.Round != nil {
		f.Rounds++
		f.Round.Queue.Retry()
	}
	switch {
	case f.Phase != failed:
	case f.Round == nil:
		f.Phase = watch
	default:
		f.Phase = work
	}
}

// Tasks implements engine.Lister.
func (f *Follow) Tasks() []report.Task {
	tasks := append([]report.Task{}, f.Finished...)
	for _, left := range f.Left {
		tasks = append(tasks, left.Outcome)
	}
	if f.Round == nil {
		return tasks
	}
	return slices.Concat(tasks, f.Round.Queue.Report(f.list().Tasks))
}

// Review implements engine.Reviewed.
func (f *Follow) Review() report.Review { return f.Reviewed }
