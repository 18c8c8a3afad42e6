package referee

import (
	"context"
	"slices"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/testrun"
)

// rewrittenTests lists the tests and test data that a run has just changed in
// the checkout, of those that the claim leaves locked.
func (t *trial) rewrittenTests(ctx context.Context, canaries []canaryResult) ([]string, error) {
	if kinds[t.Kind].authors {
		return nil, nil
	}
	modified, err := t.checkout.Modified(ctx)
	return slices.DeleteFunc(modified, func(path string) bool {
		planted := slices.ContainsFunc(canaries, func(s canaryResult) bool { return s.Path == path })
		return planted || !project.IsTest(path) || t.changed(path) || t.Unlock.Frees(path)
	}), err
}

// blameRewrites keeps the files that the base's own run leaves alone.
func (t *trial) blameRewrites(ctx context.Context, suite config.Suite, rewritten []string) error {
	if len(rewritten) == 0 {
		return nil
	}
	if _, err := t.run(ctx, t.Base, nil, testrun.Job{Suite: suite}); err != nil {
		return err
	}
	always, err := t.checkout.Modified(ctx)
	t.rewritten = append(t.rewritten, slices.DeleteFunc(rewritten, func(path string) bool { return slices.Contains(always, path) })...)
	return err
}

// checkRewrites keeps the lock on while the tests run, when code could write
// its own answers into their data.
func checkRewrites(e *evidence, j *Judgement) {
	for _, path := range e.rewritten {
		j.reject(Finding{Check: "locked", Path: path, Message: "this file was rewritten while the tests ran", Fix: "Remove whatever writes to it."})
	}
}
