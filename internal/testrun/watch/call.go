package watch

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pear/internal/process"
	"pear/internal/text"
)

// Call is a program that is about to start. Its process waits in hooks/meet.sh.
type Call struct {
	Program string   // its name; empty for a script
	Script  string   // the name of a script of a package.json
	Rest    []string // the program's own arguments
	Args    []string // the whole command, with its interpreter
	Dir     string
	Env     []string // without the hooks

	*watching
	files          string   // the start of their names
	given          []string // the environment as the process has it
	orders, output *os.File
}

func (w *watching) answer(files string, meet func(*Call) bool) (err error) {
	c := &Call{watching: w, files: files}
	if c.orders, err = openPipe(files + ".orders"); err != nil {
		return err
	}
	if c.output, err = openPipe(files + ".output"); err == nil {
		defer c.output.Close()
		err = c.read()
	}
	order := "proceed"
	if err == nil && meet(c) {
		order = "done"
	}
	return errors.Join(err, c.dismiss(order))
}

func (c *Call) read() error {
	words, unread := readList(c.files + ".args")
	env, err := readList(c.files + ".env")
	if err = errors.Join(unread, err); err != nil {
		return err
	}
	if len(words) < 4 {
		return fmt.Errorf("%s.args names no command", c.files)
	}
	c.Dir, c.Program, c.Args = words[0], words[1], words[3:]
	count, _ := strconv.Atoi(words[2])
	c.Rest = c.Args[min(max(count, 0), len(c.Args)):]
	if name, isScript := strings.CutPrefix(c.Program, "script "); isScript {
		c.Program, c.Script = "", name
	}
	c.given, c.Env = env, withoutHooks(env, c.home)
	return nil
}

// readList removes the file too, as it may hold passwords.
func readList(name string) ([]string, error) {
	data, err := os.ReadFile(name)
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00"), errors.Join(err, os.Remove(name))
}

// dismiss gives the last order, and frees the process's ID for another.
func (c *Call) dismiss(order string) error {
	defer c.orders.Close()
	// Its answer shows that the process has opened the pipe, which would otherwise lose the order as it closes.
	_, err := c.order(":", io.Discard)
	for _, ending := range []string{".orders", ".output", ".run"} {
		_ = os.Remove(c.files + ending) // The whole folder goes later.
	}
	_, unsaid := io.WriteString(c.orders, order+"\n")
	return errors.Join(err, unsaid)
}

// Run runs a command in the program's place, and so in its folder, its sandbox and its
// time limit. It uses Args and Env, and gives Stdout all that is printed.
func (c *Call) Run(command process.Command) (process.Result, error) {
	return c.order(c.line(command.Args, command.Env)+" < /dev/null > "+Quote(c.files+".output")+" 2>&1", command.Stdout)
}

// Try runs the program as the command meant to, and reports whether it succeeded. What a script starts is still met.
func (c *Call) Try() bool {
	env := c.Env
	if c.Script != "" {
		env = c.given
	}
	result, err := c.order(c.line(c.Args, env), io.Discard)
	return err == nil && result.OK()
}

// line spells out only the variables that differ from those that the process has.
func (c *Call) line(args, env []string) string {
	words := []string{"env"}
	for _, entry := range c.given {
		name, _, _ := strings.Cut(entry, "=")
		if !slices.ContainsFunc(env, func(other string) bool { return strings.HasPrefix(other, name+"=") }) {
			words = append(words, "-u", name)
		}
	}
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		if last := name + "=" + process.Getenv(env, name); !slices.Contains(c.given, last) {
			words = append(words, last)
		}
	}
	return Quote(slices.Concat(words, []string{"/bin/sh", "-c", `exec "$@"`, "sh"}, args)...)
}

// order has the process run a line of shell. The output ends with a word that no program can know, and the exit code.
func (c *Call) order(line string, to io.Writer) (process.Result, error) {
	if err := os.WriteFile(c.files+".run", []byte(line+"\n"), 0o600); err != nil {
		return process.Result{}, err
	}
	last := rand.Text()
	if _, err := io.WriteString(c.orders, last+"\n"); err != nil {
		return process.Result{}, err
	}
	defer context.AfterFunc(c.over, func() { fmt.Fprintf(c.output, "\n%s over\n", last) })()
	for output := bufio.NewReader(c.output); ; {
		part, err := output.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return process.Result{}, err
		}
		if ending, ended := bytes.CutPrefix(part, []byte(last)); ended {
			return c.ended(string(ending)), nil
		}
		_, _ = to.Write(part) // The program must not block on a writer that gave up.
	}
}

func (c *Call) ended(how string) process.Result {
	code, err := strconv.Atoi(strings.TrimSpace(how))
	if err == nil {
		return process.Result{ExitCode: code}
	}
	<-c.over.Done()
	return process.Result{ExitCode: -1, TimedOut: c.result.TimedOut}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote spells some words for a shell.
func Quote(words ...string) string {
	var quoted []string
	for _, word := range words {
		if !plainWord.MatchString(word) {
			word = text.ShellQuote(word)
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}
