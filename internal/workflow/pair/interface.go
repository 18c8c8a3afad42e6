package pair

import (
	"context"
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
	stubsTask = "Types and stubs"
	// stubsPin is the tree with the feature's types but no code, on which its
	// tests must fail. There is none once types change under finished code.
	stubsPin = "stubs"
)

// stubs has the architect write the types, and stubs that compile.
func (p *Pair) stubs(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if p.Rejections >= r.Config.Limits.MaxAttempts {
		return "", fault.New(fault.NotDone, "the types were rejected %d times", p.Rejections).Hint("`pear resume` tries again; a stronger --model may help.")
	}
	reply, err := r.Study(ctx, engine.Step{Role: architect, Task: stubsTask, Rejections: p.Rejections, Prompt: p.prompt(r, "architect", p.feedback())})
	if err != nil {
		return "", err
	}
	j, err := p.judgeStubs(ctx, r, reply)
	if err != nil {
		return "", err
	}
	if j.Verdict == referee.Rejected {
		findings, err := r.Refuse(ctx, reply, stubsTask, j)
		p.Rejections, p.Feedback = p.Rejections+1, prompt.List(findings)
		return stubs, err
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
	if reply.Failure == "" && len(changes) == 0 && len(p.Outline.Units) == 0 && !strings.Contains(reply.Text, "NO NEW TYPES") {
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
	if j.Verdict == referee.Rejected || reply.Failure == "" && p.hasBodies() {
		return j, nil
	}
	if j, err = r.JudgeStep(ctx, reply, referee.Claim{Red: true, Unlock: p.Unlock}); engine.Unreadable(j.Report) != "" && !r.Options.Yes {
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
		r.Preface(ctx, "The feature needs no new types.")
	} else if err := r.PrefaceDiff(ctx, stubsTask, engine.Origin, files...); err != nil {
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
