package experiment

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/fault"
	"pear/internal/referee"
)

func (b *bench) listHeldOut(ctx context.Context, _ referee.Experiment) (result referee.Result, err error) {
	held, err := readHeldOut(b.options.Holdout)
	if err != nil {
		return result, err
	}
	head, err := b.list(ctx, b.claim.Head)
	if err != nil {
		return result, err
	}
	return referee.Result{Files: slices.Sorted(maps.Keys(held)), Suites: b.suitesWith(ctx, head, held)}, nil
}

// layHeldOut puts the held-out tests in the checkout, if an experiment asks for them.
func (b *bench) layHeldOut(how referee.HeldOut) error {
	if how == "" {
		return nil
	}
	overlay, err := readHeldOut(b.options.Holdout)
	if err != nil {
		return err
	}
	if how == referee.Alone {
		b.removeNeighbours(overlay)
	}
	return b.checkout.Lay(overlay)
}

// removeNeighbours makes an overlay remove the other test files of its Go packages.
func (b *bench) removeNeighbours(overlay checkout.Overlay) {
	packages := map[string]bool{}
	for file := range overlay {
		packages[path.Dir(file)] = true
	}
	for _, file := range b.held.files {
		if overlay[file.Path] == nil && strings.HasSuffix(file.Path, "_test.go") && packages[path.Dir(file.Path)] {
			overlay[file.Path] = nil
		}
	}
}

func readHeldOut(dir string) (checkout.Overlay, error) {
	const hint = "Name a folder of tests, with the same paths as in the repository, such as DIR/tests/test_cart.py."
	overlay, folder := checkout.Overlay{}, os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			overlay[name], err = fs.ReadFile(folder, name)
		case slices.Contains([]string{".git", "node_modules", "__pycache__"}, entry.Name()):
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return nil, fault.New(fault.Input, "cannot read the held-out tests in %s: %w", dir, err).Hint(hint)
	}
	if len(overlay) == 0 {
		return nil, fault.New(fault.Input, "there are no held-out tests in %s", dir).Hint(hint)
	}
	return overlay, nil
}
