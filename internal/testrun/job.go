package testrun

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/text"
)

// runner is what Pear knows about one test runner.
type runner struct {
	run func(context.Context, *session) error
	// isolated says that no test file can disturb another's tests.
	isolated bool
	usual    string // the command, where a suite gives none
	narrow   string // what to add to run only some tests
}

func runners() map[string]runner {
	return map[string]runner{
		"go":     {run: runGo, isolated: true, usual: "go test ./...", narrow: "-run TestName"},
		"vitest": {run: runVitest, isolated: true, usual: "vitest run", narrow: "FILE"},
		"jest":   {run: runJest, isolated: true, usual: "jest", narrow: "FILE"},
		"mocha":  {run: runMocha, usual: "mocha", narrow: "--grep TITLE"},
		"node":   {run: runNode, usual: "node --test", narrow: "FILE"},
		"pytest": {run: runPytest, usual: "python3 -m pytest", narrow: "FILE"},
		"cargo":  {run: runCargo, usual: "cargo test --workspace", narrow: "NAME"},
		"junit":  {run: runJUnit},
	}
}

// Validate reports a configured suite that Pear could not run.
func Validate(suite config.Suite) error {
	if _, ok := runners()[suite.Runner]; !ok {
		return fault.New(fault.Input, "%s: %q is not a test runner", config.Path, suite.Runner).
			Hint("tests.suite.runner is one of %s.", strings.Join(slices.Sorted(maps.Keys(runners())), ", "))
	}
	if suite.Runner == "junit" && suite.Command == "" {
		return fault.New(fault.Input, "%s: a junit suite needs a command", config.Path).Hint("docs/runners.md has an example.")
	}
	return nil
}

// Isolated reports whether a suite's test files give the same results alone as together.
func Isolated(suite config.Suite) bool { return runners()[suite.Runner].isolated }

// HowToRun tells an agent how to run a suite as Pear does, and how to run only some of it.
func HowToRun(suite config.Suite) string {
	r := runners()[suite.Runner]
	words := "`" + cmp.Or(suite.Command, r.usual) + "`"
	if dir := path.Clean(suite.Dir); dir != "." {
		words += ", in " + dir
	}
	for _, name := range slices.Sorted(maps.Keys(suite.Env)) {
		words += ", with " + name + "=" + suite.Env[name]
	}
	switch suite.Runner {
	case "vitest", "jest", "mocha":
		words += ", with node_modules/.bin on PATH"
	case "pytest":
		words += ", in the project's virtual environment if it has one"
	}
	if r.narrow != "" {
		words += ". Add `" + r.narrow + "` to run only this task's"
	}
	return words + "."
}

// Job is one suite to run in one checkout.
type Job struct {
	Suite   config.Suite
	Root    string        // the checkout, without symbolic links in its path
	Origin  string        // the work tree that it stands for
	Env     []string      // the environment to start from; nil is Pear's own
	Timeout time.Duration // zero is no limit
	Files   []string      // the test files of interest, if not all; a runner may run more
	Match   string        // a regular expression for the names of the tests of interest; only Go narrows its run to them
	Sources []string      // changed files that are not tests, to watch where the runner allows
}

// Execute runs a job. Failures of the project's own are in the report; the
// error is for a runner that is missing, or a cancelled ctx.
func Execute(ctx context.Context, job Job) (Report, error) {
	if err := Validate(job.Suite); err != nil {
		return Report{}, err
	}
	if job.Suite.Dir = path.Clean(job.Suite.Dir); job.Env == nil {
		job.Env = process.Environ()
	}
	s := &session{keys: text.NewRedactor(os.Environ()), Job: job, dir: filepath.Join(job.Root, job.Suite.Dir), began: time.Now()}
	if _, err := os.Stat(s.dir); os.IsNotExist(err) {
		return Report{}, nil // The suite belongs to a later tree.
	}
	var err error
	if s.temp, err = os.MkdirTemp("", "pear-report-"); err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(s.temp)
	if err := runners()[job.Suite.Runner].run(ctx, s); err != nil {
		return Report{}, err
	}
	return s.report(), nil
}
