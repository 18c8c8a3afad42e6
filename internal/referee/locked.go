package referee

import (
	"context"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/project"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
)

// compareTests reads which of the base's tests the change touches.
func (t *trial) compareTests(ctx context.Context) error {
	unlocked := func(path string) bool { return t.Unlock.Frees(path) }
	result, err := locked.Compare(ctx, t.ws, t.Base, t.Head, locked.Options{Unlocked: unlocked, Commands: t.options.Commands, Suites: t.options.Tests.Suites})
	if err != nil {
		return err
	}
	var paths []string
	t.approval, paths = approvalCode(result.Edits, t.changes)
	if len(paths) > 0 && strings.Contains(t.Approvals, t.approval) {
		t.Unlock, t.Approvals = t.Unlock.With(approval.OfFiles(paths)...), ""
		return t.compareTests(ctx)
	}
	t.originals, t.additions, t.newTests = result.Originals, result.Additions, result.Tests
	for _, read := range result.Edits {
		if !slices.Contains(t.Documents, read.Path) {
			t.edits = append(t.edits, &edit{Edit: read})
		}
	}
	t.approve()
	return nil
}

// readSkips finds out why tests are skipped that were not at the base.
func (t *trial) readSkips(ctx context.Context) (err error) {
	before := t.base.ByID()
	skipped := slices.DeleteFunc(slices.Clone(t.head.Tests), func(test testrun.Test) bool {
		return test.Status != testrun.Skipped || before[test.ID].Status == testrun.Skipped
	})
	if len(skipped) > 0 {
		t.newlySkipped, err = locked.NewlySkipped(ctx, t.ws, t.Base, t.Head, t.changes, skipped)
	}
	return err
}

// sources lists the files that the change wrote, apart from those of the tests.
func (e *evidence) sources() []string {
	var paths []string
	for _, change := range e.changes {
		if change.New.Regular() {
			paths = append(paths, change.Path)
		}
	}
	return slices.DeleteFunc(paths, project.IsTest)
}
