package task

import (
	"context"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/text"
)

// blocked asks about the current task, or sets it aside if nobody is there and others can go on.
func (q *Queue) blocked(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	task := q.Begun[q.Current]
	q.showProgress(r)
	if ready, _ := q.survey(); !r.Attended() && (!task.Block.waits(r) || len(ready)+len(q.jobs.running) > 0) {
		q.warnOfBlock(r, q.Current)
		q.Current = ""
		return engine.Begin, task.SetAside(ctx, r)
	}
	if err := q.recall(ctx, r, task); err != nil {
		return "", err
	}
	gate := task.Gate(
		event.Choice{Name: "skip", Help: "drop this " + q.list.noun() + ", and go on with those that do not need it"},
		event.Choice{Name: "abort", Help: "end the run"}, engine.Quit)
	renamed := q.list.Guide != "" && gate.Choices[0].Name == "guide"
	if renamed {
		gate.Choices[0].Name = q.list.Guide
	}
	answer, err := r.Ask(ctx, gate, "")
	if renamed && answer.Choice == q.list.Guide {
		answer.Choice = "guide"
	}
	switch {
	case err != nil || task.Unblock(answer):
		q.Tried = false
		q.showProgress(r)
		return work, err
	case answer.Choice == "abort":
		q.Aborted, q.Current = true, ""
		return engine.Begin, task.SetAside(ctx, r)
	}
	q.Outcomes[q.Current] = Skipped
	return engine.Begin, q.drop(ctx, r)
}

// recall shows where a task stood when it was set aside, as other tasks have been shown since.
func (q *Queue) recall(ctx context.Context, r *engine.Run, task *Task) error {
	if task.Aside == nil {
		return nil
	}
	r.BeforeGate(ctx, func() {
		r.Heading("%s, set aside: %s", q.list.name(q.Current), text.Line(task.Title, 200))
		if len(task.Findings) > 0 {
			r.Present("What came of its last attempt:\n\n" + text.Fence("", strings.Join(task.Findings, "\n")))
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
	r.Warn("%s is blocked, and is set aside: %s", q.list.name(id), q.Begun[id].Block.Reason)
}
