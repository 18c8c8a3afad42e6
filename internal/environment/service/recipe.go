package service

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pear/internal/environment/migration"
	"pear/internal/project"
	"pear/internal/text"
	"pear/internal/workspace"
)

// recipe is what a tree says of how its database is built. Each part is worked out when it is first needed.
type recipe struct {
	migration.Project
	ws   *workspace.Workspace
	tree workspace.Tree

	steps func() []migration.Step // environment.prepare, or else those of the tools that the tree uses
	key   func() string
	read  map[string]bool // see reads
}

func (s *Set) recipeFor(ctx context.Context, request Request) (*recipe, error) {
	if known := s.recipes[request.Tree]; known != nil {
		return known, nil
	}
	files, err := s.Workspace.Files(ctx, request.Tree)
	if err != nil {
		return nil, err
	}
	r := &recipe{ws: s.Workspace, tree: request.Tree, read: map[string]bool{}}
	r.Files = files
	r.Read = func(name string) string {
		contents, _ := text.ReadFile(filepath.Join(request.Site.Dir, name)) // One that is missing says nothing.
		return contents
	}
	r.steps = sync.OnceValue(func() []migration.Step {
		if s.Settings.Prepare != "" {
			return []migration.Step{{Dir: ".", Command: s.Settings.Prepare}}
		}
		return migration.Detect(r.Project)
	})
	r.key = sync.OnceValue(func() string { return migration.Key(r.Project, r.steps()) })
	if len(s.recipes) > 8 { // A run's checkout sees many trees, and none twice.
		clear(s.recipes)
	}
	s.recipes[request.Tree] = r
	return r, nil
}

// code is where an application reads its variables, as git's pathspecs.
var code = strings.Fields("*.py *.js *.cjs *.mjs *.ts *.mts *.rb *.go *.rs *.java *.kt *.php *.cs *.ex *.exs *.prisma *.ini *.properties *config/*.yml *application*.yml")

// reads reports whether the application's code names a variable. Settings classes spell one in lower case.
func (r *recipe) reads(ctx context.Context, variable string) bool {
	if known, found := r.read[variable]; found {
		return known
	}
	name := regexp.QuoteMeta(variable)
	pattern := `(^|[^A-Za-z0-9_])` + name + `([^A-Za-z0-9_]|$)|^[[:space:]]+` + strings.ToLower(name) + `[[:space:]]*:`
	files, err := r.ws.Grep(ctx, r.tree, pattern, code...)
	found := slices.ContainsFunc(files, func(file string) bool { return !project.IsTest(file) })
	if err == nil {
		r.read[variable] = found
	}
	return found
}

func (r *recipe) reader(ctx context.Context) func(variable string) bool {
	return func(variable string) bool { return r.reads(ctx, variable) }
}

// obeys reports whether a tool takes its database from a variable. One
// that does not would go by a default in the code, which is the user's own.
func (r *recipe) obeys(ctx context.Context, step migration.Step, variable string) bool {
	switch {
	case variable == "":
		return false
	case step.Implicit && variable == "DATABASE_URL":
		return true
	case slices.ContainsFunc(step.Settings, func(name string) bool { return strings.Contains(r.Read(name), variable) }):
		return true
	}
	return !strings.Contains(variable, "TEST") && r.reads(ctx, variable)
}
