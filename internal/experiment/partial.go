package experiment

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/probe"
	"pear/internal/reach"
	"pear/internal/referee"
	"pear/internal/testrun"
)

// This file runs only the tests that can go otherwise than a record says, and completes their report from it.

// manyTestFiles make it likely that a suite which has never run is slow, so that its first run records.
const manyTestFiles = 20

// runRecording is runTestsNow for an experiment that may make or use a record.
func (b *bench) runRecording(ctx context.Context, x referee.Experiment) (referee.Result, *recording, error) {
	if !x.Record && !x.Affected {
		result, err := b.runTestsNow(ctx, x, plan{})
		return result, nil, err
	}
	r, err := b.startRecording(ctx, x)
	if err != nil {
		return referee.Result{}, nil, err
	}
	if r != nil && r.earlier != nil && x.Affected {
		result, why, err := b.runAffected(ctx, x, r)
		if err != nil || why == "" {
			return result, r, err
		}
		b.say("Every test has to run, as " + why)
		r.Record, r.partial = r.Blank(), false
	}
	if r == nil || !x.Record {
		result, err := b.runTestsNow(ctx, x, plan{})
		return result, nil, err
	}
	result, err := b.runTestsNow(ctx, x, plan{recording: r})
	if err != nil {
		return result, nil, err
	}
	if r.earlier != nil {
		result.Unsure = r.earlier.Unsure
	}
	if _, err := b.readRecording(r, result.Report); err != nil {
		return result, nil, err
	}
	b.witness(r, &result, nil)
	return result, r, nil
}

// runAffected runs a selection, or else says why all the tests have to run.
func (b *bench) runAffected(ctx context.Context, x referee.Experiment, r *recording) (result referee.Result, why string, err error) {
	selection, err := b.selectFrom(ctx, x, r)
	if err != nil || selection.All() {
		return result, selection.Why, err
	}
	listed, err := b.list(ctx, r.Tree)
	if err != nil {
		return result, "", err
	}
	var spared []string
	x.Files, spared = selection.Job(func(name string) bool {
		return listed.has(name) || path.Base(name) == testrun.AnyGoFile && listed.hasGoFileIn(path.Dir(name))
	})
	all := r.earlier.Report.Tests
	leftOut := len(slices.DeleteFunc(slices.Clone(all), selection.Has))
	x.Why += fmt.Sprintf(" that the change can affect, and leaving out %d of %d", leftOut, len(all))
	x.Selected = true
	p := plan{spared: spared}
	if x.Record {
		p.recording = r
	}
	if len(x.Files) > 0 {
		result, err = b.runTestsNow(ctx, x, p)
	} else if x.Probes == referee.InFunctions {
		result.Functions = &b.functions.Functions
	}
	if err != nil {
		return result, "", err
	}
	var carried []testrun.Test
	result.Report, carried = selection.Complete(result.Report)
	result.Files, result.Partial, result.LeftOut, result.Unsure = x.Files, true, len(carried), r.Unsure
	forgetWatches(result.Report.Tests, x.Sources)
	r.Report = result.Report
	if x.Record && len(x.Files) > 0 {
		loaded, err := b.readRecording(r, result.Report)
		if err != nil {
			return result, "", err
		}
		if at := slices.IndexFunc(selection.MustLoad, func(name string) bool { return !loaded[name] }); at >= 0 && result.Report.Green() {
			return result, "none of the affected ones loads " + selection.MustLoad[at], nil
		}
	} else if len(selection.MustLoad) > 0 && x.Record {
		return result, "no affected test loads " + selection.MustLoad[0], nil
	}
	b.witness(r, &result, carried)
	return result, "", nil
}

// selectFrom has a recording inherit from the earlier record, and picks the tests that have to bring it up to date.
func (b *bench) selectFrom(ctx context.Context, x referee.Experiment, r *recording) (selection *reach.Selection, err error) {
	listed, err := b.list(ctx, r.Tree)
	if err != nil {
		return &reach.Selection{}, err
	}
	change := reach.Change{Suite: x.Suite, Others: listed.suites, Files: r.earlier.changes, Next: r.Files}
	if r.Tree != x.Version.Code {
		if change.Files, err = b.ws.Changes(ctx, r.earlier.Tree, r.Tree); err != nil {
			return &reach.Selection{}, err
		}
	}
	keep := func(found []string, problem error) []string {
		if err == nil {
			err = problem
		}
		return found
	}
	language := testrun.Language(x.Suite)
	// A file that cannot be read reads as one that cannot be followed.
	change.Before = func(name string) []byte { source, _ := b.ws.Read(ctx, r.earlier.Tree, name); return source }
	change.After = func(name string) []byte { source, _ := b.ws.Read(ctx, r.Tree, name); return source }
	change.Search = func(pattern string) []string {
		return keep(b.ws.Grep(ctx, r.Tree, pattern, language.Traits().Importers...))
	}
	change.Importers = func(files []string) []string {
		return keep(b.withImporters(ctx, listed, language, slices.Clone(files)))
	}
	selection = r.earlier.Select(change)
	r.Inherit(r.earlier.Record)
	r.partial = true
	if x.Probes != referee.InFunctions || err != nil {
		return selection, err
	}
	found, err := b.findFunctions(ctx)
	if err != nil {
		return selection, err
	}
	for i, function := range r.functionsOf(found) {
		if function != nil && !function.Witnessed {
			selection.AddFunction(function, found.List[i].Path)
		}
	}
	return selection, nil
}

