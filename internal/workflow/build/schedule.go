package build

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/plan"
	"pear/internal/text"
)

// survey lists the open tasks whose dependencies are done: those that can be
// worked on, and those that wait for a person.
func (l *Loop) survey() (ready, stuck []plan.Task) {
	open := make(map[string]bool, len(l.work.Tasks))
	for _, task := range l.work.Tasks {
		open[task.ID] = !task.Done
	}
	for _, task := range l.work.Tasks {
		switch begun := l.Begun[task.ID]; {
		case task.Done || l.spawned[task.ID] || l.Outcomes[task.ID] == Skipped:
		case slices.ContainsFunc(task.DependsOn, func(id string) bool { return open[id] }):
		case begun != nil && begun.Block != nil:
			stuck = append(stuck, task)
		default:
			ready = append(ready, task)
		}
	}
	return ready, stuck
}

// runJobs fills the free worktrees, and waits for a job to end. Its work then
// lands through the main tree like that of any task that was set aside.
func (l *Loop) runJobs(ctx context.Context, r *engine.Run, ready []plan.Task) error {
	if l.spawned == nil {
		l.spawned = map[string]bool{}
	}
	for _, task := range ready {
		if len(l.spawned) < l.Jobs && l.jobErr == nil {
			l.spawned[task.ID] = true
			r.Spawn(ctx, task.ID, l.newTask(task), l.brief(task))
		}
	}
	if len(l.spawned) == 0 {
		return l.jobErr
	}
	l.showProgress(r)
	job, err := r.Await(ctx)
	if err != nil {
		return err
	}
	delete(l.spawned, job.Name)
	if l.Begun[job.Name] = job.Task; job.Task.Block != nil {
		l.warnOfBlock(r, job.Name)
	}
	l.jobErr = cmp.Or(l.jobErr, job.Err)
	return nil
}

// TaskReport is a task as `--json` prints it.
type TaskReport struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Done      bool     `json:"done"`
	Status    string   `json:"status"`
	DependsOn []string `json:"depends_on"`
	Reason    string   `json:"reason,omitempty"` // why it is blocked
}

// Report says where each of the tasks stands.
func (l *Loop) Report(tasks []plan.Task) []TaskReport {
	reports := make([]TaskReport, len(tasks))
	for i, task := range tasks {
		report := TaskReport{ID: task.ID, Title: task.Title, Done: task.Done, Status: string(l.status(task)), DependsOn: task.DependsOn}
		if task.Done && l.Landed(task.ID) {
			report.Status = string(l.Outcomes[task.ID])
		} else if l.status(task) == event.Blocked {
			report.Reason = l.Begun[task.ID].Block.Reason
		}
		reports[i] = report
	}
	return reports
}

func (l *Loop) status(task plan.Task) event.Status {
	switch begun := l.Begun[task.ID]; {
	case task.Done:
		return event.Done
	case l.Outcomes[task.ID] == Skipped:
		return event.Skipped
	case begun != nil && begun.Block != nil:
		return event.Blocked
	case begun != nil || l.spawned[task.ID]:
		return event.InProgress
	}
	return event.Pending
}

func (l *Loop) showProgress(r *engine.Run) {
	items := make([]event.Item, len(l.work.Tasks))
	for i, task := range l.work.Tasks {
		items[i] = event.Item{Title: text.Clip(task.Title, 400), Status: l.status(task)}
	}
	r.Progress(items)
}

// Shortfall says which tasks are not done and why, or nothing if all are.
func (l *Loop) Shortfall(w Work) string {
	var reasons []string
	open := 0
	for _, task := range l.Report(w.Tasks) {
		if !task.Done {
			open++
		}
		if task.Reason != "" {
			reasons = append(reasons, fmt.Sprintf("\n  %s %s is blocked: %s", w.noun(), task.ID, task.Reason))
		} else if task.Status == string(event.Skipped) {
			reasons = append(reasons, fmt.Sprintf("\n  %s %s was skipped", w.noun(), task.ID))
		}
	}
	if open == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %s not done%s", open, text.Count(len(w.Tasks), w.noun()), strings.Join(reasons, ""))
}

// With adds tasks that have no box in the plan, such as a reviewer's. They are done once they have landed.
func (l *Loop) With(w Work, extra ...plan.Task) Work {
	tick := w.Tick
	w.Tasks = slices.Clip(w.Tasks)
	for _, task := range extra {
		task.Done = l.Landed(task.ID)
		w.Tasks = append(w.Tasks, task)
	}
	w.Tick = func(ctx context.Context, task plan.Task) (map[string][]byte, error) {
		if slices.ContainsFunc(extra, func(t plan.Task) bool { return t.ID == task.ID }) {
			return nil, nil
		}
		return tick(ctx, task)
	}
	return w
}
