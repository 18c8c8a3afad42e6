package testrun

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pear/internal/process"
	"pear/internal/syntax"
	"pear/internal/testrun/watch"
	"pear/internal/text"
)

// linting says what becomes of the linters that a command starts.
type linting int

const (
	runLinters  linting = iota
	skipLinters         // they would refuse Pear's canaries, and hide the tests' results
	noteLinters         // the command goes on after one that fails
)

// watched is a run of the project's own command, in which Pear meets each program before it starts.
type watched struct {
	*session
	linters  linting
	onRunner func(runner, *watch.Call) // if it is nil, runners are left out

	mu      sync.Mutex
	leftOut bool     // a linter did not run, or failed to no effect
	failed  []string // the lint steps that did so
}

// carriers start Node or Python for a command, and so are where a hook that it dropped can be put back.
var carriers = []string{"node", "python", "python3", "pytest", "coverage", "uv", "poetry", "pipenv", "pdm", "hatch", "pnpm", "yarn"}

func (w *watched) run(ctx context.Context) error {
	w.dir = filepath.Join(w.Root, cmp.Or(w.Suite.From, w.Suite.Dir))
	suite := w.Suite
	w.Suite.Env = nil // That is for a start by detection.
	defer func() { w.Suite = suite }()
	watcher := watch.Watcher{Meet: w.meet, Programs: slices.Clone(linterPrograms)}
	w.prepend("PATH", packageBins(w.dir)...)
	if w.activate(ctx) {
		if venv := process.Getenv(w.environ(), "VIRTUAL_ENV"); Within(w.Root, venv) {
			watcher.Venv = venv
		}
	}
	programs := slices.Concat(carriers, uploaders)
	for _, r := range runners {
		programs = append(programs, r.programs...)
	}
	watcher.Programs = append(watcher.Programs, slices.DeleteFunc(programs, func(program string) bool { return !w.finds(program) })...)
	if err := w.steerTools(); err != nil {
		return err
	}
	var output process.Output
	command := process.Command{
		Args: process.Shell(w.ownLine()), Dir: w.dir, Env: w.environ(), Sandbox: w.Sandbox, Timeout: w.Timeout, Stdout: &output, Stderr: &output,
	}
	var err error
	w.result, err = watcher.Run(ctx, command)
	w.output = output.String()
	w.leftOut = w.leftOut || strings.Contains(w.output, "(ignored)")
	return err
}

// finds reports whether the command would find a program on its PATH.
func (s *session) finds(program string) bool {
	return slices.ContainsFunc(filepath.SplitList(process.Getenv(s.environ(), "PATH")), func(dir string) bool { return exists(dir, program) })
}

// ownLine lets another program stand in for a package manager that is not on PATH.
func (w *watched) ownLine() string {
	manager, _, _ := strings.Cut(w.Suite.Through, " ")
	switch {
	case !slices.Contains([]string{"pnpm", "yarn", "bun"}, manager), w.finds(manager):
		return w.Suite.Through
	case plugAndPlay(w.Root, w.Suite.Dir) != "":
		return w.yarn() + " test"
	}
	return "npm test"
}

// steerTools keeps task runners from their caches and package managers from installing. A cache
// must not stand in for a run, nor learn from one: there every runner seems to succeed.
func (w *watched) steerTools() error {
	w.env = append(w.env,
		"TURBO_FORCE=true", "TURBO_CACHE=", "TURBO_CACHE_DIR="+filepath.Join(w.temp, "turbo"), "TURBO_REMOTE_CACHE_READ_ONLY=true",
		"TURBO_ENV_MODE=loose", // The checkout's own database and ports come as variables.
		"TURBO_DAEMON=false", "TURBO_UI=false", "TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1",
		"NX_SKIP_NX_CACHE=true", "NX_SKIP_REMOTE_CACHE=true", "NX_NO_CLOUD=true", "NX_DAEMON=false", "NX_TUI=false",
		"WIREIT_CACHE=none", "NG_CLI_ANALYTICS=false", "UV_NO_SYNC=1",
		"npm_config_update_notifier=false", "pnpm_config_verify_deps_before_run=false",
	)
	w.env = append(w.env, w.blankLogins()...)
	if w.linters == runLinters {
		return nil
	}
	// Make reads this file before any other, and goes on when one of these targets fails.
	ignoring := filepath.Join(w.temp, "lint.mk")
	w.env = append(w.env, "MAKEFILES="+ignoring)
	return os.WriteFile(ignoring, []byte(".IGNORE: "+strings.Join(lintTargets(), " ")+"\n"), 0o600)
}

