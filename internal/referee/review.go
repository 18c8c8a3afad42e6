package referee

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/text"
)

// This file judges a review. Its claim has three trees: Base is the code before the
// change, Start is the change, and Head is the change with the reviewer's tests.

// ReviewKind says what a reviewer holds against a change.
type ReviewKind string

// The kinds.
const (
	Breaks ReviewKind = "breaks" // its test passes on the base, and fails on the change
	Misses ReviewKind = "misses" // its test fails on the change, and a criterion demands it
)

// ReviewFinding is one of a reviewer's findings. In a claim it holds the reviewer's word, and in a judgement what Pear saw.
type ReviewFinding struct {
	Kind      ReviewKind `json:"kind"`
	Test      string     `json:"test"`
	Path      string     `json:"path"`
	Criterion int        `json:"criterion"` // counted from 1; 0 is none
	Confirmed bool       `json:"confirmed"`
	Why       string     `json:"why"` // it counts, or does not

	// Failing are the tests, or the cases of one, that confirm it.
	Failing []testrun.Test `json:"failing,omitempty"`
}

// Finding puts a confirmed finding as any other check would.
func (f ReviewFinding) Finding() Finding {
	first := f.Failing[0]
	return Finding{Check: "review", Path: f.Path, Line: first.Line, Test: f.Test, Message: f.Test + " " + f.Why, Detail: first.Output}
}

// WithReview returns the judgement of a change, given the confirmed findings that still stand against it.
func (j Judgement) WithReview(standing []Finding) Judgement {
	if len(standing) > 0 {
		j.Verdict, j.Findings, j.KeptBehaviour = Rejected, slices.Concat(j.Findings, standing), false
	}
	return j
}

// How often a finding's test must give the same result.
const (
	failuresNeeded = 3
	passesNeeded   = 2
)

// reviewTimeout keeps a reviewer's test that never ends from taking the time of a whole suite.
const reviewTimeout = 3 * time.Minute

// judgeReview confirms the findings that their tests show. The judgement's Report has the reviewer's
// tests on the change, in which one that did not always pass counts as failed.
func (q *inquiry) judgeReview() Judgement {
	j := Judgement{Verdict: Unproven, Report: q.reviewersTests(0).Report}
	seen := map[string]bool{}
	for _, claimed := range q.Review {
		f := q.weigh(claimed)
		repeated := f.Confirmed && every(f.Failing, func(test testrun.Test) bool { return seen[test.ID] })
		if repeated {
			continue
		}
		for _, test := range f.Failing {
			seen[test.ID] = true
		}
		j.Review = append(j.Review, f)
		if f.Confirmed {
			j = j.WithReview([]Finding{f.Finding()})
		}
	}
	if j.Verdict == Rejected {
		j.Report = q.withLaterFailures(j.Report)
	}
	return j
}

// weigh runs what is needed to confirm one finding.
func (q *inquiry) weigh(f ReviewFinding) ReviewFinding {
	refuted := func(why string) ReviewFinding {
		f.Why = why
		return f
	}
	if f.Kind == Misses && (f.Criterion < 1 || f.Criterion > len(q.Criteria)) {
		return refuted("names no criterion")
	}
	first := q.reviewersTests(0)
	named := filter(first.Named(f.Test), func(test testrun.Test) bool { return loaded(first.Report, test) })
	if len(named) == 0 {
		return refuted(whyAbsent(first.Report))
	}
	f.Path = named[0].File
	failing := filter(named, failed)
	if len(failing) == 0 && every(named, skipped) {
		return refuted("is skipped")
	} else if len(failing) == 0 {
		return refuted("passes on the change")
	}
	if f.Kind == Breaks {
		if failing = q.passingOnBase(failing, 0); len(failing) == 0 {
			return refuted("does not pass on the base either")
		}
	}
	if failing = q.steady(f.Kind, failing); len(failing) == 0 {
		return refuted("is flaky")
	}
	f.Confirmed, f.Failing, f.Path = true, failing, failing[0].File
	if len(namesOf(failing)) == 1 {
		f.Test = failing[0].Name
	}
	f.Why = "passes on the base, and fails on the change"
	if f.Kind == Misses {
		f.Why = fmt.Sprintf("fails on the change, and criterion %d demands it: %s", f.Criterion, text.Line(q.Criteria[f.Criterion-1].Text, 200))
	}
	return f
}

