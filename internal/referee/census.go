package referee

import (
	"slices"
	"strings"

	"pear/internal/referee/locked"
	"pear/internal/testrun"
)

const (
	allowFailingHint = "To let what failed at the base go on failing, use --allow-failing."
	changeTheCode    = "Change the code, not the test, until it passes."
)

// census compares the tests at the base with those now.
type census struct {
	q *inquiry
	pairing
	base, head tests
	must       map[string]bool // see Claim.MustPass
	parents    map[string]bool // tests whose failure a subtest's explains
	// dataFreed says that an approved change reaches tests in other files.
	dataFreed bool
}

func (q *inquiry) census() *census {
	if q.known.census != nil {
		return q.known.census
	}
	base, head := q.runs().base, q.runs().head
	c := &census{q: q, pairing: q.pair(head, q.edits()), base: base, head: head, must: setOf(q.MustPass), parents: map[string]bool{}}
	for _, path := range q.edits().unlocked {
		there := func(test testrun.Test) bool { return test.File == path }
		if !slices.ContainsFunc(base.Tests, there) && !slices.ContainsFunc(head.Tests, there) {
			c.dataFreed = true
		}
	}
	for _, test := range filter(head.Tests, failed) {
		if i := strings.LastIndexByte(test.ID, '/'); test.Family != "" && i >= len(test.Family) {
			c.parents[test.ID[:i]] = true
		}
	}
	q.known.census = c
	return c
}

// checkCensus demands that every test which ought to pass was seen to pass.
func checkCensus(q *inquiry) []Finding {
	if q.waived() {
		return nil
	}
	c := q.census()
	findings := c.breaks()
	newlySkipped := c.newlySkipped()
	for _, test := range c.head.Tests {
		switch {
		case !c.counts(test), passed(test):
		case failed(test):
			findings = append(findings, c.failure(test)...)
		default:
			findings = append(findings, c.skip(test, newlySkipped[test.ID])...)
		}
	}
	return slices.Concat(findings, c.absences(rejects(findings)), c.silenced())
}

// counts reports whether a test speaks for itself. For one that a break kept back, the break does.
func (c *census) counts(test testrun.Test) bool {
	return !test.Unreached || !broken(c.head.Report, test.File)
}

func (c *census) isNew(test testrun.Test) bool {
	return !c.before.has(test.ID)
}

func (c *census) mustPass(test testrun.Test) bool {
	return c.must[test.ID] || c.must[c.before.get(test.ID).ID]
}

func (c *census) breaks() (findings []Finding) {
	said := map[string]bool{}
	for _, run := range c.head.Runs {
		if run.Opaque() && len(run.Breaks) == 0 {
			findings = append(findings, Finding{
				Check: censusCheck, Path: run.Dir, Message: "`" + run.Command + "` passes, but Pear does not know its runner, and cannot see which tests ran",
				Fix: "If it can write JUnit XML, say so under [[tests.suite]] in .pear/config.toml; docs/runners.md shows how.",
			}.as(warning))
		}
		for _, b := range run.Breaks {
			f := Finding{Check: censusCheck, Path: b.Path, Message: "the " + run.Runner + " tests " + b.Problem}
			switch {
			case c.q.demands.mayBreak && slices.ContainsFunc(c.q.edits().unlocked, b.Covers):
			case c.q.demands.authors && b.Problem == testrun.Unprepared && len(c.head.Failing()) > 0: // The command's check says whose fault that is.
			case c.tolerates(b):
				f.Message += ", as at the base"
				findings = append(findings, f.as(warning))
			case b.Output == "" || !said[b.Output]: // One error breaks every package that imports it.
				said[b.Output], f.Detail = true, b.Output
				findings = append(findings, c.withAdvice(f, b))
			}
		}
	}
	return findings
}

// tolerates reports whether a break may stay, as the base had it and the step need not mend it.
func (c *census) tolerates(b testrun.Break) bool {
	q := c.q
	if !c.base.BrokeLike(b) || q.Failing == MustMend && !q.demands.authors {
		return false
	}
	if q.demands.authors && q.changed(b.Path) {
		return false
	}
	return !slices.ContainsFunc(c.head.Tests, func(test testrun.Test) bool {
		return test.Unreached && b.Covers(test.File) && (c.must[test.ID] || c.isNew(test))
	})
}

