package experiment

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/referee/rename"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// wholeEvery is how often an implementer's step that could run only some tests runs them all.
const wholeEvery = 10

// findAffected adds what a change to some files can affect, by the runner's own means if it has them, and otherwise by imports.
func (b *bench) findAffected(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	if !b.claim.Kind.Authors() && b.selections.Add(1)%wholeEvery == 0 {
		return referee.Result{All: true}, nil
	}
	if err := b.fill(ctx, b.head(), false); err != nil {
		return result, err
	}
	job := testrun.Job{Suite: x.Suite, Root: b.checkout.Dir, Env: b.checkout.Environ()}
	if dirs, ok := testrun.Dependents(ctx, job, x.Files); ok {
		result.Files = slices.Concat(x.Files, filesWithin(dirs, x.Before))
	} else if language := testrun.Language(x.Suite); language.Traits().Import != "" {
		result.Files, err = b.withLoadersAndImporters(ctx, language, slices.Clone(x.Files))
	}
	result.All = len(result.Files) == 0
	return result, err
}

func filesWithin(dirs []string, tests []testrun.Test) (files []string) {
	for _, test := range tests {
		if slices.ContainsFunc(dirs, func(dir string) bool { return testrun.Within(dir, test.File) }) {
			files = append(files, test.File)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// withLoadersAndImporters takes a file that imports by a computed name to import any source.
func (b *bench) withLoadersAndImporters(ctx context.Context, language syntax.Language, files []string) ([]string, error) {
	traits := language.Traits()
	if traits.Loader != "" && slices.ContainsFunc(files, func(name string) bool { return !project.IsTest(name) }) {
		loaders, err := b.ws.Grep(ctx, b.claim.Head, traits.Loader, traits.Importers...)
		if err != nil {
			return nil, err
		}
		files = append(files, slices.DeleteFunc(loaders, func(name string) bool { return project.IsSetting(name) || !b.held.layout.IsOwn(name) })...)
	}
	return b.withImporters(ctx, b.held, language, files)
}

// withImporters adds the files of a tree that import some files, directly or not.
func (b *bench) withImporters(ctx context.Context, listed *listing, language syntax.Language, files []string) ([]string, error) {
	traits := language.Traits()
	searched := map[string]bool{}
	for fresh := files; ; {
		var names []string
		for _, file := range fresh {
			if name := b.importedAs(ctx, listed, language, file); name != "" && !searched[name] {
				searched[name], names = true, append(names, name)
			}
		}
		if len(names) == 0 {
			return files, nil
		}
		pattern := strings.Replace(traits.Import, "NAMES", strings.Join(names, "|"), 1)
		importers, err := b.ws.Grep(ctx, listed.tree, pattern, traits.Importers...)
		if err != nil {
			return nil, err
		}
		fresh = slices.DeleteFunc(importers, func(name string) bool { return slices.Contains(files, name) || !listed.layout.IsOwn(name) })
		files = append(files, fresh...)
	}
}

// importedAs returns a pattern for the names under which a file is imported, or "" if it cannot be.
// It knows a module by its last name alone, which finds too many rather than too few.
func (b *bench) importedAs(ctx context.Context, listed *listing, language syntax.Language, file string) string {
	module := rename.Module(file)
	isIndex := module != strings.TrimSuffix(path.Base(file), path.Ext(file))
	switch {
	case strings.HasSuffix(file, "_test.go"):
		return ""
	case language.Script() && isIndex: // It is also imported as ".", "..", or by its package's name.
		return regexp.QuoteMeta(module) + `|index|\.\.?|` + regexp.QuoteMeta(b.packageName(ctx, listed, file))
	case language == syntax.Go && listed.has(path.Join(path.Dir(file), "go.mod")): // Its name is in go.mod.
		return `[^"]*\.[^"]*`
	}
	return regexp.QuoteMeta(module)
}

// packageName returns the name in the package.json nearest above a file.
func (b *bench) packageName(ctx context.Context, listed *listing, file string) string {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if manifest, err := b.ws.ReadText(ctx, listed.tree, path.Join(dir, "package.json")); err == nil || dir == "." {
			return cmp.Or(gjson.Get(manifest, "name").Str, "index")
		}
	}
}
