package referee

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"pear/internal/testrun"
	"pear/internal/workspace"
)

// runOnOldCode runs the new and changed tests on the base's code. It returns nil if a test is known to show the change already.
func (q *inquiry) runOnOldCode() *tests {
	r, change, c := q.runs(), q.change(), q.census()
	if len(change.Tests) == 0 || len(r.base.Runs) == 0 || slices.ContainsFunc(r.head.Tests, q.isKnownWitness) || q.callsNewFunction() {
		return nil
	}
	var reports []testrun.Report
	for _, s := range r.suites {
		fresh := filter(s.Report.Tests, func(test testrun.Test) bool { return c.isNew(test) || q.changed(test.File) })
		concerned := slices.ContainsFunc(change.Tests, func(file workspace.Change) bool { return Covers(s.Suite, file.Path) })
		switch {
		case r.atBase(s.Suite) == nil, len(fresh) == 0 && !concerned:
		case len(fresh) == 0 && testrun.InBrowser(s.Suite):
		case slices.Equal(change.Tests, change.Files): // Only tests have changed, so that is the head.
			reports = append(reports, s.Report)
		default:
			reports = append(reports, q.run(Experiment{
				Action: RunTests, Why: "Running the new and changed tests on the old code",
				Version: Version{Code: q.Base, Tests: HeadTests}, Suite: s.Suite, Files: filesOf(fresh),
				Affected: len(fresh) == 0 && q.selectsByRecord(s.Suite, s.base), // A helper or some data may matter to any test.
				Timeout:  10*s.took + time.Minute,                               // The test for a deadlock or an endless loop never ends there.
			}).Report)
		}
	}
	old := index(testrun.Merge(reports...))
	return &old
}

// isKnownWitness reports a test that passes now, and was seen to fail as it is for want of the change.
func (q *inquiry) isKnownWitness(test testrun.Test) bool {
	if !passed(test) {
		return false
	}
	was := q.census().before.get(test.ID)
	return slices.Contains(q.SeenRed, test.ID) || failed(was) && q.edits().of(test) == nil && !q.baseCouldNotRun(test, was)
}

// callsNewFunction reports whether a new test was seen to run a function that its file names, and that the base lacks.
func (q *inquiry) callsNewFunction() bool {
	r := q.runs()
	fresh := filter(r.head.Tests, q.census().isNew)
	if r.reach == nil || len(fresh) == 0 || len(q.edits().list) > 0 {
		return false
	}
	others := q.placesApartFrom(fresh)
	var names []string
	for _, f := range r.reach.functions {
		if f.Added && slices.ContainsFunc(f.places, func(place string) bool { return !others[place] }) {
			names = append(names, regexp.QuoteMeta(f.Name))
		}
	}
	if len(names) == 0 {
		return false
	}
	pattern := `[^A-Za-z0-9_](` + strings.Join(names, "|") + `)\(`
	return len(q.search("Looking for new tests that call a new function", q.Head, pattern, filesOf(fresh))) > 0
}
