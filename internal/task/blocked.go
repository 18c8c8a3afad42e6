package task

import (
	"context"

	"pear/internal/engine"
	"pear/internal/event"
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

// drop gives up the current task and takes its work out of the tree.
func (q *Queue) drop(ctx context.Context, r *engine.Run) error {
	task := q.Begun[q.Current]
	q.Forget(q.Current)
	return task.SetAside(ctx, r)
}

func (q *Queue) warnOfBlock(r *engine.Run, id string) {
	r.Warn("%s is blocked, and is set aside: %s", q.list.name(id), q.Begun[id].Block.Reason)
}
