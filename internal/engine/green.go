package engine

import (
	"context"
	"slices"

	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/text"
)

// green has the implementer make one attempt, and the referee judge it.
func (t *Task) green(ctx context.Context, r *Run, b Brief) (Phase, error) {
	report, err := r.Measure(ctx, r.Pinned(lockedPin))
	if err != nil {
		return "", err
	}
	if t.forgetRemoved(report) && !t.NoRed {
		r.Warn("The tests for %q are no longer in the tree, so their author starts again.", t.Title)
		return red, nil
	}
	failing := t.failingTests(report)
	reply, err := r.Step(ctx, Step{
		Role: Implementer, Task: t.Title, Frozen: frozen(report), Class: b.Class, Rejections: t.Attempts.Green,
		Prompt: prompt.Prompt{Template: "implementer", Sections: t.sections(r, b, failing), Conversation: b.Conversation},
	})
	if err != nil {
		return "", err
	}
	t.Notes = reply.Notes()
	if asked, ok := reply.Signal(question); ok {
		t.ask(r, asked)
		return green, r.Revert(ctx, reply)
	}
	if reason, ok := reply.Signal(dispute); ok {
		// Without the half-done code, a corrected test can be seen to fail.
		return t.disputes(r, reason), r.RollBack(ctx, lockedPin)
	}

	j, err := t.judgeGreen(ctx, r, b, reply)
	if err != nil {
		return "", err
	}
	unshown := j.Verdict == referee.Unproven && !t.NoRed && !t.Untestable
	if unshown {
		Reject(&j, "no test shows this change: none that failed before passes now", "Write a test that fails without it. If none can, the test author must say so with "+untestable+".")
	}
	if err := r.Rule(ctx, reply, t.Title, j); err != nil {
		return "", err
	}
	switch {
	case unshown:
		t.spend(r, red, Describe(j.Findings))
		return red, r.RollBack(ctx, lockedPin)
	case j.Verdict == referee.Rejected:
		return green, t.retry(ctx, r, reply, j)
	}
	t.Verdict, t.Turned, t.Findings = j.Verdict, j.Fixed, Describe(j.Survivors)
	if len(j.Survivors) > 0 && !t.NoRed {
		r.Warn("%s survived the tests, and go back to their author.", text.Count(len(j.Survivors), "mutant"))
		return strengthen, nil
	}
	return Done, nil
}

func (t *Task) judgeGreen(ctx context.Context, r *Run, b Brief, reply Reply) (j referee.Judgement, err error) {
	if reply.Failure != "" && reply.After == reply.Before {
		Reject(&j, "the step failed: "+reply.Failure, "")
		return j, nil
	}
	base := r.Pinned(lockedPin)
	j, err = r.Judge(ctx, referee.Claim{
		Base: base, Start: r.Pinned(TaskStart), Head: reply.After, MustPass: t.Targets, AllowFailing: true,
		Holdout: t.Holdout, Assertions: b.Assertions, Mutate: r.Config.Checks.Mutate,
	})
	if err != nil {
		return j, err
	}
	work, err := r.Workspace.Changes(ctx, base, reply.After)
	switch idle := len(r.withoutDocuments(work)) == 0; {
	case reply.Failure != "":
		Reject(&j, "the step failed: "+reply.Failure, "")
	case j.Verdict == referee.Rejected:
	case len(t.Targets) > 0:
		j.Verdict = referee.Verified // Pear saw them fail, even if a person has helped since.
	case len(t.Guidance) > 0 && (t.Supervised || t.Origin != "" && t.Origin != r.Pinned(Origin)):
		// The person who helped will see the result, or has edited the tree themselves.
	case idle && (!t.Untestable || len(reply.Restored) > 0):
		Reject(&j, "the step changed nothing that counts", "Do the task in the project's files. Words and ticked boxes finish nothing.")
	}
	return j, err
}

// retry prepares the next attempt: honest work stays for it, and tampering does not.
func (t *Task) retry(ctx context.Context, r *Run, reply Reply, j referee.Judgement) error {
	if t.blockIfUnreadable(r, j) {
		return nil
	}
	findings := Describe(j.Findings)
	if j.Tampered() {
		findings = append(findings, "Your last attempt was rolled back.")
	} else if reply.After != reply.Before {
		findings = append(findings, "Your last attempt's work is still in the tree.")
	}
	if reply.Failure == "" && t.Notes != "" {
		findings = append(findings, "You said: "+t.Notes)
	}
	t.spend(r, green, findings)
	t.blockIfStalled(r, reply, j)
	if j.Tampered() {
		return r.Revert(ctx, reply)
	}
	return nil
}

// forgetRemoved drops the targets that a person has taken out of the locked
// tests, and reports whether that leaves none.
func (t *Task) forgetRemoved(report testrun.Report) bool {
	if len(t.Targets) == 0 || Unreadable(report) != "" || len(report.Breaks()) > 0 {
		return false
	}
	tests := report.ByID()
	t.Targets = slices.DeleteFunc(t.Targets, func(id string) bool { return tests[id].ID == "" || tests[id].Status == testrun.Skipped })
	return len(t.Targets) == 0
}

// frozen picks the test files for the sandbox to make read-only, the failing
// ones first. Each costs a mount; the referee holds the rest after the fact.
func frozen(report testrun.Report) (files []string) {
	const most = 20
	for _, test := range slices.Concat(Failing(report), report.Tests) {
		if len(files) < most && !slices.Contains(files, test.File) && locked.IsTest(test.File) {
			files = append(files, test.File)
		}
	}
	return files
}
