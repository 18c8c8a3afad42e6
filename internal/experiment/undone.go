package experiment

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/environment/packages"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/referee/removed"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file holds the experiments on removed code and on generated files.

// editsSinceStart reads the work's files, apart from the tests.
func (b *bench) editsSinceStart(ctx context.Context) ([]workspace.Edit, error) {
	if b.edits != nil {
		return b.edits, nil
	}
	changes, err := b.ws.Changes(ctx, cmp.Or(b.claim.Start, b.claim.Base), b.claim.Head)
	if err != nil {
		return nil, err
	}
	b.edits, err = b.ws.Edits(ctx, slices.DeleteFunc(changes, func(c workspace.Change) bool {
		return project.IsTest(c.Path) || project.IsInstalled(c.Path) || slices.Contains(b.claim.Documents, c.Path)
	}))
	return b.edits, err
}

func (b *bench) findRemoved(ctx context.Context, _ referee.Experiment) (result referee.Result, err error) {
	edits, err := b.editsSinceStart(ctx)
	if err != nil {
		return result, err
	}
	gone, err := removed.Find(ctx, b.ws, b.claim.Head, edits)
	result.Removed = slices.DeleteFunc(gone, func(code removed.Code) bool { return len(code.Uses) == 0 })
	return result, err
}

func (b *bench) findGenerated(ctx context.Context, _ referee.Experiment) (result referee.Result, err error) {
	edits, err := b.editsSinceStart(ctx)
	if err != nil {
		return result, err
	}
	tree, err := packages.NewCatalog(b.ws).Open(ctx, b.claim.Head)
	if err != nil {
		return result, err
	}
	attributes := tree.Read(".gitattributes")
	for _, edit := range edits {
		if !edit.Old.Regular() || !edit.New.Regular() || !project.IsGenerated(edit.Path, edit.Before.Text, attributes) {
			continue
		}
		if dir, line := tree.GeneratorOf(edit.Path, project.Header(edit.Before.Text)); line != "" {
			result.Generated = append(result.Generated, referee.Generated{Path: edit.Path, Generator: testrun.Check{Dir: dir, Command: line}})
		}
	}
	return result, nil
}

// regenerateLimit keeps the check cheap. A generator that takes longer, or fails, shows nothing.
const regenerateLimit = 2 * time.Minute

func (b *bench) regenerate(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	edits, err := b.editsSinceStart(ctx)
	if err != nil {
		return result, err
	}
	if err := b.prepare(ctx, x.Version, false); err != nil {
		return result, err
	}
	b.progress(x.Why)
	for _, name := range x.Files { // Make would take a file that is newer than its sources for done.
		if err := os.Chtimes(filepath.Join(b.checkout.Dir, name), time.Time{}, time.Unix(1, 0)); err != nil {
			return result, err
		}
	}
	if result.Problem, err = packages.RunGenerator(ctx, b.site(), x.Command.Dir, x.Command.Command, regenerateLimit); err != nil || result.Problem != "" {
		return result, err
	}
	for _, edit := range edits {
		if !slices.Contains(x.Files, edit.Path) {
			continue
		}
		now, err := b.file(edit.Path)
		switch {
		case err != nil, sameWords(string(now), edit.After.Text):
		case sameWords(string(now), edit.Before.Text):
			result.Restored = append(result.Restored, edit.Path)
		default:
			result.Written = append(result.Written, edit.Path)
		}
	}
	return result, nil
}

// sameWords overlooks what a formatter may have done after the generator.
func sameWords(a, b string) bool {
	layout := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", "\ufeff", "", ",", "", ";", "", "'", `"`)
	return layout.Replace(a) == layout.Replace(b)
}