// findReached picks the tests that a version can affect by the record of the base itself, if there is one.
func (b *bench) findReached(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	if _, err := b.packagesOf(ctx, referee.Version{Code: b.claim.Base}); err != nil {
		return result, err
	}
	if earlier := b.nearestRecord(ctx, b.claim.Base, x.Suite); earlier == nil || earlier.Tree != b.claim.Base {
		return result, nil
	}
	r, err := b.startRecording(ctx, x)
	if err != nil || r == nil {
		return result, err
	}
	selection, err := b.selectFrom(ctx, x, r)
	for _, test := range x.Before {
		if selection.All() || selection.Has(test) {
			result.IDs = append(result.IDs, test.ID)
		}
	}
	result.Recorded = true
	return result, err
}

// functionsOf returns the record's function, or nil, for each that the claim changes.
func (r *recording) functionsOf(changed *functions) (all []*reach.Function) {
	for i, function := range changed.List {
		all = append(all, r.Function(function.Path, changed.bodies[i].Start))
	}
	return all
}

// witness completes what the referee's own probes saw with what they saw in the tests that were carried over.
func (b *bench) witness(r *recording, result *referee.Result, carried []testrun.Test) {
	var earlier testrun.Report
	if r.partial {
		earlier = r.earlier.Report
	}
	if result.Functions == nil {
		r.Witness(nil, nil, earlier, carried)
		return
	}
	functions := r.functionsOf(b.functions)
	now := make([][]string, len(functions))
	for i := range functions {
		now[i] = result.Reached[i+1]
	}
	seen := r.Witness(functions, now, earlier, carried)
	if !r.partial {
		return
	}
	// The record shows that probes work here, though this run may have loaded none.
	result.Reached = map[int][]string{probe.Loaded: {""}}
	for i, function := range functions {
		result.Reached[i+1] = seen[i]
		if name := result.Functions.List[i].Path; function != nil && !slices.Contains(result.Probed, name) {
			result.Probed = append(result.Probed, name)
		}
	}
}

// forgetWatches drops what an earlier claim's run saw in files that this one does not change.
func forgetWatches(tests []testrun.Test, sources []string) {
	watched := func(place string) bool {
		return slices.ContainsFunc(sources, func(name string) bool { return strings.HasPrefix(place, name+":") })
	}
	for i := range tests {
		for _, place := range []*string{&tests[i].Wildcard, &tests[i].SkippedBy} {
			if *place != "" && !watched(*place) {
				*place = ""
			}
		}
	}
}

// runBaseline runs a tree's suite as it is. That makes a record where one is likely to pay.
func (b *bench) runBaseline(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	listed, err := b.list(ctx, x.Version.Code)
	if err != nil {
		return referee.Result{}, err
	}
	x.Record = b.recordPays(ctx, listed, x.Suite)
	x.Affected = x.Record && x.Reuse == referee.CarriedOver
	result, r, err := b.runRecording(ctx, x)
	if err != nil || r == nil {
		return result, err
	}
	if result.Report, err = b.withoutProbes(ctx, x, r); err != nil {
		return result, err
	}
	if !b.lackedServices(result.Report) {
		b.conclude(ctx, r, result.Report)
	}
	result.Reused = result.Partial // Its passes may be old ones.
	return result, nil
}

func (b *bench) recordPays(ctx context.Context, listed *listing, suite config.Suite) bool {
	switch {
	case !testrun.Records(suite):
		return false
	case b.claim.Selecting == referee.Always:
		return true
	case b.options.Tests.SelectAfter.Duration == 0:
		return false
	}
	if earlier := b.nearestRecord(ctx, listed.tree, suite); earlier != nil {
		return b.isSlow(earlier.Report)
	}
	// Where tests can disturb each other, only a record spares the whole run without the added ones.
	return len(listed.testFiles) >= manyTestFiles || b.lastTook(suite) > 0 || !testrun.Isolated(suite)
}

// withoutProbes returns a baseline's report as it is without probes, which may have made a test fail.
func (b *bench) withoutProbes(ctx context.Context, x referee.Experiment, r *recording) (testrun.Report, error) {
	doubtful := r.Doubtful(r.earlierReport())
	if len(doubtful) == 0 {
		return r.Report, nil
	}
	x.Why = "Running " + referee.Describe(x.Suite) + " that failed again, to rule out Pear's probes (its coverage recording)"
	if listed, err := b.list(ctx, r.Tree); err == nil && reach.Serves(r.Report, listed.hasFileOrFolder) {
		x.Files, x.Selected = doubtful, true
		again, err := b.runTestsNow(ctx, x, plan{})
		if err != nil {
			return r.Report, err
		}
		// A test that another one disturbs would pass alone.
		if mended, differs := reach.Mend(r.Report, again.Report, doubtful); !differs || testrun.Isolated(x.Suite) {
			return mended, nil
		}
	}
	x.Files, x.Selected = nil, false
	again, err := b.runTestsNow(ctx, x, plan{})
	return again.Report, err
}

// earlierReport has the failures that are known to be no doing of the probes.
func (r *recording) earlierReport() testrun.Report {
	if r.earlier == nil {
		return testrun.Report{}
	}
	return r.earlier.Report
}
