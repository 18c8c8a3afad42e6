package pair

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/task"
	"pear/internal/text"
)

// outline has the planner list the units and the test cases.
func (p *Pair) outline(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	types, err := p.types(ctx, r)
	if err != nil {
		return "", err
	}
	sections := []prompt.Section{types}
	if len(p.Outline.Units) > 0 {
		earlier, _ := json.Marshal(p.Outline) // Plain data always has a JSON form.
		sections = append(sections, prompt.Section{Title: "The outline so far; keep the names of what stays", Body: string(earlier)}, p.feedback())
	}
	var answer outlineAnswer
	if _, err := step.Take(ctx, r, step.Step{Role: step.Planner, Task: "Units and test cases", ReadOnly: true, Answer: &answer, Prompt: p.prompt(ctx, r, "outline", sections...)}); err != nil {
		return "", err
	}
	onward := cmp.Or(p.Return, typesGate)
	p.Feedback, p.Return = "", ""
	p.adopt(answer.Outline)
	return onward, cmp.Or(p.noteDepartures(ctx, r, answer.Departures), p.writeOutline(r))
}

type outlineAnswer struct {
	Outline
	Departures []string `json:"departures,omitempty" jsonschema:"each way in which the types depart from the design, in a sentence"`
}

// noteDepartures brings the design up to date with the types.
func (p *Pair) noteDepartures(ctx context.Context, r *engine.Run, departures []string) error {
	contents, err := r.Work.ReadText(ctx, p.file(r, designFile))
	design := text.Unmarked(contents)
	departures = slices.DeleteFunc(departures, func(d string) bool { return strings.Contains(design, text.Inline(d)) })
	if len(departures) == 0 || err != nil {
		return nil //nolint:nilerr // A design that the person has removed needs no update.
	}
	const heading = "\n## Changed when the types were written\n\n"
	if !strings.Contains(design, heading) {
		design += heading
	}
	r.Say("The types depart from the design, which now says so:\n%s", text.Bullets(departures))
	return r.Work.Write(ctx, task.Documents(r, map[string]string{p.document(designFile): design + text.Bullets(departures)}))
}

// adopt takes a new outline, and keeps the progress of all that stays the same.
func (p *Pair) adopt(o Outline) {
	o.Units = o.ordered()
	units, tests := map[string]*Unit{}, map[string]*Test{}
	for _, u := range o.Units {
		units[u.Name] = &Unit{Status: event.Pending}
		if i := p.Outline.unit(u.Name); i >= 0 {
			units[u.Name] = p.Units[p.Outline.Units[i].Name]
		}
	}
	for _, c := range o.Tests {
		tests[c.Name] = &Test{Status: event.Pending}
		if i := p.Outline.test(c.Name); i >= 0 {
			tests[c.Name] = p.Tests[p.Outline.Tests[i].Name]
		}
		if test := tests[c.Name]; test.Status != event.Pending && test.Behaviour != c.Behaviour {
			test.Status = event.NeedsReview
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Tests)) {
		if p.Tests[name].Status != event.Pending {
			p.Dropped = append(p.Dropped, name)
		}
	}
	p.Dropped = slices.DeleteFunc(p.Dropped, func(name string) bool { return o.test(name) >= 0 })
	p.Outline, p.Units, p.Tests = o, units, tests
}

func (p *Pair) testsGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	r.Preface(ctx, p.Outline.testList())
	return p.outlineGate(ctx, r, "the test cases", "the types", typesGate, orderGate)
}

func (p *Pair) orderGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	r.Preface(ctx, p.Outline.order())
	return p.outlineGate(ctx, r, "the order", "the test cases", testsGate, impactGate)
}

// outlineGate asks about one side of the outline. An edit of its file counts
// however the gate is answered, and is shown before it can be approved.
func (p *Pair) outlineGate(ctx context.Context, r *engine.Run, what, backTo string, before, after engine.Phase) (engine.Phase, error) {
	file := privatePath(r, outlineFile)
	answer, err := askApproval(ctx, r, "Approve "+what+"?", file, backTo)
	if err != nil {
		return "", err
	}
	edited, err := p.takeEdit(file)
	if err != nil && r.Options.Yes { // To ask again would only get the same answer.
		return "", fault.New(fault.Input, "your edit of %s was not taken: %w", r.Workspace.Display(file), err).
			Hint("Correct the file, or delete it to drop the edit, then `pear resume`.")
	}
	if err != nil && (answer.Choice == "approve" || answer.Choice == "edit") {
		r.WarnInPassing("Your edit of %s was not taken: %v\nCorrect the file, or delete it to drop the edit.", r.Workspace.Display(file), err)
		return p.Phase, nil
	}
	onward := p.Phase
	switch {
	case answer.Choice == "modify":
		p.hear(what, answer.Text)
		p.Return, onward = p.Phase, outline
	case answer.Choice == "back":
		onward = before
	case answer.Choice == "approve" && !edited:
		onward = after
	}
	return onward, p.writeOutline(r)
}
