package sprint

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/task"
	"pear/internal/text"
	"pear/internal/workspace"
)

// offer shows what is not committed yet, and asks whether to commit it.
func (w *Workflow) offer(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	theirs, err := w.showCommit(ctx, r)
	if err != nil {
		return "", err
	}
	question := "Make this commit?"
	if branch := r.Work.Head().Name(); branch == "main" || branch == "master" {
		question = "Make this commit, straight to " + branch + "?"
		r.BeforeGate(ctx, func() { r.WarnInPassing("You are on %s, so this commit would go straight to it.", branch) })
	}
	if !w.sound() {
		r.BeforeGate(ctx, func() { r.WarnInPassing("The referee rejects this work, and the evidence says so.") })
	}
	choices := []event.Choice{{Name: "approve", Help: "commit the sprint's changes"}}
	if theirs {
		choices[0].Help += ", and leave yours uncommitted"
		choices = append(choices, event.Choice{Name: "include", Help: "commit your own changes with them"})
	}
	ifYes := "skip"
	if r.Config.Git.Commit && w.sound() {
		ifYes = "approve"
	}
	answer, err := r.Ask(ctx, event.Gate{Question: question, Choices: append(choices,
		event.Choice{Name: "message", Help: "change the message", Asks: "The message"},
		event.Choice{Name: "skip", Help: "archive the sprint without a commit"}, engine.Quit,
	)}, ifYes)
	w.Closing.Scope = engine.Scope(answer.Choice == "include")
	switch {
	case err != nil:
		return "", err
	case answer.Choice == "message":
		w.Closing.Message = prose(answer.Text)
		return offer, nil
	}
	// The person may have changed files or stories at the gate.
	if fell, err := w.renewEvidence(ctx, r); err != nil || fell {
		return offer, err
	} else if answer.Choice == "skip" {
		return archive, nil
	}
	return commit, nil
}

// showCommit sums up the changes, and reports whether the person has some of their own.
func (w *Workflow) showCommit(ctx context.Context, r *engine.Run) (bool, error) {
	own, err := r.Work.Uncommitted(ctx, engine.OwnWork)
	if err != nil {
		return false, err
	}
	all, err := r.Work.Uncommitted(ctx, engine.AllWork)
	if err != nil {
		return false, err
	}
	whole, err := r.Work.Changed(ctx, engine.Origin)
	if err != nil {
		return false, err
	}
	committed := slices.DeleteFunc(whole, func(c workspace.Change) bool { return slices.Contains(workspace.Paths(own), c.Path) })
	theirs := slices.DeleteFunc(all, func(c workspace.Change) bool { return slices.Contains(own, c) })
	r.Preface(ctx, changeList("Committed with the stories", committed)+changeList("To commit", own)+
		changeList("Your own uncommitted changes", theirs)+text.Section("Message", text.Fence("", w.message())))
	return len(theirs) > 0, nil
}

func changeList(title string, changes []workspace.Change) string {
	const most = 40
	var lines []string
	for _, c := range changes[:min(len(changes), most)] {
		how := "changed"
		if !c.Old.Exists() {
			how = "added"
		} else if !c.New.Exists() {
			how = "deleted"
		}
		lines = append(lines, text.Inline(c.Path)+" ("+how+")")
	}
	if len(changes) > most {
		lines = append(lines, "… and "+text.Count(len(changes)-most, "more file"))
	}
	return list(title, lines)
}

func (w *Workflow) commit(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if !slices.Equal(w.Closing.Basis.Stories, storyStates(w.sprint)) { // The run was stopped after the person's answer.
		return offer, nil
	}
	closing := engine.Commit{Message: w.message(), Asked: true, Scope: w.Closing.Scope, Judged: w.Closing.Basis.Tree}
	closing.Holds.Kind = referee.Whole
	if w.sound() {
		closing.Holds.Assertions = w.list(nil).Assertions
	}
	closing.JudgeAgain = func(ctx context.Context, _ []string) (engine.Commit, error) { // JudgeAll has the doubts.
		fell, err := w.renewEvidence(ctx, r)
		if err == nil && fell { // The person agreed to a commit with a better verdict.
			err = &engine.Rejection{}
		}
		closing.Message = w.message()
		return closing, err
	}
	result, _, err := task.Land(ctx, r, task.Commit{Commit: closing})
	if result == task.Rejected {
		return offer, nil
	}
	if err != nil || result == task.Accepted {
		w.Closing.Commit = r.Work.Head().Commit
		return archive, err
	}
	if r.WarnInPassing("Nothing was committed, and the tree is as it was."); r.Options.Yes {
		return archive, nil
	}
	return offer, nil
}
