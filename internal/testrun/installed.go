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

	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/syntax"
)

// Installed reports a job whose runner is plainly missing, without running a
// test. What only a run can tell, Execute reports.
func Installed(ctx context.Context, job Job) error {
	root, suite := job.Root, job.Suite
	if err := Validate(suite); err != nil {
		return err
	}
	r := runnerOf(suite)
	if r.family() == string(syntax.JavaScript) && plugAndPlay(root, suite.Dir) != "" {
		return nil
	}
	if suite.Through != "" && len(packageBins(filepath.Join(root, suite.Dir)))+len(suite.Parts) > 0 {
		return nil // Only its command knows where the runner is.
	}
	if r.installed != nil {
		return r.installed(ctx, job)
	}
	line := slices.DeleteFunc(words(cmp.Or(suite.Command, r.usual)), func(word string) bool { return strings.Contains(word, "=") })
	if len(line) == 0 || suite.Env["PATH"] != "" || r.language == syntax.Python {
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
