package engine

import (
	"context"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/experiment"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// baseline is the first run of the tests, which may go on beside the first steps.
type baseline struct {
	ended chan struct{}
	err   error // once it has ended
}

// Baseline runs the tests before any work, and says what fails already. A
// missing runner so stops the run before it spends anything.
func (f *Referee) Baseline(ctx context.Context) error {
	if err := f.BeginBaseline(ctx); err != nil {
		return err
	}
	return f.awaitBaseline(ctx)
}

// BeginBaseline is Baseline, but returns once the runner has been seen to start.
// Whatever needs the referee then waits for the rest, and gets its error.
func (f *Referee) BeginBaseline(ctx context.Context) error {
	return f.beginBaselineOf(ctx, f.run.Work.Tree())
}

func (f *Referee) beginBaselineOf(ctx context.Context, tree workspace.Tree) error {
	r, lab := f.run, f.lab
	if err := r.warnOfServers(ctx, tree); err != nil {
		return err
	}
	suites, err := lab.Suites(ctx, tree)
	if err != nil {
		return err
	}
	r.state.Judged, r.state.BaselineDue = tree, true
	pending, shared := &baseline{ended: make(chan struct{})}, make(chan struct{})
	r.baseline = pending
	beside, cancel := context.WithCancel(ctx)
	r.endJobs = append(r.endJobs, cancel)
	r.jobs.Go(func() {
		defer close(pending.ended)
		var measured experiment.Measurement
		if measured, pending.err = lab.MeasureBeside(beside, tree, func() { close(shared) }); pending.err == nil {
			pending.err = r.announceBaseline(suites, measured)
		}
	})
	select {
	case <-shared:
		r.Busy("")
		r.Say("The tests are running for a baseline, while the work begins.")
		return nil
	case <-pending.ended:
		return f.awaitBaseline(ctx)
	}
}

// ResumeBaseline begins the baseline again, if the run was stopped before that had ended well.
func (f *Referee) ResumeBaseline(ctx context.Context) error {
	if !f.run.state.BaselineDue || f.run.baseline != nil {
		return nil
	}
	return f.beginBaselineOf(ctx, f.run.Work.Pinned(Origin))
}

func (f *Referee) awaitBaseline(ctx context.Context) error {
	r := f.run
	if !r.state.BaselineDue {
		return nil
	}
	if err := f.ResumeBaseline(ctx); err != nil {
		return err
	}
	select {
	case <-r.baseline.ended:
	default:
		r.Busy("Waiting for the baseline")
		select {
		case <-r.baseline.ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	r.state.BaselineDue = r.baseline.err != nil
	return r.baseline.err
}

// announceBaseline says how the tests went, or returns the reason that no change could be judged.
func (r *Run) announceBaseline(suites []config.Suite, measured experiment.Measurement) error {
	if err := measured.Obstacle(); err != nil {
		return err
	}
	r.warnOfServices(measured.Gaps)
	var runners []string
	for _, suite := range suites {
		if !slices.Contains(runners, suite.Runner) {
			runners = append(runners, suite.Runner)
		}
	}
	if len(runners) == 0 {
		r.Say("Tests: this project has none yet.")
	} else {
		r.Say("Tests: %s, run with %s.", text.Count(len(measured.Report.Tests), "test"), strings.Join(runners, ", "))
	}
	if len(measured.Report.Tests) == 0 && slices.ContainsFunc(measured.Report.Runs, testrun.Run.Opaque) {
		r.Warn("Pear does not know this project's test runner, and so cannot see a test fail and then pass. Use --no-red, or see docs/runners.md.")
	}
	if failing := failingNames(measured.Report); len(failing) > 0 {
		r.WarnInPassing("Failing before the run began: %s. They use up no attempts, but must pass by the end.", text.Some(failing))
	}
	for _, run := range measured.Report.Runs {
		if run.Problem != "" {
			r.WarnInPassing("Before the run began, `%s`: %s", run.Command, run.Problem)
		}
	}
	for _, check := range measured.FailingCommands {
		if check.Dir == "" {
			r.WarnInPassing("`%s` failed before the run began. It uses up no attempts, but must pass by the end.", check)
		} else {
			r.WarnInPassing("`%s`, one of the project's own checks, failed before the run began. It holds no work back until it has passed once. After that, it must keep passing.", check)
		}
	}
	return nil
}
