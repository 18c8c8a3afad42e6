// Package program starts the agents that are programs, and reads what they print.
package program

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"pear/internal/agent"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/text"
)

// Program is the shell line that starts an agent.
type Program struct {
	written string // as the user gave it
	line    string // with its script anchored in the project
}

// String returns the line as the user wrote it, fit for display.
func (p Program) String() string { return text.Line(p.written, 80) }

// Call is one start of a program.
type Call struct {
	Args   []string
	Env    []string // added to the user's environment
	Stdin  io.Reader
	Stdout io.Writer
}

// Run runs the program for a step, within the step's limits and sandbox. The
// error is nil for exit code 0, and otherwise as Agent.Step promises.
func (p Program) Run(ctx context.Context, req agent.Request, call Call) error {
	env := append(slices.Concat(process.AgentEnviron(), req.Env), "PWD="+req.Dir, "PEAR_ROLE="+req.Role, "PEAR_TASK="+title(req.Task), "PEAR_STEP_MODEL="+req.Model)
	var stderr process.Output
	result, err := process.Run(ctx, process.Command{
		Args: process.Shell(p.line, call.Args...), Dir: req.Dir, Env: append(env, call.Env...),
		Stdin: call.Stdin, Stdout: call.Stdout, Stderr: &stderr,
		Timeout: req.Timeout, Idle: req.Idle, Sandbox: req.Sandbox,
	})
	said := strings.TrimSpace(text.Clip(text.Clean(stderr.String()), 2000))
	if said != "" {
		said = ": " + said
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return agent.Fail(agent.Unusable, "%v", err).WithHint(fault.HintOf(err))
	case result.TimedOut:
		return agent.TimedOut(req.Timeout)
	case result.Idle:
		return agent.FellSilent(req.Idle)
	case result.ExitCode == 126, result.ExitCode == 127: // The shell's codes for "not executable" and "not found".
		return agent.Fail(agent.Unusable, "cannot run the agent `%s`%s", p, said).WithHint("Install what is missing, or correct agent.command.")
	case result.ExitCode < 0:
		return agent.Fail(agent.Failed, "a signal ended the agent%s", said)
	case result.ExitCode > 0:
		return agent.Fail(agent.Failed, "the agent exited with code %d%s", result.ExitCode, said)
	}
	return nil
}

// title fits a task's title into a variable, which the kernel limits in size.
func title(task string) string {
	const limit = 32 << 10
	return strings.ToValidUTF8(strings.ReplaceAll(task[:min(len(task), limit)], "\x00", ""), "")
}

// TempFile holds content for a program that takes it by path, until remove is called.
func TempFile(pattern string, content []byte) (path string, remove func(), err error) {
	file, err := os.CreateTemp("", pattern)
	if err == nil {
		defer file.Close()
		path, remove = file.Name(), func() { os.Remove(file.Name()) }
		if _, err = file.Write(content); err == nil {
			return path, remove, nil
		}
		remove()
	}
	return "", nil, agent.Fail(agent.Unusable, "cannot write a temporary file: %v", err).WithHint("Check TMPDIR, and that its disk has room.")
}

// Literal keeps an agent from running a prompt as one of its slash commands.
func Literal(prompt string) string {
	if strings.HasPrefix(strings.TrimSpace(prompt), "/") {
		return "Your task:\n\n" + prompt
	}
	return prompt
}
