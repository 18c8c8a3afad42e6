package sprint

import (
	"context"

	"pear/internal/engine"
	"pear/internal/event"
)

// guide shows the person where the story stands, and lets them steer the next step.
func (w *Workflow) guide(ctx context.Context, r *engine.Run) error {
	entry, task := w.current()
	steps, err := r.Store().LastSteps(ctx, r.ID, 1)
	if err != nil {
		return err
	}
	starting := task.Phase == engine.Begin || task.Shelf != nil
	if starting {
		r.Preface(ctx, StoryMarkdown(entry))
	} else if err := r.PrefaceDiff(ctx, "The story so far", engine.TaskStart); err != nil {
		return err
	}
	question, modify, redo := "Go on to the next step?", engine.Modify, "guide"
	switch {
	case starting:
		question, modify.Help, modify.Asks = "Start on this story?", "start, with your guidance", "Guidance"
	case task.Phase == engine.Done:
		question = "The referee accepts this work (" + string(task.Verdict) + "). Complete the story?"
	case len(task.Findings) > 0:
		question = "The last step did not finish its part: " + engine.Gist(task.Findings) + "\nTry again?"
	case len(task.Targets) > 0 && steps[0].Role == engine.TestAuthor:
		question, redo = "These tests fail, as they should. Go on to the code?", "rewrite"
	}
	answer, err := r.Ask(ctx, event.Gate{Question: question, Choices: []event.Choice{engine.Approve, modify, engine.Quit}}, engine.Approve.Name)
	if w.Paused = false; err != nil || answer.Choice == engine.Approve.Name {
		return err
	}
	if task.Phase == engine.Done {
		task.Revise(answer.Text)
		w.Loop.Phase = engine.Begin // It was about to land the task, and now picks it again.
	} else {
		task.Unblock(event.Answer{Choice: redo, Text: answer.Text})
	}
	return nil
}
