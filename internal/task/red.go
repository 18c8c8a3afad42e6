package task

import (
	"cmp"
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/step"
)

// red has the test author write tests, sees them fail, and locks them.
func (t *Task) red(ctx context.Context, r *engine.Run, b Brief) (engine.Phase, error) {
	s, err := t.authorStep(ctx, r, b, "test-author")
	if err != nil {
		return "", err
	}
	var asCoverage bool
	t.Passing = nil
	o, err := t.try(ctx, r, Attempt{
		Step: s, Proposal: t.proposal(b),
		// An author that leaves disputed tests alone must leave them as they were locked.
		KeepIncomplete: t.Dispute == "",
		Unjudged: func(reply engine.Reply) bool {
			_, asks := reply.Signal(step.Question)
			_, untestable := t.untestable(reply, b)
			usesUnlock := untestable && t.changesOldTests(ctx, r, b, reply)
			return asks || len(reply.Lines(step.NotDone)) == 0 && (untestable && !usesUnlock || t.saysNothing(r, reply, b))
		},
		Claim: func(ctx context.Context, reply engine.Reply) (referee.Claim, error) {
			reason, untestable := t.untestable(reply, b)
			if !untestable {
				t.hear(reply, b)
				return t.redClaim(ctx, r, b, reply)
			}
			t.excuse(reply, b, reason)
			claim, err := t.redClaim(ctx, r, b, reply)
			claim.Kind = referee.TestUpdate
			return claim, err
		},
		Instead: func(ctx context.Context, claim referee.Claim, j referee.Judgement) (*referee.Claim, error) {
			if other := t.withUnrunSpecs(r, b, claim, j); other != nil {
				return other, nil
			}
			other, err := t.asCoverage(ctx, r, claim, j)
			asCoverage = other != nil
			return other, err
		},
	})
	j := o.Judgement
	if j.Criteria != nil {
		t.Criteria = j.Criteria
	}
	switch {
	case err != nil:
		return "", err
	case o.Result == Unjudged:
		return t.withoutNewTests(ctx, r, b, o.Reply)
	case o.Result != Accepted && j.Incomplete() && t.Dispute == "":
		t.HeldOut = append(t.HeldOut, namedFiles(o.Reply)...)
		return red, nil
	case o.Result != Accepted:
		return red, sayDropped(ctx, r, o.Reply, "none of its tests ran", func(file string) bool { return slices.Contains(j.NotRun, file) })
	case asCoverage:
		t.Passing = j.Vacuous
	}
	t.Targets, t.SentBack, t.HeldOut = t.targetsAfter(j, b), "", append(t.HeldOut, namedFiles(o.Reply)...)
	if r.Work.Pinned(t.Against) == "" {
		t.RedOn = r.Work.Tree()
	}
	t.Unlocked, t.Proposal.Waiting = append(t.Unlocked, j.Unlocked...), o.Waiting
	t.settle("The test author has revised the tests.")
	if err := cmp.Or(t.holdOut(ctx, r, j.Report), t.lock(ctx, r)); err != nil {
		return "", err
	}
	if !t.Kind.testsOnly() {
		return t.afterAuthor(r, b), nil
	}
	t.Verdict = j.Verdict
	return engine.Done, nil
}

// saysNothing reports whether the author has no tests and no word on the criteria that could be judged.
func (t *Task) saysNothing(r *engine.Run, reply engine.Reply, b Brief) bool {
	unjudged := reply.Before != r.Work.Pinned(lockedPin) && t.Dispute == "" || len(tiesIn(reply, b.Criteria)) > 0 || len(t.Ties) > 0 && t.Dispute == ""
	return reply.After == reply.Before && reply.Failure == "" && len(reply.Submodules) == 0 && !t.Kind.testsOnly() && !unjudged
}

// withoutNewTests acts on an author that asks a question, finds the task untestable, or changes nothing.
func (t *Task) withoutNewTests(ctx context.Context, r *engine.Run, b Brief, reply engine.Reply) (engine.Phase, error) {
	if asked, ok := reply.Signal(step.Question); ok {
		t.ask(r, asked)
		return red, r.Work.RollBack(ctx, reply.Before)
	}
	if reason, ok := t.untestable(reply, b); ok {
		return green, t.asRefactoring(ctx, r, b, reply, reason)
	}
	t.settle(leftAlone)
	if r.Work.Pinned(triedPin) == "" {
		return t.afterAuthor(r, b), nil // Tests that fail already must show the work.
	}
	return green, t.lock(ctx, r)
}

