package testrun

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/process"
)

// Check is a command that must succeed, such as a linter or a type checker.
type Check struct {
	Command string
	Dir     string // from the root; set only for one that was found in a test script
	// Watched marks a project's test command, which runs with its runners left out.
	Watched bool `json:",omitempty"`
	// Linters holds the package's lint scripts as they were when it was found, so that a change cannot empty them.
	Linters string `json:",omitempty"`
}

// String gives the check as one would type it at the root.
func (c Check) String() string {
	if c.Dir == "" || c.Dir == "." {
		return c.Command
	}
	return "cd " + c.Dir + " && " + c.Command
}

// In returns the command that runs the check in a checkout, where it finds programs as a package's script does.
func (c Check) In(root string, env []string) process.Command {
	dir := filepath.Join(root, c.Dir)
	if c.Dir != "" {
		bins := append(packageBins(dir), filepath.Join(dir, ".venv", "bin"), process.Getenv(env, "PATH"))
		env = append(slices.Clip(env), "PWD="+dir, "PATH="+strings.Join(bins, string(filepath.ListSeparator)))
	}
	if !exists(dir) { // It belongs to another tree.
		return process.Command{Args: process.Shell(":"), Dir: root, Env: env}
	}
	return process.Command{Args: process.Shell(c.Command), Dir: dir, Env: env}
}

var (
	linter      = regexp.MustCompile(`(?i)lint|prettier|biome|noEmit|check|format|fmt\b|\b(xo|standard|tsd|knip|attw|flow|vet|ruff|flake8|black|isort|mypy|pyright|clippy)( |$)`)
	testCommand = regexp.MustCompile(`\b(go|cargo|npm|pnpm|yarn|bun|make|just|mvn|node|deno|dotnet)( run)? (--)?test\b|\b(pytest|unittest|jest|vitest|mocha|tox|nox|rspec)( |$)`)
)

// Lints reports whether the check plainly is a linter, a formatter or a type checker.
func (c Check) Lints() bool {
	return c.Dir != "" || linter.MatchString(regexp.MustCompile(`(?i)\bchecks?\b`).ReplaceAllString(c.Command, "")) && !c.Tests()
}

// Tests reports whether the check plainly runs tests.
func (c Check) Tests() bool { return c.Dir == "" && testCommand.MatchString(c.Command) }

// DetectChecks finds what `npm test` and `make test` do besides starting runners, and each package's type check.
func DetectChecks(p Project) []Check {
	p = p.own()
	return withTypeChecks(p, restChecks(p))
}
