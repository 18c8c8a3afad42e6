package engine

import (
	"context"
	"fmt"
	"slices"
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

// Phases is a workflow's table.
type Phases map[Phase]Edges

// Edges is what a phase does, and where it can lead.
type Edges struct {
	run func(context.Context, *Run) (Phase, error)
	to  []Phase
}

// Do returns a row of a table, for a function that returns the next phase.
func Do(run func(context.Context, *Run) (Phase, error)) Edges { return Edges{run: run} }

// Then names the phases that may follow. Any phase may also lead to itself.
func (e Edges) Then(phases ...Phase) Edges { return Edges{e.run, phases} }

// Advance runs the phase that at names, and moves it on.
func (p Phases) Advance(ctx context.Context, r *Run, at *Phase) (done bool, err error) {
	if *at == Done {
		return true, nil
	}
	phase, ok := p[*at]
	if !ok {
		return false, fmt.Errorf("run %s is in phase %q, which this version of Pear does not have", r.ID, *at)
	}
	next, err := phase.run(ctx, r)
	if err != nil {
		return false, err
	} else if next != *at && !slices.Contains(phase.to, next) {
		return false, fmt.Errorf("phase %q led to %q, which its table does not allow; this is a fault in Pear", *at, next)
	}
	*at = next
	return next == Done, nil
}
