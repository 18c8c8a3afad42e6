package referee

import (
	"context"
	"slices"

	"pear/internal/referee/locked"
	"pear/internal/testrun"
)

func (t *trial) compareTests(ctx context.Context) error {
	result, err := locked.Compare(ctx, t.ws, t.Base, t.Head, locked.Options{Unlock: t.Unlock, Commands: t.options.Commands, Suites: t.options.Tests.Suites})
	t.violations, t.unlocked, t.additions = result.Violations, result.Unlocked, result.Additions
	return err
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

// checkLocked demands that the base's tests still mean what they meant.
func checkLocked(e *evidence, j *Judgement) {
	for _, v := range e.violations {
		j.reject(Finding{
			Check: "locked", Path: v.Path, Line: v.Line, Test: v.Test, Message: v.Message,
			Fix: "Undo this, and change the code instead. If the test itself is wrong, a person can unlock " + v.Path + ".",
		})
	}
}

// sources lists the files that the change wrote, apart from those of the tests.
func (e *evidence) sources() []string {
	var paths []string
	for _, change := range e.changes {
		if change.New.Regular() {
			paths = append(paths, change.Path)
		}
	}
	return slices.DeleteFunc(paths, locked.IsTest)
}
