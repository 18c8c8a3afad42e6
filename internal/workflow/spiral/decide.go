package spiral

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/report"
	"pear/internal/text"
)

// decide is the pass gate. Left to itself, Pear accepts only an answer that has converged.
func (s *Spiral) decide(ctx context.Context, r *engine.Run) (_ engine.Phase, err error) {
	r.Preface(ctx, s.overview())
	pass, objections := s.pass(), s.objections()
	for _, check := range pass.Audit.Checks {
		if !check.Holds && !r.Answered(ctx) {
			r.Warn("The validator doubts %s: %s", text.Line(check.Check, 200), text.Line(check.Finding, 500))
		}
	}
	answer, standing := event.Answer{Choice: "accept"}, "converged"
	if len(objections) > 0 {
		answer.Choice, standing = "continue", "not converged"
	}
	if s.settings.pausesAt(passGate) {
		question := fmt.Sprintf("Pass %d gives %s, and has %s. What next?", pass.Number, text.Line(s.summary(*pass), 300), standing)
		if answer, err = r.Ask(ctx, event.Gate{Question: question, Choices: pass.choices(len(objections) == 0)}, answer.Choice); err != nil {
			return "", err
		}
	}
	if answer.Choice == "accept" {
		return accepting, nil
	}
	s.hear(answer.Text)
	if limit := cmp.Or(s.MaxPasses, r.Config.Spiral.MaxPasses); pass.Number >= limit {
		return s.giveUp(passGate, strings.Join(append([]string{fmt.Sprintf("the pass limit of %d was reached", limit)}, objections...), "\n  ")), nil
	}
	return s.nextPass(), nil
}

// overview is what a person needs to decide on the current pass.
func (s *Spiral) overview() string {
	pass := s.pass()
	return fmt.Sprintf("# Pass %d: %s\n\n%s\n%s\n%s\nSpent so far: %s.\n\nThe validator recommends: **%s**. %s\n",
		pass.Number, text.Inline(pass.Aim), s.answerTable(), s.standing(), pass.testTable(),
		report.Spending(pass.Spent), pass.Audit.Recommendation, text.Inline(pass.Audit.Reason))
}

// choices puts Pear's own first. Not even a person can accept work that the referee rejects.
func (p Pass) choices(converged bool) []event.Choice {
	accept := event.Choice{Name: "accept", Help: "write the answer and the report"}
	choices := []event.Choice{
		{Name: "continue", Help: "make another pass"},
		{Name: "redirect", Help: "make another pass, with your guidance", Asks: "What the next pass should do"},
	}
	if converged {
		choices = slices.Insert(choices, 0, accept)
	} else if len(p.Rejected) == 0 {
		choices = append(choices, accept)
	}
	return append(choices, engine.Quit)
}
