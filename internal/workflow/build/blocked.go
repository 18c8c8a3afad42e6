package build

import (
	"context"

	"pear/internal/engine"
	"pear/internal/event"
)

// blocked asks about the current task, or sets it aside if nobody is there and others can go on.
func (l *Loop) blocked(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	task := l.Begun[l.Current]
	l.showProgress(r)
	if ready, _ := l.survey(); !r.Attended() && (r.Options.Yes || len(ready)+len(l.spawned) > 0) {
		l.warnOfBlock(r, l.Current)
		l.Current = ""
		return engine.Begin, task.Shelve(ctx, r)
	}
	gate := task.Gate(
		event.Choice{Name: "skip", Help: "drop this " + l.work.noun() + ", and go on with those that do not need it"},
		event.Choice{Name: "abort", Help: "end the run"}, engine.Quit)
	renamed := l.work.Guide != "" && gate.Choices[0].Name == "guide"
	if renamed {
		gate.Choices[0].Name = l.work.Guide
	}
	answer, err := r.Ask(ctx, gate, "")
	if renamed && answer.Choice == l.work.Guide {
		answer.Choice = "guide"
	}
	switch {
	case err != nil || task.Unblock(answer):
		l.Tried = false
		l.showProgress(r)
		return work, err
	case answer.Choice == "abort":
		l.Aborted, l.Current = true, ""
		return engine.Begin, task.Shelve(ctx, r)
	}
	l.Outcomes[l.Current] = Skipped
	return engine.Begin, l.drop(ctx, r)
}

// drop gives up the current task and takes its work out of the tree.
func (l *Loop) drop(ctx context.Context, r *engine.Run) error {
	task := l.Begun[l.Current]
	delete(l.Begun, l.Current)
	l.Current, l.Phase = "", engine.Begin
	return task.Shelve(ctx, r)
}

func (l *Loop) warnOfBlock(r *engine.Run, id string) {
	r.Warn("%s is blocked, and is set aside: %s", l.work.name(id), l.Begun[id].Block.Reason)
}
