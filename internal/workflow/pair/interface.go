package pair

import (
	"context"
	"strings"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/step"
	"pear/internal/syntax"
	"pear/internal/task"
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
	if p.Rejections.Exhausted(r) {
		return "", fault.New(fault.NotDone, "the types were rejected %d times", p.Rejections.Spent).Hint("`pear resume` tries again; a stronger --model may help.")
	}
	o, err := p.Rejections.Try(ctx, r, task.Attempt{
		Step: step.Step{Role: architect, Task: stubsTask, Survey: true, Prompt: p.prompt(ctx, r, "architect", p.feedback())},
		Claim: func(ctx context.Context, reply engine.Reply) (referee.Claim, error) {
			return p.stubsClaim(ctx, r, reply)
		},
	})
	if err != nil || o.Result != task.Accepted {
		p.Feedback = prompt.List(o.Findings)
		return stubs, err
	}
	p.Rejections = task.Attempts{}
	if p.started() {
		return outline, nil
	}
	return outline, p.pinStubs(ctx, r)
}

func (p *Pair) stubsClaim(ctx context.Context, r *engine.Run, reply engine.Reply) (referee.Claim, error) {
	// The person is asked about a run that leaves no report when there are tests to run.
	claim := referee.Claim{Kind: referee.Scaffold, Unlock: p.Unlock, Waived: !r.Options.Yes}
	object := func(message, fix string) { claim.Faults = append(claim.Faults, referee.Fault(message, fix)) }
	changes, err := r.Workspace.Changes(ctx, reply.Before, reply.After)
	if len(changes) == 0 && len(p.Outline.Units) == 0 && !strings.Contains(reply.Text, "NO NEW TYPES") {
		object("no file was written", "Write the types and stubs in the project's files.")
	}
	for _, change := range changes {
		if project.IsTest(change.Path) {
			object(change.Path+" is a test, and tests come later, from another author", "Leave that file as it was.")
		} else if source, err := r.Workspace.ReadCode(ctx, reply.After, change.Path); err == nil && change.New.Regular() {
			if err := syntax.Check(change.Path, source); err != nil {
				object(change.Path+" has a syntax error: "+err.Error(), "")
			}
		}
	}
	// A changed signature breaks the feature's tests until their author follows it.
	if len(claim.Faults) > 0 || p.hasBodies() {
		claim.Kind = referee.Unrun
	}
	return claim, err
}

// pinStubs pins the tree as it is, less the feature's tests.
func (p *Pair) pinStubs(ctx context.Context, r *engine.Run) error {
	tree, err := r.Workspace.WithOnly(ctx, r.Work.Tree(), r.Work.Pinned(engine.Origin), project.IsTest)
	r.Work.Pin(stubsPin, tree)
	return err
}

func (p *Pair) typesGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	files, err := p.sourceFiles(ctx, r)
	if err != nil {
		return "", err
	}
	if len(files) == 0 {
		r.Preface(ctx, "The feature needs no new types.")
	} else if err := r.Work.ShowDiff(ctx, stubsTask, engine.Origin, files...); err != nil {
		return "", err
	}
	answer, err := askApproval(ctx, r, "Approve the types?", first(r, files), "Planning")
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
