package referee

import (
	"context"
	"maps"
	"slices"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/testrun"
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

func (r *Referee) list(ctx context.Context, tree workspace.Tree) (*listing, error) {
	r.mu.Lock()
	known := r.listings
	r.mu.Unlock()
	if i := slices.IndexFunc(known, func(l *listing) bool { return l.tree == tree }); i >= 0 {
		return known[i], nil
	}
	files, err := r.ws.Files(ctx, tree)
	if err != nil {
		return nil, err
	}
	l := &listing{tree: tree, files: files}
	if l.suites = r.options.Tests.Suites; len(l.suites) == 0 {
		project := r.project(ctx, l, nil)
		l.suites, l.checks = testrun.Detect(project), testrun.DetectChecks(project)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listings = append([]*listing{l}, r.listings[:min(len(r.listings), keptListings-1)]...)
	return l, nil
}

// Layout returns a tree's suites and files, whether or not their runners are installed.
func (r *Referee) Layout(ctx context.Context, tree workspace.Tree) ([]config.Suite, []workspace.File, error) {
	l, err := r.list(ctx, tree)
	if err != nil {
		return nil, nil, err
	}
	return l.suites, l.files, nil
}

// suitesWith returns the suites of a tree with more files laid over it.
func (r *Referee) suitesWith(ctx context.Context, l *listing, overlay checkout.Overlay) []config.Suite {
	if len(r.options.Tests.Suites) > 0 {
		return r.options.Tests.Suites
	}
	return testrun.Detect(r.project(ctx, l, overlay))
}

func (r *Referee) project(ctx context.Context, l *listing, overlay checkout.Overlay) testrun.Project {
	project := testrun.Project{Files: slices.Collect(maps.Keys(overlay))}
	for _, file := range l.files {
		project.Files = append(project.Files, file.Path)
	}
	project.Read = func(name string) []byte {
		file, found := l.find(name)
		if data, laid := overlay[name]; laid || !found {
			return data
		}
		if data, known := r.manifests.Load(file.Blob); known {
			return data.([]byte)
		}
		data, err := r.ws.Read(ctx, l.tree, name)
		if err == nil {
			r.manifests.Store(file.Blob, data)
		}
		return data
	}
	return project
}

// covers reports whether a change to a path concerns a suite.
func covers(suite config.Suite, path string) bool {
	return matches(suite.Paths, path) || len(suite.Paths) == 0 && testrun.Within(suite.Dir, path)
}
