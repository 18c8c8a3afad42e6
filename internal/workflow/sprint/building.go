package sprint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/store"
	"pear/internal/workflow/build"
)

func taskID(story int64) string { return fmt.Sprint(story) }

func storyID(task string) int64 {
	id, _ := strconv.ParseInt(task, 10, 64) // No task is story 0.
	return id
}

// current returns the story that the loop has in the tree, with its task, which is nil if there is none.
func (w *Workflow) current() (store.Entry, *engine.Task) {
	entry, _ := w.sprint.Entry(storyID(w.Loop.Current))
	return entry, w.Loop.Begun[w.Loop.Current]
}

// tasks puts the stories that the request is about, and the current one, as the loop wants them.
func (w *Workflow) tasks() (tasks []plan.Task) {
	for _, e := range w.sprint.Stories {
		task := plan.Task{ID: taskID(e.ID), Title: e.Title, Text: e.Description, Criteria: DraftOf(e.Story).Criteria, Done: e.Done(), DependsOn: []string{}}
		for _, id := range dependencies(e) {
			task.DependsOn = append(task.DependsOn, taskID(id))
		}
		if e.Item != nil && w.sprint.Stage == store.Approved {
			task.Unlock = e.Item.Unlock
		}
		if w.Story == 0 || w.Story == e.ID || task.ID == w.Loop.Current {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// Tasks reports on the stories, as of the last phase that this process ran.
func (w *Workflow) Tasks() []build.TaskReport {
	reports := w.Loop.Report(w.tasks())
	for i, report := range reports {
		entry, _ := w.sprint.Entry(storyID(report.ID))
		reports[i].Status = cmp.Or(entry.Outcome, report.Status)
	}
	return reports
}

func (w *Workflow) brief(task plan.Task, history []prompt.Section) engine.Brief {
	entry, _ := w.sprint.Entry(storyID(task.ID))
	sections := slices.Clone(history)
	if p := w.sprint.Plan; p != nil {
		sections = append(sections, prompt.Section{Title: "Components that the sprint's stories share", Body: prompt.List(p.Components), Rank: prompt.Background})
	}
	if entry.Spec == "" && entry.Item != nil {
		entry.Spec = itemMarkdown(*entry.Item)
	}
	return engine.Brief{Assertions: inspectable(entry.Assertions), Sections: append(sections,
		build.TaskSection(task),
		prompt.Section{Title: "The specification", Body: entry.Spec},
		assertionsSection("Assertions that must hold when the task is done", entry),
	)}
}

// building advances the build loop, and under Work lets the person see each step.
func (w *Workflow) building(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	entry, task := w.current()
	switch {
	case entry.Outcome == store.ByHand:
		return building, w.putAside(ctx, r)
	case w.Goal == Run && Next(w.sprint) == Approve:
		return "", errUnapproved()
	case w.Goal == Work && w.Paused && task != nil:
		return building, w.guide(ctx, r)
	}
	ended, err := w.advanceLoop(ctx, r)
	if err != nil || !ended {
		return building, err
	}
	if shortfall := w.Loop.Shortfall(build.Work{Tasks: w.tasks(), Noun: "story"}); shortfall != "" {
		return "", fault.New(fault.NotDone, "%s", shortfall).
			Hint("`pear log %s` shows every attempt. `pear sprint run` tries again, `pear sprint work STORY` lets you guide it, and `pear sprint close` returns it to the backlog.", r.ID)
	}
	return w.end(ctx, r)
}

// advanceLoop runs one phase of the loop, and tells the store of a story that it began or landed.
func (w *Workflow) advanceLoop(ctx context.Context, r *engine.Run) (ended bool, err error) {
	history, err := w.history(ctx, r)
	if err != nil {
		return false, err
	}
	entry, task := w.current()
	accepted := task != nil && task.Phase == engine.Done
	ended, err = w.Loop.Advance(ctx, r, build.Work{Tasks: w.tasks(), Noun: "story", Brief: func(t plan.Task) engine.Brief { return w.brief(t, history) }})
	if err != nil {
		return false, err
	}
	totals, err := r.Store().Totals(ctx, r.ID)
	if err != nil {
		return false, err
	}
	next, nextTask := w.current()
	news := nextTask != nil && (task == nil || totals.LastStep > w.LastStep || !accepted && nextTask.Phase == engine.Done)
	w.Paused, w.LastStep = w.Goal == Work && news && nextTask.Block == nil, totals.LastStep
	switch {
	case w.Loop.Landed(taskID(entry.ID)):
		return ended, w.complete(ctx, r, entry, task)
	case task == nil && nextTask != nil:
		return ended, w.start(ctx, r, next)
	}
	return ended, nil
}

// start looks again at which assertions hold already, since earlier stories have landed.
func (w *Workflow) start(ctx context.Context, r *engine.Run, entry store.Entry) error {
	evaluated, err := evaluate(ctx, r.Workspace.Root, entry.Assertions)
	if err != nil {
		return err
	}
	entry.Assertions = beforeWork(evaluated)
	warnOfVacuous(r, entry.Assertions)
	return r.Store().SaveResults(ctx, w.ID, entry)
}

// complete moves a landed story's outcome from the loop to the store, with what was decided on the way.
func (w *Workflow) complete(ctx context.Context, r *engine.Run, entry store.Entry, task *engine.Task) (err error) {
	if entry.Assertions, err = evaluate(ctx, r.Workspace.Root, entry.Assertions); err != nil {
		return err
	}
	head, err := r.Workspace.Head(ctx)
	if err != nil {
		return err
	}
	if note := strings.TrimSpace(task.Notes + paragraph("The person's guidance:\n", prompt.List(task.Guidance))); note != "" {
		if err := r.Store().SaveNote(ctx, head.Branch, entry.ID, note); err != nil {
			return err
		}
	}
	entry.Outcome = string(task.Verdict)
	delete(w.Loop.Outcomes, taskID(entry.ID))
	r.Say("Story %d is completed, %s. Assertions: %s.", entry.ID, entry.Outcome, Count(entry))
	return r.Store().CompleteStory(ctx, w.ID, entry)
}

// putAside takes one phase towards a loop that has no current story.
func (w *Workflow) putAside(ctx context.Context, r *engine.Run) error {
	switch entry, task := w.current(); {
	case entry.Outcome == store.ByHand:
		r.Say("Story %d was completed by hand, so the work on it in the tree is yours.", entry.ID)
		r.Disown()
		delete(w.Loop.Begun, w.Loop.Current)
	case task.Phase == engine.Done && task.Shelf == nil && !w.Paused: // Its commit may have been made already.
		_, err := w.advanceLoop(ctx, r)
		return err
	default:
		r.Say("The unfinished work on story %s is put aside, until that story runs again.", w.Loop.Current)
		if err := task.Shelve(ctx, r); err != nil {
			return err
		}
	}
	w.Loop.Current, w.Loop.Phase, w.Paused = "", engine.Begin, false
	return nil
}
