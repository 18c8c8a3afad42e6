package engine

import (
	"context"

	"pear/internal/event"
)

// Confirm puts a gate at which the person can only go on or quit. --yes goes on.
func (r *Run) Confirm(ctx context.Context, question string) error {
	_, err := r.Ask(ctx, event.Gate{Question: question, Choices: []event.Choice{Approve, Quit}}, Approve.Name)
	return err
}
