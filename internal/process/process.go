// Package process runs child programs so that none outlives its purpose.
package process

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"pear/internal/fault"
)

// grace is how long a program has between SIGTERM and SIGKILL.
const grace = 2 * time.Second

// Command describes a program to run.
type Command struct {
	Args           []string
	Dir            string
	Env            []string // the whole environment; nil means Environ()
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Timeout        time.Duration // zero is no limit
	Idle           time.Duration // the longest silence; zero is no limit
	Grace          time.Duration // between SIGTERM and SIGKILL; zero is two seconds
	Sandbox        *Sandbox
}

// Result says how a program ended.
type Result struct {
	ExitCode int // -1 if a signal ended it
	TimedOut bool
	Idle     bool
}

// OK reports whether the program ended by itself with exit code 0.
func (r Result) OK() bool { return r == Result{} }

// Ending says how a program that is not OK ended, given its time limit.
func (r Result) Ending(limit time.Duration) string {
	if r.TimedOut {
		return fmt.Sprintf("was ended after %s", limit)
	}
	return fmt.Sprintf("failed with exit code %d", r.ExitCode)
}

// Shell returns the arguments that run a command line, with args appended as
// separate words.
func Shell(line string, args ...string) []string {
	if len(args) > 0 {
		line += ` "$@"`
	}
	return append([]string{"/bin/sh", "-c", line, "sh"}, args...)
}

var (
	errTimedOut = errors.New("timed out")
	errIdle     = errors.New("fell silent")
)

// Run runs a program to its end, and then ends all that it started. The error
// is for a program that could not start or a cancelled ctx, not for exit codes.
func Run(ctx context.Context, c Command) (Result, error) {
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if c.Timeout > 0 {
		defer time.AfterFunc(c.Timeout, func() { stop(errTimedOut) }).Stop()
	}
	heard := func() {}
	if c.Idle > 0 {
		silence := time.AfterFunc(c.Idle, func() { stop(errIdle) })
		defer silence.Stop()
		heard = func() { silence.Reset(c.Idle) }
	}

	args := c.Sandbox.wrap(c.Args)
	cmd := exec.CommandContext(limited, args[0], args[1:]...)
	if c.Env == nil {
		c.Env = Environ()
	}
	mark := Mark() + rand.Text()
	cmd.Dir, cmd.Env = c.Dir, append(slices.Clip(c.Env), mark)
	cmd.SysProcAttr = attributes()
	if c.Sandbox != nil {
		hidePorts(cmd, c.Sandbox.HiddenPorts)
	}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = cmp.Or(c.Grace, grace)
	pipes, err := connect(cmd, c, heard)
	defer pipes.drain()
	if err != nil {
		return Result{}, err
	}

	// The kernel's parent-death signal follows the thread that forked.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	began := time.Now()
	if err := cmd.Start(); err != nil {
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
		return Result{}, fault.New(fault.Environment, "cannot start %s: %w", args[0], err).Hint("Install it, or correct its path; `pear doctor` checks the environment.")
	}
	_ = cmd.Wait() // ProcessState tells the same, without the wrapping.
	Interrupted(limited, cmd.ProcessState)
	cause := context.Cause(limited)
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	reapAfter(mark, cmd.Process.Pid, time.Since(began))
	return Result{
		ExitCode: cmd.ProcessState.ExitCode(),
		TimedOut: errors.Is(cause, errTimedOut),
		Idle:     errors.Is(cause, errIdle),
	}, ctx.Err()
}

// Interrupted reports whether a child was ended by a signal that stops Pear too.
// One sent to Pear's group also reaches a child that has yet to leave it, whose
// end can be known first; so it gives ctx a moment to be cancelled.
func Interrupted(ctx context.Context, child *os.ProcessState) bool {
	if child == nil {
		return false
	}
	status, _ := child.Sys().(syscall.WaitStatus)
	if !slices.Contains([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}, status.Signal()) {
		return false
	}
	select {
	case <-ctx.Done():
	case <-time.After(grace / 4):
	}
	return true
}
