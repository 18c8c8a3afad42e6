package referee

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Command is the experiment that runs a check, such as a linter, on a version.
func Command(version Version, command testrun.Check, reuse Reuse) Experiment {
	return Experiment{Action: RunCommand, Why: "Running " + text.Line(command.String(), 80), Version: version, Command: command, Reuse: reuse}
}

func (q *inquiry) fails(version Version, command testrun.Check, reuse Reuse) bool {
	return q.run(Command(version, command, reuse)).Problem != ""
}

// commands returns the head's checks, and those that the change has dropped without a person's leave.
func (q *inquiry) commands() []testrun.Check {
	change := q.change()
	dropped := filter(change.Base.Checks, func(c testrun.Check) bool {
		freed := change.unlock.Frees(path.Join(c.Dir, "package.json")) || change.unlock.Frees(path.Join(c.Dir, "Makefile"))
		return !freed && !slices.Contains(change.Head.Checks, c)
	})
	return filter(slices.Concat(change.Head.Checks, dropped), func(c testrun.Check) bool { return !q.demands.authors || !c.Tests() })
}

// checkCommands treats a command that failed at the base like a test that did.
// One that nobody asked for then only warns, as its program may not even be installed.
func checkCommands(q *inquiry) (findings []Finding) {
	commands := q.commands()
	var experiments []Experiment
	for _, command := range commands {
		experiments = append(experiments, Command(Version{Code: q.Head}, command, Never))
	}
	for i, result := range q.runAll(experiments) {
		if result.Problem != "" {
			findings = append(findings, q.blameCommand(commands[i], result)...)
		}
	}
	return findings
}

func (q *inquiry) blameCommand(command testrun.Check, result *Result) []Finding {
	f := Finding{Check: commandsCheck, Message: "`" + command.String() + "` " + result.Problem}
	base := q.run(Command(Version{Code: cmp.Or(q.Start, q.Base)}, command, AnyFailures))
	failedAtBase := base.Problem != "" && every(result.Steps, func(step string) bool { return slices.Contains(base.Steps, step) })
	if failedAtBase {
		f.Message, f.cause = f.Message+", as it did at the base", theBase
	}
	found := command.Dir != "" // in a test script
	switch {
	case q.demands.authors && (failedAtBase || !q.blamesTheTests(command, result)):
		return nil
	case failedAtBase && (q.Failing != MustMend || found):
		return []Finding{f.as(warning)}
	case !failedAtBase && q.failsForTheAuthorsTests(command, result.Output):
		f.Message, f.Fix, f.Detail = f.Message+", because of the new tests", "Fix what the command reports in the new tests.", result.Output
		return []Finding{f.by(theTests)}
	}
	f.Fix, f.Detail = "Mend what it reports.", result.Output
	return []Finding{f}
}

// failsForTheAuthorsTests reports whether a command fails with them, with the code or without, and passes without them.
func (q *inquiry) failsForTheAuthorsTests(command testrun.Check, output string) bool {
	if !q.demands.proof || command.Tests() || q.reportsFailingTest(output) {
		return false
	}
	if !q.fails(Version{Code: q.Base}, command, OwnFailures) {
		return false
	}
	code := filter(q.change().SinceStart, func(path string) bool { return !project.IsTest(path) || q.changed(path) })
	return !q.fails(Version{Code: cmp.Or(q.Start, q.Base), FromHead: code}, command, OwnFailures)
}

var failureWords = regexp.MustCompile(`(?i)fail|not ok|✖`)

// reportsFailingTest reports whether a command's output is that of a run in which a test failed.
func (q *inquiry) reportsFailingTest(output string) bool {
	return failureWords.MatchString(output) && slices.ContainsFunc(q.runs().head.Tests, func(test testrun.Test) bool {
		if !failed(test) && !slices.Contains(q.SeenRed, test.ID) {
			return false
		}
		title := test.Name[strings.LastIndexAny(test.Name, ">:")+1:]
		return strings.Contains(output, strings.TrimSpace(title))
	})
}

// blamesTheTests reports whether a command that fails after the author's step does so for
// how the tests are written, and not because they fail or the stubs are unfinished.
func (q *inquiry) blamesTheTests(command testrun.Check, result *Result) bool {
	output := result.Output
	mayRunTests := command.Dir == "" || slices.Contains(result.Steps, command.Command) // in a way that cannot be watched
	if mayRunTests && q.reportsFailingTest(output) {
		return false
	}
	named := filter(workspace.Paths(q.change().Files), func(file string) bool { return strings.Contains(output, path.Base(file)) })
	if slices.ContainsFunc(named, project.IsTest) {
		return true
	}
	return command.Lints() && len(named) == 0
}
