package pair

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/testrun"
)

// featureTests are the tests of a report that may be the feature's.
type featureTests []testrun.Test

// mayBeOwn returns a filter for the tests that ran, and did not pass before the feature began or were unlocked for it.
func (p *Pair) mayBeOwn(ctx context.Context, r *engine.Run) (func(testrun.Test) bool, error) {
	origin, err := r.Referee.Measure(ctx, r.Work.Pinned(engine.Origin))
	return newOrUnlocked(origin, p.Unlock), err
}

func newOrUnlocked(origin testrun.Report, unlock approval.Set) func(testrun.Test) bool {
	before := origin.ByID()
	names := map[string][]string{}
	for _, t := range origin.Tests {
		names[t.File] = append(names[t.File], approval.FullName(t.Name))
	}
	return func(t testrun.Test) bool {
		unlocked := unlock.Frees(t.File) || unlock.Picks(t.File, approval.FullName(t.Name), names[t.File])
		return t.Status != testrun.Skipped && (before[t.ID].Status != testrun.Passed || unlocked)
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
		return slices.ContainsFunc(cases, func(c TestCase) bool { return names(c, t) })
	}
}

// levels parts a test's name from those of its groups, subtests and parameters.
var levels = regexp.MustCompile(` > |/|::|\[|\.`)

// names reports whether a test, or a group around it, is named after a case.
func names(c TestCase, test testrun.Test) bool {
	parts, wanted := levels.Split(test.Name, -1), key(c.Name)
	for i := range parts {
		for j := i + 1; j <= len(parts); j++ { // The case's name may hold a separator itself.
			if key(strings.Join(parts[i:j], " ")) == wanted {
				return true
			}
		}
	}
	return false
}

func failed(test testrun.Test) bool { return test.Status == testrun.Failed }
