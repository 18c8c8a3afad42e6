package task

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// withUnrunSpecs follows the rejection of an author whose browser tests cannot run here, and so cannot be seen
// to fail. Another attempt would not mend that. The tests are kept, and the task goes on as one that no test shows.
func (t *Task) withUnrunSpecs(r *engine.Run, b Brief, claim referee.Claim, j referee.Judgement) *referee.Claim {
	if !j.OnlyLacksRed() || len(j.UnrunSpecs) == 0 || len(claim.Faults) > 0 {
		return nil
	}
	specs := text.Some(j.UnrunSpecs)
	r.Warn("The browser tests in %s cannot run here. They are kept, and the task goes on unproven.", specs)
	if !t.Kind.testsOnly() {
		t.excuse(engine.Reply{}, b, "the browser tests in "+specs+" could not run here")
	}
	claim.Kind, claim.Criteria = referee.Scaffold, nil
	return &claim
}

// sayDropped names the new test files of the author's step that are no longer in the tree, and that pick accepts.
func sayDropped(ctx context.Context, r *engine.Run, reply engine.Reply, why string, pick func(file string) bool) error {
	changes, err := r.Workspace.Changes(ctx, r.Work.Tree(), reply.After)
	changes = slices.DeleteFunc(changes, func(c workspace.Change) bool { return c.Old.Exists() || !project.IsTest(c.Path) || !pick(c.Path) })
	if len(changes) > 0 {
		r.WarnInPassing("The test author's %s is dropped, as %s.", text.Some(workspace.Paths(changes)), why)
	}
	return err
}
