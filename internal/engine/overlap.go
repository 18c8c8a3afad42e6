package engine

import (
	"context"
	"errors"
	"strings"

	"pear/internal/event"
	"pear/internal/text"
	"pear/internal/workspace"
)

// ErrDiscard is a person's choice to drop work that overlaps their own.
var ErrDiscard = errors.New("the change overlaps your uncommitted work, and you chose to discard it")

// Settle takes in the person's edits, and asks them what to do if the run's work
// overlaps theirs. Commit does that too; call it first where the commit depends
// on files that they may change at that gate.
func (r *Run) Settle(ctx context.Context) error {
	if r.overlap != nil {
		return nil
	}
	if err := r.sync(ctx); err != nil {
		return err
	}
	include, err := r.askAboutOverlap(ctx)
	if err == nil {
		r.overlap = &include
	}
	return err
}

// askAboutOverlap reports whether files that hold both the run's work and the
// user's go into the commit.
func (r *Run) askAboutOverlap(ctx context.Context) (include bool, err error) {
	if r.marks.Start == "" || !r.Config.Git.Commit {
		return true, nil // Before a first commit every file is uncommitted, and asking would never end.
	}
	head, err := r.Workspace.Resolve(ctx, "HEAD")
	if err != nil {
		return false, err
	}
	if r.marks.Committing != nil && r.marks.Committing.Tree != head {
		return false, nil // The commit was made just before a kill.
	}
	_, conflicts, err := r.Workspace.Apply(ctx, r.marks.Base, r.Tree(), head)
	overlap := workspace.Paths(r.withoutDocuments(conflicts))
	if err != nil || len(overlap) == 0 {
		return false, err
	}
	diff, err := r.Workspace.Diff(ctx, r.marks.Base, r.Tree(), overlap...)
	if err != nil {
		return false, err
	}
	r.Show(event.Event{Kind: event.Diff, Title: "From your version to the agent's", Text: text.Clip(diff, 64<<10)})
	answer, err := r.Ask(ctx, event.Gate{
		Question: "The change overlaps your uncommitted work in " + strings.Join(overlap, ", ") + ". What should Pear do?",
		Choices: []event.Choice{
			{Name: "include", Help: "commit these files whole, your edits with them"},
			{Name: "leave", Help: "commit the rest, and leave these files uncommitted"},
			{Name: "discard", Help: "drop the agent's change, and bring your version back"},
			Quit,
		},
	}, "")
	if answer.Choice == "discard" {
		return false, ErrDiscard
	}
	return answer.Choice == "include", err
}
