package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pear/internal/report"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file is the one place where a verdict lapses before its work has landed.

// Rejection is the error for work that was judged again, and no longer holds.
type Rejection struct{ Findings []string }

func (e *Rejection) Error() string {
	return "the work was judged again, and is rejected: " + report.Gist(e.Findings)
}

// verdict follows whether the verdict on a commit's work still stands.
type verdict struct {
	renewed bool // this process has had the work judged again
	doubted bool // the latest judgement knew of files that the commit lacks
}

// movedSince lists the files in which the person's commits or edits have joined the work since it was judged.
func (w *Work) movedSince(ctx context.Context, judged workspace.Tree) ([]string, error) {
	changes, err := w.ws.Changes(ctx, cmp.Or(judged, w.Tree()), w.Tree())
	return slices.DeleteFunc(workspace.Paths(changes), w.IsProtected), err
}

// judgeMoved has the work judged again if the tree has moved, and reports whether it had.
func (r *Run) judgeMoved(ctx context.Context, c *Commit, v *verdict) (bool, error) {
	moved, err := r.Work.movedSince(ctx, c.Judged)
	if err != nil || len(moved) == 0 {
		return false, err
	}
	r.Say("%s changed since the work was judged, so it is judged again.", text.Count(len(moved), "file"))
	r.state.Lacking = nil // The person may have committed them. The next draft finds out.
	return true, r.judgeAgain(ctx, c, v)
}

// judgeAgain replaces a commit with the one that a fresh verdict calls for.
func (r *Run) judgeAgain(ctx context.Context, c *Commit, v *verdict) error {
	doubts := r.Work.Doubts()
	v.renewed, v.doubted = true, len(doubts) > 0
	r.state.JudgedAgain = true
	fresh, err := c.JudgeAgain(ctx, doubts)
	if err != nil {
		return err
	}
	fresh.JudgeAgain, fresh.Judged = c.JudgeAgain, r.Work.Tree()
	*c = fresh
	return nil
}

// recoverVerdict is for a phase that was cut short after its commit. The workflow's state
// is then from before the work was judged again, and must catch up with what the commit says.
func (r *Run) recoverVerdict(ctx context.Context, c *Commit, v *verdict) error {
	if !r.state.JudgedAgain || v.renewed || c.JudgeAgain == nil {
		return nil
	}
	err := r.judgeAgain(ctx, c, v)
	if _, rejected := errors.AsType[*Rejection](err); rejected {
		return nil // The commit stands, and the whole run has yet to be judged.
	}
	return err
}