var variableInSettings = regexp.MustCompile(`\$\{(\w+)\}`)

// blankLogins sets to nothing the variables that a package manager's settings name, and that tests
// are not given, such as a registry's token. Yarn would not start a script without them.
func (w *watched) blankLogins() (variables []string) {
	environ := w.environ()
	for _, dir := range []string{w.dir, w.Root, process.Getenv(environ, "HOME")} {
		for _, name := range []string{".npmrc", ".yarnrc.yml"} {
			settings, _ := text.ReadFile(filepath.Join(dir, name)) // Most projects have none.
			for _, match := range variableInSettings.FindAllStringSubmatch(settings, -1) {
				if process.Getenv(environ, match[1]) == "" {
					variables = append(variables, match[1]+"=")
				}
			}
		}
	}
	return variables
}

func (w *watched) meet(call *watch.Call) (dealtWith bool) {
	if r, starts := runnerStartedBy(call.Program, call.Rest); starts {
		if w.onRunner != nil {
			w.onRunner(r, call)
		}
		return true
	}
	switch {
	case isChore(call.Program, call.Rest):
		return true
	case w.linters == runLinters:
		return false
	case isLinter(call.Program, call.Rest) && w.linters == skipLinters:
		w.noteFailure(call)
		return true
	case isLinter(call.Program, call.Rest), namedForLinting(call.Script): // A script may start a runner all the same.
		if !call.Try() {
			w.noteFailure(call)
		}
		return true
	}
	return false
}

func (w *watched) noteFailure(call *watch.Call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.leftOut, w.failed = true, append(w.failed, w.Secrets.Redact(w.describe(call)))
}

// describe gives a call as one would type it at the root, the same in every checkout.
func (s *session) describe(call *watch.Call) string {
	line := "the script " + call.Script
	if call.Script == "" {
		line = watch.Quote(append([]string{call.Program}, call.Rest...)...)
	}
	return Check{Command: strings.ReplaceAll(line, s.Root+"/", ""), Dir: s.rel(call.Dir)}.String()
}

// runnerStartedBy finds the runner whose tests a program would run.
func runnerStartedBy(program string, rest []string) (runner, bool) {
	if slices.ContainsFunc(rest, runsNoTests.MatchString) {
		return runner{}, false
	}
	for _, r := range runners {
		if r.starts != nil && r.starts(program, rest) {
			return r, true
		}
	}
	return runner{}, false
}

var (
	runsNoTests = regexp.MustCompile(`^--(version|help|listTests|showConfig|clearCache|collect-only|no-run|merge-?[rR]eports(=.*)?)$`)
	notFound    = regexp.MustCompile(`(?m)(\S+): (command )?not found$`)
)

// absentProgram names the program for want of which the command failed, or returns "".
func (s *session) absentProgram() string {
	if match := notFound.FindStringSubmatch(s.output); match != nil && s.result.ExitCode == commandNotFound {
		return path.Base(match[1])
	}
	return ""
}

// family names the runners that can stand for one another in a project's command.
func (r runner) family() string {
	if r.name == "command" { // Only a package's script is watched without a guess at its runner.
		return string(syntax.JavaScript)
	}
	if r.name == playwright { // Its suite runs at other times than the rest.
		return r.name
	}
	return cmp.Or(string(r.language), r.name)
}
