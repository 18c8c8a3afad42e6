package step

import (
	"bytes"
	"context"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"pear/internal/checkout"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/workspace"
)

// Blind says what a blind step sees besides the tests, the manifests and the
// code's signatures. Both are globs from the root.
type Blind struct {
	Show []string `json:"show,omitempty"` // whole, such as a design or references
	Hide []string `json:"hide,omitempty"` // not even as signatures
}

// show returns as much of a file as the step may see.
func (b *Blind) show(file string, read func() []byte) ([]byte, bool) {
	matches := func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }
	switch {
	case slices.ContainsFunc(b.Show, matches):
		return read(), true
	case slices.ContainsFunc(b.Hide, matches):
		return nil, false
	case project.IsTest(file) || project.IsSetting(file) || slices.Contains([]string{".gitignore", "AGENTS.md", "CLAUDE.md"}, path.Base(file)):
		return read(), true
	case syntax.LanguageOf(file) == "":
		return nil, false
	}
	if source := read(); len(source) <= 1<<20 {
		return syntax.Skeleton(file, source)
	}
	return nil, false
}

// mergeBlindWork carries what a blind step did over to the whole tree, and
// lists the changes that do not fit the code that it could not see.
func mergeBlindWork(ctx context.Context, ws *workspace.Workspace, blind checkout.Partial, onto workspace.Tree) (_ workspace.Tree, refused []string, err error) {
	left, err := blind.Snapshot(ctx)
	if err != nil {
		return "", nil, err
	}
	tree, conflicts, err := ws.Apply(ctx, blind.Given, left, onto)
	if err != nil {
		return "", nil, err
	}
	var appended []workspace.Change
	for _, conflict := range conflicts {
		// A stub added after the last function conflicts with its hidden body, but is harmless.
		given, missing := ws.Read(ctx, blind.Given, conflict.Path)
		edited, _ := ws.Read(ctx, left, conflict.Path)
		actual, _ := ws.Read(ctx, onto, conflict.Path)
		addition, ok := bytes.CutPrefix(edited, given)
		if !ok || missing != nil {
			refused = append(refused, conflict.Path)
			continue
		}
		if conflict.New, err = ws.Store(ctx, append(actual, addition...)); err != nil {
			return "", nil, err
		}
		appended = append(appended, conflict)
	}
	tree, err = ws.With(ctx, tree, appended)
	return tree, refused, err
}
