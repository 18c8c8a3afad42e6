package testrun

import (
	"cmp"
	"context"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/config"
	"pear/internal/process"
)

// Installed reports a suite whose runner is plainly missing from the work tree
// at root, without running a test. What only a run can tell, Execute reports.
func Installed(ctx context.Context, root string, suite config.Suite) error {
	if err := Validate(suite); err != nil {
		return err
	}
	if suite.Runner == "pytest" && suite.Command == "" {
		return pytestInstalled(ctx, root, suite)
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

func pytestInstalled(ctx context.Context, root string, suite config.Suite) error {
	python := "python3"
	if venv := virtualEnvironment(ctx, root, path.Clean(suite.Dir)); venv != "" {
		python = filepath.Join(venv, "bin", "python")
	} else if _, err := exec.LookPath("pytest"); err == nil {
		return nil
	}
	probe := []string{python, "-c", "import importlib.util, sys; sys.exit(not importlib.util.find_spec('pytest'))"}
	if result, err := process.Run(ctx, process.Command{Args: probe, Dir: root, Timeout: time.Minute}); err != nil || !result.OK() {
		return cmp.Or(ctx.Err(), missing(suite, "pytest is not installed for "+python))
	}
	return nil
}

// LoadsByItself reports whether a runner or an interpreter would pick a file up
// unasked, so that merely being there changes how tests run.
func LoadsByItself(file string) bool {
	name := path.Base(file)
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	return slices.Contains([]string{"conftest", "sitecustomize", "usercustomize", "pytest", "mocharc", "babelrc", "junit-platform"}, stem) ||
		slices.Contains([]string{"vitest", "vite", "jest", "babel"}, stem) && strings.Count(name, ".") > 1 ||
		slices.Contains([]string{"tox.ini", "setup.cfg", "pyproject.toml"}, name) ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
			return dir == "__mocks__" || dir == "__snapshots__" || dir == ".cargo" || dir == ".mvn"
		})
}
