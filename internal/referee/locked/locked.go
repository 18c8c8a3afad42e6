// Package locked compares what the tests mean in two trees, without running them.
//
// One rule decides: what was there must still be there, and what is new must
// leave it alone. Reading cannot prove that of everything new, so Compare also
// says how to take the additions out again, and the referee runs the base's
// tests without them.
package locked

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pear/internal/config"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Options says what is unlocked, and what else is locked.
type Options struct {
	Unlock   []string       // globs or folders, from the root, whose files may change
	Commands []string       // checks: what they run is locked
	Suites   []config.Suite // what their commands run is locked
}

// Violation is a change to what a test means.
type Violation struct {
	Path    string
	Line    int    // in head, or in base for what was removed; 0 for a whole file
	Test    string // empty if no one test is concerned
	Message string
}

// Result is the outcome of a comparison.
type Result struct {
	Violations []Violation
	// Unlocked lists the files whose meaning changed with leave of Options.Unlock.
	Unlocked []string
	// Additions, laid over head with Workspace.With, take out everything that the
	// tests gained, which leaves base's tests with head's code.
	Additions []workspace.Change
}

// Compare finds where the tests of head do not mean what those of base did.
func Compare(ctx context.Context, ws *workspace.Workspace, base, head workspace.Tree, o Options) (Result, error) {
	changes, err := ws.Changes(ctx, base, head)
	if err != nil {
		return Result{}, err
	}
	repo := &repository{ctx: ctx, ws: ws}
	c := &comparison{Options: o, repo: repo, base: repo.tree(base), head: repo.tree(head), moved: map[string][]string{}}
	for _, change := range changes {
		if change.Old.Blob != change.New.Blob && (!isForeign(change.Path) || isVendoredGo(change.Path)) {
			c.files = append(c.files, &file{Change: change})
		}
	}
	c.compareTests()
	c.compareVendored()
	c.compareSettings()
	c.compareCommands()
	result := c.result()
	if repo.err != nil {
		return Result{}, repo.err
	}
	return result, nil
}

// comparison is the state of one call of Compare.
type comparison struct {
	Options
	repo       *repository
	base, head *tree
	files      []*file
	moved      map[string][]string // where tests went, by the file that they left
}

// file is a changed file, and what was found in it.
type file struct {
	workspace.Change
	violations []Violation
	// undo is the file without what the tests gained in it. It is nil if they gained nothing.
	undo *workspace.Entry
	// offers are the names that it newly declares for other files of its Go package.
	offers []string
}

func (f *file) violate(line int, test, message string) {
	f.violations = append(f.violations, Violation{f.Path, line, test, text.Line(message, 240)})
}

func (c *comparison) result() Result {
	var result Result
	for _, f := range c.files {
		if len(f.violations) > 0 && c.unlocks(f.Path) {
			result.Unlocked = append(result.Unlocked, f.Path)
			continue
		}
		slices.SortStableFunc(f.violations, func(a, b Violation) int { return cmp.Compare(a.Line, b.Line) })
		result.Violations = append(result.Violations, slices.Compact(f.violations)...)
	}
	result.Additions = c.additions()
	return result
}

func (c *comparison) unlocks(path string) bool {
	return slices.ContainsFunc(c.Unlock, func(glob string) bool {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		return glob == path || doublestar.MatchUnvalidated(glob, path) || strings.HasPrefix(path, glob+"/")
	})
}
