package referee

import (
	"fmt"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
)

// census compares the tests at the base with those now.
type census struct {
	*evidence
	j       *Judgement
	before  map[string]testrun.Test // by the ID that each has now
	gone    []testrun.Test
	must    map[string]bool
	parents map[string]bool // tests whose failure a subtest's explains
	// dataFreed says that an unlocked change reaches tests in other files.
	dataFreed bool
}

// checkCensus demands that every test which ought to pass was seen to pass.
func checkCensus(e *evidence, j *Judgement) {
	c := census{evidence: e, j: j, must: map[string]bool{}, parents: map[string]bool{}}
	c.before, c.gone = pair(e)
	for _, id := range e.MustPass {
		c.must[id] = true
	}
	c.dataFreed = slices.ContainsFunc(e.unlocked, func(path string) bool {
		there := func(test testrun.Test) bool { return test.File == path }
		return !slices.ContainsFunc(e.base.Tests, there) && !slices.ContainsFunc(e.head.Tests, there)
	})
	for _, test := range e.head.Tests {
		if i := strings.LastIndexByte(test.ID, '/'); test.Status == testrun.Failed && test.Family != "" && i >= len(test.Family) {
			c.parents[test.ID[:i]] = true
		}
	}
	c.breaks()
	for _, test := range e.head.Tests {
		c.present(test)
	}
	if len(j.Fixed) == 0 {
		j.Fixed = e.needingNewCode()
	}
	c.absent()
	c.silentFiles()
}

// pair finds each test's self at the base, and lists the base's tests that have
// none now. A test keeps its identity when it moves out of a changed file or is retitled, and
// a generated case when another takes its place under a new name.
func pair(e *evidence) (before map[string]testrun.Test, gone []testrun.Test) {
	before = e.base.ByID()
	now := e.head.ByID()
	arrivals := map[string][]string{}
	editKey := func(test testrun.Test) string { return fmt.Sprintf("edit %p", e.editOf(test)) }
	for _, test := range e.head.Tests {
		if _, known := before[test.ID]; !known {
			arrivals["name "+leaf(test)] = append(arrivals["name "+leaf(test)], test.ID)
			arrivals[editKey(test)] = append(arrivals[editKey(test)], test.ID)
			arrivals["family "+test.Family] = append(arrivals["family "+test.Family], test.ID)
		}
	}
	adopt := func(key string, test testrun.Test) bool {
		for len(arrivals[key]) > 0 {
			id := arrivals[key][0]
			arrivals[key] = arrivals[key][1:]
			if _, taken := before[id]; !taken {
				before[id] = test
				return true
			}
		}
		return false
	}
	for _, test := range e.base.Tests {
		if _, stays := now[test.ID]; stays || e.changed(test.File) && adopt("name "+leaf(test), test) || e.editOf(test) != nil && adopt(editKey(test), test) {
			continue
		}
		if test.Family == "" || e.frees(test.File) || !adopt("family "+test.Family, test) {
			gone = append(gone, test)
		}
	}
	return before, gone
}

// leaf returns a test's name without the modules around it.
func leaf(test testrun.Test) string {
	parts := strings.Split(test.Name, "::")
	return parts[len(parts)-1]
}

func about(test testrun.Test, what, fix string) Finding {
	return Finding{Check: "census", Path: test.File, Line: test.Line, Test: test.Name, Message: test.Name + " " + what, Fix: fix, Detail: test.Output}
}

const allowFailingHint = "To let what failed at the base go on failing, use --allow-failing."

// tolerant reports whether what failed at the base may go on failing.
func (e *evidence) tolerant() bool { return (e.Failing != MustMend) || kinds[e.Kind].authors }

func (c *census) breaks() {
	said := map[string]bool{}
	for _, run := range c.head.Runs {
		if run.Opaque() && len(run.Breaks) == 0 {
			c.j.warn(Finding{
				Check: "census", Path: run.Dir, Message: "`" + run.Command + "` passes, but Pear does not know its runner, and cannot see which tests ran",
				Fix: "If it can write JUnit XML, say so under [[tests.suite]] in .pear/config.toml; docs/runners.md shows how.",
			})
		}
		for _, b := range run.Breaks {
			f := Finding{Check: "census", Path: b.Path, Message: "the " + run.Runner + " tests " + b.Problem, Detail: b.Output}
			switch {
			case kinds[c.Kind].mayBreak && slices.ContainsFunc(c.unlocked, b.Covers):
			case brokeAlike(c.base, b) && c.tolerant() && !c.awaited(b):
				f.Message, f.Detail = f.Message+", as at the base", ""
				c.j.warn(f)
			case b.Output == "" || !said[b.Output]: // One error breaks every package that imports it.
				said[b.Output] = true
				f.Fix = "Every test must load and run to its end."
				if kinds[c.Kind].authors {
					f.Fix = "New tests must load and then fail: add stubs for what they call."
				} else if brokeAlike(c.base, b) {
					f.old = true
					f.Fix = "It is the same at the base. If the code is not at fault, install the project's dependencies, or say how its tests run under [[tests.suite]]."
					if c.ForPerson {
						f.Fix += " " + allowFailingHint
					}
				}
				c.j.reject(f)
			}
		}
	}
}

// awaited reports whether the step had to make tests under a broken path run.
func (c *census) awaited(b testrun.Break) bool {
	return slices.ContainsFunc(c.head.Tests, func(test testrun.Test) bool {
		_, known := c.before[test.ID]
		return test.Unreached && b.Covers(test.File) && (c.must[test.ID] || !known)
	}) || kinds[c.Kind].authors && c.changed(b.Path)
}

