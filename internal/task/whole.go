package task

import (
	"context"
	"maps"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/text"
)

// mendID names the task for what the judgement of the whole run finds.
const mendID = "whole-run"

func (w List) claim() referee.Claim {
	return referee.Claim{Failing: referee.Tolerating(!w.Strict), Assertions: w.Assertions, Doubts: slices.Clone(w.Doubts)}
}

// Unproven reports whether a task has landed without proof.
func (q *Queue) Unproven() bool {
	return slices.Contains(slices.Collect(maps.Values(q.Outcomes)), Ending(referee.Unproven))
}

// JudgeAll judges the whole run, once the queue has ended, as no better than its worst task. If every task is done
// and the run has broken something, the queue gets one more task, once, and must be advanced again.
func (q *Queue) JudgeAll(ctx context.Context, r *engine.Run, w List) (j referee.Judgement, more bool, err error) {
	claim := w.claim()
	claim.Doubt(q.Unproven() || w.AfterUnproven, "a task is unproven")
	claim.Doubt(q.Review.HasDisputed(), disputedDoubt)
	unfinished, _, _ := strings.Cut(q.Shortfall(w), "\n")
	if unfinished != "" {
		claim.Failing, claim.Faults = referee.MayFail, []referee.Finding{referee.Fault(unfinished, "")}
	}
	if j, err = r.Referee.JudgeAll(ctx, claim); err != nil || unfinished != "" || q.Mend != nil || j.Verdict != referee.Rejected || j.Inherited() {
		return j, false, err
	}
	q.Mend = new(plan.Task{
		ID: mendID, Title: "Mend what fails in the work as a whole", DependsOn: []string{},
		Text: "Every task is done, but with all suites and checks run, Pear finds this:\n\n" + text.Clip(prompt.List(report.Describe(j.Findings)), 16<<10),
	}.WithOneCriterion())
	return j, true, nil
}
