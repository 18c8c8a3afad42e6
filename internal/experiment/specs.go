package experiment

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/referee/faults"
	"pear/internal/syntax"
	"pear/internal/testrun"
)

// importsPlaywright also matches the packages that wrap it, such as @nuxt/test-utils/playwright.
const importsPlaywright = `(from|require\(|import\() *["'][^"']*playwright[^"']*["']`

// findSpecs lists the head's browser specs, with their helpers, and picks those that some files touch or some names name.
func (b *bench) findSpecs(ctx context.Context, x referee.Experiment) (result referee.Result, err error) {
	if err := b.fill(ctx, b.head(), false); err != nil {
		return result, err
	}
	if result.Specs, err = b.specs(ctx); err != nil {
		return result, err
	}
	affected, err := b.withLoadersAndImporters(ctx, syntax.JavaScript, slices.Clone(x.Files))
	if err != nil {
		return result, err
	}
	for _, spec := range result.Specs {
		source, _ := b.file(spec) // A link may lead nowhere.
		touches := func(file string) bool { return belongsTo(spec, file) }
		names := func(name string) bool { return mentions(spec, string(source), name) }
		_, failing := b.failingSpecs.Load(spec)
		switch {
		case slices.Contains(affected, spec), slices.ContainsFunc(x.Files, touches), slices.ContainsFunc(x.Names, names), failing && x.AndFailing:
			result.Files = append(result.Files, spec)
		}
	}
	result.All = slices.ContainsFunc(x.Files, testrun.IsBrowserSettings)
	return result, nil
}

// noteSpecs remembers which specs fail in a report.
func (l *Lab) noteSpecs(report testrun.Report) {
	for _, test := range report.Tests {
		if test.Browser {
			l.failingSpecs.Delete(test.File)
		}
	}
	for _, test := range report.Failing() {
		if test.Browser {
			l.failingSpecs.Store(test.File, true)
		}
	}
}

// specs lists the files among the tests that import Playwright, directly or through a fixture.
func (b *bench) specs(ctx context.Context) ([]string, error) {
	direct, err := b.ws.Grep(ctx, b.claim.Head, importsPlaywright, syntax.JavaScript.Traits().Importers...)
	if err != nil {
		return nil, err
	}
	isCode := func(file string) bool {
		return project.IsTest(file) || path.Ext(strings.TrimSuffix(file, path.Ext(file))) == ".e2e"
	}
	all, err := b.withLoadersAndImporters(ctx, syntax.JavaScript, slices.DeleteFunc(direct, project.IsSetting))
	all = slices.DeleteFunc(all, func(file string) bool { return !isCode(file) })
	slices.Sort(all)
	return slices.Compact(all), err
}

// belongsTo reports a spec's own snapshot, and the source that it is named after, as cart.spec.ts is after Cart.tsx.
func belongsTo(spec, file string) bool {
	if strings.Contains(file, path.Base(spec)+"-snapshots/") || strings.Contains(file, "/"+path.Base(spec)+"/") {
		return true
	}
	return project.IsSource(file) && faults.Subject(file) == faults.Subject(spec)
}

var nameParts = regexp.MustCompile(` [>›] |::| \[[^\]]*\]$`)

// mentions reports whether a spec may hold the test of a name, as an author wrote that.
func mentions(spec, source, name string) bool {
	if strings.Contains(name, path.Base(spec)) {
		return true
	}
	parts := slices.DeleteFunc(nameParts.Split(strings.Trim(name, " `\"'"), -1), func(part string) bool { return part == "" })
	return len(parts) > 0 && strings.Contains(source, parts[len(parts)-1])
}

// partOf stands for a browser suite in the cache, where only some of its specs ran.
func partOf(suite config.Suite) config.Suite {
	suite.Report = "some specs"
	return suite
}

// recallSpecs returns an earlier run of part of a browser suite, if it had all the specs that are asked for.
// A step's word is taken for the whole suite only where nothing is compared with it.
func (b *bench) recallSpecs(ctx context.Context, x referee.Experiment) (entry, bool) {
	if x.Files == nil && x.Reuse != referee.CarriedOver {
		return entry{}, false
	}
	earlier, ok := b.recall(ctx, x.Version.Code, partOf(x.Suite), x.Reuse)
	if !ok || x.Files == nil && b.claim.Kind != "" {
		return entry{}, false
	}
	return earlier, !slices.ContainsFunc(x.Files, func(file string) bool { return !earlier.Report.Asked(file) })
}
