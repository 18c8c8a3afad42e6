package experiment

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"pear/internal/config"
	"pear/internal/environment"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file takes a baseline while an agent works. The baseline has its own checkout and databases, but may
// still clash with the agent over a port, so a failure counts only once confirm has seen it again.

// startsWithin is how long a runner must keep going to show that it starts. One that is missing, or cannot read its settings, ends at once.
const startsWithin = 2 * time.Second

// MeasureBeside is Measure, and calls share once an agent may work meanwhile. It does not call it if the tests
// are quick or recalled, or if they lack a service or borrow the agents' files. After that call it reads nothing of its caller's.
func (l *Lab) MeasureBeside(ctx context.Context, tree workspace.Tree, share func()) (Measurement, error) {
	listed, err := l.list(ctx, tree)
	if err != nil {
		return Measurement{}, err
	}
	b, err := l.openBench(ctx, referee.Claim{})
	if err != nil {
		return Measurement{}, err
	}
	defer b.close()
	experiments := baselines(tree, listed.suites, l.checksOf(listed), referee.OwnFailures)
	independent, err := b.isIndependent(ctx, tree, listed.suites)
	if err != nil {
		return Measurement{}, err
	}
	if !independent {
		return b.measure(ctx, experiments, (*bench).run)
	}
	var shared atomic.Bool
	timer := time.AfterFunc(startsWithin, func() {
		shared.Store(true)
		share()
	})
	defer timer.Stop()
	b.options.Turns = environment.NewTurns() // It has its own, cheaper way with company.
	b.options.Progress = func(message string) {
		if l.options.Progress != nil && !shared.Load() {
			l.options.Progress(message)
		}
	}
	return b.measure(ctx, experiments, func(b *bench, ctx context.Context, x referee.Experiment) (referee.Result, error) {
		result, err := b.run(ctx, x)
		if err != nil || result.Reused || !shared.Load() {
			return result, err
		}
		return b.confirm(ctx, x, result)
	})
}

// isIndependent installs and builds what the suites need, and reports whether they then have all of that to themselves.
func (b *bench) isIndependent(ctx context.Context, tree workspace.Tree, suites []config.Suite) (bool, error) {
	version := referee.Version{Code: tree}
	if _, err := b.packagesOf(ctx, version); err != nil || len(b.source.Loans) > 0 {
		return false, err
	}
	for _, suite := range suites {
		if _, recalled := b.recall(ctx, tree, suite, referee.OwnFailures); recalled {
			continue
		}
		b.environment.ExpectSuite(suite)
		if err := b.prepare(ctx, version, false); err != nil {
			return false, err
		}
		if slices.ContainsFunc(b.ready.Gaps, isObstructive) {
			return false, nil
		}
	}
	return true, nil
}

func isObstructive(gap environment.Gap) bool {
	return gap.Kind == environment.Withheld || gap.Kind == environment.Unmigrated
}

// confirm repeats what failed beside an agent, once no agent works. A failure that was the
// agent's doing would excuse the test for the rest of the run, or pass for proof when it ends.
func (b *bench) confirm(ctx context.Context, x referee.Experiment, first referee.Result) (referee.Result, error) {
	files, anywhere := failingFiles(first.Report)
	if len(files) == 0 && !anywhere && first.Problem == "" {
		return first, nil
	}
	turn, err := b.Lab.options.Turns.Test(ctx, environment.Nobody)
	if err != nil {
		return first, err
	}
	defer turn.End()
	if len(files) > 0 && !anywhere && testrun.Selects(x.Suite) {
		again, err := b.run(ctx, referee.Experiment{Action: x.Action, Why: x.Why, Version: x.Version, Suite: x.Suite, Files: files})
		if err != nil || failsAgain(first.Report, again.Report) {
			return first, err
		}
	}
	b.forget(ctx, x)
	return b.run(ctx, x)
}

// failingFiles lists the files whose failure company could explain, and says whether there is one that lies in no file.
func failingFiles(report testrun.Report) (files []string, anywhere bool) {
	for _, test := range report.Failing() {
		files = append(files, test.File)
	}
	for _, broken := range report.Breaks() {
		switch broken.Problem {
		case testrun.DidNotCompile:
		case testrun.DidNotLoad:
			files = append(files, broken.Path)
		default:
			anywhere = true
		}
	}
	slices.Sort(files)
	return slices.Compact(files), anywhere
}

func failsAgain(first, again testrun.Report) bool {
	now := again.ByID()
	for _, test := range first.Failing() {
		if now[test.ID].Status != testrun.Failed {
			return false
		}
	}
	for _, broken := range first.Breaks() {
		same := func(other testrun.Break) bool { return other.Path == broken.Path }
		if broken.Problem == testrun.DidNotLoad && !slices.ContainsFunc(again.Breaks(), same) {
			return false
		}
	}
	return true
}
