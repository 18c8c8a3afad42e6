// Package locked reads two trees, and says which of the base's tests a change touches.
//
// A test is untouched if what was there is still there, and what is new leaves it
// alone. What an edit does to a test is for a run to say, so Compare also gives
// the means to run the base's tests on the new code, and the new tests on the old.
package locked

import (
	"cmp"
	"context"
	"slices"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/referee/rename"
	"pear/internal/workspace"
)

// Options says what is unlocked, and what else is locked.
type Options struct {
	Unlocked func(path string) bool // whether a whole file may change
	Commands []string               // checks: what they run is locked
	Suites   []config.Suite         // what their commands run is locked
}

// Result is the outcome of a comparison. Its changes are for Workspace.With.
type Result struct {
	Edits []Edit
	// Originals, laid over head, give the base's tests with head's code.
	Originals []workspace.Change
	// Additions do the same, but leave the unlocked files as they are.
	Additions []workspace.Change
	// Tests, laid over base, give head's tests with the base's code.
	Tests []workspace.Change
}

// Compare finds where the tests of head do not mean what those of base did.
func Compare(ctx context.Context, ws *workspace.Workspace, base, head workspace.Tree, o Options) (Result, error) {
	changes, err := ws.Changes(ctx, base, head)
	if err != nil {
		return Result{}, err
	}
	repo := &repository{ctx: ctx, ws: ws}
	c := &comparison{Options: o, repo: repo, base: repo.tree(base), head: repo.tree(head)}
	for _, change := range changes {
		if change.Old.Blob != change.New.Blob && (!project.IsInstalled(change.Path) || isVendoredGo(change.Path)) {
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
	codes      []*code
	renames    func() rename.Renames
}

// file is a changed file, and what was found in it.
type file struct {
	workspace.Change
	edits []Edit
	// undo is head's file with the base's tests, and redo the base's with head's. They are nil if the tests are the same.
	undo, redo *workspace.Entry
	undoText   string // of a source file with tests in it
	// offers are the names that it newly declares for other files of its Go package.
	offers []string
}

func (c *comparison) result() Result {
	result := Result{
		// No edited file stays, since a run of the base's version must not be one of head's.
		Originals: c.undo(func(*file) bool { return false }, func(f *file) bool { return f.edits == nil }),
		Additions: c.undo(func(f *file) bool { return c.Unlocked(f.Path) }, func(*file) bool { return true }),
	}
	for _, f := range c.files {
		slices.SortStableFunc(f.edits, func(a, b Edit) int { return cmp.Compare(a.Line, b.Line) })
		for i, edit := range f.edits {
			f.edits[i].Digest = edit.digest(f.Change)
		}
		result.Edits = append(result.Edits, slices.CompactFunc(f.edits, func(a, b Edit) bool { return a.old == b.old && a.was == b.was && a.Message == b.Message })...)
		if f.redo != nil {
			result.Tests = append(result.Tests, workspace.Change{Path: f.Path, Old: f.Old, New: *f.redo})
		}
	}
	return result
}
