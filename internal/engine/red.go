package engine

import (
	"context"
	"slices"
	"strings"

	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
)

// red has the test author write tests, sees them fail, and locks them.
func (t *Task) red(ctx context.Context, r *Run, b Brief) (Phase, error) {
	reply, err := r.Step(ctx, t.authorStep(r, b, "test-author"))
	if err != nil {
		return "", err
	}
	t.Notes = reply.Notes()
	if asked, ok := reply.Signal(question); ok {
		t.ask(r, asked)
		return red, r.Revert(ctx, reply)
	}
	if reason, ok := reply.Signal(untestable); ok && !t.TestsOnly && len(t.Targets) == 0 {
		r.Say("The test author says that no test can show this task: %s", reason)
		t.Untestable, t.Findings = true, nil
		return green, r.Revert(ctx, reply)
	}
	if reply.After == reply.Before && reply.Failure == "" && !t.TestsOnly {
		t.settle("The test author left the tests as they are.")
		return green, nil // Tests that fail already must show the work.
	}

	j, err := t.judgeRed(ctx, r, reply)
	if err != nil {
		return "", err
	}
	if j.Verdict != referee.Rejected && b.Vet != nil {
		b.Vet(&j)
	}
	if err := r.Rule(ctx, reply, t.Title, j); err != nil {
		return "", err
	}
	if j.Verdict == referee.Rejected {
		if t.blockIfUnreadable(r, j) {
			return red, nil
		}
		t.spend(r, red, append(Describe(j.Findings), "Your last attempt was rolled back."))
		t.blockIfLocked(r, j)
		return red, r.Revert(ctx, reply)
	}
	if len(j.Vacuous) > 0 && j.Verdict == Red {
		r.Warn("These new tests pass already, so they prove nothing: %s", some(j.Vacuous))
	}
	t.Targets, t.Unlocked = j.Red, append(t.Unlocked, j.Unlocked...)
	t.settle("The test author has revised the tests.")
	r.Pin(lockedPin, r.Tree())
	if t.TestsOnly {
		t.Verdict = j.Verdict
		return Done, nil
	}
	return green, nil
}

func (t *Task) authorStep(r *Run, b Brief, template string) Step {
	sections := t.sections(r, b,
		prompt.Section{Title: "Unlocked tests, which you may change", Body: prompt.List(t.Unlock)},
		prompt.Section{Title: "The implementer disputes a test", Body: disputeBrief(t.Dispute)},
	)
	if t.Blind != nil {
		sections = append(sections, prompt.Section{Title: "Your folder", Body: "You work blind. This folder holds the tests, the manifests and the code's signatures, but no function bodies, so the tests cannot run here. Put any stub in a new file or at the end of one."})
	}
	return Step{
		Role: TestAuthor, Task: t.Title, Blind: t.Blind, Class: b.Class, Rejections: t.Attempts.Red,
		Prompt: prompt.Prompt{Template: template, Sections: sections, Conversation: b.Conversation},
	}
}

func disputeBrief(reason string) string {
	if reason == "" {
		return ""
	}
	return reason + "\n\nIf the test is wrong, correct it. If it is right, change nothing and say why."
}

// judgeRed judges all of the author's work on the task at once, so that its own
// earlier tests are still its to revise, and only its to revise.
func (t *Task) judgeRed(ctx context.Context, r *Run, reply Reply) (j referee.Judgement, err error) {
	if reply.Failure != "" {
		Reject(&j, "the step failed: "+reply.Failure, "")
		return j, nil
	}
	claim := referee.Claim{Base: r.Pinned(TaskStart), Head: reply.After, Red: true, Unlock: t.Unlock, AllowFailing: true}
	if against := r.Pinned(t.Against); against != "" {
		tests, err := r.WithOnly(ctx, against, claim.Base, locked.IsTest)
		if err != nil {
			return j, err
		}
		if claim.Head, _, err = r.Workspace.Apply(ctx, claim.Base, reply.After, tests); err != nil {
			return j, err
		}
		claim.Base = against
	}
	if j, err = r.Judge(ctx, claim); err != nil {
		return j, err
	}
	if j.Verdict == referee.Rejected {
		if len(reply.Refused) > 0 {
			Reject(&j, "your changes to "+some(reply.Refused)+" do not fit the code that you cannot see, and were dropped", "Put stubs in a new file, or at the end of one.")
		}
		return j, nil
	}
	for _, test := range Failing(j.Report) {
		revised := slices.Contains(t.Targets, test.ID) || slices.Contains(j.Unlocked, test.File) && t.Dispute != ""
		if revised && !slices.Contains(j.Red, test.ID) {
			j.Red = append(j.Red, test.ID)
		}
	}
	switch {
	case len(j.Red) > 0:
		j.Verdict = Red
	case len(j.Vacuous) > 0 && !t.MayPass:
		Reject(&j, "the new tests pass already, so they prove nothing: "+some(j.Vacuous), "Write tests that fail until the task is done, and do not implement it.")
	case len(j.Vacuous)+len(j.Unlocked) == 0 && !t.MayPass && (t.TestsOnly || len(t.Targets) > 0 || len(Failing(j.Report)) == 0):
		Reject(&j, "no new test ran and failed", "Add tests where the runner finds them. If no test can show the task, say so with "+untestable+".")
	default:
		j.Verdict = referee.Unproven
	}
	return j, nil
}

// settle ends the author's turn, and tells the implementer how its dispute came out.
func (t *Task) settle(outcome string) {
	t.Findings = nil
	if t.Dispute != "" {
		t.Findings = []string{"You disputed a test: " + t.Dispute + "\n" + outcome + " It says: " + t.Notes}
	}
	t.Dispute = ""
}

// strengthen gives the author one turn at the mutants that its tests let live.
// The task is proved already, so tests that do not hold are only dropped.
func (t *Task) strengthen(ctx context.Context, r *Run, b Brief) (Phase, error) {
	step := t.authorStep(r, b, "test-strengthener")
	step.Blind = nil // The mutants show the code anyway.
	reply, err := r.Step(ctx, step)
	if t.Findings = nil; err != nil || reply.After == reply.Before {
		return Done, err
	}
	j, err := r.Judge(ctx, referee.Claim{Base: reply.Before, Head: reply.After, AllowFailing: true, MustPass: t.Targets, Holdout: t.Holdout, Assertions: b.Assertions})
	if err != nil {
		return "", err
	}
	if err := r.Rule(ctx, reply, t.Title+", stronger tests", j); err != nil || j.Verdict != referee.Rejected {
		return Done, err
	}
	return Done, r.Revert(ctx, reply)
}

// Unreadable returns the raw output of the test runs that left no report.
func Unreadable(report testrun.Report) string {
	var outputs []string
	for _, run := range report.Runs {
		if run.Unreadable {
			outputs = append(outputs, "$ "+run.Command+"\n"+run.Output)
		}
	}
	return strings.Join(outputs, "\n")
}
