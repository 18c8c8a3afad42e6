package experiment

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"pear/internal/probe"
	"pear/internal/reach"
	"pear/internal/referee"
	"pear/internal/testrun"
)

// This file runs only the tests that can go otherwise than a record says, and completes their report from it.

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
	x.Why += fmt.Sprintf(", leaving out %d of %d that the change cannot affect", leftOut, len(all))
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
	if x.Record {
		if why, err := b.recordPart(r, selection, x.Files); err != nil || why != "" {
			return result, why, err
		}
	}
	b.witness(r, &result, carried)
	return result, "", nil
}

// recordPart adds what a run of some files saw to a recording, and says why all the tests have to run after all, if they do.
func (b *bench) recordPart(r *recording, selection *reach.Selection, files []string) (why string, err error) {
	var loaded map[string]bool
	if len(files) > 0 {
		if loaded, err = b.readRecording(r, r.Report); err != nil || !r.Report.Green() {
			return "", err
		}
	}
	for _, name := range selection.MustLoad {
		if !loaded[name] {
			return "no affected test loads " + name, nil
		}
	}
	return "", nil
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
