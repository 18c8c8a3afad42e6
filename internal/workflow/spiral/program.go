package spiral

import (
	"context"
	"fmt"
	"strings"

	"pear/internal/checkout"
	"pear/internal/engine"
	"pear/internal/process"
	"pear/internal/text"
)

// maxOutput bounds what the program may print on standard output.
const maxOutput = 1 << 20

// setUp runs the set-up command in the run's checkout, and says how it failed, if it did.
// What it writes, such as a lock file, joins the run's work.
func setUp(ctx context.Context, r *engine.Run, command string) (problem string, err error) {
	if command == "" {
		return "", nil
	}
	left, _, err := r.Work.Edit(ctx, nil, func(c *checkout.Private) (err error) {
		_, problem, err = run(ctx, r, process.Command{Dir: c.Dir, Env: c.Environ(), Sandbox: c.Sandbox()}, command)
		return err
	})
	if err != nil {
		return "", err
	}
	return problem, r.Work.Set(ctx, left)
}

// run runs a command, if there is one, within the tests' time limit and without model keys.
func run(ctx context.Context, r *engine.Run, site process.Command, command string) (output, problem string, err error) {
	if command == "" {
		return "", "", nil
	}
	r.Busy("Running " + text.Line(command, 80))
	defer r.Busy("")
	var stdout head
	var stderr process.Output
	limit := r.Config.Tests.Timeout.Duration
	site.Args, site.Timeout = process.Shell(command), limit
	site.Stdout, site.Stderr = &stdout, &stderr
	result, err := process.Run(ctx, site)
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
