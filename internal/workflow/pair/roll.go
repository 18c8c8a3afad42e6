package pair

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pear/internal/engine"
	"pear/internal/testrun"
)

// roll is the tests of a report that may be the feature's: those that ran, and
// did not pass before it began or were unlocked for it.
type roll []testrun.Test

func newRoll(report, origin testrun.Report, unlock []string) roll {
	before := origin.ByID()
	return slices.DeleteFunc(slices.Clone(report.Tests), func(t testrun.Test) bool {
		unlocked := slices.ContainsFunc(unlock, func(glob string) bool { return doublestar.MatchUnvalidated(glob, t.File) })
		return t.Status == testrun.Skipped || before[t.ID].Status == testrun.Passed && !unlocked
	})
}

// measure returns the roll of the tree as it is.
func (p *Pair) measure(ctx context.Context, r *engine.Run) (roll, error) {
	origin, err := r.Measure(ctx, r.Pinned(engine.Origin))
	if err != nil {
		return nil, err
	}
	report, err := r.Measure(ctx, r.Tree())
	return newRoll(report, origin, p.Unlock), err
}

// of returns the tests of some cases.
func (r roll) of(cases ...TestCase) []testrun.Test {
	return slices.DeleteFunc(slices.Clone(r), func(t testrun.Test) bool {
		return !slices.ContainsFunc(cases, func(c TestCase) bool { return names(c, t) })
	})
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
