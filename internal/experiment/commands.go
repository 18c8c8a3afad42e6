package experiment

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/text"
)

func (b *bench) runCommand(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	tree, err := b.treeOf(ctx, x.Version)
	if err != nil {
		return result, err
	}
	plan, err := b.packagesOf(ctx, x.Version)
	if err != nil {
		return result, err
	}
	key := b.key(tree, x.Command) + plan.ID()
	if earlier, ok := b.cache.get(key, x.Reuse); ok {
		return referee.Result{Problem: earlier.Problem, Steps: earlier.Steps, Reused: true}, nil
	}
	if slices.Contains(b.passedWithTests, key) {
		b.cache.put(key, entry{})
		return result, nil
	}
	if x.Command.Watched { // Its scripts may name a database.
		b.environment.ExpectSuite(config.Suite{Dir: x.Command.Dir, Through: x.Command.Command})
		b.commanded = ""
	}
	if b.commanded != tree { // What one command builds is left for the next, as in a shell.
		if err := b.prepare(ctx, x.Version, false); err != nil {
			return result, err
		}
		b.commanded = tree
	}
	result.Gaps = b.ready.Gaps
	b.progress(x.Why)
	limit := b.options.Tests.Timeout.Duration
	ended, err := x.Command.Run(ctx, b.inCheckout(testrun.Job{Timeout: limit}))
	if err != nil {
		return result, err
	}
	if !ended.OK() {
		result.Problem = ended.Ending(limit)
		if ended.TimedOut {
			result.Problem = "hung, and " + result.Problem
		}
		output := strings.ReplaceAll(b.ws.Secrets().Safe(ended.Output), b.checkout.Dir+"/", "")
		result.Output, result.Steps = text.Clip(strings.TrimSpace(output), 4000), ended.Steps
	}
	b.cache.put(key, entry{Failed: !ended.OK(), Problem: result.Problem, Steps: result.Steps})
	return result, nil
}

// notePassedChecks spares the check of a project's command a second build, if a run of the tests took all its steps.
func (b *bench) notePassedChecks(x referee.Experiment, report testrun.Report) {
	if len(x.Patches) > 0 || x.HeldOut != "" || len(report.Runs) != 1 || !report.Runs[0].RestPassed {
		return
	}
	for _, check := range b.held.checks {
		if check.IsRestOf(x.Suite) {
			b.passedWithTests = append(b.passedWithTests, b.key(b.held.tree, check))
		}
	}
}

// runProgram builds the claim's program if it needs that, and runs it.
func (b *bench) runProgram(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	if err := b.prepare(ctx, x.Version, false); err != nil {
		return result, err
	}
	result.Gaps = b.ready.Gaps
	for _, line := range []string{b.claim.Program.Build, b.claim.Program.Run} {
		if line == "" {
			continue
		}
		b.progress("Running " + text.Line(line, 80))
		var stdout bytes.Buffer
		var stderr process.Output
		command := b.site()
		command.Args, command.Timeout = process.Shell(line), b.options.Tests.Timeout.Duration
		command.Stdout, command.Stderr = &process.FirstBytes{Buffer: &stdout, Limit: referee.MostPrinted + 1}, &stderr
		ended, err := process.Run(ctx, command)
		if err != nil {
			return result, err
		}
		result.Output = stdout.String()
		if !ended.OK() {
			result.Problem = "`" + line + "` " + ended.Ending(command.Timeout)
			result.Output = text.Clip(text.Clean(result.Output+stderr.String()), 2000)
			break
		}
	}
	return result, nil
}
