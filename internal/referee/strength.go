package referee

import (
	"slices"
	"time"

	"pear/internal/config"
	"pear/internal/probe"
	"pear/internal/referee/faults"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/text"
)

// This file compares an edited test with the base's version by mutation testing. It plants one fault at a time in
// the code that the base's version runs. Wherever the new version passes with a fault, the base's must pass too.
//
// Missing no fault is not enough, since the faults may all lie where the test does not look. The new version must
// also catch some: see isEnough. A test is well tried once it has run with ample faults, or with all that lie in
// the functions it calls itself. Tests with the same edit pool their catches, so one edit made to fifty tests costs
// little more than one. The pool also vouches for that edit in a test that is skipped here, or fails in both versions.

// A comparison is bounded by these counts and not by time, so that a slow machine gives the same verdict.
const (
	// enoughCatches is how many planted faults the new version of a test must catch. Tests that lost
	// or gained the same word add theirs up for that word. One will do once a test is well tried.
	enoughCatches = 3
	ample         = faults.Ample
	// A suite gets so many faults, and so many more for each edit, up to a limit.
	baseFaults, faultsPerEdit, mostFaults = 4 * ample, 4, 150
)

// strength is how the new version of an edited test compares with the base's.
type strength struct {
	weaker    string // how it is, if it is
	shown     bool   // it caught enough faults
	outOfTime bool
}

func (s strength) effect(e *edit) effect {
	switch {
	case s.weaker != "":
		return effect{Weakened, s.weaker}
	case s.outOfTime:
		return effect{Uncompared, "the two versions were not compared, as checks.mutation_budget ran out"}
	case s.shown:
		return effect{Effect: Rewritten}
	case len(e.old) == 0:
		return effect{Weakened, "no test run reported the base's version, so nothing shows that it is as strong as before"}
	case e.idle():
		return effect{Weakened, "the base's version is skipped or fails here, so no run can show that it is as strong as before"}
	}
	return effect{Weakened, "too few planted faults were caught to show that it is as strong as before"}
}

// strength finds out whether each edited test whose two versions pass catches the faults that the base's version does.
func (q *inquiry) strength() map[*edit]strength {
	if q.known.strength != nil {
		return q.known.strength
	}
	open := filter(q.edits().list, func(e *edit) bool { return e.effect.Effect == "" && (q.ForPerson || !e.approved) })
	why := "Planting faults to compare " + text.Count(len(open), "edited test") + " with the base's"
	found := map[*edit]strength{}
	for _, s := range q.runs().suites {
		ids := setOf(idsOf(s.Report.Tests))
		own := filter(open, func(e *edit) bool {
			if _, done := found[e]; done {
				return false
			}
			return len(e.now) == 0 && Covers(s.Suite, e.Path) || len(e.now) > 0 && ids[e.now[0].ID]
		})
		if every(own, (*edit).idle) {
			continue
		}
		c := &comparison{q: q, suite: s.Suite, why: why, timeout: hangsAfter(s.took), catches: map[string]int{}}
		for _, test := range c.compare(own) {
			found[test.edit] = strength{weaker: test.weaker, shown: c.isEnough(test), outOfTime: c.outOfTime && !c.isDone(test)}
		}
	}
	for _, e := range open {
		if _, done := found[e]; !done {
			found[e] = strength{}
		}
	}
	q.known.strength = found
	return found
}

func hangsAfter(usual time.Duration) time.Duration { return 2*usual + 3*time.Second }

// comparison is the planting of faults under the old and new versions of one suite's edited tests.
type comparison struct {
	q       *inquiry
	suite   config.Suite
	why     string
	timeout time.Duration
	whole   bool             // the edited tests fail without the others, so every run is of the whole suite
	places  map[int][]string // from which each probe fired
	faults  []faults.Fault
	likely  batch          // those of them that most comparisons end within
	catches map[string]int // by part of an edit
	altered int            // how many single checks have had a fault

	outOfTime bool
}

