package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"pear/internal/process"
	"pear/internal/text"
)

// shell runs programs in one folder of the lab.
type shell struct {
	dir string
	env []string
}

func (l *lab) at(dir string) shell { return shell{dir: dir, env: l.env} }

// with adds variables to the environment.
func (s shell) with(variables ...string) shell {
	s.env = slices.Concat(s.env, variables)
	return s
}

// outcome is what a program printed and what it cost.
type outcome struct {
	output string
	took   time.Duration
	cpu    time.Duration // with that of its descendants
	memory
}

func (s shell) run(ctx context.Context, name string, args ...string) (outcome, error) {
	var output process.Output
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.env, &output, &output
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return outcome{}, err
	}
	ended, watched := make(chan struct{}), make(chan memory)
	go func() { watched <- watchMemory(cmd.Process.Pid, ended) }()
	_ = cmd.Wait() // The exit code says how it went.
	took := time.Since(began)
	close(ended)
	o := outcome{output: output.String(), took: took, memory: <-watched}
	o.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if code := cmd.ProcessState.ExitCode(); code != 0 {
		return o, fmt.Errorf("%s exited with %d:\n%s", cmd, code, text.Clip(o.output, 4000))
	}
	return o, nil
}

// script runs a shell command line, which finds its programs on the lab's PATH.
func (s shell) script(ctx context.Context, line string) (outcome, error) {
	return s.run(ctx, "/bin/sh", "-ec", line)
}
