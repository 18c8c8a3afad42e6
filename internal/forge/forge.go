// Package forge reads issues and opens and follows pull requests, through the user's own gh and glab.
package forge

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/text"
)

func installed(program string) error {
	if _, err := exec.LookPath(program); errors.Is(err, exec.ErrNotFound) {
		return fault.New(fault.Environment, "%s is not installed", program).Hint("Install it, and log in with `%s auth login`.", program)
	}
	return nil
}

// call runs gh or glab in a repository, and returns its standard output.
func call(ctx context.Context, dir, input string, args ...string) (string, error) {
	if err := installed(args[0]); err != nil {
		return "", err
	}
	var stdout strings.Builder
	var stderr process.Output
	result, err := process.Run(ctx, process.Command{
		Args: args, Dir: dir, Env: append(process.Environ(), "GH_PROMPT_DISABLED=1", "NO_COLOR=1"),
		Stdin: strings.NewReader(input), Stdout: &stdout, Stderr: &stderr, Timeout: 2 * time.Minute,
	})
	if err == nil && !result.OK() {
		said := text.Line(stderr.String(), 600)
		err = fault.New(fault.Environment, "`%s` failed: %s", strings.Join(args[:3], " "), said).
			Hint("`%s auth status` shows whether you are logged in.", args[0])
	}
	return stdout.String(), err
}
