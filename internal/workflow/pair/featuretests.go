package pair

import (
	"context"
	"slices"
	"strconv"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/task"
	"pear/internal/testrun"
)

// featureTests are the tests of a report that may be the feature's.
type featureTests []testrun.Test

// mayBeOwn returns a filter for the tests that ran, and did not pass before the feature began or were unlocked for it.
func (p *Pair) mayBeOwn(ctx context.Context, r *engine.Run) (func(testrun.Test) bool, error) {
	origin, err := r.Referee.Measure(ctx, r.Work.Pinned(engine.Origin))
	return newOrUnlocked(origin, p.Unlock.With(p.Proposal.Tests()...)), err
}

func newOrUnlocked(origin testrun.Report, unlock approval.Set) func(testrun.Test) bool {
	before, unlocked := origin.ByID(), task.Unlocked(origin, unlock)
	return func(t testrun.Test) bool {
		return t.Status != testrun.Skipped && (before[t.ID].Status != testrun.Passed || unlocked(t))
	}
}

func keep(tests []testrun.Test, own func(testrun.Test) bool) featureTests {
	return slices.DeleteFunc(slices.Clone(tests), func(t testrun.Test) bool { return !own(t) })
}

// measure returns the feature's tests in the tree as it is.
func (p *Pair) measure(ctx context.Context, r *engine.Run) (featureTests, error) {
	own, err := p.mayBeOwn(ctx, r)
	if err != nil {
		return nil, err
	}
	report, err := r.Referee.Measure(ctx, r.Work.Tree())
	return keep(report.Tests, own), err
}

// of returns the tests of some cases.
func (f featureTests) of(cases ...TestCase) []testrun.Test { return keep(f, namedAfter(cases...)) }

func namedAfter(cases ...TestCase) func(testrun.Test) bool {
	return func(t testrun.Test) bool {
		return slices.ContainsFunc(cases, func(c TestCase) bool { return t.NamedAfter(c.Name) })
	}
}

func failed(test testrun.Test) bool { return test.Status == testrun.Failed }

// criteria makes a criterion of each unit, and ties it to the tests that are named after its cases.
// While one unit or one fix is in hand, the other units are optional: their tests need only stay.
func (p *Pair) criteria(ctx context.Context, r *engine.Run) (criteria []referee.Criterion, err error) {
	origin, err := r.Referee.Measure(ctx, r.Work.Pinned(engine.Origin))
	if err != nil {
		return nil, err
	}
	own := newOrUnlocked(origin, p.Unlock.With(p.Proposal.Tests()...))
	older := keep(origin.Tests, func(t testrun.Test) bool { return !own(t) })
	written := p.cases(event.InProgress, event.AwaitingApproval, event.Approved)
	for _, u := range p.Outline.Units {
		c := referee.Criterion{Text: u.Name, Optional: p.Phase != bodies && u.Name != p.Subject}
		cases := slices.DeleteFunc(p.Outline.casesOf(u.Name), func(c TestCase) bool { return !slices.Contains(written, c) })
		for _, each := range cases {
			c.Tests = append(c.Tests, strconv.Quote(each.Name))
		}
		for _, test := range older.of(cases...) {
			c.Namesakes = append(c.Namesakes, test.ID)
		}
		if !p.eachUnitMustFail() {
			c.Reason = "it may only keep what works already"
		}
		if len(cases) > 0 {
			criteria = append(criteria, c)
		}
	}
	return criteria, nil
}

// eachUnitMustFail reports whether a unit's tests go back to their author if they all pass against
// its stub. That happens only once, since a unit may only keep what works already.
func (p *Pair) eachUnitMustFail() bool {
	return p.Task.Kind == task.TestsFirst && p.Task.Attempts.Red == 0
}
