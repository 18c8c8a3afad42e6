package referee

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// outgrown matches the error of a test's stand-in that has to grow with the interface that it stands in for.
var outgrown = regexp.MustCompile(`missing method|not all trait items implemented|does not override abstract method`)

// checkAdditions runs the base's tests on the head's code. However a new test,
// fixture or set-up file helps an old test to pass, it is gone in this run.
func checkAdditions(q *inquiry) (findings []Finding) {
	additions := q.change().Additions
	if !q.demands.everything || q.waived() || len(additions) == 0 || !q.hasOldTests() {
		return nil
	}
	unaided := q.runWithoutAdditions()
	added := workspace.Paths(additions)
	fix := "The existing tests must pass as they were written. Move what they need into the code, and see what was added to " + strings.Join(added[:min(len(added), 5)], ", ") + "."
	for _, b := range realBreaks(newBreaks(q.runs().head.Report, unaided.Report)) {
		f := Finding{Check: censusCheck, Path: b.Path, Message: "without what was added to them, the tests " + b.Problem, Detail: b.Output}
		if len(q.edits().unlocked) > 0 || outgrown.MatchString(b.Output) {
			findings = append(findings, f.as(warning))
		} else {
			f.Fix = fix
			findings = append(findings, f.by(tampering))
		}
	}
	for _, test := range q.passingOnlyWithAdditions(unaided) {
		edit := q.edits().of(test)
		if q.frees(test.File) || broken(unaided.Report, test.File) || edit != nil && edit.approved {
			continue
		}
		if edit != nil && skipped(q.census().before.get(test.ID)) { // It was woken. With its old mark, passing may count as failing.
			continue
		}
		findings = append(findings, about(test, "passes only with what was added to the tests", fix).by(tampering))
	}
	return findings
}

// hasOldTests reports whether the base has tests, be they unable to load. Some runners also break where there are none.
func (q *inquiry) hasOldTests() bool {
	r := q.runs()
	if len(r.base.Tests) > 0 || len(r.base.Breaks()) == 0 {
		return len(r.base.Tests) > 0
	}
	added := workspace.Paths(filter(q.change().Files, func(c workspace.Change) bool { return !c.Old.Exists() }))
	return !every(filesOf(r.head.Tests), func(file string) bool { return slices.Contains(added, file) })
}

func (q *inquiry) runWithoutAdditions() tests {
	change := q.change()
	version := Version{Code: q.Head, Tests: NoAdditions}
	if slices.Equal(change.Additions, change.Originals) {
		version.Tests = BaseTests // That run may have been made already.
	}
	var reports []testrun.Report
	for _, suite := range q.run(Experiment{Action: FindSuites, Why: "Finding the suites without what was added", Version: version}).Suites {
		var report testrun.Report
		if head := q.runs().atHead(suite); head != nil && q.needsNoAdditions(head, version) {
			report = head.Report
		} else {
			report, _ = q.runTwiceIfWorse("Running "+Describe(suite)+" without what was added to them", version, suite)
		}
		reports = append(reports, report)
	}
	return index(testrun.Merge(reports...))
}

// reachesInto reports whether some files can affect a suite's tests, as set-up above its folder can.
func (q *inquiry) reachesInto(files []workspace.Change, suite config.Suite) bool {
	if testrun.InBrowser(suite) { // A new spec has browsers of its own, and is not worth a second run of all.
		isNewSpec := func(c workspace.Change) bool { return project.HoldsTests(c.Path) && q.added(c.Path) }
		found := q.run(specsOf(workspace.Paths(slices.DeleteFunc(slices.Clone(files), isNewSpec)), nil))
		return found.All || len(found.Files) > 0
	}
	return slices.ContainsFunc(files, func(c workspace.Change) bool {
		return testrun.Within(suite.Dir, c.Path) || testrun.Within(path.Dir(c.Path), suite.Dir) || inPaths(suite, c.Path)
	})
}

// passingOnlyWithAdditions lists the tests that pass on the head, but fail or are missing without its additions.
func (q *inquiry) passingOnlyWithAdditions(unaided tests) []testrun.Test {
	before := q.census().before
	passing := map[string]bool{} // by the ID at the base too, if there is one
	for _, test := range filter(q.runs().head.Tests, passed) {
		passing[test.ID], passing[before.get(test.ID).ID] = true, true
	}
	worse := filter(unaided.Tests, func(test testrun.Test) bool { return failed(test) || skipped(test) && !skipped(before.get(test.ID)) })
	for _, test := range q.pair(unaided, q.edits()).gone {
		test.Output = ""
		worse = append(worse, test)
	}
	return filter(worse, func(test testrun.Test) bool { return passing[test.ID] })
}
