package engine

import (
	"context"
	"strings"
)

// Preface shows the document that the next gate is about. A replay that has the
// gate's answer already shows nothing: the person has read it.
func (r *Run) Preface(ctx context.Context, markdown string) {
	if !r.Answered(ctx) {
		r.Present(strings.TrimSpace(markdown))
	}
}

// PrefaceDiff is Preface for the changes since a pin.
func (r *Run) PrefaceDiff(ctx context.Context, title, pin string, paths ...string) error {
	if r.Answered(ctx) {
		return nil
	}
	return r.ShowDiff(ctx, title, r.Pinned(pin), paths...)
}

// Answered reports whether the next gate of this phase has its answer already,
// as it has when the phase is replayed. What leads up to it need not be shown again.
func (r *Run) Answered(ctx context.Context) bool {
	asked, _ := r.store.PhaseGates(ctx, r.ID) // A store that fails here fails again in Ask.
	return r.lane == "" && r.gatesUsed < len(asked) && !asked[r.gatesUsed].Open()
}
