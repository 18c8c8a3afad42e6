package experiment

import (
	"context"
	"regexp"
	"slices"

	"pear/internal/environment"
	"pear/internal/referee"
	"pear/internal/testrun"
)

// This file repeats a run that something outside the checkout may have disturbed:
// another job, or a dev server that came up meanwhile. The referee sees only the last run.

// clash matches the errors of two programs that want the same port, file or row.
var clash = regexp.MustCompile(`(?i)EADDRINUSE|already (in use|used|allocated|exists)|(database|table|file) is locked|deadlock|` +
	`duplicate (key|entry)|unique constraint|being accessed by other|resource busy|EEXIST|lock wait timeout`)

// failure is a test, a file of tests or a command that failed.
type failure struct {
	name      string
	output    string
	regressed bool // it passed at the base
}

// failureIn names a failure on one version.
type failureIn struct{ version, name string }

// company is what a bench knows of failures, so that it repeats no run in vain.
type company struct {
	atBase  map[string]testrun.Status         // by the ID of a test, or the path of a break
	settled map[failureIn]environment.Company // the least company in which each has happened
}

func newCompany() company {
	return company{atBase: map[string]testrun.Status{}, settled: map[failureIn]environment.Company{}}
}

// undisturbed makes an action that runs the project's code take turns with the other jobs.
func undisturbed(act action) action {
	return func(b *bench, ctx context.Context, x referee.Experiment) (referee.Result, error) {
		among := environment.Anybody
		if x.Try > 0 && len(x.Patches) > 0 { // It is to confirm what a planted fault showed.
			among = environment.OnlyAgents
		}
		var suspects []failure
		for {
			result, crowded, err := b.inTurn(ctx, act, x, among)
			if err != nil || result.Reused {
				b.noteBase(x, result)
				return result, err
			}
			result.Servers = b.ready.Servers
			late, err := b.environment.FindsNewServer(ctx, b.ready)
			if err != nil {
				return result, err
			}
			failures := b.unexpectedFailures(x, result)
			if len(failures) < len(suspects) {
				b.options.Turns.NoteCollision()
			}
			suspects = failures
			if !late && !b.mayHaveCollided(x, failures, among, crowded) {
				b.noteBase(x, result)
				return result, nil
			}
			b.forget(ctx, x)
			if late {
				b.commanded = "" // so that the checkout is prepared again
				continue
			}
			among++
			x.Why = "Running again alone, as other jobs may have been in the way"
		}
	}
}

func (b *bench) inTurn(ctx context.Context, act action, x referee.Experiment, among environment.Company) (_ referee.Result, crowded bool, _ error) {
	if among == environment.Nobody {
		b.progress("Waiting for the other jobs' agents, to run the tests alone")
	}
	turn, err := b.options.Turns.Test(ctx, among)
	if err != nil {
		return referee.Result{}, false, err
	}
	result, err := act(b, ctx, x)
	return result, turn.End(), err
}

// forget drops what a disturbed run has left for later ones.
func (b *bench) forget(ctx context.Context, x referee.Experiment) {
	tree, _ := b.treeOf(ctx, x.Version) // The run has just made it.
	if x.Action == referee.RunCommand {
		plan, _ := b.packagesOf(ctx, x.Version) // And this.
		b.cache.drop(b.key(tree, x.Command) + plan.ID())
	} else if x.Reuse != referee.Never {
		b.cache.drop(b.reportKey(tree, x.Suite))
	}
}

// noteBase keeps how the tests went in a baseline.
func (b *bench) noteBase(x referee.Experiment, result referee.Result) {
	if x.Action != referee.RunTests || x.Reuse == referee.Never {
		return
	}
	for _, test := range result.Report.Tests {
		b.company.atBase[test.ID] = test.Status
	}
	for _, broken := range result.Report.Breaks() {
		b.company.atBase[broken.Path] = testrun.Failed
	}
}

// unexpectedFailures leaves out what fails by design, or has failed all along.
func (b *bench) unexpectedFailures(x referee.Experiment, result referee.Result) (failures []failure) {
	if len(x.Patches) > 0 || x.Version.Tests == referee.HeadTests {
		return nil
	}
	if result.Problem != "" {
		failures = append(failures, failure{name: x.Command.String(), output: result.Output})
	}
	add := func(name, output string) {
		was := b.company.atBase[name]
		if clash.MatchString(output) || !b.expects(x, name, was) {
			failures = append(failures, failure{name, output, was == testrun.Passed})
		}
	}
	for _, test := range result.Report.Tests {
		if test.Status == testrun.Failed {
			add(test.ID, test.Output)
		}
	}
	for _, omission := range result.Report.Omissions() {
		if omission.PortTaken { // Another job's server may have it.
			add(omission.Reason, "the port is already in use")
		}
	}
	for _, broken := range result.Report.Breaks() {
		if broken.Problem != testrun.DidNotCompile {
			add(broken.Path, broken.Output)
		}
	}
	return failures
}

// expects reports whether a test's failure is no surprise, given how it went at the base.
func (b *bench) expects(x referee.Experiment, id string, was testrun.Status) bool {
	switch {
	case was == testrun.Passed:
		return false
	case b.claim.Kind.Authors():
		return true
	case was != testrun.Failed:
		return false
	case x.Version.Code != b.claim.Head:
		return true
	}
	return b.claim.Failing != referee.MustMend && !slices.Contains(b.claim.MustPass, id)
}

// mayHaveCollided reports whether some failures in one company call for a run in less.
func (b *bench) mayHaveCollided(x referee.Experiment, failures []failure, among environment.Company, crowded bool) (may bool) {
	if !crowded {
		among = environment.Nobody
	}
	for _, f := range failures {
		key := failureIn{string(x.Version.Code) + string(x.Version.Tests), f.name}
		least := max(b.company.settled[key], among)
		b.company.settled[key] = least
		// To wait for the agents holds up every job for minutes, so that takes some sign of a collision.
		sign := f.regressed || clash.MatchString(f.output) || b.options.Turns.Collided()
		may = may || least == environment.Anybody || least == environment.OnlyAgents && sign
	}
	return may
}
