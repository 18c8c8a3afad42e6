package spiral

import (
	"context"
	"fmt"
	"strings"

	"pear/internal/engine"
	"pear/internal/process"
	"pear/internal/referee/scratch"
	"pear/internal/text"
	"pear/internal/workspace"
)

// maxOutput bounds what the program may print on standard output.
const maxOutput = 1 << 20

// setUp runs the set-up command in the work tree, and says how it failed, if it did.
func setUp(ctx context.Context, r *engine.Run, command string) (problem string, err error) {
	_, problem, err = run(ctx, r, r.Workspace.Root, command)
	return problem, err
}

// runProgram builds and runs a snapshot's program in a checkout of its own, so
// that what it writes never reaches the work tree.
func runProgram(ctx context.Context, r *engine.Run, tree workspace.Tree, commands Commands) (output, problem string, err error) {
	contents := scratch.Contents{Tree: tree, Admit: func(string) bool { return true }}
	if contents.Files, err = r.Workspace.Files(ctx, tree); err != nil {
		return "", "", err
	}
	if contents.Ignored, err = r.Workspace.Ignored(ctx); err != nil {
		return "", "", err
	}
	checkout, err := scratch.Acquire(r.Workspace)
	if err != nil {
		return "", "", err
	}
	defer checkout.Release()
	if err := checkout.Fill(ctx, contents); err != nil {
		return "", "", err
	}
	if _, problem, err = run(ctx, r, checkout.Dir, commands.Build); err != nil || problem != "" {
		return "", problem, err
	}
	return run(ctx, r, checkout.Dir, commands.Run)
}

// run runs a command, if there is one, within the tests' time limit and without model keys.
func run(ctx context.Context, r *engine.Run, dir, command string) (output, problem string, err error) {
	if command == "" {
		return "", "", nil
	}
	r.Busy("Running " + text.Line(command, 80))
	defer r.Busy("")
	var stdout head
	var stderr process.Output
	limit := r.Config.Tests.Timeout.Duration
	result, err := process.Run(ctx, process.Command{
		Args: process.Shell(command), Dir: dir, Env: append(process.Environ(), "PWD="+dir), Stdout: &stdout, Stderr: &stderr, Timeout: limit,
	})
	switch {
	case err != nil || result.OK():
		return string(stdout), "", err
	case result.TimedOut:
		problem = fmt.Sprintf("`%s` was ended after %s", command, limit)
	default:
		problem = fmt.Sprintf("`%s` failed with exit code %d", command, result.ExitCode)
	}
	return "", strings.TrimSpace(problem + "\n" + text.Clip(text.Clean(string(stdout)+stderr.String()), 2000)), nil
}

// head keeps enough of a stream to tell that it is over maxOutput.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxOutput+1-len(*h))]...)
	return len(p), nil
}
