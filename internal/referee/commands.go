package referee

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/process"
	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// commandRun is a check that failed on the claim's head.
type commandRun struct {
	testrun.Check
	ending, output string
	failedAtBase   bool
	// authors says that it fails with the author's tests, with the code or without, and passes without them.
	authors bool
}

// Checks returns the commands that a change to a tree must pass: those that
// were asked for, and the lint and type-check steps of its test scripts.
func (r *Referee) Checks(ctx context.Context, tree workspace.Tree) (checks []testrun.Check, err error) {
	l, err := r.list(ctx, tree)
	if err != nil {
		return nil, err
	}
	for _, command := range r.options.Commands {
		checks = append(checks, testrun.Check{Command: command})
	}
	return append(checks, slices.DeleteFunc(slices.Clone(l.checks), func(c testrun.Check) bool { return slices.Contains(r.options.Commands, c.String()) })...), nil
}

// checks returns the head's checks, and those that the change has dropped without a person's leave.
func (t *trial) checks(ctx context.Context) ([]testrun.Check, error) {
	checks, err := t.Checks(ctx, t.Head)
	if err != nil {
		return nil, err
	}
	before, err := t.Checks(ctx, t.Base)
	for _, check := range before {
		if !slices.Contains(checks, check) && !t.Unlock.Frees(path.Join(check.Dir, "package.json")) && !t.Unlock.Frees(path.Join(check.Dir, "Makefile")) {
			checks = append(checks, check)
		}
	}
	return slices.DeleteFunc(checks, func(c testrun.Check) bool { return kinds[t.Kind].authors && c.Tests() }), err
}

func (t *trial) runCommands(ctx context.Context) error {
	checks, err := t.checks(ctx)
	if err != nil {
		return err
	}
	for _, check := range checks {
		run, err := t.command(ctx, t.Head, check)
		if err != nil {
			return err
		} else if run == nil {
			continue
		}
		if run.failedAtBase, err = t.commandFails(ctx, cmp.Or(t.Start, t.Base), check, recentFailures); err != nil {
			return err
		}
		if kinds[t.Kind].proof && !run.failedAtBase && !check.Tests() && !t.reportsTests(run.output) {
			if run.authors, err = t.failsForTests(ctx, check); err != nil {
				return err
			}
		}
		t.commands = append(t.commands, *run)
	}
	return nil
}

// failsForTests reports whether the author's tests are what a check fails for.
func (t *trial) failsForTests(ctx context.Context, check testrun.Check) (bool, error) {
	if failed, err := t.commandFails(ctx, t.Base, check, ownFailures); err != nil || !failed {
		return false, err
	}
	codeAlone, err := t.ws.WithOnly(ctx, cmp.Or(t.Start, t.Base), t.Head, func(path string) bool { return !project.IsTest(path) || t.changed(path) })
	if err != nil {
		return false, err
	}
	failed, err := t.commandFails(ctx, codeAlone, check, ownFailures)
	return !failed, err
}

// command runs a check on a tree, and returns nil if it succeeds.
func (b *bench) command(ctx context.Context, tree workspace.Tree, check testrun.Check) (*commandRun, error) {
	// What one command builds is left for the next, as in a shell.
	if b.commanded != tree {
		if err := b.fill(ctx, tree); err != nil {
			return nil, err
		}
		b.commanded = tree
	}
	b.progress("Running " + text.Line(check.String(), 80))
	site := b.site()
	command := check.In(site.Dir, site.Env)
	command.Sandbox, command.Timeout = site.Sandbox, b.options.Tests.Timeout.Duration
	output, result, err := process.Capture(ctx, command)
	if err != nil {
		return nil, err
	}
	b.cache.put(b.key(tree, check), entry{Failed: !result.OK()})
	if result.OK() {
		return nil, nil
	}
	run := &commandRun{Check: check, ending: fmt.Sprintf("failed with exit code %d", result.ExitCode)}
	if result.TimedOut {
		run.ending = fmt.Sprintf("hung, and was ended after %s", command.Timeout)
	}
	run.output = text.Clip(strings.TrimSpace(strings.ReplaceAll(b.ws.Secrets().Safe(output), b.checkout.Dir+"/", "")), 4000)
	return run, nil
}

func (b *bench) commandFails(ctx context.Context, tree workspace.Tree, check testrun.Check, trust trust) (bool, error) {
	if cached, ok := b.cache.get(b.key(tree, check), trust); ok {
		return cached.Failed, nil
	}
	run, err := b.command(ctx, tree, check)
	return run != nil, err
}

// reportsTests reports whether a command's output is that of a run in which a test failed.
func (e *evidence) reportsTests(output string) bool {
	return regexp.MustCompile(`(?i)fail|not ok|✖`).MatchString(output) && slices.ContainsFunc(e.head.Tests, func(test testrun.Test) bool {
		title := test.Name[strings.LastIndexAny(test.Name, ">:")+1:]
		return (failed(test) || slices.Contains(e.SeenRed, test.ID)) && strings.Contains(output, strings.TrimSpace(title))
	})
}

// blamesTests reports whether a check that fails after the author's step does so
// for how the tests are written, and not because they fail or the stubs are unfinished.
func (e *evidence) blamesTests(run commandRun) bool {
	var namesTest, namesStub bool
	for _, change := range e.changes {
		named := strings.Contains(run.output, path.Base(change.Path))
		namesTest, namesStub = namesTest || named && project.IsTest(change.Path), namesStub || named && !project.IsTest(change.Path)
	}
	return !run.failedAtBase && (run.Dir != "" || !e.reportsTests(run.output)) && (namesTest || run.Lints() && !namesStub)
}

// checkCommands treats a command that failed at the base like a test that did.
// One that nobody asked for then only warns, as its program may not even be installed.
func checkCommands(e *evidence, j *Judgement) {
	for _, run := range e.commands {
		f := Finding{Check: "commands", Message: "`" + run.String() + "` " + run.ending, old: run.failedAtBase}
		if run.failedAtBase {
			f.Message += ", as it did at the base"
		}
		switch {
		case kinds[e.Kind].authors && !e.blamesTests(run):
		case run.failedAtBase && ((e.Failing != MustMend) || run.Dir != ""):
			j.warn(f)
		case run.authors:
			f.Message, f.Fix, f.Detail = f.Message+", because of the new tests", "Mend what it reports in the tests.", run.output
			j.unshown(f)
		default:
			f.Fix, f.Detail = "Mend what it reports.", run.output
			j.reject(f)
		}
	}
}