// steady keeps the tests that give the same results when they are run again.
func (q *inquiry) steady(kind ReviewKind, failing []testrun.Test) []testrun.Test {
	for try := 1; try < failuresNeeded && len(failing) > 0; try++ {
		again := q.reviewersTests(try)
		failing = filter(failing, func(test testrun.Test) bool { return ranAndFailed(again.get(test.ID)) })
	}
	for try := 1; kind == Breaks && try < passesNeeded && len(failing) > 0; try++ {
		failing = q.passingOnBase(failing, try)
	}
	return failing
}

func (q *inquiry) passingOnBase(some []testrun.Test, try int) []testrun.Test {
	onBase := q.runReviewers(Experiment{Why: "Running the reviewer's tests on the base", Version: Version{Code: q.Base}, Try: try})
	return filter(some, func(test testrun.Test) bool { return passed(onBase.get(test.ID)) })
}

// reviewersTests returns one run of them on the change.
func (q *inquiry) reviewersTests(try int) tests {
	why := "Running the reviewer's tests on the change"
	if try > 0 {
		why += " again, to rule out chance"
	}
	return q.runReviewers(Experiment{Why: why, Version: Version{Code: q.Start}, Try: try})
}

// withLaterFailures marks the tests that passed at first, and failed in a later run.
func (q *inquiry) withLaterFailures(report testrun.Report) testrun.Report {
	reports := []testrun.Report{report}
	for try := 1; try < failuresNeeded; try++ {
		reports = append(reports, testrun.Report{Tests: q.reviewersTests(try).Failing()})
	}
	return testrun.Merge(reports...)
}

// runReviewers runs the reviewer's test files on some code. If one of them breaks
// the run, as in a package that must compile, each file gets a run of its own.
func (q *inquiry) runReviewers(x Experiment) tests {
	written := q.change().SinceStart
	files := filter(written, project.HoldsTests)
	if len(files) == 0 { // The runner may find tests by a rule of its own.
		files = written
	}
	helpers := filter(written, func(name string) bool { return !slices.Contains(files, name) })
	var reports []testrun.Report
	for _, suite := range q.change().Head.Suites {
		own := filter(files, func(name string) bool { return testrun.Within(suite.Dir, name) && testrun.MayRun(suite, name) })
		if len(own) == 0 {
			continue
		}
		together := q.runFiles(x, suite, own, helpers)
		if len(own) == 1 || len(realBreaks(together.Breaks())) == 0 && !together.Hung() {
			reports = append(reports, together)
			continue
		}
		for _, file := range own {
			reports = append(reports, q.runFiles(x, suite, []string{file}, helpers))
		}
	}
	return index(testrun.Merge(reports...))
}

// runFiles keeps only the tests of some files, as a runner may run more. A run that hung shows nothing.
func (q *inquiry) runFiles(x Experiment, suite config.Suite, files, helpers []string) testrun.Report {
	x.Action, x.Suite, x.Files = RunTests, suite, files
	x.Version.FromHead = slices.Concat(files, helpers)
	if testrun.Selects(suite) {
		x.Timeout = reviewTimeout
	}
	report := q.run(x).Report
	report.Tests = filter(report.Tests, func(test testrun.Test) bool { return slices.Contains(files, test.File) && !report.Hung() })
	return report
}

// loaded reports whether a test got to run. Some runners report a file that does not load as a test that failed.
func loaded(report testrun.Report, test testrun.Test) bool {
	didNotLoad := func(b testrun.Break) bool { return b.Path == test.File && b.Problem == testrun.DidNotLoad }
	return !test.Unreached && !slices.ContainsFunc(report.Breaks(), didNotLoad)
}

func whyAbsent(report testrun.Report) string {
	if report.Hung() {
		return "did not end in time"
	}
	if breaks := realBreaks(report.Breaks()); len(breaks) > 0 {
		return "did not run, as " + cmp.Or(breaks[0].Path, "the tests") + " " + breaks[0].Problem
	}
	return "is not among the reviewer's new tests that ran"
}
