// Package task holds the one attempt loop, the red and green phases that make a
// task of it, and the queue that takes a list of tasks to their commits.
package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"pear/internal/engine"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/text"
	"pear/internal/workspace"
)

// beforeStep pins the tree before the step that is being judged.
const beforeStep = "step"

// Try makes one attempt: it takes a step, has it judged, records the verdict,
// keeps or drops the work, and counts a rejection. A workflow calls it once in a
// phase, and comes back to that phase until the outcome is accepted or blocked.
func (a *Attempts) Try(ctx context.Context, r *engine.Run, at Attempt) (o Outcome, err error) {
	at.Step.Rejections = *a.of(at.Step.Role)
	if at.Taken != nil {
		o.Reply = *at.Taken
	} else if o.Reply, err = step.Take(ctx, r, at.Step); err != nil {
		return o, err
	}
	if at.Unjudged != nil && at.Unjudged(o.Reply) {
		o.Result = Unjudged
		return o, nil
	}
	if r.Work.Tree() == o.Reply.Before { // A replay may find the work rolled back already.
		if err := r.Work.Set(ctx, o.Reply.After); err != nil {
			return o, err
		}
	}
	r.Work.Pin(beforeStep, o.Reply.Before)
	defer r.Work.Unpin(beforeStep)
	claim, err := a.judge(ctx, r, at, &o, nil)
	if err != nil {
		return o, err
	}
	if o.Result == Accepted && at.Commit != nil {
		if err := a.land(ctx, r, at, &o, claim); err != nil {
			return o, err
		}
	}
	if o.Result == Accepted {
		return o, nil
	}
	if output := o.Judgement.Report.Unreadable(); output != "" && at.Supervised && !r.Options.Yes {
		r.Present(text.Fence("", text.Clip(output, 8000)))
		o.Block = &Block{Kind: Unread, Reason: "the test run left no readable report"}
		return o, nil
	}
	// Honest work stays for the next attempt, and tampering does not.
	drop := (!at.KeepHonestWork || o.Judgement.Tampered()) && (!at.KeepIncomplete || !o.Judgement.Incomplete())
	o.Findings = append(o.Findings, at.advice(o, drop)...)
	if o.Judgement.Unshown {
		at.Step.Role = step.TestAuthor // It is the tests that fell short.
	}
	o.Block = a.Spend(r, at.Step.Role, o.Findings)
	if at.KeepHonestWork && o.Reply.Failure == "" && !o.Judgement.Unshown {
		o.Block = cmp.Or(a.stall(r, at.Step.Role, o), o.Block)
	}
	if drop {
		err = r.Work.RollBack(ctx, r.Work.Pinned(beforeStep))
	}
	return o, err
}

// judge has a step's work judged, and records the verdict. It returns the claim that the verdict is on.
func (a *Attempts) judge(ctx context.Context, r *engine.Run, at Attempt, o *Outcome, doubts []string) (referee.Claim, error) {
	o.Result = NoVerdict
	o.Reply.Before, o.Reply.After = r.Work.Pinned(beforeStep), r.Work.Tree()
	claim, err := a.claim(ctx, r, at, o.Reply)
	if err != nil {
		return claim, err
	}
	claim.Doubts = append(claim.Doubts, doubts...)
	if o.Judgement, o.Waiting, err = at.Proposal.judge(ctx, r, claim); err != nil {
		return claim, err
	}
	var other *referee.Claim
	if at.Instead != nil {
		other, err = at.Instead(ctx, claim, o.Judgement)
	}
	if other != nil {
		claim = *other
		o.Judgement, o.Waiting, err = at.Proposal.judge(ctx, r, claim)
	}
	if err != nil {
		return claim, err
	}
	o.Result = Accepted
	if o.Judgement.Verdict == referee.Rejected {
		o.Result, o.Findings = Rejected, report.Describe(o.Judgement.Findings)
	}
	return claim, r.Referee.Rule(ctx, o.Reply, claim.Base, at.title(), onRecord(o.Judgement, o.Waiting))
}

// land commits an attempt's accepted work.
func (a *Attempts) land(ctx context.Context, r *engine.Run, at Attempt, o *Outcome, claim referee.Claim) error {
	describe := func(ctx context.Context) (Commit, error) {
		commit, err := at.Commit(ctx, o.Judgement)
		commit.Holds = referee.Claim{Assertions: claim.Assertions, Program: claim.Program}
		return commit, err
	}
	commit, err := describe(ctx)
	if err != nil {
		return err
	}
	commit.Judged = r.Work.Tree()
	commit.JudgeAgain = func(ctx context.Context, doubts []string) (engine.Commit, error) {
		if _, err := a.judge(ctx, r, at, o, doubts); err != nil {
			return engine.Commit{}, err
		}
		if o.Result == Rejected {
			return engine.Commit{}, &engine.Rejection{Findings: o.Findings}
		}
		fresh, err := describe(ctx)
		return fresh.Commit, err
	}
	o.Result, o.Findings, err = Land(ctx, r, commit)
	return err
}

// Spend counts an attempt against a role, and returns a block if it was the last.
func (a *Attempts) Spend(r *engine.Run, role string, findings []string) *Block {
	*a.of(role)++
	if a.Spent++; !a.Exhausted(r) {
		return nil
	}
	return &Block{Kind: Stuck, Reason: fmt.Sprintf("%s rejected; the last finding: %s", text.Count(a.Spent, "attempt"), report.Gist(findings))}
}

// Land commits accepted work. If a hook, the person or a fresh verdict refuses it, the findings say why.
func Land(ctx context.Context, r *engine.Run, commit Commit) (Result, []string, error) {
	err := r.Commit(ctx, commit.Commit)
	refusal, refused := errors.AsType[*workspace.HookError](err)
	rejection, rejected := errors.AsType[*engine.Rejection](err)
	switch {
	case rejected:
		return Rejected, rejection.Findings, nil
	case errors.Is(err, engine.ErrDiscard):
		return Discarded, []string{err.Error()}, nil
	case refused && commit.Optional:
		r.Warn("Left uncommitted, since %s", text.Clip(refusal.Error(), 4000))
		return Accepted, nil, commit.write(ctx, r)
	case refused:
		r.WarnInPassing("%s", text.Clip(refusal.Error(), 4000))
		return Refused, []string{text.Clip(refusal.Error(), 4000)}, nil
	}
	return Accepted, nil, err
}
