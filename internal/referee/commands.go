package referee

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"pear/internal/process"
	"pear/internal/text"
	"pear/internal/workspace"
)

// commandRun is a command that failed on the claim's head.
type commandRun struct {
	command, ending, output string
	failedAtBase            bool
}

func (t *trial) runCommands(ctx context.Context) error {
	for _, command := range t.options.Commands {
		run, err := t.command(ctx, t.Head, command)
		if err != nil {
			return err
		} else if run == nil {
			continue
		}
		if run.failedAtBase, err = t.commandFails(ctx, cmp.Or(t.Start, t.Base), command, recentFailures); err != nil {
			return err
		}
		t.commands = append(t.commands, *run)
	}
	return nil
}

// command runs a command on a tree, and returns nil if it succeeds.
func (b *bench) command(ctx context.Context, tree workspace.Tree, command string) (*commandRun, error) {
	// What one command builds is left for the next, as in a shell.
	if b.commanded != tree {
		if err := b.fill(ctx, tree); err != nil {
			return nil, err
		}
		b.commanded = tree
	}
	b.progress("Running " + text.Line(command, 80))
	limit := b.options.Tests.Timeout.Duration
	output, result, err := process.Capture(ctx, process.Command{
		Args: process.Shell(command), Dir: b.checkout.Dir, Env: b.checkout.Environ(), Timeout: limit,
	})
	if err != nil {
		return nil, err
	}
	b.cache.put(b.key(tree, command), entry{Failed: !result.OK()})
	if result.OK() {
		return nil, nil
	}
	run := &commandRun{command: command, ending: fmt.Sprintf("failed with exit code %d", result.ExitCode)}
	if result.TimedOut {
		run.ending = fmt.Sprintf("hung, and was ended after %s", limit)
	}
	run.output = text.Clip(strings.TrimSpace(strings.ReplaceAll(text.Safe(output), b.checkout.Dir+"/", "")), 4000)
	return run, nil
}

func (b *bench) commandFails(ctx context.Context, tree workspace.Tree, command string, trust trust) (bool, error) {
	if cached, ok := b.cache.get(b.key(tree, command), trust); ok {
		return cached.Failed, nil
	}
	run, err := b.command(ctx, tree, command)
	return run != nil, err
}

// checkCommands treats a command that failed at the base like a test that did.
func checkCommands(e *evidence, j *Judgement) {
	for _, run := range e.commands {
		f := Finding{Check: "commands", Message: "`" + run.command + "` " + run.ending}
		if run.failedAtBase {
			f.Message += ", as it did at the base"
		}
		if run.failedAtBase && e.AllowFailing {
			j.warn(f)
			continue
		}
		f.Fix, f.Detail = "Mend what it reports.", run.output
		j.reject(f)
	}
}
