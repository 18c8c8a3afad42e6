package testrun

import (
	"regexp"
	"slices"
	"strings"
)

// This file knows, by their names, the steps of a project's command that are no part of its tests.

var linterPrograms = []string{
	"eslint", "oxlint", "tslint", "stylelint", "jshint", "markdownlint", "publint", "prettier", "biome", "xo", "standard", "tsd", "knip", "attw",
	"golangci-lint", "staticcheck", "golint", "revive", "gofmt", "gofumpt", "goimports",
	"ruff", "flake8", "pylint", "black", "isort", "mypy", "pyright", "rubocop", "shellcheck",
}

// uploaders send a run's results away.
var uploaders = []string{"codecov", "coveralls", "goveralls"}

// isLinter reports a program that only finds fault, so that no test can need it.
func isLinter(program string, rest []string) bool {
	switch program {
	case "tsc", "vue-tsc":
		return slices.Contains(rest, "--noEmit")
	case "go", "cargo", "ng", "next":
		return beginsWith(rest, "vet", "fmt", "clippy", "lint")
	}
	// A generator may pipe its code through a formatter.
	piped := len(rest) == 0 && strings.HasPrefix(program, "go") || slices.ContainsFunc(rest, readsInput)
	return slices.Contains(linterPrograms, program) && !piped
}

func readsInput(arg string) bool {
	return arg == "-" || strings.HasPrefix(arg, "--stdin") || arg == "--parser"
}

// isChore reports a program that installs packages, or that reports on a run which Pear has made in its own way.
func isChore(program string, rest []string) bool {
	switch program {
	case "npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "poetry", "pipenv", "pdm", "bundle":
		bare := program == "yarn" && len(rest) == 0
		return bare || beginsWith(rest, "install", "ci", "i", "sync") || beginsWith(rest, "pip") && beginsWith(rest[1:], "install", "sync")
	case "nyc", "c8", "coverage":
		return beginsWith(rest, "report", "check-coverage", "combine", "xml", "html", "json", "lcov")
	case "go":
		return isGoChore(rest)
	}
	return slices.Contains(uploaders, program)
}

func isGoChore(rest []string) bool {
	switch {
	case beginsWith(rest, "tool"):
		return beginsWith(rest[1:], "cover")
	case beginsWith(rest, "mod"):
		return beginsWith(rest[1:], "download", "tidy")
	case beginsWith(rest, "install"): // The project's own programs have no version, and tests may need them.
		return strings.Contains(rest[len(rest)-1], "@")
	}
	return beginsWith(rest, "get")
}

func beginsWith(args []string, words ...string) bool {
	return len(args) > 0 && slices.Contains(words, args[0])
}

var lintName = regexp.MustCompile(`(?i)lint|prettier|type-?check|(^|[:_-])(fmt|format|style|types|vet|check)($|[:_-])`)

// namedForLinting reports whether a package's script is.
func namedForLinting(script string) bool { return lintName.MatchString(script) }

// lintTargets lists what Makefiles call such steps.
func lintTargets() []string {
	targets := slices.Concat(linterPrograms, []string{"check", "typecheck", "clippy"})
	for _, name := range []string{"lint", "fmt", "format", "style", "vet", "type", "types"} {
		targets = append(targets, name, name+"check", name+"-check", "check-"+name, "test-"+name)
	}
	return targets
}
