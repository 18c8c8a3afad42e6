package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/text"
)

// examiner runs one eval's hidden tests, each time in a fresh folder.
type examiner struct {
	*Eval
	vault  string        // holds those folders; no agent sees into it
	config config.Config // the user's

	// How the starting project and the reference do, measured at most once.
	atStart, atReference func() (testrun.Report, error)
}

func newExaminer(ctx context.Context, e *Eval, vault string, c config.Config) *examiner {
	x := &examiner{Eval: e, vault: vault, config: c}
	x.atStart = sync.OnceValues(func() (testrun.Report, error) { return x.examine(ctx, e.start) })
	if x.atReference = x.atStart; len(e.reference) > 0 {
		x.atReference = sync.OnceValues(func() (testrun.Report, error) { return x.examine(ctx, e.start.with(e.reference)) })
	}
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
	dir, err := x.layOut(ctx, home, tree.with(x.hidden))
	if err != nil {
		return testrun.Report{}, err
	}
	job, err := x.confine(ctx, testrun.Job{Root: dir, Secrets: x.keys, Timeout: x.config.Tests.Timeout.Duration})
	if err != nil {
		return testrun.Report{}, err
	}
	public := func(name string) bool { return tree.has(name) && !x.hidden.has(name) }
	var reports []testrun.Report
	for _, job.Suite = range x.suites() {
		report, err := testrun.Execute(ctx, job)
		if err != nil {
			return report, err
		}
		report.Tests = slices.DeleteFunc(report.Tests, func(t testrun.Test) bool { return public(t.File) })
		for i, run := range report.Runs {
			report.Runs[i].Breaks = slices.DeleteFunc(run.Breaks, func(b testrun.Break) bool { return public(b.Path) && project.NamedAsTest(b.Path) })
		}
		reports = append(reports, report)
	}
	return testrun.Merge(reports...), nil
}

// confine keeps an agent's code from the user's logins, and from changing the eval.
func (x *examiner) confine(ctx context.Context, job testrun.Job) (testrun.Job, error) {
	credentials := process.Credentials{Allowed: x.config.Tests.Credentials}
	job.Env = credentials.Withhold(process.Environ())
	sandboxed, err := process.Sandboxed(ctx, x.config.Agent.Sandbox)
	if sandboxed {
		job.Sandbox = &process.Sandbox{ReadOnly: x.secrets, Writable: []string{x.vault}}
		credentials.Hide(job.Sandbox)
	}
	return job, err
}

func passes(report testrun.Report) bool { return report.Green() && report.Count(testrun.Passed) > 0 }

// untested says why no trial of the eval could be scored, if that is so.
func (x *examiner) untested() (reason string, err error) {
	if len(x.hidden) > 0 && len(x.suites()) == 0 {
		return "it has no suite that Pear can run", nil
	}
	start, err := x.atStart()
	if err == nil && start.Green() && !passes(start) {
		reason = "it has no tests"
	}
	return reason, err
}

// score runs the hidden tests on an agent's work. The reference shows which
// must run, and a failure counts only if they can pass on this machine.
func (x *examiner) score(ctx context.Context, work files) (testrun.Report, error) {
	start, err := x.atStart()
	if err != nil {
		return start, err
	}
	reference, err := x.atReference()
	if err != nil {
		return reference, err
	}
	report := start
	if maps.Equal(work, x.start.with(x.reference)) {
		report = reference
	} else if !maps.Equal(work, x.start) {
		report, err = x.examine(ctx, work)
	}
	if passes(reference) {
		return census(report, reference), err
	}
	if report = census(report, start); err == nil && !passes(report) && len(x.reference) > 0 {
		err = errors.New("the reference fails here too: " + trouble(reference))
	}
	return report, err
}

// census fails the tests that ran in another report, and not in this one.
func census(report, other testrun.Report) testrun.Report {
	ran, expected := report.ByID(), other.ByID()
	renamed := map[string]int{} // Generated cases may take new names in each run.
	for _, test := range report.Tests {
		if test.Family != "" && test.Status != testrun.Skipped && expected[test.ID].ID == "" {
			renamed[test.Family]++
		}
	}
	var missed []testrun.Test
	for _, test := range other.Tests {
		switch status := ran[test.ID].Status; {
		case test.Status == testrun.Skipped, status == testrun.Passed, status == testrun.Failed:
		case status == "" && renamed[test.Family] > 0:
			renamed[test.Family]--
		default:
			test.Status, test.Output = testrun.Failed, "it did not run"
			missed = append(missed, test)
		}
	}
	return testrun.Merge(report, testrun.Report{Tests: missed})
}

// trouble says in a line why a report is no pass.
func trouble(report testrun.Report) string {
	if breaks := report.Breaks(); len(breaks) > 0 {
		return text.Line("the tests "+breaks[0].Problem+": "+breaks[0].Output, 300)
	}
	if i := slices.IndexFunc(report.Tests, func(t testrun.Test) bool { return t.Status == testrun.Failed }); i >= 0 {
		return fmt.Sprintf("%d of %s failed, first %q", report.Count(testrun.Failed), text.Count(len(report.Tests), "hidden test"), text.Line(report.Tests[i].Name, 100))
	}
	return "no hidden test ran"
}
