package referee

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/referee/locked"
	"pear/internal/referee/rename"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// findCases ties each edit to the tests that the runners reported.
func (t *trial) findCases(ctx context.Context) (err error) {
	reported := func(file string) bool {
		return slices.ContainsFunc(t.base.Tests, func(test testrun.Test) bool { return test.File == file })
	}
	t.edits = slices.DeleteFunc(t.edits, func(e *edit) bool {
		return e.IsDoctest() && !slices.ContainsFunc(t.base.Tests, e.Was) && !broken(t.base, e.Path)
	})
	t.cases = map[string]*edit{}
	for _, e := range t.edits {
		// Python reports a test that a class inherits under the file of that class.
		mixedIn := path.Ext(e.Path) == ".py" && !e.IsDoctest() && !reported(e.Path)
		pick := func(tests []testrun.Test, belongs func(testrun.Test) bool) (picked []testrun.Test) {
			for i, test := range tests {
				if mixedIn && strings.HasSuffix(withoutCase(test), "::"+e.Test[strings.LastIndexByte(e.Test, ' ')+1:]) {
					test.File, test.Line = e.Path, 0
				}
				if belongs(test) {
					picked = append(picked, tests[i])
				}
			}
			return picked
		}
		e.old, e.now = pick(t.base.Tests, e.Was), pick(t.head.Tests, e.Is)
		for _, test := range slices.Concat(e.old, e.now) {
			if t.cases[test.ID] == nil || e.Reading != locked.Same {
				t.cases[test.ID] = e
			}
		}
		if e.loose = len(e.old) == 0; e.loose && !e.IsOneTest() && e.Reading >= locked.Extended && e.Reading <= locked.Reduced {
			users, err := t.users(ctx, e)
			if err != nil {
				return err
			}
			uses := func(test testrun.Test) bool { return slices.Contains(users, test.File) }
			e.old, e.now = pick(t.base.Tests, uses), pick(t.head.Tests, uses)
		}
	}
	t.approve()
	return nil
}

// users lists the test files that may rely on a helper or on data.
func (t *trial) users(ctx context.Context, e *edit) ([]string, error) {
	if e.Test != "" {
		return []string{e.Path}, nil
	}
	dir, name := path.Split(e.Path)
	words := regexp.QuoteMeta(rename.Module(e.Path))
	if syntax.LanguageOf(name) == "" && dir != "" && !project.NamedAsTest(name) && !regexp.MustCompile(`^tests?$`).MatchString(path.Base(dir)) {
		words += "|" + regexp.QuoteMeta(path.Base(dir))
	}
	files := filesOf(t.base.Tests)
	naming, err := t.ws.Grep(ctx, t.Base, `(^|[^A-Za-z0-9_])(`+words+`)($|[^A-Za-z0-9_])`, files...)
	return slices.DeleteFunc(files, func(file string) bool {
		loaded := name == "conftest.py" && strings.HasPrefix(file, dir) || path.Ext(name) == ".go" && path.Dir(file) == path.Dir(e.Path)
		return file != e.Path && !loaded && !slices.Contains(naming, file) && !strings.HasPrefix(name, path.Base(file))
	}), err
}

func filesOf(tests []testrun.Test) (files []string) {
	for _, test := range tests {
		files = append(files, test.File)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// runOriginals runs the base's version of the edited tests on the new code.
func (t *trial) runOriginals(ctx context.Context) error {
	if err := t.findCases(ctx); err != nil {
		return err
	}
	open := slices.DeleteFunc(slices.Clone(t.edits), func(e *edit) bool { kind, _ := t.kind(e); return kind != "" })
	if len(open) == 0 {
		return nil
	}
	tree, err := t.ws.With(ctx, t.Head, t.originals)
	if err != nil {
		return err
	}
	var reports []testrun.Report
	for _, head := range t.headBySuite {
		if !slices.ContainsFunc(open, func(e *edit) bool {
			return covers(head.suite, e.Path) || testrun.Within(path.Dir(e.Path), head.suite.Dir)
		}) {
			continue
		}
		t.progress("Running " + describe(head.suite) + " as the base has them")
		report, err := t.runTwiceIfWorse(ctx, tree, head.suite)
		if err == nil {
			err = t.dropOutputs(ctx, head.suite)
		}
		if err != nil {
			return err
		}
		reports = append(reports, report)
	}
	t.findFailures(open, testrun.Merge(reports...))
	return nil
}

// findFailures gives each edit a failure of the base's tests that it accounts for.
// One that no edited test accounts for counts against every helper and data file.
func (t *trial) findFailures(open []*edit, report testrun.Report) {
	results, head := report.ByID(), t.head.ByID()
	failure := func(test testrun.Test) *testrun.Test {
		result, ran := results[test.ID]
		if !ran && broken(report, test.File) {
			result.Status, result.Unreached = testrun.Failed, true
		}
		if result.Status != testrun.Failed {
			return nil
		}
		return &result
	}
	var stray *testrun.Test
	for _, test := range t.base.Tests {
		if stray == nil && t.editOf(test) == nil && head[test.ID].Status == testrun.Passed {
			stray = failure(test)
		}
	}
	moved := t.movedIn(report)
	for _, e := range open {
		e.rerun = true
		for i, test := range e.old {
			if now, ok := moved[test.ID]; ok {
				now.Status = test.Status
				e.old[i] = now
			}
		}
		// Without a run of the base's version, any new one would seem as strong.
		if !e.loose && !e.idle() && !slices.ContainsFunc(e.old, func(test testrun.Test) bool { return results[test.ID].ID != "" }) {
			e.failure = &testrun.Test{Unreached: true}
		}
		for _, test := range e.old {
			if e.failure == nil && (!e.incidental() || head[test.ID].Status != testrun.Failed) {
				e.failure = failure(test)
			}
		}
		if e.failure == nil && e.loose {
			e.failure = stray
		}
	}
}

// movedIn returns, by their IDs at the base, the tests that a run reports elsewhere because the file that they are in has moved.
func (t *trial) movedIn(report testrun.Report) map[string]testrun.Test {
	before, _ := pair(&evidence{Claim: t.Claim, changes: t.changes, base: t.base, head: report})
	moved := map[string]testrun.Test{}
	for _, test := range report.Tests {
		if was, known := before[test.ID]; known && was.File != test.File {
			moved[was.ID] = test
		}
	}
	return moved
}

// dropOutputs forgets the edits of files that the tests write rather than read. The
// run just made may have been tampered with, so the base's code must write them too.
func (t *trial) dropOutputs(ctx context.Context, suite config.Suite) error {
	written, err := t.checkout.Modified(ctx)
	suspects := slices.DeleteFunc(slices.Clone(t.changes), func(c workspace.Change) bool {
		return !slices.Contains(written, c.Path) || !slices.ContainsFunc(t.edits, func(e *edit) bool { return e.Path == c.Path && e.loose })
	})
	if err != nil || len(suspects) == 0 {
		return err
	}
	tree, err := t.ws.With(ctx, t.Base, suspects)
	if err != nil {
		return err
	}
	if _, err := t.run(ctx, tree, nil, testrun.Job{Suite: suite}); err != nil {
		return err
	}
	written, err = t.checkout.Modified(ctx)
	t.edits = slices.DeleteFunc(t.edits, func(e *edit) bool { return e.loose && slices.Contains(written, e.Path) })
	t.approve()
	return err
}
