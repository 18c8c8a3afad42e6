package referee

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pear/internal/referee/faults"
	"pear/internal/referee/rewrite"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/text"
)

// This file plants faults that only a rewritten check can see, so that the test's other checks do not hide a loosened one.

const (
	examplesTried = 2  // statements stand for all that were rewritten in the same way
	mostAltered   = 80 // faults in single checks, for one suite
)

// rewritten is a statement that an edit replaced.
type rewritten struct {
	rewrite.Statement
	test *comparedTest
}

// compareChecks marks the tests in which a check was dropped, or misses a fault. Where an old statement and a new
// one share an expression, it gives that a wrong value in just those two: one more, one less, another text, object
// or error. A dropped check needs no fault, unless a new check has its names or says something new of its own.
func (c *comparison) compareChecks(tests []*comparedTest) {
	if c.outOfTime {
		return
	}
	var targets []faults.Target
	for _, t := range tests {
		targets = append(targets, faults.Target{Edit: t.number})
	}
	found := c.q.run(Experiment{Action: FindRewrites, Why: "Finding the checks that were rewritten", Suite: c.suite, Targets: targets}).Rewrites
	alike := map[string][]rewritten{}
	for i, t := range tests {
		c.confirmDropped(t, found[i].Dropped)
		for _, s := range found[i].Statements {
			alike[s.Pattern] = append(alike[s.Pattern], rewritten{s, t})
		}
	}
	// The rarest come first: one loosened check may stand among many that were converted alike.
	rarestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(alike[a]), len(alike[b])), cmp.Compare(a, b)) }
	for _, pattern := range slices.SortedFunc(maps.Keys(alike), rarestFirst) {
		c.compareAlike(alike[pattern])
	}
	if c.outOfTime {
		for _, t := range tests {
			t.planned = false // Even with no fault left to plant in the source, its comparison is not done.
		}
	}
}

// confirmDropped marks a test that dropped a check, unless the base's version passes with a crash in its place, and so never ran it.
func (c *comparison) confirmDropped(t *comparedTest, checks []rewrite.Span) {
	for _, check := range checks {
		if check.Found {
			x := c.experiment(c.original(), []*comparedTest{t}, oldCases)
			x.Patches = respell([]rewrite.Span{check}, syntax.Crash(check.Path))
			x.Fault = fmt.Sprintf("%s:%d: made a dropped check crash", check.Path, check.Line)
			report := index(c.run(x).Report)
			neverRan := slices.ContainsFunc(report.Tests, passed) && !slices.ContainsFunc(t.old, c.caughtIn(report))
			if neverRan || c.outOfTime {
				continue
			}
		}
		t.weaker = "nothing takes the place of `" + text.Line(check.Source, 60) + "`"
		return
	}
}

// compareAlike tries a few of the statements that were rewritten in one way. A miss counts against them all.
func (c *comparison) compareAlike(statements []rewritten) {
	statements = filter(statements, func(s rewritten) bool { return s.test.weaker == "" })
	for _, s := range statements[:min(len(statements), examplesTried)] {
		batch := wrongValues(s.Operands)
		for _, operand := range s.Operands {
			if c.altered >= mostAltered || c.outOfTime {
				return
			}
			c.alter(s.test, operand, batch)
			if weaker := s.test.weaker; weaker != "" {
				for _, other := range statements {
					other.test.weaker = weaker
				}
				return
			}
		}
	}
}

// alter gives an expression wrong values, in the old statement and in the new one, until the new one misses one.
func (c *comparison) alter(t *comparedTest, operand rewrite.Operand, batch batch) {
	if !isFound(operand) {
		return
	}
	at := operand.New[0]
	description := fmt.Sprintf("%s:%d: made `%s` give a wrong result", at.Path, at.Line, text.Line(at.Source, 40))
	for _, ways := range syntax.WrongValues(at.Path) {
		for _, way := range ways {
			c.altered++
			now := c.plant(planted{old: respell(operand.Old, way), now: respell(operand.New, way), description: description, batch: batch}, []*comparedTest{t})
			if t.weaker != "" {
				return
			}
			if every(now.Tests, func(test testrun.Test) bool { return test.Unreached }) {
				break // The expression has another type.
			}
		}
	}
}

func isFound(operand rewrite.Operand) bool {
	return every(slices.Concat(operand.Old, operand.New), func(s rewrite.Span) bool { return s.Found })
}

// wrongValues lists all the faults that alter may plant in some operands.
func wrongValues(operands []rewrite.Operand) (all batch) {
	for _, operand := range filter(operands, isFound) {
		for _, way := range slices.Concat(syntax.WrongValues(operand.New[0].Path)...) {
			all.add(respell(operand.Old, way), respell(operand.New, way))
		}
	}
	return all
}

// respell writes some code another way, in which VALUE stands for the code that was there.
func respell(spans []rewrite.Span, way string) (patches []faults.Patch) {
	for _, s := range spans {
		patches = append(patches, faults.Patch{Path: s.Path, Start: s.Start, End: s.Start + len(s.Source), Text: strings.Replace(way, "VALUE", s.Source, 1)})
	}
	return patches
}
