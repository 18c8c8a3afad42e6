package testrun

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pear/internal/config"
	"pear/internal/syntax"
	"pear/internal/testrun/watch"
)

// This file runs a suite through the project's own command. Wherever that starts one of the
// suite's runners, the runner's own code takes over, with the real arguments, folder and environment.

// ownRun is a run of the project's own command for a suite's tests.
type ownRun struct {
	*watched
	starts []start
}

// start is what came of one start of a runner.
type start struct {
	dir    string // from the root
	report Report // is empty if it had no test of interest
	err    error
}

func (s *session) runOwnCommand(ctx context.Context) (Report, error) {
	o := &ownRun{watched: &watched{session: s, linters: skipLinters}}
	o.onRunner = func(r runner, call *watch.Call) { o.takeOver(ctx, r, call) }
	if err := o.run(ctx); err != nil {
		return Report{}, err
	}
	slices.SortStableFunc(o.starts, func(a, b start) int {
		return cmp.Or(cmp.Compare(a.dir, b.dir), slices.Compare(commandsOf(a.report), commandsOf(b.report)))
	})
	var reports []Report
	for _, each := range o.starts {
		if each.err != nil {
			return Report{}, each.err
		}
		reports = append(reports, each.report)
	}
	left := o.unreached()
	others, err := o.runAlone(ctx, left)
	if err != nil {
		return Report{}, err
	}
	report := Merge(append(reports, others)...)
	if err := o.explainEnding(report, left, others); err != nil {
		return Report{}, err
	}
	return o.asOneRun(report), nil
}

// takeOver runs a runner in the place where the command starts it. Another suite's runner is left out.
func (o *ownRun) takeOver(ctx context.Context, r runner, call *watch.Call) {
	if runnerOf(o.Suite).family() != r.family() {
		return
	}
	job := o.Job
	job.Suite = config.Suite{Runner: r.name, Dir: o.rel(call.Dir), Command: watch.Quote(call.Args...), Parts: o.Suite.Parts}
	if filepath.IsAbs(job.Suite.Dir) {
		return // A neighbouring project's tests are not this one's.
	}
	job.Env = call.Env
	started := start{dir: job.Suite.Dir}
	var concerned bool
	if job.Files, concerned = o.filesFor(r, call); concerned {
		started.report, started.err = execute(ctx, job, call)
	}
	for i := range started.report.Runs {
		started.report.Runs[i].Command = o.Secrets.Redact(o.describe(call))
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.starts = append(o.starts, started)
}

// filesFor returns the files of interest to give to one start, or nil to let it run all of its own.
func (o *ownRun) filesFor(r runner, call *watch.Call) (files []string, concerned bool) {
	if len(o.Files) == 0 {
		return nil, true
	}
	dir := o.rel(call.Dir)
	for _, file := range o.Files {
		if Within(dir, file) || o.partOf(file).Dir == o.partOf(dir).Dir {
			files = append(files, file)
		}
	}
	if len(files) == 0 || r.filters {
		return files, len(files) > 0
	}
	if o.Selected && r.language == syntax.Python { // Its reporter leaves out the others.
		return files, true
	}
	// This runner loads whatever file it is given, though that may be another runner's, or one that the command leaves out.
	namesFiles := slices.ContainsFunc(call.Rest, func(word string) bool { return word != "test" && !strings.HasPrefix(word, "-") })
	if namesFiles || slices.ContainsFunc(files, func(file string) bool { return o.partOf(file).Runner != r.name }) {
		return nil, true
	}
	return files, true
}

// partsOf returns the suites that a suite's command stands for, the outermost first.
func partsOf(suite config.Suite) []config.Suite {
	if len(suite.Parts) > 0 {
		return suite.Parts
	}
	suite.Through, suite.From = "", ""
	return []config.Suite{suite}
}

// partAround returns the innermost part around a path, which has no runner if there is none.
func partAround(suite config.Suite, name string) config.Suite {
	for _, part := range slices.Backward(partsOf(suite)) {
		if Within(part.Dir, name) {
			return part
		}
	}
	return config.Suite{}
}

func (o *ownRun) partOf(name string) config.Suite { return partAround(o.Suite, name) }

// unreached lists the parts whose tests the command did not start. Where it hands over
// to a workspace's packages and succeeds, it has left the others out on purpose.
func (o *ownRun) unreached() []config.Suite {
	if o.result.TimedOut || len(o.Suite.Parts) == 0 && len(o.starts) > 0 {
		return nil
	}
	reached := map[string]bool{}
	for _, each := range o.starts {
		reached[o.partOf(each.dir).Dir] = true
		for _, test := range each.report.Tests {
			reached[o.partOf(test.File).Dir] = true
		}
	}
	handedOver := slices.ContainsFunc(slices.Collect(maps.Keys(reached)), func(dir string) bool { return dir != "" && dir != o.Suite.Dir })
	if handedOver && o.result.OK() && runnerOf(o.Suite).family() == string(syntax.JavaScript) && isWorkspace(o.read, o.Suite.Dir) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(partsOf(o.Suite)), func(part config.Suite) bool { return reached[part.Dir] })
}

