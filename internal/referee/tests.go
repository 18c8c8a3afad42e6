package referee

import (
	"cmp"
	"context"
	"path"
	"reflect"
	"slices"
	"time"

	"pear/internal/config"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// suiteReport is the report of one suite.
type suiteReport struct {
	suite config.Suite
	testrun.Report
	took time.Duration // zero if it was not run just now
}

type suiteReports []suiteReport

func (s suiteReports) merged() testrun.Report {
	reports := make([]testrun.Report, len(s))
	for i, each := range s {
		reports[i] = each.Report
	}
	return testrun.Merge(reports...)
}

// of returns a suite's report, and whether there is one.
func (s suiteReports) of(suite config.Suite) (testrun.Report, bool) {
	for _, each := range s {
		if reflect.DeepEqual(each.suite, suite) {
			return each.Report, true
		}
	}
	return testrun.Report{}, false
}

// measure returns the report of each of a tree's suites, from the cache if it can.
func (b *bench) measure(ctx context.Context, tree workspace.Tree, trust trust) (suiteReports, error) {
	l, err := b.list(ctx, tree)
	if err != nil {
		return nil, err
	}
	var reports suiteReports
	for _, suite := range l.suites {
		cached, ok := b.cache.get(b.key(tree, suite), trust)
		if !ok && trust == carriedOver {
			cached, ok = b.recallAcrossProse(ctx, tree, suite)
		}
		if !ok {
			b.progress("Running " + describe(suite) + " for a baseline" + b.lastTime(suite))
			if cached.Report, err = b.run(ctx, tree, nil, testrun.Job{Suite: suite}); err != nil {
				return nil, err
			}
			b.remember(tree, suite, cached.Report, false)
		}
		reports = append(reports, suiteReport{suite: suite, Report: cached.Report})
	}
	return reports, nil
}

func (b *bench) remember(tree workspace.Tree, suite config.Suite, report testrun.Report, carried bool) {
	b.cache.put(b.key(tree, suite), entry{Report: report, Failed: !report.Green(), Carried: carried})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.latest = tree
}

// recallAcrossProse reuses the latest report for a tree that differs only in
// Markdown, as it does when a box in the plan has been ticked.
func (b *bench) recallAcrossProse(ctx context.Context, tree workspace.Tree, suite config.Suite) (entry, bool) {
	b.mu.Lock()
	latest := b.latest
	b.mu.Unlock()
	if latest == "" {
		return entry{}, false
	}
	changes, err := b.ws.Changes(ctx, latest, tree)
	if err != nil || slices.ContainsFunc(changes, func(c workspace.Change) bool { return path.Ext(c.Path) != ".md" }) {
		return entry{}, false
	}
	return b.cache.get(b.key(latest, suite), carriedOver)
}

// runTests gathers the reports of the base and the head.
func (t *trial) runTests(ctx context.Context) error {
	trust := carriedOver
	if kinds[t.Kind].everything {
		trust = recentFailures
	}
	base, err := t.measure(ctx, t.Base, trust)
	if err != nil {
		return err
	}
	l, err := t.list(ctx, t.Head)
	if err != nil {
		return err
	}
	t.base, t.baseBySuite = base.merged(), base
	for _, suite := range l.suites {
		report, known := base.of(suite)
		if known && !kinds[t.Kind].everything && !t.touches(suite, report) {
			t.remember(t.Head, suite, report, true)
			t.headBySuite = append(t.headBySuite, suiteReport{suite: suite, Report: report})
			continue
		}
		if !known {
			report = t.base
		}
		if err := t.runSuite(ctx, suite, report); err != nil {
			return err
		}
	}
	t.head, t.tested, t.withheld = t.headBySuite.merged(), true, t.leftOut
	if err := t.runOriginals(ctx); err != nil {
		return err
	}
	return t.readSkips(ctx)
}

// runSuite runs one of the head's suites. It never uses the cache, as what git
// ignores may have been tampered with since.
func (t *trial) runSuite(ctx context.Context, suite config.Suite, base testrun.Report) error {
	if err := t.fill(ctx, t.Head); err != nil {
		return err
	}
	selected, err := t.selectTests(ctx, suite, base)
	if err != nil {
		return err
	}
	if selected != nil {
		t.progress("Running " + describe(suite) + " that the change can affect: " + text.Count(len(selected), "file"))
	} else {
		t.progress("Running " + describe(suite) + t.lastTime(suite))
	}
	probed, err := t.plantProbes(ctx, suite)
	if err != nil {
		return err
	}
	began := time.Now()
	report, canaries, err := t.runWithCanaries(ctx, testrun.Job{Suite: suite, Files: selected}, base, probed)
	if err != nil {
		return err
	}
	took := time.Since(began)
	rewritten, err := t.rewrittenTests(ctx, canaries)
	if err != nil {
		return err
	}
	first := report.Count(testrun.Passed)
	if report, err = t.secondChance(ctx, testrun.Job{Suite: suite, Files: selected}, base, report, len(probed) > 0); err != nil {
		return err
	}
	// A test that did not get to its end beside the probes may reach more than they saw.
	if len(probed) > 0 && report.Count(testrun.Passed) == first {
		t.readProbes(probed)
	}
	if err := cmp.Or(t.excuseAbsence(ctx, suite, base, canaries), t.blameRewrites(ctx, suite, rewritten)); err != nil {
		return err
	}
	if selected != nil {
		report = withUnselected(report, base, selected)
	}
	if slices.ContainsFunc(canaries, func(s canaryResult) bool { return s.fault() != "" && (!s.absent() || !s.absentAtBase) }) {
		t.cache.drop(t.key(t.Base, suite)) // Whatever fooled the canary may have fooled that run too.
	} else {
		t.remember(t.Head, suite, report, selected != nil)
	}
	t.canaries, t.headBySuite = append(t.canaries, canaries...), append(t.headBySuite, suiteReport{suite, report, took})
	return nil
}

// touches reports whether a step has to run a suite.
func (e *evidence) touches(suite config.Suite, base testrun.Report) bool {
	awaited := func(test testrun.Test) bool {
		return test.Status != testrun.Passed && slices.Contains(e.MustPass, test.ID)
	}
	return slices.ContainsFunc(e.changes, func(c workspace.Change) bool { return covers(suite, c.Path) }) || slices.ContainsFunc(base.Tests, awaited)
}