// comparedTest is an edit under comparison. It names faults by their place in comparison.faults.
type comparedTest struct {
	*edit
	queue   []int // the faults still to try, likeliest first
	direct  []int // those in what it names itself, or else all
	endless bool  // it has more direct faults than the plan holds
	planned bool
	turns   int  // how often a fault was chosen for it
	tries   int  // how many it ran with
	crashed bool // it noticed a function that crashes
	weaker  string
}

func (c *comparison) compare(edits []*edit) (all []*comparedTest) {
	for _, e := range edits {
		all = append(all, &comparedTest{edit: e})
	}
	open := filter(all, func(t *comparedTest) bool { return !t.idle() })
	c.whole = !c.passAlone(open)
	c.plan(open)
	c.compareChecks(open)
	limit := min(baseFaults+faultsPerEdit*len(open), mostFaults)
	for round := 1; round <= limit && !c.outOfTime; round++ {
		if open = filter(open, func(t *comparedTest) bool { return !c.isDone(t) }); len(open) == 0 {
			break
		}
		// Two rounds in three are for the tests that still lack evidence.
		tried := filter(open, func(t *comparedTest) bool { return !c.isEnough(t) || t.turns == 0 })
		if len(tried) == 0 || round%3 == 0 {
			tried = open
		}
		next := slices.MinFunc(tried, func(a, b *comparedTest) int { return a.turns - b.turns })
		next.turns++
		c.try(next.queue[0], tried)
	}
	return all
}

// probing is the run that shows which statements the old versions of some tests reach.
func (c *comparison) probing(tests []*comparedTest) Experiment {
	x := c.experiment(c.original(), tests, oldCases)
	x.Probes, x.Timeout = InStatements, 0 // Everything is compiled anew.
	for _, t := range tests {
		x.Targets = append(x.Targets, faults.Target{Edit: t.number})
	}
	return x
}

// plan finds the faults for each test. Probes say what its old version runs where they work, and names where they do not.
func (c *comparison) plan(tests []*comparedTest) {
	x := c.probing(tests)
	watched := c.run(x)
	if c.outOfTime {
		return
	}
	if len(watched.Probed) > 0 && slices.ContainsFunc(watched.Report.Tests, passed) {
		c.timeout = hangsAfter(watched.Took) // A run with a fault compiles and runs no more than this one.
		if len(watched.Reached[probe.Loaded]) > 0 {
			c.places = watched.Reached
		}
	}
	targets := slices.Clone(x.Targets)
	for i, t := range tests {
		targets[i].Reached = c.reachedBy(t.edit)
	}
	plan := c.q.run(Experiment{Action: FindFaults, Why: "Finding faults to plant, which the edited tests must catch", Suite: c.suite, Targets: targets, After: c.q.runs().head.Tests}).Plan
	c.faults = plan.Faults
	var likely []int
	for i, t := range tests {
		t.queue, t.direct, t.endless, t.planned = slices.Clone(plan.Queues[i].All), plan.Queues[i].Direct, plan.Queues[i].More, true
		likely = append(likely, t.queue[:min(len(t.queue), 2*ample)]...)
	}
	slices.Sort(likely)
	for _, number := range slices.Compact(likely) {
		c.likely.add([]faults.Patch{c.faults[number].InOriginal}, []faults.Patch{c.faults[number].Patch})
	}
}

// reachedBy returns the probes that an edit's tests may have fired, or nil if that is not known. Each has the
// distance to add to its faults: code that ran for no known test, as while modules load, comes after what they ran.
func (c *comparison) reachedBy(e *edit) map[int]int {
	if c.places == nil {
		return nil
	}
	others := c.q.placesApartFrom(e.old)
	isOwn := func(place string) bool {
		other, known := others[place]
		return known && !other
	}
	reached, outside := map[int]int{}, 0
	for number, from := range c.places {
		if number != probe.Loaded && slices.ContainsFunc(from, isOwn) {
			reached[number], outside = 0, faults.Farthest
		}
	}
	for number, from := range c.places {
		if _, own := reached[number]; !own && !every(from, func(place string) bool { return others[place] }) {
			reached[number] = outside
		}
	}
	return reached
}

