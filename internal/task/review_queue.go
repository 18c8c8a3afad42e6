package task

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/text"
)

// This file says when a queue's work is reviewed: one job before its commit, or many tasks after the last.

// reviewID names the task that mends what a review of committed work has found.
const reviewID = "review"

const reviewing engine.Phase = "reviewing"

// reviewJob has a finished job reviewed, and sends it back to its implementer with what is confirmed.
func (q *Queue) reviewJob(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	task := q.Begun[q.Current]
	subject := q.Subject(r, requestOf(q.task()), []plan.Task{q.task()})
	subject.Untested = task.Untested
	if err := q.Review.take(ctx, r, subject); err != nil {
		return "", err
	}
	if !q.Review.HasOpen() {
		return afterWork(task), nil
	}
	task.Phase, task.Block, task.Verdict = green, nil, ""
	task.Attempts.Renew()
	if task.Notes != "" {
		task.Findings = []string{"You said this, which stands and need not be said again: " + task.Notes}
	}
	return work, nil
}

// Subject describes the run's work on some tasks, for a review.
func (q *Queue) Subject(r *engine.Run, request prompt.Section, tasks []plan.Task) Subject {
	s := Subject{Base: r.Work.Pinned(engine.Origin), Request: request, Earlier: q.list.Earlier, Untested: r.Referee.Untested()}
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t plan.Task) bool { return t.ID == mendID || t.ID == reviewID })
	for _, task := range tasks {
		found := q.Criteria[task.ID]
		if begun := q.Begun[task.ID]; begun != nil {
			found = begun.Criteria
		}
		for _, demand := range task.Demands() {
			c := referee.Criterion{Text: demand.Text, Optional: demand.Optional}
			if i := slices.IndexFunc(found, func(f referee.Criterion) bool { return f.Text == c.Text }); i >= 0 {
				c = found[i]
			}
			if len(tasks) > 1 && c.Text != task.Title {
				c.Text += " (of: " + text.Line(task.Title, 60) + ")"
			}
			s.Criteria = append(s.Criteria, c)
		}
	}
	return s
}

// ReviewAll has work that is finished reviewed, once. If a finding is confirmed, the queue gets one more task, and must be advanced again.
func (q *Queue) ReviewAll(ctx context.Context, r *engine.Run, s Subject) (more bool, err error) {
	if !q.Review.due() {
		return false, nil
	}
	if err := q.Review.take(ctx, r, s); err != nil {
		return false, err
	}
	return q.AddRepair(s.Request), nil
}

// AddRepair gives the queue a task for the review's open findings, and reports whether there are any.
func (q *Queue) AddRepair(request prompt.Section) bool {
	if !q.Review.HasOpen() {
		return false
	}
	delete(q.Outcomes, reviewID)
	q.Mending = new(plan.Task{ID: reviewID, Title: "Mend what the review found", DependsOn: []string{}}.WithOneCriterion())
	q.MendingFor = request
	q.MendingFor.Rank = prompt.Important
	return true
}

// ReviewAgain notes new work since the review, which the next ReviewAll then covers.
func (q *Queue) ReviewAgain() {
	if !q.Review.HasOpen() {
		q.Review.State = ""
	}
}

// AddTo adds to a claim on the whole run what its review leaves standing.
func (v *Review) AddTo(claim *referee.Claim) {
	claim.Doubt(v.HasDisputed(), disputedDoubt)
	for _, f := range v.Findings {
		if f.Open() {
			claim.Faults = append(claim.Faults, f.Finding())
		}
	}
}

func (q *Queue) reviewsBeforeCommit(id string) bool { return q.list.OneJob && id != mendID }

// Reviewed returns what came of the review.
func (q *Queue) Reviewed() report.Review { return q.Review.Review }
