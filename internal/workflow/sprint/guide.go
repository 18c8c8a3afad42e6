package sprint

import (
	"context"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/store"
	"pear/internal/task"
)

// guide shows the person where the story stands, and lets them steer the next step.
func (w *Workflow) guide(ctx context.Context, r *engine.Run) error {
	entry, t := w.current()
	steps, err := r.Store.LastSteps(ctx, r.ID, 1)
	if err != nil {
		return err
	}
	starting := t.Phase == engine.Begin || t.Aside != nil
	if starting {
		r.Preface(ctx, StoryMarkdown(entry))
	} else if err := r.Work.ShowDiff(ctx, "The story so far", task.Start); err != nil {
		return err
	}
	question, modify, redo := "Go on to the next step?", engine.Modify, "guide"
	switch {
	case starting:
		question, modify.Help, modify.Asks = "Start on this story?", "start, with your guidance", "Guidance"
	case t.Phase == engine.Done:
		question = "The referee accepts this work (" + string(t.Verdict) + "). Complete the story?"
	case len(t.Findings) > 0:
		question = "The last step did not finish its part" + shortcoming(steps[0]) + "\nTry again?"
	case len(t.Targets) > 0 && steps[0].Role == step.TestAuthor:
		question, redo = "These tests fail, as they should. Go on to the code?", "rewrite"
	}
	answer, err := r.Ask(ctx, event.Gate{Question: question, Choices: []event.Choice{engine.Approve, modify, engine.Quit}}, engine.Approve.Name)
	w.Paused = false
	if err != nil || answer.Choice == engine.Approve.Name {
		return err
	}
	if t.Phase == engine.Done {
		t.Revise(answer.Text)
		w.Queue.Reconsider()
	} else {
		t.Unblock(event.Answer{Choice: redo, Text: answer.Text})
	}
	return nil
}

// shortcoming ends a sentence with what the referee found of a step. The task's own findings are worded for an agent.
func shortcoming(last store.Step) string {
	if last.Ruling == nil || len(last.Ruling.Findings) == 0 {
		return "."
	}
	return ": " + report.Gist(last.Ruling.Findings)
}
