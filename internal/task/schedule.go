package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/plan"
	"pear/internal/report"
	"pear/internal/text"
)

// survey lists the open tasks whose dependencies are done: those that can be
// worked on, and those that wait for a person.
func (q *Queue) survey() (ready, stuck []plan.Task) {
	open := make(map[string]bool, len(q.list.Tasks))
	for _, task := range q.list.Tasks {
		open[task.ID] = !task.Done
	}
	for _, task := range q.list.Tasks {
		switch begun := q.Begun[task.ID]; {
		case task.Done || q.jobs.running[task.ID] || q.Outcomes[task.ID] == Skipped:
		case slices.ContainsFunc(task.DependsOn, func(id string) bool { return open[id] }):
		case begun != nil && begun.Block != nil:
			stuck = append(stuck, task)
		default:
			ready = append(ready, task)
		}
	}
	return ready, stuck
}

// Report is a task as `--json` prints it.
type Report = report.Task

// Report says where each of the tasks stands.
func (q *Queue) Report(tasks []plan.Task) []Report {
	reports := make([]Report, len(tasks))
	for i, task := range tasks {
		each := Report{ID: task.ID, Title: task.Title, Done: task.Done, Status: string(q.status(task)), DependsOn: task.DependsOn}
		if task.Done && q.Landed(task.ID) {
			each.Status = string(q.Outcomes[task.ID])
		} else if q.status(task) == event.Blocked {
			each.Reason = q.Begun[task.ID].Block.Reason
		}
		each.BehaviourKept = task.Done && slices.Contains(q.Kept, task.ID)
		found := q.Criteria[task.ID]
		if begun := q.Begun[task.ID]; begun != nil {
			found = begun.Criteria
		}
		each.Criteria = criteriaOf(task, found)
		reports[i] = each
	}
	return reports
}

func (q *Queue) status(task plan.Task) event.Status {
	switch begun := q.Begun[task.ID]; {
	case task.Done:
		return event.Done
	case q.Outcomes[task.ID] == Skipped:
		return event.Skipped
	case begun != nil && begun.Block != nil:
		return event.Blocked
	case begun != nil || q.jobs.running[task.ID]:
		return event.InProgress
	}
	return event.Pending
}

func (q *Queue) showProgress(r *engine.Run) {
	items := make([]event.Item, len(q.list.Tasks))
	for i, task := range q.list.Tasks {
		items[i] = event.Item{Title: text.Clip(task.Title, 400), Status: q.status(task)}
	}
	r.Progress(items)
}

// LeastSteps counts the agent steps that the open tasks need if every attempt is accepted.
func (q *Queue) LeastSteps(w List) (steps int) {
	for _, task := range w.Tasks {
		if t := q.newTask(task); !task.Done && (t.Kind.testsOnly() || t.skipsAuthor()) {
			steps++
		} else if !task.Done {
			steps += 2
		}
	}
	return steps
}

// Shortfall says which tasks are not done and why, or nothing if all are.
func (q *Queue) Shortfall(w List) string {
	var reasons []string
	open := 0
	for _, task := range q.Report(w.Tasks) {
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

// With adds tasks that have no box in the plan, and the queue's own for the whole run and its review. They are done once they have landed.
func (q *Queue) With(w List, extra ...plan.Task) List {
	tick := w.Tick
	w.Tasks = slices.Clip(w.Tasks)
	for _, own := range []*plan.Task{q.Mend, q.Mending} {
		if own != nil {
			extra = append(slices.Clip(extra), *own)
		}
	}
	for _, task := range extra {
		task.Done = q.Landed(task.ID)
		w.Tasks = append(w.Tasks, task)
	}
	w.Tick = func(ctx context.Context, task plan.Task) (engine.Documents, error) {
		if tick == nil || slices.ContainsFunc(extra, func(t plan.Task) bool { return t.ID == task.ID }) {
			return nil, nil
		}
		return tick(ctx, task)
	}
	return w
}
