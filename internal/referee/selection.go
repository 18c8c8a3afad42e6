package referee

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/referee/rename"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// wholeEvery is how often a step that could run only some tests runs them all.
const wholeEvery = 10

// selectTests returns the test files that a step has to run of a slow suite, or nil for all of them.
// A test author's step runs those that it touched, and any other those that import what it changed.
func (t *trial) selectTests(ctx context.Context, suite config.Suite, base testrun.Report) ([]string, error) {
	limit := t.options.Tests.SelectAfter.Duration
	if kinds[t.Kind].everything || limit == 0 || len(base.Runs) != 1 || base.Runs[0].Took < limit || len(base.Breaks()) > 0 || !testrun.Selects(suite) {
		return nil, nil
	}
	var affected []string
	for _, change := range t.changes {
		switch name := change.Path; {
		case slices.Contains(t.Documents, name) || !covers(suite, name) || path.Ext(name) == ".md" && !project.IsTest(name):
		case !change.New.Regular() || !testrun.MayRun(suite, name) || project.IsSetting(name):
			return nil, nil
		case !kinds[t.Kind].authors || project.IsTest(name) || project.MayHoldTests(name):
			affected = append(affected, name)
		}
	}
	if !kinds[t.Kind].authors && t.selections.Add(1)%wholeEvery == 0 {
		return nil, nil
	}
	affected, err := t.withDependents(ctx, suite, base, affected)
	if err != nil || affected == nil || slices.ContainsFunc(affected, func(name string) bool { return project.IsSetting(name) || project.LoadsByItself(name) }) {
		return nil, err
	}
	var files []string
	for _, test := range base.Tests {
		if slices.Contains(t.MustPass, test.ID) || slices.Contains(t.SeenRed, test.ID) || within(affected, test.File) {
			files = append(files, test.File)
		}
	}
	files = append(files, slices.DeleteFunc(affected, func(name string) bool { return !project.MayHoldTests(name) || !testrun.Within(suite.Dir, name) })...)
	slices.Sort(files)
	return slices.Compact(files), nil
}

// within reports whether a file is among some, or in Go, in the package of one.
func within(files []string, file string) bool {
	return slices.ContainsFunc(files, func(other string) bool {
		return other == file || syntax.LanguageOf(file).Traits().ByFolder && path.Dir(other) == path.Dir(file)
	})
}

// withDependents adds what a change to some files can affect, by the runner's own
// means if it has them, and otherwise by imports. It returns nil if neither can say.
func (t *trial) withDependents(ctx context.Context, suite config.Suite, base testrun.Report, files []string) ([]string, error) {
	job := testrun.Job{Suite: suite, Root: t.checkout.Dir, Env: t.checkout.Environ()}
	if dirs, ok := testrun.Dependents(ctx, job, files); ok {
		return append(files, slices.DeleteFunc(filesOf(base.Tests), func(file string) bool {
			return !slices.ContainsFunc(dirs, func(dir string) bool { return testrun.Within(dir, file) })
		})...), nil
	} else if language := testrun.Language(suite); language.Traits().Import != "" {
		return t.withImporters(ctx, language, files)
	}
	return nil, nil
}

// withImporters adds the files that import some files, directly or not. It knows
// a module by its last name alone, which finds too many rather than too few. A file that
// imports by a computed name may import any source.
func (t *trial) withImporters(ctx context.Context, language syntax.Language, files []string) ([]string, error) {
	traits := language.Traits()
	if traits.Loader != "" && slices.ContainsFunc(files, func(name string) bool { return !project.IsTest(name) }) {
		loaders, err := t.ws.Grep(ctx, t.Head, traits.Loader, traits.Importers...)
		if err != nil {
			return nil, err
		}
		files = append(files, slices.DeleteFunc(loaders, func(name string) bool { return project.IsSetting(name) || !project.IsOwn(name) })...)
	}
	searched := map[string]bool{}
	for from := 0; from < len(files); {
		var names []string
		for _, file := range files[from:] {
			name := regexp.QuoteMeta(rename.Module(file))
			switch index := rename.Module(file) != strings.TrimSuffix(path.Base(file), path.Ext(file)); {
			case strings.HasSuffix(file, "_test.go"):
				continue
			case language.Script() && index: // It is also imported as ".", "..", or by its package's name.
				name += `|index|\.\.?|` + regexp.QuoteMeta(t.packageName(ctx, file))
			case language == syntax.Go && t.held.has(path.Join(path.Dir(file), "go.mod")): // Its name is in go.mod.
				name = `[^"]*\.[^"]*`
			}
			if !searched[name] {
				searched[name], names = true, append(names, name)
			}
		}
		if from = len(files); len(names) == 0 {
			break
		}
		importers, err := t.ws.Grep(ctx, t.Head, strings.Replace(traits.Import, "NAMES", strings.Join(names, "|"), 1), traits.Importers...)
		if err != nil {
			return nil, err
		}
		files = append(files, slices.DeleteFunc(importers, func(name string) bool { return slices.Contains(files, name) || !project.IsOwn(name) })...)
	}
	return files, nil
}

// packageName returns the name in the package.json nearest above a file.
func (t *trial) packageName(ctx context.Context, file string) string {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if manifest, err := t.ws.Read(ctx, t.Head, path.Join(dir, "package.json")); err == nil || dir == "." {
			return cmp.Or(gjson.GetBytes(manifest, "name").Str, "index")
		}
	}
}

// withUnselected completes the report of some files with what the base's says of the rest.
func withUnselected(report, base testrun.Report, files []string) testrun.Report {
	ran := report.ByID()
	for _, test := range base.Tests {
		if _, known := ran[test.ID]; !known && !within(files, test.File) {
			report.Tests = append(report.Tests, test)
		}
	}
	for i := range report.Runs {
		report.Runs[i].Took = base.Runs[0].Took
	}
	return report
}
