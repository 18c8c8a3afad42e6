package engine

import (
	"context"
	"fmt"
)

// Workflow is a state that JSON can hold, and the phases that advance it.
type Workflow interface {
	Name() string
	// Advance runs one phase. After an error the state is not saved, and the
	// phase runs again on resuming: its step and its gates then give the same
	// replies and answers at no cost. So a phase takes at most one step that
	// changes files, and may ask and judge as it likes around it.
	Advance(ctx context.Context, r *Run) (done bool, err error)
}

// Retrier is a workflow that has something to reset when a run that failed is started again.
type Retrier interface{ Retry() }

// Phase names a place in a workflow.
type Phase string

// The phases that every table has.
const (
	Begin Phase = ""
	Done  Phase = "done"
)

// Phases is a workflow's table. Each phase returns the next.
type Phases map[Phase]func(context.Context, *Run) (Phase, error)

// Advance runs the phase that at names, and moves it on.
func (p Phases) Advance(ctx context.Context, r *Run, at *Phase) (done bool, err error) {
	if *at == Done {
		return true, nil
	}
	phase, ok := p[*at]
	if !ok {
		return false, fmt.Errorf("run %s is in phase %q, which this version of Pear does not have", r.ID, *at)
	}
	next, err := phase(ctx, r)
	if err != nil {
		return false, err
	}
	*at = next
	return next == Done, nil
}