// runAlone runs some parts as they were detected, after whatever the command has prepared.
func (o *ownRun) runAlone(ctx context.Context, parts []config.Suite) (Report, error) {
	var reports []Report
	for _, part := range parts {
		job := o.Job
		job.Suite = part
		if len(o.Suite.Parts) > 0 && len(o.Files) > 0 {
			job.Files = slices.DeleteFunc(slices.Clone(o.Files), func(file string) bool { return o.partOf(file).Dir != part.Dir })
		}
		if o.isOpaque(part) || len(o.Files) > 0 && len(job.Files) == 0 {
			continue
		}
		report, err := Execute(ctx, job)
		if err != nil {
			return Report{}, err
		}
		reports = append(reports, report)
	}
	return Merge(reports...), nil
}

// isOpaque reports the part that has no runner but the command itself.
func (o *ownRun) isOpaque(part config.Suite) bool {
	return part.Runner == "command" && part.Dir == o.Suite.Dir
}

// explainEnding records what the command's own failure means for the tests. One that leaves none unreached is for its check.
func (o *ownRun) explainEnding(report Report, left []config.Suite, others Report) error {
	failure := fmt.Sprintf("`%s` ended with exit code %d", o.Suite.Through, o.result.ExitCode)
	switch {
	case o.result.TimedOut:
		if !report.Hung() {
			o.conclude(true, nil)
		}
	case o.result.OK():
	case slices.ContainsFunc(left, o.isOpaque):
		o.broke("", "failed: "+failure, o.output)
	case Break{Output: o.output}.WantsCoverage():
		o.broke("", "failed: "+failure, o.output)
	case len(left) == 0, o.Suite.Through == makeTest: // A Makefile often wants tools that the tests do not.
	case slices.ContainsFunc(others.Failing(), o.mentions): // It ran them, in a way that cannot be watched.
	case o.absentProgram() != "":
		return missing(o.Suite, o.absentProgram()+" is not installed")
	default:
		o.broke("", Unprepared, failure+"\n"+o.output)
	}
	return nil
}

// testsFailed matches a runner's summary. A compiler may quote a test's title too.
var testsFailed = regexp.MustCompile(`\d+ (failed|failing)|fail [1-9]`)

// mentions reports whether the command said that a test failed.
func (o *ownRun) mentions(test Test) bool {
	titles := strings.Split(test.Name, " > ")
	return strings.Contains(o.output, titles[len(titles)-1]) && testsFailed.MatchString(o.output)
}

// asOneRun folds the runs of a report into the command's.
func (o *ownRun) asOneRun(report Report) Report {
	run := o.session.run
	run.Runner, run.Dir, run.Command, run.Took = o.Suite.Runner, o.Suite.Dir, o.Suite.Through, time.Since(o.began)
	run.Started, run.RestPassed = commandsOf(report), o.result.OK() && !o.leftOut
	for _, each := range report.Runs {
		run.Breaks = append(run.Breaks, each.Breaks...)
		run.Hung, run.Unreadable = run.Hung || each.Hung, run.Unreadable || each.Unreadable
	}
	if len(report.Runs) > 0 {
		run.Runner = report.Runs[0].Runner
	}
	if len(run.Breaks) > 0 {
		run.Problem, run.Output = run.Breaks[0].Problem, run.Breaks[0].Output
	}
	return Report{Tests: report.Tests, Runs: []Run{run}}
}

func commandsOf(report Report) (commands []string) {
	for _, run := range report.Runs {
		commands = append(commands, run.Command)
	}
	return commands
}