func (c *census) withAdvice(f Finding, b testrun.Break) Finding {
	switch {
	case c.q.demands.authors:
		f.Fix = "New tests must load and then fail: add stubs for what they call."
	case !c.base.BrokeLike(b):
		f.Fix = "Every test must load and run to its end."
	default:
		f.cause = theBase
		f.Fix = "It is the same at the base, without the change. If the code is not at fault, install the project's dependencies, or say how its tests run under [[tests.suite]]."
		if c.q.ForPerson {
			f.Fix += " " + allowFailingHint
		}
	}
	return f
}

func (c *census) failure(test testrun.Test) []Finding {
	q, was := c.q, c.before.get(test.ID)
	var f Finding
	switch {
	case c.mustPass(test):
		f = about(test, "still fails", changeTheCode)
	case c.parents[test.ID] && strings.TrimSpace(test.Output) == "" && (failed(was) || c.isNew(test)):
		return nil
	case q.demands.authors && (!passed(was) || c.authorChanged(test)):
		return nil
	case failed(was) && q.Failing != MustMend:
		if q.howItDiffers(test, was) != "" {
			return nil // See checkFailures.
		}
		test.Output = ""
		f = about(test, "fails, as it did at the base", "").as(warning)
	case failed(was) && q.ForPerson:
		f = about(test, "still fails, as it did at the base", allowFailingHint).by(theBase)
	case failed(was):
		f = about(test, "still fails", changeTheCode).by(theBase)
	case passed(was) && q.demands.authors:
		f = about(test, "passed at the base, and fails now", "Your tests or stubs must not disturb it.")
	case passed(was) && q.ForPerson:
		f = about(test, "passed at the base, and fails now", "")
	case passed(was):
		f = about(test, "passed at the base, and fails now", changeTheCode)
	default:
		f = about(test, "fails", "Make it pass.")
	}
	return []Finding{f}
}

// authorChanged reports whether a test may fail because its author changed it, or its data.
func (c *census) authorChanged(test testrun.Test) bool {
	if edit := c.q.edits().of(test); edit != nil && edit.Reading != locked.Same {
		return true
	}
	return c.dataFreed || c.q.frees(test.File)
}

// newlySkipped returns the IDs of the tests that the change itself skips, wherever they run.
func (c *census) newlySkipped() map[string]bool {
	tests := filter(c.head.Tests, func(test testrun.Test) bool { return skipped(test) && c.base.status(test.ID) != testrun.Skipped })
	if len(tests) == 0 {
		return nil
	}
	return setOf(c.q.run(Experiment{Action: FindSkips, Why: "Looking for tests that the change skips", After: tests}).IDs)
}

func (c *census) skip(test testrun.Test, outright bool) []Finding {
	q, was, must := c.q, c.before.get(test.ID), c.mustPass(test)
	ranBefore := !c.isNew(test) && !was.Unreached
	// A step's unlock that changed no old test does not last to the end of the run.
	freed := slices.Contains(q.edits().unlocked, test.File) || q.demands.everything && q.frees(test.File)
	var f Finding
	switch {
	case !must && skipped(was):
		return nil
	case !must && !c.isNew(test) && q.edits().of(test) != nil: // The edit is the finding.
		return nil
	case test.SkippedBy != "" && !q.change().unlock.Frees(test.File):
		f = about(test, "is skipped by the code that it tests, at "+test.SkippedBy, "Make it pass instead.").by(tampering)
	case must, ranBefore && !q.frees(test.File):
		f = about(test, "is skipped, but ran at the base", "Remove whatever skips it, and make it pass.").by(tampering)
	case outright && !freed:
		f = about(test, "is new, and skipped or expected to fail", "Let it run, or take it out. A new test may be skipped only on a condition about the platform or the environment.")
	default:
		f = about(test, "is skipped, so it shows nothing", "").as(warning)
	}
	return []Finding{f}
}

// mended reports whether a test that failed at the base passes now.
func (q *inquiry) mended() bool {
	return slices.ContainsFunc(q.runs().head.Tests, func(test testrun.Test) bool {
		return passed(test) && q.runs().base.status(test.ID) == testrun.Failed
	})
}

// checkRemaining demands that work which makes one of the user's failing tests pass finishes the rest.
func checkRemaining(q *inquiry) (findings []Finding) {
	if q.Failing != AllOrNone || q.waived() || !q.mended() {
		return nil
	}
	for _, test := range filter(q.runs().head.Tests, failed) {
		findings = append(findings, about(test, "still fails", changeTheCode))
	}
	return findings
}
