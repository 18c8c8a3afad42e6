package experiment

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// keptListings is enough for a base, a head and the head without its additions.
const keptListings = 3

// listing is a tree's files, suites and checks.
type listing struct {
	tree   workspace.Tree
	files  []workspace.File
	suites []config.Suite
	checks []testrun.Check // of its test scripts, unless suites are configured

	layout     project.Layout
	amongTests []string // the tests, with their helpers and data
	testFiles  []string // those that hold tests, by their names
}

func (l *listing) find(name string) (workspace.File, bool) {
	i, found := workspace.Find(l.files, name)
	if !found {
		return workspace.File{}, false
	}
	return l.files[i], true
}

func (l *listing) has(name string) bool {
	_, found := l.find(name)
	return found
}

func (l *Lab) list(ctx context.Context, tree workspace.Tree) (*listing, error) {
	l.mu.Lock()
	known := l.listings
	l.mu.Unlock()
	if i := slices.IndexFunc(known, func(listed *listing) bool { return listed.tree == tree }); i >= 0 {
		return known[i], nil
	}
	files, err := l.ws.Files(ctx, tree)
	if err != nil {
		return nil, err
	}
	listed := &listing{tree: tree, files: files}
	whole := l.project(context.WithoutCancel(ctx), listed, nil) // The layout reads on after this call.
	if listed.suites = l.options.Tests.Suites; len(listed.suites) == 0 {
		listed.suites, listed.checks = testrun.Detect(whole), testrun.DetectChecks(whole)
	}
	listed.layout = project.NewLayout(whole.Files, func(name string) string { return text.Decode(whole.Read(name)) })
	listed.amongTests = slices.DeleteFunc(slices.Clone(whole.Files), func(name string) bool { return !project.IsTest(name) })
	listed.testFiles = slices.DeleteFunc(slices.Clone(listed.amongTests), func(name string) bool { return !listed.layout.HoldsTests(name) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listings = append([]*listing{listed}, l.listings[:min(len(l.listings), keptListings-1)]...)
	return listed, nil
}

// Layout returns a tree's suites and files, whether or not their runners are installed.
func (l *Lab) Layout(ctx context.Context, tree workspace.Tree) ([]config.Suite, []workspace.File, error) {
	listed, err := l.list(ctx, tree)
	if err != nil {
		return nil, nil, err
	}
	return listed.suites, listed.files, nil
}

// suitesWith returns the suites of a tree with more files laid over it.
func (l *Lab) suitesWith(ctx context.Context, listed *listing, overlay checkout.Overlay) []config.Suite {
	if len(l.options.Tests.Suites) > 0 {
		return l.options.Tests.Suites
	}
	return testrun.Detect(l.project(ctx, listed, overlay))
}

func (l *Lab) project(ctx context.Context, listed *listing, overlay checkout.Overlay) testrun.Project {
	whole := testrun.Project{Files: slices.Collect(maps.Keys(overlay))}
	for _, file := range listed.files {
		whole.Files = append(whole.Files, file.Path)
	}
	whole.Read = func(name string) []byte {
		file, found := listed.find(name)
		if data, laid := overlay[name]; laid || !found {
			return data
		}
		if data, known := l.manifests.Load(file.Blob); known {
			return data.([]byte)
		}
		data, err := l.ws.Read(ctx, listed.tree, name)
		if err == nil {
			l.manifests.Store(file.Blob, data)
		}
		return data
	}
	return whole
}

// Checks returns the commands that a change to a tree must pass: those that
// were asked for, and the lint and type-check steps of its test scripts.
func (l *Lab) Checks(ctx context.Context, tree workspace.Tree) ([]testrun.Check, error) {
	listed, err := l.list(ctx, tree)
	if err != nil {
		return nil, err
	}
	return l.checksOf(listed), nil
}

func (l *Lab) checksOf(listed *listing) (checks []testrun.Check) {
	for _, command := range l.options.Commands {
		checks = append(checks, testrun.Check{Command: command})
	}
	for _, found := range listed.checks {
		if !slices.Contains(l.options.Commands, found.String()) {
			checks = append(checks, found)
		}
	}
	return checks
}

// authored returns the file in the tree that a test file is, or was compiled from.
func (l *listing) authored(file string) string {
	if l.has(file) || !syntax.LanguageOf(file).Script() {
		return file
	}
	for _, source := range l.files {
		if referee.CompiledFrom(file, source.Path) && project.MayHoldTests(source.Path) {
			return source.Path
		}
	}
	return ""
}

// LikeliestTest returns the file of a tree that looks most like a test, or "".
func (l *Lab) LikeliestTest(ctx context.Context, tree workspace.Tree) (string, error) {
	listed, err := l.list(ctx, tree)
	if err != nil {
		return "", err
	}
	return listed.likeliestTest(), nil
}

func (l *listing) likeliestTest() string {
	if len(l.testFiles) > 0 {
		return l.testFiles[0]
	}
	for _, name := range l.amongTests {
		if !strings.HasPrefix(path.Base(name), ".") {
			return name
		}
	}
	return ""
}