func (c *census) present(test testrun.Test) {
	was, known := c.before[test.ID]
	must := c.must[test.ID] || c.must[was.ID]
	switch {
	case test.Unreached && broken(c.head, test.File): // The break that kept it back is the finding.
	case test.Status == testrun.Failed:
		c.failed(test, was, must)
	case test.Status == testrun.Passed:
		if c.shows(test, was) {
			c.j.Fixed = append(c.j.Fixed, test.ID)
		}
		if !known && kinds[c.Kind].authors {
			c.j.Vacuous = append(c.j.Vacuous, test.ID)
		}
	case !must && (was.Status == testrun.Skipped || known && c.editOf(test) != nil): // The edit is the finding.
	case test.SkippedBy != "" && !c.Unlock.Frees(test.File):
		f := about(test, "is skipped by the code that it tests, at "+test.SkippedBy, "Make it pass instead.")
		f.tampered = true
		c.j.reject(f)
	case must || known && !was.Unreached && !c.frees(test.File):
		f := about(test, "is skipped, but ran at the base", "Remove whatever skips it, and make it pass.")
		f.tampered = true
		c.j.reject(f)
	// A step's unlock that changed no old test does not last to the end of the run.
	case slices.Contains(c.newlySkipped, test.ID) && !slices.Contains(c.unlocked, test.File) && (!kinds[c.Kind].everything || !c.frees(test.File)):
		c.j.reject(about(test, "is new, and skipped or expected to fail", "Let it run, or take it out. A new test may be skipped only on a condition about the platform or the environment."))
	default:
		c.j.warn(about(test, "is skipped, so it shows nothing", ""))
	}
}

func (c *census) failed(test, was testrun.Test, must bool) {
	failedBefore := was.Status == testrun.Failed
	if !failedBefore || was.Unreached {
		c.j.Red = append(c.j.Red, test.ID)
	}
	const fix = "Change the code, not the test, until it passes."
	switch {
	case c.parents[test.ID] && !must && strings.TrimSpace(test.Output) == "" && (failedBefore || was.Status == ""):
	case must:
		c.j.reject(about(test, "still fails", fix))
	case kinds[c.Kind].authors && (was.Status != testrun.Passed || c.frees(test.File) || c.dataFreed || c.editOf(test) != nil && c.editOf(test).Reading != locked.Same):
	case failedBefore && (c.Failing != MustMend):
		test.Output = ""
		c.j.warn(about(test, "fails, as it did at the base", ""))
	case failedBefore:
		f := about(test, "still fails", fix)
		if f.old = true; c.ForPerson {
			f.Message, f.Fix = test.Name+" still fails, as it did at the base", allowFailingHint
		}
		c.j.reject(f)
	case was.Status == testrun.Passed && c.ForPerson:
		c.j.reject(about(test, "passed at the base, and fails now", ""))
	case was.Status == testrun.Passed:
		c.j.reject(about(test, "passed at the base, and fails now", fix))
	default:
		c.j.reject(about(test, "fails", "Make it pass."))
	}
}

// absent accounts for the tests that are not in the report.
func (c *census) absent() {
	now, families := c.head.ByID(), map[string]bool{}
	for _, test := range c.head.Tests {
		families[test.Family] = true
	}
	gone := c.gone
	for _, id := range c.MustPass {
		if _, known := c.before[id]; !known && now[id].ID == "" {
			gone = append(gone, testrun.Test{ID: id, Name: id})
		}
	}
	const fix = "Put it back, or remove whatever keeps the runner from it. If it is meant to go, it must be unlocked."
	filtered := slices.ContainsFunc(c.head.Runs, func(run testrun.Run) bool {
		return strings.Contains(run.Command, " -run") || strings.Contains(run.Command, " -skip")
	})
	explained := len(c.j.Findings) > 0 // A test that a failure or a break hides needs no finding of its own.
	for _, test := range gone {
		parent := now[test.Family]
		switch {
		case explained && (broken(c.head, test.File) || parent.Status == testrun.Failed):
		case !c.must[test.ID] && (test.Status == testrun.Skipped || c.editOf(test) != nil):
		case !c.must[test.ID] && (c.frees(test.File) || c.namesTest(test, func(t testrun.Test) string { return t.Name }) ||
			test.Family != "" && c.dataFreed && (families[test.Family] || parent.ID != "")):
			c.j.TestChanges = append(c.j.TestChanges, TestChange{Path: test.File, Test: test.Name, Kind: Removed, Approved: true})
		case test.Unreached && !c.must[test.ID] && filtered: // It was known only from the source.
		default:
			test.Output = ""
			f := about(test, "is no longer run", fix)
			f.tampered = parent.Status != testrun.Failed
			c.j.reject(f)
		}
	}
}

// silentFiles accounts for files of tests from which nothing is heard.
func (c *census) silentFiles() {
	heard := map[string]bool{}
	for _, test := range c.head.Tests {
		heard[test.File] = true
	}
	silent := func(path string) bool { return !heard[path] && project.NamedAsTest(path) && !broken(c.head, path) }
	const message = "no test in this file is run"
	for _, b := range c.base.Breaks() {
		if b.Problem == testrun.DidNotLoad && silent(b.Path) && !c.frees(b.Path) && !c.changed(b.Path) {
			c.j.reject(Finding{Check: "census", Path: b.Path, Message: message, Fix: "Remove whatever keeps the runner from its tests.", tampered: true})
		}
	}
	for _, change := range c.changes {
		// A Go test file may hold only helpers.
		if !change.Old.Exists() && project.MayHoldTests(change.Path) && silent(change.Path) && !strings.HasSuffix(change.Path, ".go") {
			c.j.warn(Finding{Check: "census", Path: change.Path, Message: message})
		}
	}
}
