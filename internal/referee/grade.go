package referee

import (
	"context"
	"regexp"
	"slices"
	"time"

	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// oldCodeRun is a run of the new and changed tests on the base's code.
type oldCodeRun struct {
	report testrun.Report
	byID   map[string]testrun.Test
}

// runOnOldCode finds out which of the new and changed tests fail without the
// change, unless a test is known to show it already.
func (t *trial) runOnOldCode(ctx context.Context) error {
	before, _ := pair(&t.evidence)
	known := func(test testrun.Test) bool {
		return test.Status == testrun.Passed && (slices.Contains(t.SeenRed, test.ID) || before[test.ID].Status == testrun.Failed && t.editOf(test) == nil)
	}
	if len(t.newTests) == 0 || len(t.base.Runs) == 0 || slices.ContainsFunc(t.head.Tests, known) {
		return nil
	}
	if calls, err := t.callNewFunction(ctx, before); err != nil || calls {
		return err
	}
	tree, err := t.ws.With(ctx, t.Base, t.newTests)
	if err != nil {
		return err
	}
	var reports []testrun.Report
	for _, head := range t.headBySuite {
		fresh := slices.DeleteFunc(slices.Clone(head.Tests), func(test testrun.Test) bool { return before[test.ID].ID != "" && !t.changed(test.File) })
		if _, atBase := t.baseBySuite.of(head.suite); !atBase || len(fresh) == 0 && !slices.ContainsFunc(t.newTests, func(c workspace.Change) bool { return covers(head.suite, c.Path) }) {
			continue
		}
		report := head.Report
		if tree != t.Head {
			t.progress("Running the new and changed tests on the old code")
			// The test for a deadlock or an endless loop never ends there.
			limit := min(10*head.took+time.Minute, t.options.Tests.Timeout.Duration)
			if report, err = t.run(ctx, tree, nil, testrun.Job{Suite: head.suite, Files: filesOf(fresh), Timeout: limit}); err != nil {
				return err
			}
		}
		reports = append(reports, report)
	}
	report := testrun.Merge(reports...)
	t.onOldCode = &oldCodeRun{report, report.ByID()}
	return nil
}

// callNewFunction reports whether a new test was seen to run a function that its file names, and that the base lacks.
func (t *trial) callNewFunction(ctx context.Context, before map[string]testrun.Test) (bool, error) {
	fresh := slices.DeleteFunc(slices.Clone(t.head.Tests), func(test testrun.Test) bool { return before[test.ID].ID != "" || t.editOf(test) != nil })
	if t.reach == nil || len(fresh) == 0 || len(t.edits) > 0 {
		return false, nil
	}
	others := t.placesApartFrom(fresh)
	for _, f := range t.reach.functions {
		if !f.added || !slices.ContainsFunc(f.places, func(place string) bool { return !others[place] }) {
			continue
		}
		if naming, err := t.ws.Grep(ctx, t.Head, `[^A-Za-z0-9_]`+regexp.QuoteMeta(f.Name)+`\(`, filesOf(fresh)...); err != nil || len(naming) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// shows reports whether a test that passes now does not pass without the change.
func (e *evidence) shows(test, was testrun.Test) bool {
	edit := e.editOf(test)
	if edit != nil && edit.Reading == locked.Same && was.Status == testrun.Passed {
		return false // If it fails on the old code, that is for a name alone.
	}
	if e.onOldCode != nil {
		if old, ran := e.onOldCode.byID[test.ID]; ran && !old.Unreached {
			return old.Status == testrun.Failed
		} else if edit != nil && broken(e.onOldCode.report, test.File) {
			return true
		}
	}
	return was.ID == "" || was.Status == testrun.Failed
}

// needingNewCode lists, for want of a better witness, the tests of the changed files that do not even load with the old code.
func (e *evidence) needingNewCode() (ids []string) {
	if e.onOldCode == nil || len(e.edits) > 0 {
		return nil
	}
	for _, test := range e.head.Tests {
		if test.Status == testrun.Passed && e.changed(test.File) && broken(e.onOldCode.report, test.File) && !broken(e.head, test.File) {
			ids = append(ids, test.ID)
		}
	}
	return ids
}
