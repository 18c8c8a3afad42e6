package eval

import (
	"context"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/step"
)

// bare is the workflow that Pear is compared with: one agent step with the task alone, and no referee.
type bare struct {
	Title string `json:"title"`
	Task  string `json:"task"`
}

// Name implements engine.Workflow.
func (*bare) Name() string { return "bare" }

// Advance implements engine.Workflow. Like a user, it believes an agent that ends without giving up.
func (b *bare) Advance(ctx context.Context, r *engine.Run) (done bool, err error) {
	reply, err := step.Take(ctx, r, step.Step{
		Role: step.Implementer, Task: b.Title,
		Prompt: prompt.Prompt{Template: "bare", Sections: []prompt.Section{{Title: "The task", Body: b.Task}}},
	})
	if err == nil && reply.Failure != "" {
		err = fault.New(fault.NotDone, "the step failed: %s", reply.Failure)
	}
	return true, err
}
