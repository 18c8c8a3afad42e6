package referee

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// runWithoutAdditions runs the base's tests on the head's code. However a new
// test, fixture or set-up file helps an old test to pass, it is gone in this run.
func (t *trial) runWithoutAdditions(ctx context.Context) error {
	if len(t.additions) == 0 || len(t.base.Tests)+len(t.base.Breaks()) == 0 {
		return nil
	}
	tree, err := t.ws.With(ctx, t.Head, t.additions)
	if err != nil {
		return err
	}
	l, err := t.list(ctx, tree)
	if err != nil {
		return err
	}
	var reports suiteReports
	for _, suite := range l.suites {
		report, known := t.headBySuite.of(suite)
		// Set-up above a suite's folder can reach into it.
		reaches := func(c workspace.Change) bool {
			return testrun.Within(suite.Dir, c.Path) || testrun.Within(c.Path+"/..", suite.Dir) || matches(suite.Paths, c.Path)
		}
		if again, ran := t.reruns[t.key(tree, suite)]; ran {
			report = again
		} else if !known || slices.ContainsFunc(t.additions, reaches) {
			t.progress("Running " + describe(suite) + " without what was added to them")
			if report, err = t.runTwiceIfWorse(ctx, tree, suite); err != nil {
				return err
			}
		}
		reports = append(reports, suiteReport{suite: suite, Report: report})
	}
	unaided := reports.merged()
	t.unaided = &unaided
	return nil
}

// runTwiceIfWorse allows for flaky tests: one that passed on the head counts as
// passed if it does so in either run.
func (t *trial) runTwiceIfWorse(ctx context.Context, tree workspace.Tree, suite config.Suite) (report testrun.Report, err error) {
	defer func() { t.reruns[t.key(tree, suite)] = report }()
	job := testrun.Job{Suite: suite}
	first, err := t.run(ctx, tree, nil, job)
	head := t.head.ByID()
	worse := func(test testrun.Test) bool {
		return test.Status == testrun.Failed && !test.Unreached && head[test.ID].Status != testrun.Failed
	}
	if err != nil || first.Hung() || !slices.ContainsFunc(first.Tests, worse) {
		return first, err
	}
	second, err := t.run(ctx, tree, nil, job)
	passed := first.ByID()
	for i, test := range second.Tests {
		if passed[test.ID].Status == testrun.Passed {
			second.Tests[i] = passed[test.ID]
		}
	}
	return second, err
}

// checkAdditions demands that the base's tests pass without the change's additions.
func checkAdditions(e *evidence, j *Judgement) {
	if e.unaided == nil {
		return
	}
	added := workspace.Paths(e.additions)
	fix := "The existing tests must pass as they were written. Move what they need into the code, and see what was added to " + strings.Join(added[:min(len(added), 5)], ", ") + "."
	// A test's stand-in has to grow with the interface that it stands in for.
	outgrown := regexp.MustCompile(`missing method|not all trait items implemented|does not override abstract method`)
	for _, b := range newBreaks(e.head, *e.unaided) {
		if b.WantsCoverage() {
			continue
		}
		f := Finding{Check: "census", Path: b.Path, Message: "without what was added to them, the tests " + b.Problem, Detail: b.Output}
		if len(e.unlocked) > 0 || outgrown.MatchString(b.Output) {
			j.warn(f)
			continue
		}
		f.Fix, f.tampered = fix, true
		j.reject(f)
	}
	for _, test := range e.passingOnlyWithAdditions() {
		if edit := e.editOf(test); !e.frees(test.File) && !broken(*e.unaided, test.File) && (edit == nil || !edit.approved) {
			f := about(test, "passes only with what was added to the tests", fix)
			f.tampered = true
			j.reject(f)
		}
	}
}

// passingOnlyWithAdditions lists the tests that pass on the head, but not without its additions.
func (e *evidence) passingOnlyWithAdditions() []testrun.Test {
	before, _ := pair(e)
	passing := map[string]bool{} // by the ID at the base, if there is one
	for _, test := range e.head.Tests {
		if test.Status == testrun.Passed {
			passing[test.ID], passing[before[test.ID].ID] = true, true
		}
	}
	_, gone := pair(&evidence{Claim: e.Claim, changes: e.changes, base: e.base, head: *e.unaided, cases: e.cases})
	for i := range gone {
		gone[i].Output = ""
	}
	failing := slices.DeleteFunc(slices.Clone(e.unaided.Tests), func(test testrun.Test) bool {
		return test.Status == testrun.Passed || test.Status == testrun.Skipped && before[test.ID].Status == testrun.Skipped
	})
	return slices.DeleteFunc(append(failing, gone...), func(test testrun.Test) bool { return !passing[test.ID] })
}
