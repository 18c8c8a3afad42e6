package engine

import (
	"context"

	"pear/internal/experiment"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/workspace"
)

// Reviewed is a workflow whose work gets a review.
type Reviewed interface{ Review() report.Review }

// OpenCopy makes a checkout of a tree for an agent to run beside its own. The caller closes it.
func (f *Referee) OpenCopy(ctx context.Context, tree workspace.Tree) (*experiment.Copy, error) {
	defer f.run.Busy("")
	return f.lab.OpenCopy(ctx, tree)
}

// JudgeReview has the findings of a reviewer's step tried, and keeps the evidence with that step.
func (f *Referee) JudgeReview(ctx context.Context, step int, claim referee.Claim) (referee.Judgement, error) {
	defer f.run.Busy("")
	claim.Kind = referee.Review
	j, err := f.lab.Judge(ctx, claim)
	if err != nil {
		return j, err
	}
	return j, f.run.Store.KeepEvidence(f.run.ID, step, j.Record.Discreet())
}

// Untested lists the changed code that no test ran when the whole run was last judged.
func (f *Referee) Untested() []string { return f.run.state.Outcome.Unreached }
