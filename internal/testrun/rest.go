package testrun

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"pear/internal/config"
	"pear/internal/process"
)

// This file runs the rest of a project's test command, without its runners, as a check.

// Outcome is how a check ended.
type Outcome struct {
	process.Result
	Output string
	Steps  []string // those that fail, where Pear can tell them apart
}

// ignoredTarget captures a target that make went on from.
var ignoredTarget = regexp.MustCompile(`(?m)^make.*\[(?:.*: )?(\S+)\] Error \d+ \(ignored\)`)

// Run runs the check in a job's checkout.
func (c Check) Run(ctx context.Context, job Job) (outcome Outcome, err error) {
	if c.Watched {
		return c.runRest(ctx, job)
	}
	command := c.In(job.Root, job.Env)
	command.Sandbox, command.Timeout = job.Sandbox, job.Timeout
	outcome.Output, outcome.Result, err = process.Capture(ctx, command)
	return outcome, err
}

func (c Check) runRest(ctx context.Context, job Job) (outcome Outcome, err error) {
	job.Suite = config.Suite{Dir: c.Dir, Through: c.Command}
	if !exists(job.Root, c.Dir) { // It belongs to another tree.
		return outcome, nil
	}
	restore, err := useScripts(filepath.Join(job.Root, c.Dir, "package.json"), c.Linters)
	if err != nil {
		return outcome, err
	}
	defer func() { err = errors.Join(err, restore()) }()
	first, err := runWithoutTests(ctx, job, runLinters)
	if err != nil || first.result.OK() || (Break{Output: first.output}).WantsCoverage() {
		return outcome, err
	}
	outcome = Outcome{Result: first.result, Output: first.output}
	if first.result.TimedOut {
		return outcome, nil
	}
	// A step that has always failed must not hide a later one that fails only now.
	second, err := runWithoutTests(ctx, job, noteLinters)
	if err != nil {
		return outcome, err
	}
	outcome.Steps = second.failed
	for _, match := range ignoredTarget.FindAllStringSubmatch(second.output, -1) {
		outcome.Steps = append(outcome.Steps, "make "+match[1])
	}
	if !second.result.OK() {
		outcome.Steps = append(outcome.Steps, c.Command)
	}
	if len(outcome.Steps) > 1 {
		outcome.Output = second.output
	}
	slices.Sort(outcome.Steps)
	return outcome, nil
}

func runWithoutTests(ctx context.Context, job Job, linters linting) (*watched, error) {
	s, err := newSession(job)
	if err != nil {
		return nil, err
	}
	defer s.close()
	w := &watched{session: s, linters: linters}
	return w, w.run(ctx)
}

// useScripts gives the scripts of a package.json the commands that an object of JSON has for them.
func useScripts(manifest, scripts string) (restore func() error, err error) {
	original, _ := os.ReadFile(manifest) // Without it there is nothing to replace.
	edited := string(original)
	for name, script := range gjson.Parse(scripts).Map() {
		if now := gjson.Get(edited, "scripts."+gjson.Escape(name)); now.Index > 0 {
			edited = edited[:now.Index] + script.Raw + edited[now.Index+len(now.Raw):]
		}
	}
	if edited == string(original) {
		return func() error { return nil }, nil
	}
	return func() error { return os.WriteFile(manifest, original, 0o644) }, os.WriteFile(manifest, []byte(edited), 0o644)
}

// IsRestOf reports whether the check is the rest of the command through which a suite runs.
func (c Check) IsRestOf(suite config.Suite) bool {
	return c.Watched && c.Command == suite.Through && c.Dir == cmp.Or(suite.From, suite.Dir)
}

// restChecks lists the test commands that may do more than start a runner.
func restChecks(p Project) (checks []Check) {
	var workspaces []config.Suite
	for _, dir := range p.holding("package.json") {
		command := p.testCommand(dir)
		if command == "" || p.plainSuite(dir).Runner != "" || covered(workspaces, dir) {
			continue
		}
		checks = append(checks, Check{Command: command, Dir: dir, Watched: true, Linters: p.lintScripts(dir)})
		if isWorkspace(p.text, dir) {
			workspaces = append(workspaces, config.Suite{Dir: dir})
		}
	}
	for _, suite := range p.detect() {
		check := Check{Command: makeTest, Dir: p.makefileAround(suite), Watched: true}
		if check.Dir != "" && !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	return checks
}
