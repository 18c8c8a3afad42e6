package testrun

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/syntax"
)

// runner is all that Pear knows about one test runner. Each is defined in its own file.
type runner struct {
	name string
	// detect finds its suites. Vitest's finds those of every runner that a package's script starts.
	detect func(Project) []config.Suite
	// starts reports whether a program, with its arguments, starts it. Pear steps in there when it watches a project's command.
	starts func(program string, rest []string) bool
	// programs are those that start it from PATH, apart from Node's and Python's.
	programs []string
	run      func(context.Context, *session) error
	// canary writes tests that must fail beside those in a file's source, if that can be done.
	canary func(c *Canary, job Job, source string)
	// installed replaces the check that its command is on PATH.
	installed func(context.Context, Job) error
	// dependents returns the folders of the packages that a change to some files can affect, if the runner knows. See Dependents.
	dependents func(ctx context.Context, job Job, files []string) ([]string, bool)
	settings   []settingsFile

	// language is that of its tests, with JavaScript for its dialects. It is empty if Pear cannot read it, or it may be any.
	language syntax.Language
	isolated bool   // no test file can disturb another's tests
	selects  bool   // with its usual command, it runs only the files that a job names; an isolated one always does
	filters  bool   // the files that a job names only narrow what its command would run
	records  bool   // probes can tell its test files apart, and it runs only those that a Selected job names
	usual    string // its command, where a suite gives none
	narrow   string // what an agent adds to that to run only some tests
}

// runners lists them. Of two that could take a folder's tests, the earlier does.
var runners []runner

// A runner's functions refer back to the list, so it cannot be the variable's initial value.
func init() {
	runners = []runner{
		goRunner(), vitestRunner(), jestRunner(), mochaRunner(), nodeRunner(), avaRunner(), bunRunner(), angularRunner(), playwrightRunner(),
		djangoRunner(), pytestRunner(), unittestRunner(), cargoRunner(), junitRunner(), gradleRunner(),
		rspecRunner(), minitestRunner(), phpunitRunner(), ctestRunner(), commandRunner(),
	}
}

// runnerOf returns a suite's runner, which has no name if there is none.
func runnerOf(suite config.Suite) runner {
	if i := slices.IndexFunc(runners, func(r runner) bool { return r.name == suite.Runner }); i >= 0 {
		return runners[i]
	}
	return runner{}
}

// Validate reports a configured suite that Pear could not run.
func Validate(suite config.Suite) error {
	switch r := runnerOf(suite); {
	case r.name == "":
		var names []string
		for _, each := range runners {
			names = append(names, each.name)
		}
		slices.Sort(names)
		return fault.New(fault.Input, "%s: %q is not a test runner", config.Path, suite.Runner).Hint("tests.suite.runner is one of %s.", strings.Join(names, ", "))
	case r.usual == "" && suite.Command == "" && suite.Through == "":
		return fault.New(fault.Input, "%s: a %s suite needs a command", config.Path, r.name).Hint("docs/runners.md has an example.")
	}
	return nil
}

// Isolated reports whether a suite's test files give the same results alone as together.
func Isolated(suite config.Suite) bool {
	return !slices.ContainsFunc(partsOf(suite), func(part config.Suite) bool { return !runnerOf(part).isolated })
}

// Selects reports whether a suite can be made to run only some of its files.
func Selects(suite config.Suite) bool {
	r := runnerOf(suite)
	if len(suite.Parts) > 0 { // Those with no file of interest do not run.
		return r.language != ""
	}
	return r.isolated || r.selects && cmp.Or(suite.Command, r.usual) == r.usual
}

// Records reports whether a suite can have a record of which tests reach which functions.
func Records(suite config.Suite) bool {
	return !slices.ContainsFunc(partsOf(suite), func(part config.Suite) bool { return !runnerOf(part).records })
}

// Dependents asks a suite's runner for the folders of the packages that hold some files,
// and of those that depend on them. It is not ok if the runner cannot say.
func Dependents(ctx context.Context, job Job, files []string) (dirs []string, ok bool) {
	if r := runnerOf(job.Suite); r.dependents != nil {
		return r.dependents(ctx, job, files)
	}
	return nil, false
}

// Language returns the language of a suite's tests, or "" if that could be any.
func Language(suite config.Suite) syntax.Language { return runnerOf(suite).language }

// MayRun reports whether a file is in a language that a suite's tests may run.
func MayRun(suite config.Suite, file string) bool {
	own, language := Language(suite), syntax.LanguageOf(file)
	return own == "" || own == language.Family()
}

// HowToRun tells an agent how to run a suite as Pear does, and how to run only some of it.
func HowToRun(suite config.Suite) string {
	r := runnerOf(suite)
	if suite.Through != "" {
		return howToRunOwn(suite)
	}
	words := "`" + cmp.Or(suite.Command, r.usual) + "`"
	if r.name == "pytest" && suite.Command == "" {
		words += " (`" + unittestRunner().usual + "` if pytest is not installed)"
	}
	if dir := path.Clean(suite.Dir); dir != "." {
		words += ", in " + dir
	}
	for _, name := range slices.Sorted(maps.Keys(suite.Env)) {
		words += ", with " + name + "=" + suite.Env[name]
	}
	switch {
	case r.language.Script() && r.name != "node":
		words += ", with node_modules/.bin on PATH"
	case r.language == syntax.Python:
		words += ", with the Python of .venv, venv or $VIRTUAL_ENV if there is one"
	}
	if InBrowser(suite) {
		words += ". Run it only against a server that its `webServer` starts here: never staging, production or one that is running already"
	}
	if r.narrow != "" {
		words += ". To run only some tests, put `" + r.narrow + "` after it, with your own in place of the capitals"
	}
	return words + "."
}

func howToRunOwn(suite config.Suite) string {
	words := "`" + suite.Through + "`"
	if dir := cmp.Or(suite.From, suite.Dir); dir != "." {
		words += ", in " + dir
	}
	if r := runnerOf(suite); r.narrow != "" && len(suite.Parts) == 0 {
		words += ". After what that prepares, `" + r.usual + " " + r.narrow + "` with the same flags runs only this task's"
	}
	return words + "."
}

// command is the suite's command line, or else its runner's usual one.
func (s *session) command() string { return cmp.Or(s.Suite.Command, runnerOf(s.Suite).usual) }
