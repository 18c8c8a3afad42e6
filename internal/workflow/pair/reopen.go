package pair

import (
	"context"
	"fmt"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/text"
)

// reopenGate is the way back from Testing: one unit, or one test.
func (p *Pair) reopenGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	answer, err := r.Ask(ctx, event.Gate{Question: "Go back to what?", Choices: []event.Choice{
		{Name: "stay", Help: "in Testing after all"},
		{Name: "unit", Help: "Implementation: reopen one unit", Asks: "The unit", Suggestions: p.Outline.unitNames()},
		{Name: "test", Help: "Interface: reopen one test", Asks: "The test", Suggestions: p.Outline.testNames()},
		engine.Quit,
	}}, "stay")
	switch {
	case err != nil || answer.Choice == "stay":
		return suite, err
	case answer.Choice == "unit" && known(ctx, r, "unit", answer.Text, p.Outline.unitNames()):
		p.Subject = p.Outline.Units[p.Outline.unit(answer.Text)].Name
		return reopenUnit, nil
	case answer.Choice == "test" && known(ctx, r, "test", answer.Text, p.Outline.testNames()):
		p.Subject = p.Outline.Tests[p.Outline.test(answer.Text)].Name
		return reopenTest, nil
	}
	return reopenGate, nil
}

func (p *Pair) reopenUnit(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	name, words, err := p.askAboutSubject(ctx, r, "What should change in "+p.Subject+"?")
	if words == "" {
		return suite, err
	}
	p.needsReview(name, words)
	return next, nil
}

func (p *Pair) reopenTest(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	r.Preface(ctx, "It checks now: "+text.Inline(p.Outline.Tests[p.Outline.test(p.Subject)].Behaviour))
	name, words, err := p.askAboutSubject(ctx, r, fmt.Sprintf("What should %q check?", p.Subject))
	if words == "" {
		return suite, err
	}
	return next, p.respecify(r, name, words)
}

// askAboutSubject lets go of the reopened unit or test, and returns it with the
// person's words about it. There are none if they change their mind.
func (p *Pair) askAboutSubject(ctx context.Context, r *engine.Run, question string) (subject, words string, err error) {
	answer, err := r.Ask(ctx, event.Gate{Question: question, Choices: []event.Choice{{Name: "answer", Asks: question}, back("Testing"), engine.Quit}}, "back")
	subject, p.Subject = p.Subject, ""
	if answer.Choice != "answer" {
		return subject, "", err
	}
	return subject, answer.Text, err
}

// respecify gives one test case a new description, for its author to follow.
func (p *Pair) respecify(r *engine.Run, name, behaviour string) error {
	c := &p.Outline.Tests[p.Outline.test(name)]
	c.Behaviour, p.Tests[c.Name].Status = behaviour, event.NeedsReview
	p.Conversation = append(p.Conversation, "The person reopened the test "+c.Name+": "+behaviour)
	return p.writeOutline(r)
}
