// Package program starts the agents that are programs, and reads what they print.
package program

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

const (
	assignments  = `^\s*(?:\w+=(?:'[^']*'|"[^"]*"|[^\s'";&|])*\s+)*`
	interpreters = `(?:(?:\S*/)?(?:exec|env|(?:ba|da|z)?sh|python[\d.]*|node|tsx|ruby|perl|php|bun|(?:deno|uv|go) run)\s+(?:-\S+\s+)*)*`
	literalWord  = `('[^']+'|"[^"$\\]+"|[\pL\pN_./+@-]+)(?:[\s;&|<>]|$)`
)

var (
	firstWord  = regexp.MustCompile(assignments + literalWord)
	scriptWord = regexp.MustCompile(assignments + `(` + interpreters + `)` + literalWord)
)

// Find checks that a shell line's program exists. A relative program or script
// is taken from root, because steps also run in worktrees and temporary folders.
func Find(line, root string) (Program, error) {
	line = strings.TrimSpace(line)
	if match := firstWord.FindStringSubmatch(line); match != nil {
		if err := runnable(strings.Trim(match[1], `'"`), root); err != nil {
			return Program{}, err
		}
	}
	return Program{written: line, line: anchor(line, root)}, nil
}

func runnable(name, root string) error {
	const hint = "Install it, or correct agent.command in .pear/config.toml."
	if !strings.Contains(name, "/") {
		if _, err := exec.LookPath(name); err != nil && !builtIn(name) {
			return fault.New(fault.Environment, "the agent's program %s is not on PATH", name).Hint(hint)
		}
		return nil
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(root, name)
	}
	if _, err := os.Stat(name); err != nil {
		return fault.New(fault.Environment, "the agent's program %s does not exist", name).Hint(hint)
	}
	if _, err := exec.LookPath(name); err != nil {
		return fault.New(fault.Environment, "the agent's program %s is not executable", name).Hint("Run `chmod +x %s`.", name)
	}
	return nil
}

func builtIn(name string) bool {
	result, err := process.Run(context.Background(), process.Command{Args: process.Shell("command -v", name)})
	return err == nil && result.OK()
}

func anchor(line, root string) string {
	at := scriptWord.FindStringSubmatchIndex(line)
	if at == nil {
		return line
	}
	interpreted, word := at[2] < at[3], strings.Trim(line[at[4]:at[5]], `'"`)
	if filepath.IsAbs(word) || !interpreted && !strings.Contains(word, "/") {
		return line
	}
	if info, err := os.Stat(filepath.Join(root, word)); err != nil || info.IsDir() {
		return line
	}
	return line[:at[4]] + "'" + strings.ReplaceAll(root, "'", `'\''`) + "'/" + line[at[4]:]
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
	env := append(process.AgentEnviron(), "PWD="+req.Dir, "PEAR_ROLE="+req.Role, "PEAR_TASK="+title(req.Task), "PEAR_STEP_MODEL="+req.Model)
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
