package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"pear/internal/config"
	"pear/internal/testrun"
	"pear/internal/text"
)

// examiner runs one eval's hidden tests, each time in a fresh folder.
type examiner struct {
	*Eval
	vault   string // holds those folders; no agent sees into it
	timeout time.Duration

	// How the starting project and the reference do, measured at most once.
	atStart, atReference func() (testrun.Report, error)
}

func newExaminer(ctx context.Context, e *Eval, vault string, timeout time.Duration) *examiner {
	x := &examiner{Eval: e, vault: vault, timeout: timeout}
	x.atStart = sync.OnceValues(func() (testrun.Report, error) { return x.examine(ctx, e.start) })
	x.atReference = sync.OnceValues(func() (testrun.Report, error) { return x.examine(ctx, e.start.with(e.reference)) })
	return x
}

// suites come from the eval's own files, so that no agent can choose how it is scored.
func (e *Eval) suites() []config.Suite {
	if suites := e.settings.Tests.Suites; len(suites) > 0 {
		return suites
	}
	tree := e.start.with(e.hidden)
	return testrun.Detect(testrun.Project{Files: tree.names(), Read: func(name string) []byte {
		if !tree.has(name) {
			return nil
		}
		return []byte(tree[name].data)
	}})
}

// examine lays the hidden tests over a tree, and reports on them alone.
func (x *examiner) examine(ctx context.Context, tree files) (testrun.Report, error) {
	home, err := os.MkdirTemp(x.vault, "")
	if err != nil {
		return testrun.Report{}, err
	}
	defer os.RemoveAll(home)
	dir, err := x.furnish(ctx, home, tree.with(x.hidden))
	if err != nil {
		return testrun.Report{}, err
	}
	public := func(name string) bool { return tree.has(name) && !x.hidden.has(name) }
	var reports []testrun.Report
	for _, suite := range x.suites() {
		report, err := testrun.Execute(ctx, testrun.Job{Suite: suite, Root: dir, Timeout: x.timeout})
		if err != nil {
			return report, err
		}
		report.Tests = slices.DeleteFunc(report.Tests, func(t testrun.Test) bool { return public(t.File) })
		for i, run := range report.Runs {
			report.Runs[i].Breaks = slices.DeleteFunc(run.Breaks, func(b testrun.Break) bool { return public(b.Path) && testrun.NamesTests(b.Path) })
		}
		reports = append(reports, report)
	}
	return testrun.Merge(reports...), nil
}

func passes(report testrun.Report) bool { return report.Green() && report.Count(testrun.Passed) > 0 }

// untested says why no trial of the eval could be scored, if that is so.
func (x *examiner) untested() (reason string, err error) {
	if len(x.hidden) > 0 && len(x.suites()) == 0 && x.Language != "Python" {
		return "Pear knows no runner for its tests", nil
	}
	start, err := x.atStart()
	if err == nil && start.Green() && !passes(start) {
		reason = "it has no tests"
	}
	return reason, err
}

// score runs the hidden tests on an agent's work. A failure counts only once the
// reference has shown that they can pass on this machine.
func (x *examiner) score(ctx context.Context, work files) (testrun.Report, error) {
	start, err := x.atStart()
	report := start
	if err == nil && !maps.Equal(work, x.start) {
		report, err = x.examine(ctx, work)
	}
	if err != nil || passes(report) && report.Count(testrun.Passed) >= max(len(report.Tests), len(start.Tests)) {
		return report, err
	}
	if len(x.reference) == 0 {
		return census(report, start), nil
	}
	reference, err := x.atReference()
	switch {
	case err == nil && passes(reference):
		return census(report, reference), nil
	case err == nil:
		err = errors.New("the reference fails here too: " + trouble(reference))
	}
	return report, err
}

// census fails the tests that ran in another report, and not in this one.
func census(report, other testrun.Report) testrun.Report {
	ran := report.ByID()
	missed := slices.DeleteFunc(slices.Clone(other.Tests), func(t testrun.Test) bool {
		status := ran[t.ID].Status
		return t.Status == testrun.Skipped || status == testrun.Passed || status == testrun.Failed
	})
	for i := range missed {
		missed[i].Status, missed[i].Output = testrun.Failed, "it did not run"
	}
	return testrun.Merge(report, testrun.Report{Tests: missed})
}

// trouble says in a line why a report is no pass.
func trouble(report testrun.Report) string {
	if breaks := report.Breaks(); len(breaks) > 0 {
		return text.Line("the tests "+breaks[0].Problem+": "+breaks[0].Output, 300)
	}
	if i := slices.IndexFunc(report.Tests, func(t testrun.Test) bool { return t.Status == testrun.Failed }); i >= 0 {
		return fmt.Sprintf("%d of %s failed, first %s", report.Count(testrun.Failed), text.Count(len(report.Tests), "hidden test"), text.Line(report.Tests[i].Name, 100))
	}
	return "no hidden test ran"
}
