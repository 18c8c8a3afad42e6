package pair

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/prompt"
	"pear/internal/referee"
)

// bodies has the blind author write the tests, and Pear see them fail.
func (p *Pair) bodies(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	wanted := p.cases(event.InProgress)
	job := "Write one test for each of these approved cases, or bring it up to date with the types and with its description. Name it after the case, " +
		"in the language's spelling (\"rounds half up\" is TestRoundsHalfUp in Go). The stubs exist already.\n\n" + describe(wanted)
	job += "\nThe units are the criteria, and the names of their cases tie them to the tests, so no COVERS lines are needed. In a held-out file, use the same names, inside a group or as subtests.\n"
	if len(p.Dropped) > 0 {
		job += "\nRemove the tests of these cases, which the person dropped:\n\n" + prompt.List(p.Dropped)
	}
	if len(p.Unlock) > 0 {
		job += "\nBring the unlocked tests in line with the design and the types, where they no longer fit.\n"
	}
	onward, err := p.work(ctx, r, job, lockGate)
	if onward == lockGate {
		p.mark(wanted, event.AwaitingApproval)
		p.Red, p.Dropped = slices.Compact(slices.Sorted(slices.Values(append(p.Red, p.Task.Targets...)))), nil
	}
	return onward, err
}

func (p *Pair) lockGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	question := "Lock these tests? The implementer cannot change them."
	if p.Task.Verdict == referee.Red {
		question = fmt.Sprintf("Lock these tests? Pear saw %d fail; the implementer cannot change them.", len(p.Task.Targets))
	}
	answer, err := p.review(ctx, r, true, question)
	written := p.cases(event.AwaitingApproval)
	switch answer.Choice {
	case "approve":
		p.mark(written, event.Approved)
		return next, p.reopenFailingUnits(ctx, r)
	case "modify":
		p.mark(written, event.InProgress)
		p.Task.Revise(answer.Text)
		return bodies, nil
	case "back":
		return p.backToInterface(ctx, r)
	}
	return lockGate, err
}

// reopenFailingUnits sends approved units back if rewritten tests now fail them.
// Code written first meets its tests in the Testing phase instead.
func (p *Pair) reopenFailingUnits(ctx context.Context, r *engine.Run) error {
	if !p.started() || p.CodeFirst {
		return nil
	}
	tests, err := p.measure(ctx, r)
	for _, u := range p.Outline.Units {
		if slices.ContainsFunc(tests.of(p.Outline.casesOf(u.Name)...), failed) && p.Units[u.Name].Status == event.Approved {
			p.needsReview(u.Name, "Its tests have changed.")
		}
	}
	return err
}

// cases lists the test cases that have one of the statuses.
func (p *Pair) cases(statuses ...event.Status) []TestCase {
	return slices.DeleteFunc(slices.Clone(p.Outline.Tests), func(c TestCase) bool { return !slices.Contains(statuses, p.Tests[c.Name].Status) })
}

func (p *Pair) mark(cases []TestCase, status event.Status) {
	for _, c := range cases {
		p.Tests[c.Name] = &Test{Status: status, Behaviour: c.Behaviour}
	}
}

func (p *Pair) hasBodies() bool {
	return len(p.cases(event.Pending)) < len(p.Outline.Tests) || len(p.Dropped) > 0
}
