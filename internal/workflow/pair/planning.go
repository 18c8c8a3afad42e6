package pair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/task"
	"pear/internal/text"
)

const (
	designFile = "DESIGN.md"
	maxWords   = 500
)

func (p *Pair) questions(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	exchanges, err := step.Clarify(ctx, r, p.context(ctx, r)...)
	p.Conversation = append(p.Conversation, exchanges...)
	return design, err
}

// designAnswer is the planner's design, from which Pear writes DESIGN.md.
type designAnswer struct {
	Title      string   `json:"title" jsonschema:"the feature's name, in a few words"`
	Problem    string   `json:"problem"`
	Solution   string   `json:"solution" jsonschema:"the behaviour, as its users will see it"`
	Approach   string   `json:"technical_approach"`
	Scope      []string `json:"scope"`
	OutOfScope []string `json:"out_of_scope"`
}

func (d *designAnswer) Validate() error {
	if strings.TrimSpace(d.Title) == "" || strings.TrimSpace(d.Solution) == "" {
		return errors.New("the design needs a title and a solution")
	}
	if words := len(strings.Fields(d.markdown())); words >= maxWords {
		return fmt.Errorf("the design has %d words, and must stay under %d", words, maxWords)
	}
	return nil
}

func (d *designAnswer) markdown() string {
	return fmt.Sprintf("# %s\n\n## Problem\n\n%s\n\n## Solution\n\n%s\n\n## Technical approach\n\n%s\n\n## Scope\n\n%s\n## Out of scope\n\n%s",
		text.Inline(d.Title), strings.TrimSpace(d.Problem), strings.TrimSpace(d.Solution), strings.TrimSpace(d.Approach), prompt.List(d.Scope), prompt.List(d.OutOfScope))
}

func (p *Pair) design(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	var answer designAnswer
	if _, err := step.Take(ctx, r, step.Step{Survey: true, Role: step.Planner, Task: "The design", ReadOnly: true, Answer: &answer, Prompt: p.prompt(ctx, r, "design", p.feedback())}); err != nil {
		return "", err
	}
	p.Title, p.Feedback = text.Line(answer.Title, 80), ""
	return designGate, cmp.Or(r.Retitle(ctx, p.Title), r.Work.Write(ctx, task.Documents(r, map[string]string{p.document(designFile): answer.markdown()})))
}

func (p *Pair) designGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	file := p.file(r, designFile)
	contents, err := r.Work.ReadText(ctx, file)
	if err != nil {
		r.WarnInPassing("%v. The planner writes it again.", err)
		return design, nil
	}
	r.Preface(ctx, contents)
	answer, err := askApproval(ctx, r, "Approve the design in "+r.Workspace.Display(file)+"?", file, "your description")
	switch {
	case err != nil || answer.Choice == "edit":
		return designGate, err
	case answer.Choice == "modify":
		p.hear("the design", answer.Text)
		return design, nil
	case answer.Choice == "back":
		p.Conversation, p.Description = append(p.Conversation, "The person's earlier description: "+p.Description), ""
		return engine.Begin, nil
	case len(p.Outline.Units) > 0:
		return fitGate, nil
	}
	return stubs, nil
}

// fitGate follows a return to Planning, after which the interface may be out of date.
func (p *Pair) fitGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	answer, err := r.Ask(ctx, event.Gate{Question: "Do the types and tests still fit the design?", Choices: []event.Choice{
		{Name: "approve", Help: "they fit: keep them"},
		{Name: "modify", Help: "have the agent update them to match the design", Asks: "What no longer fits", Optional: true},
		back("the design"), engine.Quit,
	}}, "approve")
	switch answer.Choice {
	case "modify":
		p.hear("the interface", "The design has changed; bring the interface in line. "+answer.Text)
		return stubs, nil
	case "back":
		return designGate, nil
	}
	return typesGate, err
}
