package referee

import (
	"reflect"
	"slices"
	"time"

	"pear/internal/config"
	"pear/internal/environment"
	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// runs is how the tests went at the base and at the head.
type runs struct {
	base, head  tests
	baseSuites  []baseRun
	suites      []*suiteRun // of the head
	reach       *reach      // nil if no run had probes
	withheld    []string    // see Result
	shortfall   string
	leftOut     int       // see Counts
	ungenerated []Finding // generators that failed
}

// baseRun is the report of one of the base's suites.
type baseRun struct {
	suite config.Suite
	*Result
}

// suiteRun is what became of one of the head's suites.
type suiteRun struct {
	SuiteReport
	base        testrun.Report // of the same suite, or of all if the base lacks it
	took        time.Duration  // bounds the time of later runs, which may have tests that this one left out; zero if it did not run
	canaries    []canaryResult
	flaky       []testrun.Test // failed, and then passed
	heldBack    []testrun.Test // of the base, and the machine keeps them from running now
	unplantable []string       // paths that broke only while they had a canary
	written     []string       // files of the tree that the run changed
	wants       []Want
	serviceGaps []environment.Gap
	// atBaseNow is a fresh run of the base's tests that the change seems to break, if the base's report was not fresh.
	atBaseNow *testrun.Report
}

func (q *inquiry) runs() *runs {
	if q.known.runs != nil {
		return q.known.runs
	}
	r := &runs{baseSuites: q.runBase()}
	for _, suite := range q.change().Head.Suites {
		r.suites = append(r.suites, q.runSuite(r, suite))
	}
	q.alignBrowserRuns(r)
	r.base, r.head = index(r.wholeBase()), index(r.wholeHead())
	q.known.runs = r
	return r
}

// wholeBase joins the reports of the base's suites.
func (r *runs) wholeBase() testrun.Report {
	var reports []testrun.Report
	for _, run := range r.baseSuites {
		reports = append(reports, run.Report)
	}
	return testrun.Merge(reports...)
}

// wholeHead is wholeBase for the head.
func (r *runs) wholeHead() testrun.Report {
	var reports []testrun.Report
	for _, s := range r.suites {
		reports = append(reports, s.Report)
	}
	return testrun.Merge(reports...)
}

// waived reports whether a person goes on without a report, so that nothing can be said of single tests.
func (q *inquiry) waived() bool { return q.Waived && q.runs().head.Unreadable() != "" }

func (q *inquiry) runBase() (runs []baseRun) {
	reuse := CarriedOver
	if q.demands.everything && q.Selecting == "" {
		reuse = AnyFailures
	}
	suites := q.change().Base.Suites
	var experiments []Experiment
	for _, suite := range suites {
		experiments = append(experiments, Baseline(q.Base, suite, reuse))
	}
	for i, result := range q.runAll(experiments) {
		runs = append(runs, baseRun{suites[i], result})
	}
	return runs
}

// Baseline is the experiment that runs one of a tree's suites as it is.
func Baseline(tree workspace.Tree, suite config.Suite, reuse Reuse) Experiment {
	return Experiment{Action: RunTests, Why: "Running " + Describe(suite) + " for a baseline", Version: Version{Code: tree}, Suite: suite, Reuse: reuse}
}

// atBase returns the base's run of a suite, or nil if it has no such suite.
func (r *runs) atBase(suite config.Suite) *Result {
	for _, run := range r.baseSuites {
		if reflect.DeepEqual(run.suite, suite) {
			return run.Result
		}
	}
	return nil
}

// atHead is atBase for the head.
func (r *runs) atHead(suite config.Suite) *suiteRun {
	for _, s := range r.suites {
		if reflect.DeepEqual(s.Suite, suite) {
			return s
		}
	}
	return nil
}

// runSuite runs one of the head's suites, or as much of it as the change can affect. It reuses
// no result of the same tree, as what git ignores may have been tampered with since.
func (q *inquiry) runSuite(r *runs, suite config.Suite) *suiteRun {
	s := &suiteRun{SuiteReport: SuiteReport{Suite: suite}}
	base := r.atBase(suite)
	if base != nil {
		s.base = base.Report
	} else {
		s.base = r.wholeBase()
	}
	if base != nil && !q.mustRun(suite, s.base) {
		s.Report, s.Carried = s.base, true
		return s
	}
	x := Experiment{
		Action: RunTests, Why: "Running " + Describe(suite), Version: Version{Code: q.Head}, Suite: suite,
		Canaries: q.canaryPlaces(suite, s.base), Sources: q.sources(), Writes: !q.demands.authors,
		Record: q.records(suite, s.base), Affected: q.selectsByRecord(suite, s.base),
	}
	if !x.Affected {
		x.Files = q.selectByImports(suite, s.base)
	}
	if x.Files != nil && every(filesOf(s.base.Tests), func(file string) bool { return RunsWith(x.Files, file) }) {
		x.Files = nil // A whole run costs the same, and can serve a later claim.
	}
	selected := x.Files
	if selected != nil {
		spared := count(s.base.Tests, func(test testrun.Test) bool { return !RunsWith(selected, test.File) })
		x.Why += " that the change can affect: " + text.Count(len(selected), "file") + ", leaving out " + text.Count(spared, "test")
		x.Record, r.leftOut = false, r.leftOut+spared
	}
	if !q.demands.authors || q.Kind == Coverage {
		x.Probes = InFunctions
	}
	if testrun.InBrowser(suite) { // A probe cannot write from a page, and would make its function look unreached.
		x.Probes = ""
	}
	first := q.run(x)
	s.took, s.written = first.Took, first.Written
	s.wants, s.serviceGaps = first.Wants, filter(first.Gaps, environment.Gap.OfService)
	r.withheld, r.shortfall = append(r.withheld, filter(first.Withheld, func(name string) bool { return !slices.Contains(r.withheld, name) })...), first.Shortfall

	for _, failure := range first.Failures {
		if f := fromFailure(failure); !slices.Contains(r.ungenerated, f) {
			r.ungenerated = append(r.ungenerated, f)
		}
	}
	if first.Partial {
		x.Files, s.Carried, r.leftOut = first.Files, true, r.leftOut+first.LeftOut
		s.took = max(s.took, first.Report.Runs[0].Took)
	}
	q.secondChance(s, x, first)
	// A test that did not get to its end beside the probes may reach more than they saw.
	r.reach = r.reach.with(first, s.Report.Count(testrun.Passed) == first.Report.Count(testrun.Passed))
	s.canaries = q.readCanaries(s, first)
	if base != nil && base.Reused {
		s.atBaseNow = q.rerunBase(s)
	}
	if selected != nil {
		s.Report, s.Carried = WithUnselected(s.Report, s.base, selected), true
	}
	s.Suspect = slices.ContainsFunc(s.canaries, canaryResult.accuses) || s.baseHasAged()
	return s
}

// mustRun reports whether the head's version of a suite has to run.
func (q *inquiry) mustRun(suite config.Suite, base testrun.Report) bool {
	concerns := func(c workspace.Change) bool { return Covers(suite, c.Path) || project.IsMigration(c.Path) }
	awaited := func(test testrun.Test) bool { return !passed(test) && slices.Contains(q.MustPass, test.ID) }
	return q.demands.everything || slices.ContainsFunc(q.change().Files, concerns) || slices.ContainsFunc(base.Tests, awaited)
}

func (r *runs) conclusions() (reports []SuiteReport) {
	for _, s := range r.suites {
		reports = append(reports, s.SuiteReport)
	}
	return reports
}
