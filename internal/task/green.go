package task

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/testrun"
	"pear/internal/text"
)

// green has the implementer make one attempt, and the referee judge it.
func (t *Task) green(ctx context.Context, r *engine.Run, b Brief) (engine.Phase, error) {
	if err := t.lockReviewTests(ctx, r, b.Review); err != nil {
		return "", err
	}
	tests, err := r.Referee.Recall(ctx, r.Work.Pinned(lockedPin))
	if err != nil {
		return "", err
	}
	if t.forgetRemoved(tests) && !t.Kind.noAuthor() {
		r.WarnInPassing("The tests for %q are no longer in the tree, so their author starts again.", t.Title)
		t.Ties, t.HeldOut = nil, nil
		return red, nil
	}
	tests = t.visible(tests)
	sections, err := t.implementersSections(ctx, r, b, tests)
	if err != nil {
		return "", err
	}
	o, err := t.try(ctx, r, Attempt{
		Step: step.Step{
			Role: step.Implementer, Task: t.Title, Frozen: frozen(tests), Withheld: t.HeldOut, Class: b.Class,
			Prompt: prompt.Prompt{Template: "implementer", Sections: sections, Conversation: b.Conversation},
		},
		Unjudged: func(reply engine.Reply) bool {
			_, asks := reply.Signal(step.Question)
			_, disputes := b.Review.disputeIn(reply)
			return asks || disputes
		},
		Claim: func(ctx context.Context, reply engine.Reply) (referee.Claim, error) {
			return t.greenClaim(ctx, r, b, reply)
		},
		Instead: func(ctx context.Context, claim referee.Claim, j referee.Judgement) (*referee.Claim, error) {
			return t.withUsersTests(ctx, r, b, claim, j)
		},
		KeepHonestWork: true,
	})
	asked, asks := o.Reply.Signal(step.Question)
	reason, disputes := b.Review.disputeIn(o.Reply)
	switch {
	case err != nil:
		return "", err
	case asks:
		t.ask(r, asked)
		return green, r.Work.RollBack(ctx, o.Reply.Before)
	case disputes:
		return t.afterDispute(ctx, r, b, o.Reply, reason, tests)
	case o.Judgement.Unshown:
		t.SentBack = o.Judgement.Findings[0].Check
		return red, r.Work.RollBack(ctx, r.Work.Pinned(lockedPin))
	case o.Judgement.HiddenOnly:
		return t.doubtHeldOut(ctx, r, o.Judgement)
	case o.Judgement.Unchanged && t.Kind.sameBehaviour() && len(o.Judgement.Findings) == 1 && len(o.Reply.Restored) == 0:
		t.block(Unchanged, "nothing changed, and no test shows that it is done. The implementer says: "+cmp.Or(text.Line(t.Notes, 400), "nothing"))
		return green, nil
	case o.Result != Accepted:
		return green, nil
	}
	return t.acceptCode(ctx, r, b, o)
}

// afterDispute acts on the implementer's word that a test is wrong.
func (t *Task) afterDispute(ctx context.Context, r *engine.Run, b Brief, reply engine.Reply, reason string, tests testrun.Report) (engine.Phase, error) {
	aboutReview, err := b.Review.takeDispute(ctx, r, reply, tests)
	if err != nil {
		return "", err
	}
	if aboutReview { // The same work is judged without those tests.
		t.Unjudged = &reply
		return green, nil
	}
	// Without the half-done code, a corrected test can be seen to fail.
	return t.disputes(r, reason), r.Work.RollBack(ctx, r.Work.Pinned(lockedPin))
}

