package experiment

import (
	"context"
	"path"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/referee/faults"
	"pear/internal/referee/locked"
	"pear/internal/referee/rewrite"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file finds the faults by which the two versions of an edited test are compared.

// survey is the faults in the code that one suite's edited tests may run.
type survey struct {
	faults.Survey
	probed checkout.Overlay // the files as they are with the base's tests, with a probe in each statement that has a fault
}

func (b *bench) surveyFor(ctx context.Context, x referee.Experiment) (*survey, error) {
	key := b.key("", x.Suite)
	if known := b.surveys[key]; known != nil {
		return known, nil
	}
	head, err := b.list(ctx, b.claim.Head)
	if err != nil {
		return nil, err
	}
	names := b.sourcesNearest(head, x.Suite, b.editsOf(x.Targets))
	sources, err := b.files(ctx, b.head(), names)
	if err != nil {
		return nil, err
	}
	originals, err := b.files(ctx, b.original(), names)
	if err != nil {
		return nil, err
	}
	s := &survey{probed: checkout.Overlay{}}
	for _, name := range names {
		source, original := sources[name], originals[name]
		if source == nil || original == nil || len(source) > mostProbedBytes {
			continue
		}
		if statements := s.Add(name, source, original); len(statements) > 0 && testrun.Language(x.Suite) != "" {
			s.probed[name] = b.planter().Plant(name, original, statements)
		}
	}
	b.surveys[key] = s
	return s, nil
}

func (b *bench) editsOf(targets []faults.Target) (edits []locked.Edit) {
	for _, target := range targets {
		edits = append(edits, b.locked.Edits[target.Edit])
	}
	return edits
}

// sourcesNearest lists a suite's source files: as many as get probes, and those nearest to some edited tests first.
func (b *bench) sourcesNearest(head *listing, suite config.Suite, edits []locked.Edit) []string {
	near, changed := map[string]bool{}, workspace.Paths(b.changes)
	for _, e := range edits {
		near[path.Dir(e.Path)], near[faults.Subject(e.Path)] = true, true
		for _, word := range e.Words {
			near[strings.ToLower(word)] = true
		}
	}
	var named, beside, far []string
	for _, file := range head.files {
		name, dir := file.Path, path.Dir(file.Path)
		_, isChanged := slices.BinarySearch(changed, name)
		switch {
		case !testrun.MayRun(suite, name), !referee.Covers(suite, name):
		case project.IsTest(name), project.IsSetting(name), !head.layout.IsOwn(name):
		case isChanged, near[faults.Subject(name)]:
			named = append(named, name)
		case near[dir], near[path.Base(dir)]:
			beside = append(beside, name)
		default:
			far = append(far, name)
		}
	}
	files := slices.Concat(named, beside, far)
	return files[:min(len(files), mostProbedFiles)]
}

func (b *bench) findFaults(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	s, err := b.surveyFor(ctx, x)
	if err != nil {
		return referee.Result{}, err
	}
	helpers, err := b.helperWords(ctx, x)
	if err != nil {
		return referee.Result{}, err
	}
	var tests []faults.Test
	for i, e := range b.editsOf(x.Targets) {
		tests = append(tests, faults.Test{Target: x.Targets[i], Words: e.Words, KeepsChecks: e.KeepsChecks})
	}
	return referee.Result{Plan: s.Plan(tests, helpers)}, nil
}

// helperWords lists the words in the tests' helpers, through which a test may reach the code.
func (b *bench) helperWords(ctx context.Context, x referee.Experiment) (words []string, err error) {
	const most = 20
	head, err := b.list(ctx, b.claim.Head)
	if err != nil {
		return nil, err
	}
	reported := map[string]bool{}
	for _, test := range x.After {
		reported[test.File] = true
	}
	var helpers []string
	for _, file := range head.files {
		if len(helpers) < most && testrun.MayRun(x.Suite, file.Path) && project.IsTest(file.Path) && !reported[file.Path] {
			helpers = append(helpers, file.Path)
		}
	}
	sources, err := b.files(ctx, b.head(), helpers)
	for _, source := range sources {
		words = append(words, faults.Words(string(source))...)
	}
	return words, err
}

func (b *bench) findRewrites(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	edits := b.editsOf(x.Targets)
	var paths []string
	for _, e := range edits {
		for _, piece := range slices.Concat(e.Code()) {
			paths = append(paths, piece.Path)
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	old, err := b.files(ctx, b.original(), paths)
	if err != nil {
		return result, err
	}
	now, err := b.files(ctx, b.head(), paths)
	if err != nil {
		return result, err
	}
	for _, e := range edits {
		result.Rewrites = append(result.Rewrites, rewrite.Of(e, old, now))
	}
	return result, nil
}
