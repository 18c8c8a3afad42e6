package testrun

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pear/internal/process"
	"pear/internal/testrun/watch"
	"pear/internal/text"
)

const (
	outputLimit     = 4000 // how much is kept of what a failure printed
	commandNotFound = 127  // the shell's exit code
)

// session is a job under way.
type session struct {
	Job
	dir   string // the suite's folder
	temp  string // a fresh folder outside the checkout
	env   []string
	began time.Time
	call  *watch.Call // where the project's own command was about to start the runner, or nil

	prebuilt bool     // Binary runs in place of the go command
	goNeeded []string // see goNarrow

	tests  []Test
	run    Run
	result process.Result // of the latest command
	output string         // what that printed, apart from its report
}

// start runs a command line with more arguments in the suite's folder. If the
// report comes as output, each line of that goes to read, which says whether
// it was the report's.
func (s *session) start(ctx context.Context, line string, args []string, read func(string) bool) (err error) {
	s.run.Command = cmp.Or(s.Suite.Command, line)
	command := process.Command{Args: process.Shell(line, args...), Dir: s.dir, Env: s.environ(), Sandbox: s.Sandbox}
	if s.Timeout > 0 {
		command.Timeout = max(s.Timeout-time.Since(s.began), time.Millisecond)
	}
	var output process.Output
	lines := &lineWriter{read: read, rest: &output}
	var to io.Writer = &output
	if read != nil {
		to = lines
	}
	command.Stdout, command.Stderr = to, to
	if s.call != nil {
		s.result, err = s.call.Run(command)
	} else {
		s.result, err = process.Run(ctx, command)
	}
	lines.flush()
	s.output = output.String()
	last := strings.TrimSpace(s.output)
	if last = last[strings.LastIndexByte(last, '\n')+1:]; err == nil && s.result.ExitCode == commandNotFound && (strings.Contains(last, "not found") || strings.Contains(last, "No such file")) {
		return missing(s.Suite, text.Line(regexp.MustCompile(`^.*: (\S+): (command )?not found$`).ReplaceAllString(last, "$1 is not installed"), 300))
	}
	return err
}

func (s *session) environ() []string {
	environ := slices.DeleteFunc(slices.Clone(s.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		if s.call != nil && name == "PYTEST_ADDOPTS" {
			return false // The project's command has set it.
		}
		// These are set when a test has started Pear, or would pick among the tests.
		return slices.Contains([]string{"NODE_TEST_CONTEXT", "PEAR_PLACE", "PYTEST_CURRENT_TEST", "PYTEST_ADDOPTS", "RUST_TEST_NOCAPTURE", "FORCE_COLOR"}, name)
	})
	environ = append(environ, "PWD="+s.dir)
	for name, value := range s.Suite.Env {
		if checkouts := process.Getenv(s.Env, name); name == "PYTHONPATH" && checkouts != "" {
			value += string(filepath.ListSeparator) + checkouts
		}
		environ = append(environ, name+"="+value)
	}
	return append(environ, s.env...)
}

// prepend puts folders at the front of a search path such as PATH.
func (s *session) prepend(name string, dirs ...string) {
	if rest := process.Getenv(s.environ(), name); rest != "" {
		dirs = append(dirs, rest)
	}
	s.env = append(s.env, name+"="+strings.Join(dirs, string(filepath.ListSeparator)))
}

// broke records a failure that belongs to no single test.
func (s *session) broke(path, problem, output string) {
	s.run.Breaks = append(s.run.Breaks, Break{Path: cmp.Or(path, s.Suite.Dir), Problem: problem, Output: s.readable(output)})
}

// conclude holds the way that the command ended against what it reported.
// running names the tests or files that began and never ended.
func (s *session) conclude(complete bool, running []string) {
	failed := len(s.run.Breaks) > 0 || slices.ContainsFunc(s.tests, func(t Test) bool { return t.Status == Failed })
	during := ""
	if len(running) > 0 {
		during = " in " + strings.Join(running[:min(len(running), 5)], ", ")
	}
	switch {
	case s.result.TimedOut:
		s.run.Hung = true
		s.broke("", fmt.Sprintf("hung%s, past the time limit of %s", during, s.Timeout), s.output)
	case !complete:
		s.run.Unreadable = true
		s.broke("", fmt.Sprintf("stopped%s with exit code %d, and left no readable report", during, s.result.ExitCode), s.output)
	case s.result.ExitCode != 0 && !failed:
		s.broke("", fmt.Sprintf("ended with exit code %d although no test failed", s.result.ExitCode), s.output)
	}
}

func (s *session) report() Report {
	for i, test := range s.tests {
		s.tests[i].ID, s.tests[i].Name = s.Secrets.Redact(test.ID), s.Secrets.Redact(test.Name) // A case may be named for its input.
		if s.tests[i].Output = ""; test.Status == Failed {
			s.tests[i].Output = s.readable(test.Output)
		}
	}
	order(s.tests)
	s.run.Runner, s.run.Dir, s.run.Took = s.Suite.Runner, s.Suite.Dir, time.Since(s.began)
	if len(s.run.Breaks) > 0 {
		s.run.Problem, s.run.Output = s.run.Breaks[0].Problem, s.run.Breaks[0].Output
	}
	return Report{Tests: s.tests, Runs: []Run{s.run}}
}

// readable makes output fit to show, with paths from the repository's root.
func (s *session) readable(output string) string {
	output = strings.NewReplacer("file://"+s.Root+"/", "", s.Root+"/", "").Replace(s.Secrets.Safe(output))
	return text.Clip(strings.TrimRight(strings.TrimLeft(output, "\n"), " \n"), outputLimit)
}

// rel turns a path that a runner gave into one from the repository's root.
func (s *session) rel(name string) string {
	if !filepath.IsAbs(name) {
		return path.Join(s.Suite.Dir, name)
	}
	if rel, err := filepath.Rel(s.Root, name); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return name
}

// read returns a file of the checkout, which is empty if there is none.
func (s *session) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.Root, name))
	return string(data)
}

// wanted returns the files of interest as absolute paths.
func (s *session) wanted() []string {
	var files []string
	for _, file := range s.Files {
		files = append(files, filepath.Join(s.Root, file))
	}
	return files
}

// byTitle returns a flag with a pattern for the titles of the tests of interest, unless they are many.
func (s *session) byTitle(flag string) []string {
	const most = 100
	if len(s.Names) == 0 || len(s.Names) > most {
		return nil
	}
	plain := regexp.MustCompile(`[A-Za-z0-9 ]*`) // A title may hold what no argument can.
	var titles []string
	for _, name := range s.Names {
		parts := strings.Split(name, " > ")
		titles = append(titles, slices.MaxFunc(plain.FindAllString(parts[len(parts)-1], -1), func(a, b string) int { return len(a) - len(b) }))
	}
	return []string{flag + "=(?:" + strings.Join(titles, "|") + ")"}
}

// identify names a test within a file or a package.
func identify(scope, name string) string {
	if scope == "." {
		return name
	}
	return scope + "::" + name
}
