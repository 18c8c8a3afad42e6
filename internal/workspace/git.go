package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"pear/internal/fault"
	"pear/internal/process"
)

// call is one run of git.
type call struct {
	dir   string
	index string // an index file to use in place of the user's
	input string
	env   []string
	// most is how many bytes of its output to keep, if not all.
	most int
	// slow marks a call that waits on hooks or the network, which an
	// interruption ends with SIGTERM. Git removes its lock files on that.
	slow bool
}

// run lets git finish, even if Pear is interrupted or killed, since a finished
// call leaves no lock file behind.
func (c call) run(ctx context.Context, args ...string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if c.slow {
		return c.once(ctx, args)
	}
	out, err := c.once(context.WithoutCancel(ctx), args)
	if e, ok := errors.AsType[*gitError](err); ok && e.stray {
		return c.once(context.WithoutCancel(ctx), args)
	}
	return out, err
}

func (c call) once(ctx context.Context, args []string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second // A hook's background job may hold the output open.
	cmd.Dir, cmd.Stdin = c.dir, strings.NewReader(c.input)
	cmd.Env = slices.Concat(process.Environ(), []string{process.Mark(), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0"}, c.env)
	if c.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+c.index)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.most > 0 {
		cmd.Stdout = &process.FirstBytes{Buffer: &stdout, Limit: c.most}
	}
	err := cmd.Run()
	stray := process.Interrupted(ctx, cmd.ProcessState)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", fault.New(fault.Environment, "git is not installed").Hint("Pear needs git on PATH. Install git 2.31 or later.")
	case err != nil && ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), &gitError{args, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()), cmd.ProcessState.ExitCode(), stray}
	}
	return stdout.String(), nil
}

// line is run for a call that prints one line.
func (c call) line(ctx context.Context, args ...string) (string, error) {
	out, err := c.run(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// list is run for a call that prints NUL-terminated fields.
func (c call) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.run(ctx, args...)
	fields := strings.Split(out, "\x00")
	return fields[:len(fields)-1], err
}

type gitError struct {
	args   []string
	stderr string
	code   int
	stray  bool // it was ended by a signal that was meant for Pear
}

func (e *gitError) Error() string {
	verb := slices.IndexFunc(e.args, func(arg string) bool { return !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") })
	return "git " + e.args[max(verb, 0)] + ": " + e.stderr
}

// exitCode returns git's exit code, or -1 if err did not come from git.
func exitCode(err error) int {
	if e, ok := errors.AsType[*gitError](err); ok {
		return e.code
	}
	return -1
}
