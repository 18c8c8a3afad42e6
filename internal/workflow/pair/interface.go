package pair

import (
	"context"
	"errors"
	"strings"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/syntax"
)

const (
	architect = "architect"
	// stubsPin is the tree with the feature's types but no code, on which its
	// tests must fail. There is none once types change under finished code.
	stubsPin = "stubs"
)

// stubs has the architect write the types, and stubs that compile.
func (p *Pair) stubs(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if p.Rejections >= r.Config.Limits.MaxAttempts {
		return "", fault.New(fault.NotDone, "the types were rejected %d times", p.Rejections).Hint("`pear resume` tries again; a stronger --model may help.")
	}
	survey, err := r.Survey(ctx)
	if err != nil {
		return "", err
	}
	reply, err := r.Step(ctx, engine.Step{Role: architect, Task: "Types and stubs", Rejections: p.Rejections, Prompt: prompt.Prompt{
		Template: "architect", Sections: append(survey, p.context(r, p.feedback())...), Conversation: p.Conversation,
	}})
	if err != nil {
		return "", err
	}
	j, err := p.judgeStubs(ctx, r, reply)
	if err != nil {
		return "", err
	}
	if j.Verdict == referee.Rejected {
		p.Rejections++
		p.Feedback = "Your last attempt was rolled back:\n" + prompt.List(engine.Describe(j.Findings))
		return stubs, errors.Join(r.Rule(ctx, reply, "Types and stubs", j), r.Revert(ctx, reply))
	}
	if p.Rejections = 0; p.started() {
		return outline, nil
	}
	return outline, p.pinStubs(ctx, r)
}

func (p *Pair) judgeStubs(ctx context.Context, r *engine.Run, reply engine.Reply) (j referee.Judgement, err error) {
	changes, err := r.Workspace.Changes(ctx, reply.Before, reply.After)
	if err != nil {
		return j, err
	}
	if reply.Failure != "" {
		engine.Reject(&j, "the step failed: "+reply.Failure, "")
	} else if len(changes) == 0 && len(p.Outline.Units) == 0 && !strings.Contains(reply.Text, "NO NEW TYPES") {
		engine.Reject(&j, "no file was written", "Write the types and stubs in the project's files.")
	}
	for _, change := range changes {
		if locked.IsTest(change.Path) {
			engine.Reject(&j, change.Path+" is a test, and tests come later, from another author", "Leave it as it was.")
		} else if source, err := r.Workspace.Read(ctx, reply.After, change.Path); err == nil && change.New.Regular() {
			if err := syntax.Check(change.Path, source); err != nil {
				engine.Reject(&j, change.Path+" has a syntax error: "+err.Error(), "")
			}
		}
	}
	// A changed signature breaks the feature's tests until their author follows it.
	if j.Verdict == referee.Rejected || p.hasBodies() {
		return j, nil
	}
	if j, err = r.Judge(ctx, referee.Claim{Base: reply.Before, Head: reply.After, Red: true, AllowFailing: true}); engine.Unreadable(j.Report) != "" && !r.Options.Yes {
		j.Verdict = referee.Unproven // The person is asked about that when there are tests to run.
	}
	return j, err
}

// pinStubs pins the tree as it is, less the feature's tests.
func (p *Pair) pinStubs(ctx context.Context, r *engine.Run) error {
	tree, err := r.WithOnly(ctx, r.Tree(), r.Pinned(engine.Origin), locked.IsTest)
	r.Pin(stubsPin, tree)
	return err
}

func (p *Pair) typesGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	files, err := p.sourceFiles(ctx, r)
	if err != nil {
		return "", err
	}
	if len(files) == 0 {
		present(ctx, r, "The feature needs no new types.")
	} else if err := showDiff(ctx, r, "Types and stubs", engine.Origin, files...); err != nil {
		return "", err
	}
	answer, err := approval(ctx, r, "Approve the types?", first(r, files), "Planning")
	switch answer.Choice {
	case "approve":
		if !p.started() {
			err = p.pinStubs(ctx, r) // With the person's edits.
		}
		return testsGate, err
	case "modify":
		p.hear("the types", answer.Text)
		return stubs, nil
	case "back":
		return designGate, nil
	}
	return typesGate, err
}
