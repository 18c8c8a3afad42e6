package pair

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/text"
)

// unit has the implementer write one unit.
func (p *Pair) unit(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	spec := p.Outline.Units[p.Outline.unit(p.Subject)]
	job := fmt.Sprintf("Implement the unit %s (%s), and leave the other stubs as they are.\n\n%s\n\nIts behaviour:\n\n%s",
		spec.Name, cmp.Or(strings.Join(spec.Symbols, ", "), "see the types"), spec.Description, describe(p.Outline.casesOf(spec.Name)))
	onward, err := p.work(ctx, r, job, unitGate)
	if onward == unitGate {
		p.Units[spec.Name].Unproven = p.Task.Verdict == referee.Unproven && p.hasBodies()
		p.Units[spec.Name].Status, p.Judged = event.AwaitingApproval, r.Work.Tree()
	}
	return onward, err
}

func (p *Pair) unitGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	standing, err := p.standing(ctx, r)
	if err != nil {
		return "", err
	}
	answer, err := p.review(ctx, r, false, "Approve "+p.Subject+"? "+standing, event.Choice{Name: "approve-all", Help: "and all remaining units that the referee accepts"})
	if err = cmp.Or(err, p.noteUses(ctx, r)); err != nil {
		return "", err
	}
	u := p.Units[p.Subject]
	switch answer.Choice {
	case "edit":
		return unitGate, nil
	case "modify":
		u.Status = event.InProgress
		p.Task.Revise(answer.Text)
		return unit, nil
	case "back":
		return p.backToInterface(ctx, r)
	}
	u.Status, u.Note, p.Subject, p.ApproveAll = event.Approved, "", "", p.ApproveAll || answer.Choice == "approve-all"
	return next, nil
}

// standing says what the tests show of the unit in hand, which the person may have edited since its verdict.
func (p *Pair) standing(ctx context.Context, r *engine.Run) (_ string, err error) {
	var tests featureTests
	if r.Work.Tree() != p.Judged {
		tests, err = p.measure(ctx, r)
	}
	switch {
	case slices.ContainsFunc(tests.of(p.Outline.casesOf(p.Subject)...), failed):
		return "Since your edit, its tests fail.", err
	case len(p.Task.Turned) > 0:
		return fmt.Sprintf("It is %s: %s turned green.", p.Task.Verdict, text.Count(len(p.Task.Turned), "test")), err
	case p.Task.Verdict == referee.Verified:
		return "Its tests pass.", err
	}
	return "It is unproven: no test shows it.", err
}

// targets lists the tests that can prove a unit: those of its own that fail, or were seen to.
func (p *Pair) targets(tests featureTests, unit string) (ids []string) {
	for _, test := range tests.of(p.Outline.casesOf(unit)...) {
		if failed(test) || slices.Contains(p.Red, test.ID) {
			ids = append(ids, test.ID)
		}
	}
	return ids
}
