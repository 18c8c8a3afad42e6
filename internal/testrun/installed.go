package testrun

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/process"
)

// Installed reports a job whose runner is plainly missing, without running a
// test. What only a run can tell, Execute reports.
func Installed(ctx context.Context, job Job) error {
	root, suite := job.Root, job.Suite
	if err := Validate(suite); err != nil {
		return err
	}
	if suite.Runner == "pytest" && suite.Command == "" {
		return pytestInstalled(ctx, job)
	}
	line := slices.DeleteFunc(words(cmp.Or(suite.Command, suite.Runner)), func(word string) bool { return strings.Contains(word, "=") })
	if len(line) == 0 || suite.Env["PATH"] != "" || suite.Runner == "pytest" {
		return nil
	}
	program := line[0]
	if slices.Contains(line, "&&") || strings.ContainsAny(program, `/$"'(`) || slices.Contains([]string{"cd", "exec", ".", "set", "export", "for", "if"}, program) {
		return nil
	}
	inPackages := slices.ContainsFunc(packageBins(filepath.Join(root, suite.Dir)), func(bin string) bool { return exists(bin, program) })
	if _, err := exec.LookPath(program); err != nil && !inPackages {
		return missing(suite, program+" is not installed")
	}
	return nil
}

func pytestInstalled(ctx context.Context, job Job) error {
	python := "python3"
	if venv := VirtualEnvironment(ctx, job); venv != "" {
		python = filepath.Join(venv, "bin", "python")
	} else if _, err := exec.LookPath("pytest"); err == nil {
		return nil
	}
	probe := []string{python, "-c", "import importlib.util, sys; sys.exit(not importlib.util.find_spec('pytest'))"}
	if result, err := process.Run(ctx, process.Command{Args: probe, Dir: job.Root, Timeout: time.Minute}); err != nil || !result.OK() {
		return cmp.Or(ctx.Err(), missing(job.Suite, "pytest is not installed for "+python))
	}
	return nil
}

func missing(suite config.Suite, detail string) error {
	return fault.New(fault.Environment, "cannot run the %s tests in %s: %s", suite.Runner, folder(suite.Dir), detail).
		Hint("Install the project's dependencies, or say how its tests run under [[tests.suite]] in %s.", config.Path)
}

func folder(dir string) string {
	if path.Clean(dir) == "." {
		return "the repository's root"
	}
	return dir
}

func exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}
