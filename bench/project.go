package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// files holds contents by path.
type files map[string]string

// language is a kind of project that the scripted agent can work on.
type language struct {
	name  string
	files files
	test  string // the command line of one bare test run
}

const agentConfig = "[agent]\nname = \"command\"\ncommand = \"agent\"\n"

// golang is a Go module, tested by the real toolchain.
func golang() language {
	return language{name: "go", test: "go test -count=1 ./...", files: files{
		".pear/config.toml": agentConfig,
		"go.mod":            "module example.com/sums\n\ngo 1.22\n",
		"sums.go":           "package sums\n\nfunc Zero() int { return 0 }\n",
		"sums_test.go":      "package sums\n\nimport \"testing\"\n\nfunc TestZero(t *testing.T) {\n\tif Zero() != 0 {\n\t\tt.Fail()\n\t}\n}\n",
	}}
}

// plainText is a project whose tests cost so little that Pear's own time shows.
func plainText() language {
	return language{name: "text", test: "JUNIT_XML=$CALLS/junit.xml suite", files: files{
		".pear/config.toml": agentConfig + "[[tests.suite]]\nrunner = \"junit\"\ncommand = \"suite\"\n",
		"tests/0.txt":       "src/0.txt\n",
		"src/0.txt":         "0\n",
	}}
}

// project is a git repository with a plan of independent tasks.
type project struct {
	shell
	language
	pear  string
	tasks int
	calls string // the folder where the agent keeps its prompts
}

// newProject commits a language's files, the extra ones and a plan. It runs the
// tests once, so that no measure pays for compiling the standard library.
func (l *lab) newProject(ctx context.Context, lang language, tasks int, extra files) (project, error) {
	calls, err := os.MkdirTemp(l.dir, "project-")
	if err != nil {
		return project{}, err
	}
	p := project{language: lang, pear: l.pear, tasks: tasks, calls: calls}
	p.shell = l.at(filepath.Join(calls, "tree")).with("CALLS="+calls, "LANGUAGE="+lang.name)
	all := files{"PLAN.md": plan(tasks)}
	maps.Copy(all, lang.files)
	maps.Copy(all, extra)
	if err := p.write(all); err != nil {
		return p, err
	}
	_, err = p.script(ctx, "git init -q -b main; git add --all; git commit -q -m Base; "+lang.test)
	syscall.Sync() // Writing the project to disk is no part of a measure.
	return p, err
}

func plan(tasks int) string {
	var b strings.Builder
	b.WriteString("# Sums\n\nEach task adds one function.\n")
	for n := 1; n <= tasks; n++ {
		fmt.Fprintf(&b, "\n### Task %d: Add %[1]d\n\nDepends on: none\n\n- [ ] Write a function that adds %[1]d\n", n)
	}
	return b.String()
}

func (p project) write(all files) error {
	for name, contents := range all {
		path := filepath.Join(p.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(contents), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// build has Pear work through the plan, and demands that each task was verified and committed.
func (p project) build(ctx context.Context, flags ...string) (outcome, error) {
	built, err := p.run(ctx, p.pear, append([]string{"build", "PLAN.md", "--yes", "--no-review", "--max-iterations", fmt.Sprint(2 * p.tasks)}, flags...)...)
	if err != nil {
		return built, err
	}
	return built, p.demandCommits(ctx, "^Verdict: verified", p.tasks)
}

func (p project) demandCommits(ctx context.Context, pattern string, want int) error {
	counted, err := p.script(ctx, "git rev-list --count --grep '"+pattern+"' HEAD")
	if got := strings.TrimSpace(counted.output); err == nil && got != fmt.Sprint(want) {
		return fmt.Errorf("%s commits match %q, not %d", got, pattern, want)
	}
	return err
}

// bare does the plan without Pear: for each task the agent's two steps, with a
// test run that must fail after the first and pass after the second.
func (p project) bare(ctx context.Context) (outcome, error) {
	var steps strings.Builder
	for n := 1; n <= p.tasks; n++ {
		fmt.Fprintf(&steps, "export PEAR_TASK=%d; PEAR_ROLE=test-author agent; if %s; then exit 1; fi; PEAR_ROLE=implementer agent; %[2]s\n", n, p.test)
	}
	return p.script(ctx, steps.String())
}

// firstPrompt describes the file in which the agent kept a task's first prompt.
func (p project) firstPrompt(task int) (os.FileInfo, error) {
	return os.Stat(filepath.Join(p.calls, fmt.Sprint("test-author-", task)))
}

// pace returns the mean time from one task's first step to the next task's,
// over the first tasks of a finished build.
func (p project) pace(tasks int) (time.Duration, error) {
	first, err := p.firstPrompt(1)
	if err != nil {
		return 0, err
	}
	last, err := p.firstPrompt(tasks)
	if err != nil {
		return 0, err
	}
	return last.ModTime().Sub(first.ModTime()) / time.Duration(tasks-1), nil
}
