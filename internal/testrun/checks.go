package testrun

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/process"
	"pear/internal/text"
)

// Check is a command that must succeed, such as a linter or a type checker.
type Check struct {
	Command string
	Dir     string // from the root; set only for one that was found in a test script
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

// DetectChecks finds the lint and type-check steps of `npm test` and `make test`.
func DetectChecks(p Project) (checks []Check) {
	p = p.own()
	for _, dir := range p.holding("package.json") {
		manifest := gjson.Parse(p.text(path.Join(dir, "package.json")))
		suites, found := readScript(manifest.Get("scripts").Map(), dir)
		if suites == nil && len(p.holding("package.json")) == 1 && isWrapped(p, manifest, dir) {
			found = []Check{{"npm test", dir}}
		}
		checks = append(checks, found...)
	}
	for _, dir := range p.holding("Makefile") {
		for _, command := range makeChecks(p.text(path.Join(dir, "Makefile")), "test", 0) {
			checks = append(checks, Check{command, dir})
		}
	}
	return withTypeChecks(p, checks)
}

// isWrapped reports a package whose runner comes with the tool that its test script starts. Pear
// starts that runner itself, and cannot tell what else the tool does, such as building or linting.
func isWrapped(p Project, manifest gjson.Result, dir string) bool {
	return hasTestScript(manifest) && declaredRunner(p, manifest) == "" && slices.Contains([]string{"vitest", "jest"}, importedRunner(p, dir))
}

// makeChecks lists the targets that lint among those that a target needs, and the lines of its recipe that do.
func makeChecks(makefile, target string, depth int) (commands []string) {
	rule := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(target) + `[ \t]*:([^=\n#]*)(?:#.*)?$((?:\n\t.*)*)`).FindStringSubmatch(strings.ReplaceAll(text.Newlines(makefile), "\\\n", " "))
	if rule == nil || depth > 5 {
		return nil
	}
	for _, needed := range strings.Fields(rule[1]) {
		if linter.MatchString(needed) && !strings.ContainsAny(needed, "$/.") {
			commands = append(commands, "make "+needed)
		} else {
			commands = append(commands, makeChecks(makefile, needed, depth+1)...)
		}
	}
	for line := range strings.Lines(strings.ReplaceAll(rule[2], "$(MAKE)", "make")) {
		// Only make can expand a variable, and it ignores the failure of a line that starts with a dash.
		if line = strings.Trim(line, " \t\n@"); depth == 0 && (Check{Command: line}).Lints() && !strings.Contains(line, "$") && !regexp.MustCompile(`^(-|#|echo )`).MatchString(line) {
			commands = append(commands, line)
		}
	}
	return commands
}