// acceptCode keeps what the referee found of the implementer's accepted work.
func (t *Task) acceptCode(ctx context.Context, r *engine.Run, b Brief, o Outcome) (engine.Phase, error) {
	j := o.Judgement
	reviewed := b.Review.hasConfirmed()
	changed, err := b.Review.settle(ctx, r, j.Report)
	if err != nil {
		return "", err
	}
	if changed {
		t.Unjudged = &o.Reply
		return green, nil
	}
	t.Untested = j.Untested()
	t.Kept = t.Kind.sameBehaviour() && j.KeptBehaviour
	if len(t.Passing) > 0 {
		t.Kind, t.Kept = Coverage, false
	}
	t.Unlocked = append(t.Unlocked, j.Unlocked...)
	t.Verdict, t.Turned, t.Findings = j.Verdict, j.Fixed, report.Describe(j.Survivors)
	t.Criteria = t.criteriaAfter(j, b)
	for _, line := range o.Reply.Lines(step.Commit) {
		if t.Subject == "" || !reviewed { // A repair is no more than a part of the job.
			t.Subject = cmp.Or(strings.Trim(line.Text, "`\" "), t.Subject)
		}
	}
	if len(j.Survivors) > 0 && !t.Kind.noAuthor() && !t.Kind.testsOnly() && !reviewed {
		r.WarnInPassing("%s survived the tests, and go back to their author: the tests must catch these planted bugs.", text.Count(len(j.Survivors), "mutant"))
		return strengthen, nil
	}
	return engine.Done, nil
}

func (t *Task) greenClaim(ctx context.Context, r *engine.Run, b Brief, reply engine.Reply) (claim referee.Claim, err error) {
	// The person who helped will see the result, or has edited the tree themselves.
	helped := len(t.Guidance) > 0 && (t.Supervised || t.Origin != "" && t.Origin != r.Work.Pinned(engine.Origin))
	byAuthor := t.Kind.sameBehaviour() && len(t.Unlocked) > 0 // A change to tests or settings may be all that the task is.
	claim = referee.Claim{
		Kind: t.implementersClaim(b), Base: r.Work.Pinned(lockedPin), Start: r.Work.Pinned(Start), Head: reply.After,
		Unlock: t.implementersUnlock(b), Failing: referee.MayFail, Waived: b.Waived,
		MustPass: t.Targets, SeenRed: t.Targets, RedOn: t.RedOn, Criteria: t.claimed(b),
		Hidden: t.HeldOut, Holdout: t.Holdout, Assertions: b.Assertions, Mutate: r.Config.Checks.Mutate,
		MadeAlready: helped || byAuthor || b.Also != nil, Last: b.Last,
	}
	if len(t.Passing) > 0 {
		code, err := changedBesideTests(ctx, r, lockedPin)
		if err != nil {
			return claim, err
		}
		if len(code) == 0 { // The implementer agrees that the tests are the whole job.
			claim.Kind = referee.Harmless
		} else {
			t.Passing = nil
		}
	}
	b.Review.demand(&claim)
	claim.Doubt(t.lacksTies(b), "the test author tied no test to the task's criteria")
	switch {
	case b.Excused:
		claim.Failing = referee.Excused
	case claim.Kind == referee.Checkpoint:
		claim.Failing = referee.MustMend
	case b.Strict && b.Last && len(t.Targets) == 0:
		claim.Failing = referee.AllOrNone
	}
	if b.Also != nil {
		claim.Faults, err = b.Also(ctx)
	}
	return claim, err
}

// implementersUnlock passes the task's unlocks on where its code and tests must change in one step.
// The referee still holds the implementer to every test that fails.
func (t *Task) implementersUnlock(b Brief) approval.Set {
	if b.Also != nil {
		return nil
	}
	if t.Kind.sameBehaviour() || t.Kind.noAuthor() {
		return t.Unlock
	}
	return nil
}

// forgetRemoved drops the targets that a person has taken out of the locked
// tests, and reports whether that leaves none.
func (t *Task) forgetRemoved(report testrun.Report) bool {
	if len(t.Targets) == 0 || report.Unreadable() != "" || len(report.Breaks()) > 0 {
		return false
	}
	tests := report.ByID()
	t.Targets = slices.DeleteFunc(t.Targets, func(id string) bool { return tests[id].ID == "" || tests[id].Status == testrun.Skipped })
	return len(t.Targets) == 0
}

// frozen picks the test files for the sandbox to make read-only: those whose tests
// all fail. Any other may have to follow a rename, and the referee holds it after the fact.
func frozen(report testrun.Report) (files []string) {
	const most = 20 // Each costs a mount.
	passing := map[string]bool{}
	for _, test := range report.Tests {
		passing[test.File] = passing[test.File] || test.Status == testrun.Passed
	}
	for _, test := range report.Failing() {
		if len(files) < most && !passing[test.File] && !slices.Contains(files, test.File) && project.IsTest(test.File) {
			files = append(files, test.File)
		}
	}
	return files
}
