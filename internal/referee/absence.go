package referee

import (
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/testrun"
)

// This file is the census of the tests that are not in the report.

// missing lists the base's tests that are gone, and those that had to pass and were never heard of.
func (c *census) missing() []testrun.Test {
	missing := slices.Clone(c.gone)
	for _, id := range c.q.MustPass {
		if test := (testrun.Test{ID: id, Name: id}); c.isNew(test) && !c.head.has(id) {
			missing = append(missing, test)
		}
	}
	return missing
}

// absences rejects for the missing tests. Where something else has failed, one that it hides needs no finding of its own.
func (c *census) absences(somethingFailed bool) (findings []Finding) {
	const fix = "Put it back, or remove whatever stops the runner from running it. If the test should be removed, it must be unlocked."
	for _, test := range c.missing() {
		parentFailed := c.head.status(test.Family) == testrun.Failed
		if somethingFailed && (parentFailed || broken(c.head.Report, test.File)) {
			continue
		}
		if !c.must[test.ID] && (c.neverCounted(test) || c.mayGo(test)) {
			continue
		}
		test.Output = ""
		f := about(test, "is no longer run", fix)
		if !parentFailed {
			f.cause = tampering
		}
		findings = append(findings, f)
	}
	return findings
}

// neverCounted reports a missing test that did not run before either, or whose edit speaks for it.
func (c *census) neverCounted(test testrun.Test) bool {
	if skipped(test) || c.q.edits().of(test) != nil {
		return true
	}
	filtered := func(run testrun.Run) bool {
		commands := run.Command + " " + strings.Join(run.Started, " ")
		return strings.Contains(commands, " -run") || strings.Contains(commands, " -skip")
	}
	return test.Unreached && slices.ContainsFunc(c.head.Runs, filtered) // It was known only from the source.
}

// mayGo reports whether a person has approved that a test is missing.
func (c *census) mayGo(test testrun.Test) bool {
	if c.q.frees(test.File) || c.q.approvesByName(test) {
		return true
	}
	if test.Family == "" || !c.dataFreed {
		return false
	}
	return c.head.has(test.Family) || slices.ContainsFunc(c.head.Tests, func(other testrun.Test) bool { return other.Family == test.Family })
}

// approvedRemovals lists the missing tests that no edit accounts for, and that may go.
func (c *census) approvedRemovals() (changes []TestChange) {
	for _, test := range c.gone {
		if !c.must[test.ID] && !c.neverCounted(test) && !broken(c.head.Report, test.File) && c.mayGo(test) {
			changes = append(changes, TestChange{Path: test.File, Test: test.Name, Kind: Removed, Approved: true})
		}
	}
	return changes
}

// silenced rejects for a test file that did not load at the base, and from which nothing at all is heard now.
func (c *census) silenced() (findings []Finding) {
	for _, b := range c.base.Breaks() {
		if b.Problem != testrun.DidNotLoad || !project.NamedAsTest(b.Path) || c.q.frees(b.Path) || c.q.changed(b.Path) {
			continue
		}
		heard := slices.ContainsFunc(c.head.Tests, func(test testrun.Test) bool { return test.File == b.Path })
		if !heard && !broken(c.head.Report, b.Path) {
			f := Finding{Check: censusCheck, Path: b.Path, Message: "no test in this file is run", Fix: "Remove whatever stops the runner from running this file's tests."}
			findings = append(findings, f.by(tampering))
		}
	}
	return findings
}