// parts lists what an edit is made of. Each part needs its evidence, from any test whose edit has it.
func (e *edit) parts() []string {
	if len(e.Gist) == 0 {
		return []string{e.Path}
	}
	return e.Gist
}

// caught returns how many faults vouch for the part of an edit that has the fewest.
func (c *comparison) caught(t *comparedTest) int {
	return c.catches[slices.MinFunc(t.parts(), func(a, b string) int { return c.catches[a] - c.catches[b] })]
}

// isDone reports whether no more faults need be planted for a test.
func (c *comparison) isDone(t *comparedTest) bool {
	if t.weaker != "" || t.planned && len(t.queue) == 0 {
		return true
	}
	caught := c.caught(t)
	return caught >= ample && t.turns > 0 || caught >= enoughCatches && t.turns >= ample
}

// isEnough reports whether the faults that were tried vouch for an edit. One that keeps its checks needs only to show that they
// still depend on the code. If no wrong result makes it fail, as with a test of types, crashes show that it still makes its calls.
func (c *comparison) isEnough(t *comparedTest) bool {
	exhausted := !t.endless && !slices.ContainsFunc(t.queue, func(n int) bool { return slices.Contains(t.direct, n) })
	wellTried := exhausted || t.tries >= ample
	onlyAdds := t.Reading == locked.Extended
	switch caught := c.caught(t); {
	case caught >= enoughCatches:
		return true
	case caught > 0:
		return wellTried || t.KeepsChecks || onlyAdds || t.idle()
	case onlyAdds && exhausted:
		return true
	}
	return wellTried && t.crashed && !slices.ContainsFunc(t.queue, c.isCrash)
}

func (c *comparison) isCrash(fault int) bool { return c.faults[fault].Crash }

// try plants one fault and runs the new versions of the tests that may catch it.
// A fault that keeps a test from loading or ending says nothing of what that test checks.
func (c *comparison) try(number int, tests []*comparedTest) {
	fault := c.faults[number]
	concerned := filter(tests, func(t *comparedTest) bool { return slices.Contains(t.queue, number) })
	now := c.plant(planted{old: []faults.Patch{fault.InOriginal}, now: []faults.Patch{fault.Patch}, probe: fault.Probe, description: fault.String(), batch: c.likely}, concerned)
	if c.outOfTime {
		return
	}
	noticed := c.caughtIn(now)
	counted := map[string]bool{}
	for _, t := range concerned {
		t.queue = slices.DeleteFunc(t.queue, func(other int) bool { return other == number })
		ranWithIt := slices.ContainsFunc(t.now, func(test testrun.Test) bool { return now.status(test.ID) == testrun.Passed || noticed(test) })
		if ranWithIt && !fault.Crash {
			t.tries++
		}
		switch {
		case t.weaker != "", !slices.ContainsFunc(t.now, noticed):
		case fault.Crash:
			t.crashed = true
		default:
			for _, part := range t.parts() {
				counted[part] = true
			}
			c.followUp(t, fault)
		}
	}
	for part := range counted {
		c.catches[part]++
	}
}

// followUp chooses what comes after a fault that a test caught: no crash, and while
// catches are few, another fault in the same declaration, since the test depends on that.
func (c *comparison) followUp(t *comparedTest, caught faults.Fault) {
	t.turns = max(t.turns, 1)
	t.queue = slices.DeleteFunc(t.queue, c.isCrash)
	if c.caught(t) >= enoughCatches-1 {
		return
	}
	if i := slices.IndexFunc(t.queue, func(n int) bool { return c.faults[n].Declaration == caught.Declaration }); i >= 0 {
		t.queue = slices.Concat(t.queue[i:i+1], t.queue[:i], t.queue[i+1:])
	}
}
