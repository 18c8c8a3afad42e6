package referee

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"pear/internal/checkout"
	"pear/internal/referee/rewrite"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file plants faults that only a rewritten check can see, so that the test's other checks do not hide a loosened one.

// examplesTried is how many statements stand for all that were rewritten in the same way.
const examplesTried = 2

// rewritten is a statement that an edit replaced.
type rewritten struct {
	rewrite.Statement
	edit *edit
}

// compareChecks marks the edits in which a check was dropped, or misses a fault. It leaves about half of the
// time for the faults in the source, since only those show that a test depends on the code.
func (c *comparison) compareChecks(ctx context.Context) error {
	end, _ := ctx.Deadline()
	half := time.Now().Add(time.Until(end) / 2)
	alike := map[string][]rewritten{}
	for _, e := range c.open {
		test := rewrite.Of(e.Edit)
		if err := c.confirmDropped(ctx, e, test.Dropped); err != nil {
			return err
		}
		for _, s := range test.Statements {
			alike[s.Pattern] = append(alike[s.Pattern], rewritten{s, e})
		}
	}
	// The rarest come first: one loosened check may stand among many that were converted alike.
	patterns := slices.Sorted(maps.Keys(alike))
	slices.SortStableFunc(patterns, func(a, b string) int { return cmp.Compare(len(alike[a]), len(alike[b])) })
	for _, pattern := range patterns {
		if err := c.compareAlike(ctx, alike[pattern], half); err != nil {
			return err
		}
	}
	return nil
}

// confirmDropped marks an edit that dropped a check, unless the base's version passes with a crash in its place, and so never ran it.
func (c *comparison) confirmDropped(ctx context.Context, e *edit, checks rewrite.Places) error {
	for _, check := range checks {
		files, err := c.respell(ctx, c.original, rewrite.Places{check}, syntax.Crash(check.Path()))
		if err != nil {
			return err
		}
		report, err := c.run(ctx, c.original, files, c.job([]*edit{e}, oldCases))
		if err != nil || files == nil || report.Count(testrun.Passed) == 0 || slices.ContainsFunc(e.old, c.caughtIn(report)) {
			e.weaker = "nothing takes the place of `" + text.Line(check.Source, 60) + "`"
			return err
		}
	}
	return nil
}

// compareAlike tries a few of the statements that were rewritten in one way. A miss counts against them all.
func (c *comparison) compareAlike(ctx context.Context, statements []rewritten, until time.Time) error {
	statements = slices.DeleteFunc(statements, func(s rewritten) bool { return s.edit.weaker != "" })
	for _, s := range statements[:min(len(statements), examplesTried)] {
		for _, operand := range s.Operands {
			if time.Now().After(until) {
				return nil
			}
			err := c.alter(ctx, s.edit, operand)
			if s.edit.weaker != "" {
				for _, other := range statements {
					other.edit.weaker = s.edit.weaker
				}
			}
			if err != nil || s.edit.weaker != "" {
				return err
			}
		}
	}
	return nil
}

// alter gives an expression wrong values, in the old statement and in the new one, until the new one misses one.
func (c *comparison) alter(ctx context.Context, e *edit, operand rewrite.Operand) (err error) {
	at := operand.New[0]
	f := planted{description: fmt.Sprintf("%s:%d: made `%s` give a wrong result", at.Path(), at.Line, text.Line(at.Source, 40))}
	for _, ways := range syntax.WrongValues(at.Path()) {
		for _, way := range ways {
			if f.old, err = c.respell(ctx, c.original, operand.Old, way); f.old == nil {
				return err
			}
			if f.now, err = c.respell(ctx, c.Head, operand.New, way); f.now == nil {
				return err
			}
			now, err := c.plant(ctx, f, []*edit{e})
			if err != nil || e.weaker != "" {
				return err
			} else if !slices.ContainsFunc(now.Tests, func(test testrun.Test) bool { return !test.Unreached }) {
				break // The expression has another type.
			}
		}
	}
	return nil
}

// respell returns the files of one version of the tests, with some of their code written another way. It is nil if that cannot be done.
func (c *comparison) respell(ctx context.Context, tree workspace.Tree, places rewrite.Places, way string) (checkout.Overlay, error) {
	files := checkout.Overlay{}
	for _, place := range places {
		source, err := c.ws.Read(ctx, tree, place.Path())
		if err != nil {
			return nil, err
		}
		if files[place.Path()] = places.Spell(place.Path(), source, way); files[place.Path()] == nil {
			return nil, nil
		}
	}
	return files, nil
}
