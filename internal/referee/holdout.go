package referee

import (
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

const generalFix = "Make the code right in general, not only for the inputs in the visible tests."

// heldOut is the run of the user's held-out tests. It is a run of its own, so that nothing of it reaches the head's report.
type heldOut struct {
	files  []string
	report testrun.Report
	tests  []testrun.Test // those of the files
}

func (q *inquiry) heldOut() *heldOut {
	if q.known.heldOut != nil {
		return q.known.heldOut
	}
	listed := q.run(Experiment{Action: ListHeldOut, Why: "Listing the held-out tests"})
	var reports []testrun.Report
	for _, suite := range listed.Suites {
		files := filter(listed.Files, func(file string) bool { return testrun.Within(suite.Dir, file) && testrun.MayRun(suite, file) })
		if len(files) > 0 {
			reports = append(reports, q.runHeldOut(suite, files))
		}
	}
	h := &heldOut{files: listed.Files, report: testrun.Merge(reports...)}
	h.tests = filter(h.report.Tests, func(test testrun.Test) bool { return slices.Contains(h.files, test.File) })
	q.known.heldOut = h
	return h
}

func (q *inquiry) runHeldOut(suite config.Suite, files []string) testrun.Report {
	x := Experiment{Action: RunTests, Why: "Running the held-out tests", Version: Version{Code: q.Head}, HeldOut: Beside, Suite: suite}
	if every(files, project.NamedAsTest) { // Otherwise only the runner knows which of them are tests.
		x.Files = files
	}
	report := q.run(x).Report
	if testrun.Language(suite) != syntax.Go || len(report.Breaks()) == 0 || report.Hung() {
		return report
	}
	x.HeldOut = Alone // Their authors could not know which names were taken.
	return q.run(x).Report
}

// checkHoldout names each behaviour that failed, and nothing of how: no output,
// and no name of a generated case, which often spells out its inputs.
func checkHoldout(q *inquiry) (findings []Finding) {
	if !q.Holdout || !q.change().HasHoldout {
		return nil
	}
	h := q.heldOut()
	add := func(path, test, message string) {
		if f := (Finding{Check: "holdout", Path: path, Test: test, Message: message, Fix: generalFix}); !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	for _, b := range newBreaks(q.runs().head.Report, h.report) {
		problem, _, _ := strings.Cut(b.Problem, " in ")
		add(b.Path, "", "the held-out tests "+problem)
	}
	for _, test := range h.tests {
		name := behaviour(test)
		switch {
		case passed(test), test.Unreached && len(findings) > 0:
		case skipped(test):
			add(test.File, name, "the held-out test "+name+" is skipped")
		default:
			add(test.File, name, "the held-out test "+name+" fails")
		}
	}
	if len(findings) > 0 {
		return findings
	}
	return h.unheard()
}

// unheard rejects for the first held-out file whose tests the runner did not find.
func (h *heldOut) unheard() []Finding {
	heard := filesOf(h.tests)
	for _, file := range h.files {
		holdsTests := project.NamedAsTest(file) && project.MayHoldTests(file)
		if len(heard) == 0 || holdsTests && !slices.Contains(heard, file) {
			return []Finding{{
				Check: "holdout", Path: file, Message: "no held-out test in this file was run",
				Fix: "It must lie where the runner looks for tests. Give the file the path that it would have in the repository.",
			}}
		}
	}
	return nil
}

// behaviour names a test without the part that was generated.
func behaviour(test testrun.Test) string {
	switch {
	case test.Family == "":
		return test.Name
	case test.Family == test.File:
		return "with a generated name"
	case strings.HasSuffix(test.File, ".go"):
		return outermost(test)
	}
	return strings.FieldsFunc(test.Name, func(r rune) bool { return r == '[' || r == '(' })[0]
}
