package referee

import (
	"context"
	"fmt"
	"slices"
	"time"

	"pear/internal/config"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// How many planted faults the new version of a test must catch. Tests that lost or gained
// the same word add theirs up for that word. One will do once a test is well tried.
const (
	enoughCatches = 3
	ample         = 12 // so many faults make a test well tried, and no more are planted after so many catches
)

// comparison is the planting of faults under the old and new versions of some edited tests.
type comparison struct {
	*trial
	suite    config.Suite
	original workspace.Tree // the base's tests with the head's code
	timeout  time.Duration
	whole    bool // the edited tests fail without the others, so every run is of the whole suite
	open     []*edit
	queues   map[*edit][]*site // the faults still to try for each, likeliest first
	direct   map[*edit][]*site // those in what it names itself, or else all
	turns    map[*edit]int     // how often a fault was chosen for each
	tries    map[*edit]int     // how many it ran with
	crashed  map[*edit]bool    // whether it noticed a function that crashes
	places   map[int][]string  // from which each probe fired
	catches  map[string]int    // by part of an edit
}

// compareStrength finds out, within the budget, whether each edited test catches the faults that the base's version does.
func (t *trial) compareStrength(ctx context.Context) error {
	open := slices.DeleteFunc(slices.Clone(t.edits), func(e *edit) bool {
		kind, _ := t.kind(e)
		return kind != "" || e.approved && !t.ForPerson
	})
	if len(open) == 0 {
		return nil
	}
	original, err := t.ws.With(ctx, t.Head, t.originals)
	if err != nil {
		return err
	}
	budget, left := t.mutationBudget(), len(open)
	t.progress(fmt.Sprintf("Planting faults to compare %s with the base's, for %s at most", text.Count(len(open), "edited test"), budget))
	end := time.Now().Add(budget)
	for _, head := range t.headBySuite {
		c := comparison{
			trial: t, suite: head.suite, original: original, timeout: hangsAfter(head.took),
			direct: map[*edit][]*site{}, turns: map[*edit]int{}, tries: map[*edit]int{}, crashed: map[*edit]bool{}, catches: map[string]int{},
		}
		tests := head.ByID()
		c.open = slices.DeleteFunc(slices.Clone(open), func(e *edit) bool {
			return e.compared || len(e.now) == 0 && !covers(head.suite, e.Path) || len(e.now) > 0 && tests[e.now[0].ID].ID == ""
		})
		if !slices.ContainsFunc(c.open, func(e *edit) bool { return !e.idle() }) {
			continue
		}
		limited, cancel := context.WithTimeout(ctx, time.Until(end)*time.Duration(len(c.open))/time.Duration(left))
		left -= len(c.open)
		err := c.compare(limited)
		if spent := limited.Err() != nil; spent {
			err = ctx.Err()
		}
		cancel()
		if err != nil {
			return err
		}
	}
	for _, e := range open {
		e.compared = true
	}
	return nil
}

func hangsAfter(usual time.Duration) time.Duration { return 2*usual + 3*time.Second }

// parts lists what an edit is made of. Each part needs its evidence, from any test whose edit has it.
func (e *edit) parts() []string {
	if len(e.Gist) == 0 {
		return []string{e.Path}
	}
	return e.Gist
}

// caught returns how many faults vouch for the part of an edit that has the fewest.
func (c *comparison) caught(e *edit) int {
	return c.catches[slices.MinFunc(e.parts(), func(a, b string) int { return c.catches[a] - c.catches[b] })]
}

func (c *comparison) compare(ctx context.Context) (err error) {
	all := slices.Clone(c.open)
	c.open = slices.DeleteFunc(c.open, (*edit).idle)
	if err := c.checkAlone(ctx); err != nil {
		return err
	}
	if c.queues, err = c.findSites(ctx); err != nil {
		return err
	}
	defer func() {
		for _, e := range all {
			e.compared, e.shown, e.cutShort = true, c.isEnough(e), len(c.queues[e]) > 0
		}
	}()
	if err := c.compareChecks(ctx); err != nil {
		return err
	}
	for round := 1; ; round++ {
		c.open = slices.DeleteFunc(c.open, func(e *edit) bool {
			done := c.caught(e) >= ample && c.turns[e] > 0 || c.caught(e) >= enoughCatches && c.turns[e] >= ample
			return done || e.weaker != "" || len(c.queues[e]) == 0
		})
		if len(c.open) == 0 {
			return nil
		}
		// Two rounds in three are for the tests that still lack evidence.
		tried := slices.DeleteFunc(slices.Clone(c.open), func(e *edit) bool { return c.isEnough(e) && c.turns[e] > 0 })
		if len(tried) == 0 || round%3 == 0 {
			tried = c.open
		}
		next := slices.MinFunc(tried, func(a, b *edit) int { return c.turns[a] - c.turns[b] })
		c.turns[next]++
		if err := c.try(ctx, c.queues[next][0], tried); err != nil {
			return err
		}
	}
}

// isEnough reports whether the faults that were tried vouch for an edit. One that keeps its checks needs only to show that they
// still depend on the code. If no wrong result makes it fail, as with a test of types, crashes show that it still makes its calls.
func (c *comparison) isEnough(e *edit) bool {
	catches := c.caught(e)
	exhausted := !slices.ContainsFunc(c.queues[e], func(s *site) bool { return slices.Contains(c.direct[e], s) })
	wellTried := exhausted || c.tries[e] >= ample
	if catches > 0 {
		return catches >= enoughCatches || wellTried || e.KeepsChecks || e.Reading == locked.Extended || e.idle()
	}
	return exhausted && e.Reading == locked.Extended || wellTried && c.crashed[e] && !slices.ContainsFunc(c.queues[e], isCrash)
}

func isCrash(s *site) bool { return s.Crash }

// try plants one fault and runs the new versions of some tests.
// A fault that keeps a test from loading or ending says nothing of what that test checks.
func (c *comparison) try(ctx context.Context, s *site, edits []*edit) error {
	concerned := slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool { return !slices.Contains(c.queues[e], s) })
	now, err := c.plant(ctx, s.planted(), concerned)
	if err != nil {
		return err
	}
	noticed, results := c.caughtIn(now), now.ByID()
	counted := map[string]bool{}
	for _, e := range concerned {
		c.queues[e] = slices.DeleteFunc(c.queues[e], func(other *site) bool { return other == s })
		if !s.Crash && slices.ContainsFunc(e.now, func(test testrun.Test) bool { return results[test.ID].Status == testrun.Passed || noticed(test) }) {
			c.tries[e]++
		}
		if caught := e.weaker == "" && slices.ContainsFunc(e.now, noticed); caught && s.Crash {
			c.crashed[e] = true
		} else if caught {
			c.turns[e], c.queues[e] = max(c.turns[e], 1), slices.DeleteFunc(c.queues[e], isCrash)
			for _, part := range e.parts() {
				counted[part] = true
			}
			if c.caught(e) < enoughCatches-1 {
				c.queues[e] = nextBeside(c.queues[e], s)
			}
		}
	}
	for part := range counted {
		c.catches[part]++
	}
	return nil
}
