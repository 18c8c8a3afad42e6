package experiment

import (
	"context"
	"path"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/inspect"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file holds the experiments that read the change.

func (b *bench) read(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	claim := b.claim
	if b.changes, err = b.ws.Changes(ctx, claim.Base, claim.Head); err != nil {
		return result, err
	}
	options := locked.Options{Unlocked: x.Unlock.Frees, Commands: b.options.Commands, Suites: b.options.Tests.Suites}
	if b.locked, err = locked.Compare(ctx, b.ws, claim.Base, claim.Head, options); err != nil {
		return result, err
	}
	b.versions = map[referee.TestsOf]workspace.Tree{}
	r := &referee.Reading{
		Files:       b.changes,
		Originals:   b.locked.Originals,
		Additions:   b.locked.Additions,
		Tests:       b.locked.Tests,
		SelectAfter: b.options.Tests.SelectAfter.Duration,
		Mark:        b.mark,
		HasHoldout:  b.options.Holdout != "",
	}
	for _, e := range b.locked.Edits {
		r.Edits = append(r.Edits, referee.Edit{Edit: e, FullName: e.FullName(), Doctest: e.IsDoctest(), OneTest: e.IsOneTest()})
	}
	if claim.Start != "" {
		since, err := b.ws.Changes(ctx, claim.Start, claim.Head)
		if err != nil {
			return result, err
		}
		r.SinceStart = workspace.Paths(since)
	} else {
		r.SinceStart = workspace.Paths(b.changes)
	}
	if err := b.readLayouts(ctx, r); err != nil {
		return result, err
	}
	return referee.Result{Reading: r}, b.readPackages(ctx, r)
}

func (b *bench) readLayouts(ctx context.Context, r *referee.Reading) error {
	base, err := b.list(ctx, b.claim.Base)
	if err != nil {
		return err
	}
	head, err := b.list(ctx, b.claim.Head)
	if err != nil {
		return err
	}
	r.Base = referee.Layout{Suites: base.suites, Checks: b.checksOf(base)}
	r.Head = referee.Layout{Suites: head.suites, Checks: b.checksOf(head)}
	r.TestFiles, r.LikeliestTest = head.testFiles, head.likeliestTest()
	for _, a := range b.claim.Unlock {
		if !base.covered(a) && !head.covered(a) {
			r.Unmatched = append(r.Unmatched, a)
		}
	}
	return nil
}

func (l *listing) covered(a approval.Approval) bool {
	return slices.ContainsFunc(l.files, func(file workspace.File) bool { return a.Covers(file.Path) })
}

// findSuites lists the suites of a version.
func (b *bench) findSuites(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	tree, err := b.treeOf(ctx, x.Version)
	if err != nil {
		return referee.Result{}, err
	}
	suites, _, err := b.Layout(ctx, tree)
	return referee.Result{Suites: suites}, err
}

func (b *bench) search(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	files, err := b.grep(ctx, x.Version.Code, x.Pattern, x.Files)
	return referee.Result{Files: files}, err
}

func (b *bench) grep(ctx context.Context, tree workspace.Tree, pattern string, files []string) (matching []string, err error) {
	const perCommand = 2000
	for some := range slices.Chunk(files, perCommand) {
		var pathspecs []string
		for _, file := range some {
			pathspecs = append(pathspecs, ":(literal)"+file)
		}
		found, err := b.ws.Grep(ctx, tree, pattern, pathspecs...)
		if err != nil {
			return nil, err
		}
		matching = append(matching, found...)
	}
	return matching, nil
}

func (b *bench) locate(_ context.Context, x referee.Experiment) (result referee.Result, err error) {
	reported := map[string]bool{}
	for _, test := range x.Before {
		reported[test.File] = true
	}
	for _, e := range b.locked.Edits {
		mayBeInherited := path.Ext(e.Path) == ".py" && !e.IsDoctest() && !reported[e.Path]
		result.Cases = append(result.Cases, referee.Cases{
			Before: casesOf(e, e.Was, x.Before, mayBeInherited),
			After:  casesOf(e, e.Is, x.After, mayBeInherited),
		})
	}
	return result, nil
}

// casesOf picks the tests of one version of an edit. Python reports a test that a class inherits under the file of that class.
func casesOf(e locked.Edit, belongs func(testrun.Test) bool, tests []testrun.Test, mayBeInherited bool) (ids []string) {
	method := "::" + e.Test[strings.LastIndexByte(e.Test, ' ')+1:]
	for _, test := range tests {
		if mayBeInherited && strings.HasSuffix(referee.WithoutCase(test), method) {
			test.File, test.Line = e.Path, 0
		}
		if belongs(test) {
			ids = append(ids, test.ID)
		}
	}
	return ids
}

func (b *bench) findSkips(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	ids, err := locked.NewlySkipped(ctx, b.ws, b.claim.Base, b.claim.Head, b.changes, x.After)
	return referee.Result{IDs: ids}, err
}

func (b *bench) testAssertions(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	if err := b.fill(ctx, x.Version, false); err != nil {
		return referee.Result{}, err
	}
	return referee.Result{Assertions: inspect.Evaluate(ctx, b.checkout.Dir, b.claim.Assertions, nil)}, nil
}