// asRefactoring acts on the author's word that no test can show the task.
func (t *Task) asRefactoring(ctx context.Context, r *engine.Run, b Brief, reply engine.Reply, reason string) error {
	r.Say("The test author says that no test can show this task: %s", reason)
	kept, err := t.keepPassingTests(ctx, r, reply)
	if err != nil {
		t.Unjudged = &reply
		return err
	}
	if !kept && t.SentBack != "reach" { // Tests that do not run the code may still check something.
		t.forgetTests()
		r.Work.Pin(lockedPin, r.Work.Pinned(Start))
	}
	t.excuse(reply, b, reason)
	t.Findings = nil
	if kept {
		return nil
	}
	if err := r.Work.RollBack(ctx, r.Work.Pinned(lockedPin)); err != nil {
		return err
	}
	return sayDropped(ctx, r, reply, "it was not seen to pass", project.IsTest)
}

func (t *Task) authorStep(ctx context.Context, r *engine.Run, b Brief, template string) (step.Step, error) {
	criteria := prompt.Section{Title: "The task's criteria"}
	if b.Unlisted {
		criteria.Body = numbered(b.Criteria)
	}
	if t.Blind != nil {
		b.Earlier.Diffs = nil
	}
	sections, err := t.sections(ctx, r, b, criteria,
		prompt.Section{Title: "Unlocked tests, which you may change", Body: t.unlockedBrief()},
		prompt.Section{Title: "The implementer disputes a test", Body: disputeBrief(t.Dispute)},
	)
	sections = append(sections, t.proposalSections(b)...)
	if t.Blind != nil {
		sections = append(sections, prompt.Section{Title: "Your folder", Body: "You work blind. This folder holds the tests, the manifests and the code's signatures, but no function bodies, so the tests cannot run here. Put any stub in a new file or at the end of one."})
	}
	return step.Step{
		Role: step.TestAuthor, Task: t.Title, Blind: t.Blind, Class: b.Class,
		Prompt: prompt.Prompt{Template: template, Sections: sections, Conversation: b.Conversation},
	}, err
}

func (t *Task) unlockedBrief() string {
	if t.updatesTests() {
		return prompt.List(t.Unlock.Names()) + "\nNo new test can show this task. Only change or remove these as it asks; they may fail until the implementer has changed the code."
	}
	return prompt.List(t.Unlock.Names())
}

func disputeBrief(reason string) string {
	if reason == "" {
		return ""
	}
	return reason + "\n\nIf the test is wrong, correct it; if it is older than this task, Pear then asks a person. If it is right, change nothing and say why."
}

// redClaim is about all of the author's work on the task at once, so that its own
// earlier tests are still its to revise, and only its to revise.
func (t *Task) redClaim(ctx context.Context, r *engine.Run, b Brief, reply engine.Reply) (referee.Claim, error) {
	claim := referee.Claim{
		Kind: t.authorsClaim(), Base: r.Work.Pinned(Start), Head: reply.After, Unlock: t.Unlock, Failing: referee.MayFail,
		SeenRed: t.Targets, Criteria: append(t.claimed(b), b.Tied...), Last: b.Last,
	}
	against := r.Work.Pinned(t.Against)
	if against == "" {
		return claim, nil
	}
	tests, err := r.Workspace.WithOnly(ctx, against, claim.Base, project.IsTest)
	if err == nil {
		claim.Head, _, err = r.Workspace.Apply(ctx, claim.Base, reply.After, tests)
	}
	claim.Base = against
	return claim, err
}

const leftAlone = "The test author left the tests as they are."

// settle ends the author's turn, and tells the implementer how its dispute came out.
func (t *Task) settle(outcome string) {
	t.Findings = nil
	if t.Dispute == doubtedTests { // The author's words may give their inputs away.
		t.Findings = []string{"Your work passed the visible tests, and failed held-out ones. " + outcome + " Make sure that it is right for any input."}
	} else if t.Dispute != "" {
		t.Findings = []string{"You disputed a test: " + t.Dispute + "\n" + outcome}
		if len(t.HeldOut) == 0 || outcome == leftAlone {
			t.Findings[0] += " It says: " + t.Notes
		}
	}
	t.Dispute = ""
}

// strengthen gives the author one turn at the mutants that its tests let live.
// The task is proved already, so tests that do not hold are only dropped.
func (t *Task) strengthen(ctx context.Context, r *engine.Run, b Brief) (engine.Phase, error) {
	s, err := t.authorStep(ctx, r, b, "test-strengthener")
	if err != nil {
		return "", err
	}
	s.Blind = nil // The mutants show the code anyway.
	once := Attempts{Red: t.Attempts.Red}
	_, err = once.Try(ctx, r, Attempt{
		Title: t.Title + ", stronger tests", Step: s,
		Unjudged: func(reply engine.Reply) bool { return reply.After == reply.Before },
		Claim: func(context.Context, engine.Reply) (referee.Claim, error) {
			return referee.Claim{Kind: referee.Harmless, MustPass: t.Targets, Holdout: t.Holdout, Assertions: b.Assertions}, nil
		},
	})
	t.Findings = nil
	return engine.Done, err
}
