package sprint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/task"
)

func taskID(story int64) string { return fmt.Sprint(story) }

func storyID(t string) int64 {
	id, _ := strconv.ParseInt(t, 10, 64) // No task is story 0.
	return id
}

// current returns the story that the queue has in the tree, with its task, which is nil if there is none.
func (w *Workflow) current() (store.Entry, *task.Task) {
	id, t := w.Queue.InHand()
	entry, _ := w.sprint.Entry(storyID(id))
	return entry, t
}

// tasks puts the stories that the request is about, and the current one, as the queue wants them.
func (w *Workflow) tasks() (tasks []plan.Task) {
	inHand, _ := w.Queue.InHand()
	for _, e := range w.sprint.Stories {
		t := plan.Task{ID: taskID(e.ID), Title: e.Title, Text: e.Description, Criteria: DraftOf(e.Story).Criteria, Done: e.Done(), DependsOn: []string{}}
		for _, id := range e.Needs {
			t.DependsOn = append(t.DependsOn, taskID(id))
		}
		if e.Item != nil && e.Approved {
			t.Unlock, _ = approval.ParseAll(e.Item.Unlock) // The plan was vetted when it was proposed.
		}
		if w.Story == 0 || w.Story == e.ID || t.ID == inHand {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// Tasks reports on the stories, as of the last phase that this process ran.
func (w *Workflow) Tasks() []task.Report {
	reports := w.Queue.Report(w.list(nil).Tasks)
	for i, report := range reports {
		entry, _ := w.sprint.Entry(storyID(report.ID))
		reports[i].Status = cmp.Or(entry.Outcome, report.Status)
		if entry.Why != "" {
			reports[i] = withoutProof(reports[i], entry)
		}
	}
	return reports
}

// withoutProof takes from a story's report what the queue found when the story landed.
func withoutProof(report task.Report, entry store.Entry) task.Report {
	report.Done, report.Criteria = delivered(entry), slices.Clone(report.Criteria)
	for i, c := range report.Criteria {
		if c.Status == referee.CriterionProven {
			report.Criteria[i].Status, report.Criteria[i].Reason = referee.CriterionUnproven, entry.Why
		}
	}
	return report
}

func (w *Workflow) brief(t plan.Task, history []prompt.Section) task.Brief {
	entry, _ := w.sprint.Entry(storyID(t.ID))
	sections := slices.Clone(history)
	if p := w.sprint.Plan; p != nil {
		sections = append(sections, prompt.Section{Title: "Components that the sprint's stories share", Body: prompt.List(p.Components), Rank: prompt.Background})
	}
	if entry.Spec == "" && entry.Item != nil {
		entry.Spec = itemMarkdown(*entry.Item)
	}
	return task.Brief{Assertions: inspectable(entry.Assertions), Sections: append(sections,
		task.Section(t),
		prompt.Section{Title: "The specification", Body: entry.Spec},
		assertionsSection("Assertions that must hold when the task is done", entry),
	)}
}

// building advances the queue, and under Work lets the person see each step.
func (w *Workflow) building(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	entry, t := w.current()
	requested, _ := w.sprint.Entry(w.Story)
	switch {
	case entry.Outcome == store.ByHand:
		return building, w.putAside(ctx, r)
	case requested.Lapsed:
		return "", errLapsed(requested)
	case slices.Contains(w.unapproved(), w.Story):
		return "", errUnapproved()
	case slices.Contains(w.unapproved(), entry.ID):
		return building, w.putAside(ctx, r)
	case w.Goal == Work && w.Paused && t != nil:
		return building, w.guide(ctx, r)
	}
	ended, err := w.advanceQueue(ctx, r)
	if err != nil || !ended {
		return building, err
	}
	if err := w.shortfall(r); err != nil {
		return "", err
	}
	if w.Goal != Run || w.Story != 0 {
		return w.end(ctx, r)
	}
	j, more, err := w.judgeAll(ctx, r)
	if more {
		r.Referee.Announce(engine.WholeRun, j)
	} else if err == nil && j.Verdict != referee.Rejected {
		more, err = w.Queue.ReviewAll(ctx, r, w.subject(r))
	}
	if more || err != nil {
		return building, err
	}
	return w.end(ctx, r)
}

// unapproved lists the stories that `run` must leave for now: those that wait for approval, and those that need one of them.
func (w *Workflow) unapproved() (ids []int64) {
	if w.Goal != Run {
		return nil
	}
	for _, e := range w.sprint.Unfinished() {
		needsOne := slices.ContainsFunc(e.Needs, func(id int64) bool { return slices.Contains(ids, id) })
		if needsOne || !e.Approved {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// shortfall says which of the requested stories the queue has left undone, or returns nil.
func (w *Workflow) shortfall(r *engine.Run) error {
	undone := w.Queue.Shortfall(w.list(nil))
	if undone == "" {
		return nil
	}
	hint := fmt.Sprintf("`pear log %s` shows every attempt. `pear sprint run` tries again, `pear sprint work STORY` lets you guide it, and `pear sprint close` returns it to the backlog.", r.ID)
	for _, e := range w.sprint.Unfinished() {
		if w.Goal == Run && w.builds(e.ID) && !e.Approved {
			undone += fmt.Sprintf("\n  story %d is new or has changed, and waits for your approval", e.ID)
			hint = "`pear sprint approve` asks about those stories alone, and `pear sprint run` then goes on."
		}
	}
	return fault.New(fault.NotDone, "%s", undone).Hint("%s", hint)
}

// judgeAll has the whole run judged, as no better than its stories are by the latest results of their tests.
func (w *Workflow) judgeAll(ctx context.Context, r *engine.Run) (j referee.Judgement, more bool, err error) {
	assumed := doubts(w.sprint)
	if j, more, err = w.Queue.JudgeAll(ctx, r, w.list(nil)); err != nil {
		return j, more, err
	}
	if err := w.noteResults(ctx, r, j.Report, true); err != nil {
		return j, more, err
	}
	if more || slices.Equal(assumed, doubts(w.sprint)) {
		return j, more, nil
	}
	return w.Queue.JudgeAll(ctx, r, w.list(nil))
}

// list is the stories as the queue takes them. The whole run is held to the assertions of those that the referee passed.
func (w *Workflow) list(history []prompt.Section) task.List {
	list := task.List{Tasks: w.tasks(), Noun: "story", Doubts: doubts(w.sprint), Brief: func(t plan.Task) task.Brief { return w.brief(t, history) }}
	for _, entry := range Delivered(w.sprint) {
		if entry.Outcome != store.ByHand {
			list.Assertions = append(list.Assertions, inspectable(entry.Assertions)...)
		}
	}
	return w.Queue.With(list)
}

// advanceQueue runs one phase of the queue, and tells the store of a story that it began or landed.
func (w *Workflow) advanceQueue(ctx context.Context, r *engine.Run) (ended bool, err error) {
	history, err := w.history(ctx, r)
	if err != nil {
		return false, err
	}
	entry, t := w.current()
	accepted := t != nil && t.Phase == engine.Done
	list, waiting := w.list(history), w.unapproved()
	list.Tasks = slices.DeleteFunc(list.Tasks, func(t plan.Task) bool {
		id := storyID(t.ID)
		return id != entry.ID && slices.Contains(waiting, id)
	})
	ended, err = w.Queue.Advance(ctx, r, list)
	if err != nil {
		return false, err
	}
	totals, err := r.Store.Totals(ctx, r.ID)
	if err != nil {
		return false, err
	}
	next, nextTask := w.current()
	w.noteWords(next)
	news := nextTask != nil && next.ID != 0 && (t == nil || totals.LastStep > w.LastStep || !accepted && nextTask.Phase == engine.Done)
	w.Paused, w.LastStep = w.Goal == Work && news && nextTask.Block == nil, totals.LastStep
	switch {
	case w.Queue.Landed(taskID(entry.ID)):
		return ended, w.complete(ctx, r, entry, t)
	case next.ID == 0:
	case t == nil && nextTask.Aside == nil:
		return ended, w.start(ctx, r, next)
	case t == nil: // It is taken up again.
		return ended, r.Store.SaveResults(ctx, w.ID, next)
	case hasResults(nextTask) && nextTask.Aside == nil:
		return ended, w.saveResults(ctx, r, next)
	}
	return ended, nil
}

// hasResults reports whether a story's assertions are worth evaluating before it lands: they may be why it does not.
func hasResults(t *task.Task) bool { return t.Block != nil || len(t.Findings) > 0 }

// start looks again at which assertions hold already, since earlier stories have landed.
func (w *Workflow) start(ctx context.Context, r *engine.Run, entry store.Entry) error {
	evaluated, err := evaluateIn(ctx, r, entry.Assertions)
	if err != nil {
		return err
	}
	entry.Assertions = beforeWork(evaluated)
	warnOfVacuous(r, entry.Assertions)
	return r.Store.SaveResults(ctx, w.ID, entry)
}

// complete moves a landed story's outcome from the queue to the store, with what was decided on the way.
func (w *Workflow) complete(ctx context.Context, r *engine.Run, entry store.Entry, t *task.Task) (err error) {
	if entry.Assertions, err = evaluateIn(ctx, r, entry.Assertions); err != nil {
		return err
	}
	if note := strings.TrimSpace(t.Notes + paragraph("The person's guidance:\n", prompt.List(t.Guidance))); note != "" {
		if err := r.Store.SaveNote(ctx, r.Work.Head().Branch, entry.ID, note); err != nil {
			return err
		}
	}
	tests, err := r.Referee.Recall(ctx, r.Work.Tree())
	if err != nil {
		return err
	}
	if entry.Proof, err = w.newProof(ctx, r, entry.ID, t, tests); err != nil {
		return err
	}
	if err := w.noteResults(ctx, r, tests, false); err != nil {
		return err
	}
	if words, known := w.Begun[entry.ID]; known {
		entry.Title, entry.Description, entry.Criteria = words.Title, words.Description, words.Criteria
	}
	entry.Outcome = string(t.Verdict)
	delete(w.Begun, entry.ID)
	w.Queue.Reopen(taskID(entry.ID))
	w.Queue.ReviewAgain()
	r.Say("Story %d is completed, %s. Assertions: %s.", entry.ID, entry.Outcome, Count(entry))
	return r.Store.CompleteStory(ctx, w.ID, entry)
}

// putAside takes one phase towards a queue that has no current story.
func (w *Workflow) putAside(ctx context.Context, r *engine.Run) error {
	id, _ := w.Queue.InHand()
	switch entry, t := w.current(); {
	case entry.Outcome == store.ByHand:
		r.Say("Story %s was completed by hand, so the work on it in the tree is yours.", id)
		w.forget(entry.ID)
		w.Paused = false
		return r.Work.Disown(ctx)
	case t.CanLand() && !w.Paused: // Its commit may have been made already.
		_, err := w.advanceQueue(ctx, r)
		return err
	default:
		r.Say("The unfinished work on story %s is put aside, until that story runs again.", id)
		w.Queue.Release()
		w.Paused = false
		return t.SetAside(ctx, r)
	}
}
