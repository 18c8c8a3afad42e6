package task

import (
	"context"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/report"
	"pear/internal/text"
)

// blocked asks about the current task, or sets it aside while others go on.
func (q *Queue) blocked(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	task := q.Begun[q.Current]
	q.showProgress(r)
	if q.asksLater(ctx, r, task) {
		q.warnOfBlock(r, q.Current)
		q.Current = ""
		return engine.Begin, task.SetAside(ctx, r)
	}
	gate, err := q.gate(ctx, r, task)
	if err != nil {
		return "", err
	}
	guide := slices.Index(gate.Names(), "guide")
	renamed := q.list.Guide != "" && guide >= 0
	if renamed {
		gate.Choices[guide].Name = q.list.Guide
	}
	answer, err := r.Ask(ctx, gate, "")
	if renamed && answer.Choice == q.list.Guide {
		answer.Choice = "guide"
	}
	if err != nil {
		return "", err
	}
	own, err := task.answer(ctx, r, answer)
	switch {
	case err != nil:
		return "", err
	case own:
		q.Tried = false
		q.showProgress(r)
		if task.CanLand() {
			return land, nil
		}
		return work, nil
	case answer.Choice == "abort":
		q.Aborted, q.Current = true, ""
		return engine.Begin, task.SetAside(ctx, r)
	}
	q.Outcomes[q.Current] = Skipped
	return engine.Begin, q.drop(ctx, r)
}

// asksLater reports whether a blocked task makes way for others, or for the run's end.
func (q *Queue) asksLater(ctx context.Context, r *engine.Run, task *Task) bool {
	ready, _ := q.survey()
	others := len(ready)+len(q.jobs.running) > 0
	switch {
	case task.isHeld(): // Nothing is lost by asking last, and whoever started the run may have left.
		return others && !r.Answered(ctx)
	case r.Attended():
		return false
	}
	return others || !task.Block.waits(r)
}

// gate shows what a person needs to know of a blocked task, and returns its question.
func (q *Queue) gate(ctx context.Context, r *engine.Run, task *Task) (event.Gate, error) {
	more := []event.Choice{
		{Name: "skip", Help: "drop this " + q.list.noun() + ", and go on with those that do not need it"},
		{Name: "abort", Help: "end the run"},
		engine.Quit,
	}
	if task.isHeld() {
		return task.Proposal.Gate(ctx, r, task.finished(r), more...)
	}
	return task.Gate(more...), q.recall(ctx, r, task)
}

// recall shows where a task stood when it was set aside, as other tasks have been shown since.
func (q *Queue) recall(ctx context.Context, r *engine.Run, task *Task) error {
	if task.Aside == nil {
		return nil
	}
	r.BeforeGate(ctx, func() {
		r.Heading("%s, set aside: %s", q.list.name(q.Current), text.Line(task.Title, 200))
		if findings := report.ForPerson(task.Findings); len(findings) > 0 {
			r.Present("What came of its last attempt:\n\n" + text.Fence("", strings.Join(findings, "\n")))
		}
	})
	return r.Work.ShowBetween(ctx, "Its work so far", task.Aside.Start, task.Aside.Head)
}

// drop gives up the current task and takes its work out of the tree.
func (q *Queue) drop(ctx context.Context, r *engine.Run) error {
	task := q.Begun[q.Current]
	q.Forget(q.Current)
	return task.SetAside(ctx, r)
}

func (q *Queue) warnOfBlock(r *engine.Run, id string) {
	r.WarnInPassing("%s is blocked, and is set aside: %s", q.list.name(id), q.Begun[id].Block.Reason)
}
