package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/workspace"
)

// undoState is what a run remembers for the sake of undo.
type undoState struct {
	Made   []string     `json:"made,omitempty"` // its commits as it made them, the oldest first
	Joined []joinedEdit `json:"joined,omitempty"`

	Undoing    *Undone `json:"undoing,omitempty"`     // is under way, or was cut short
	UndoneFrom int     `json:"undone_from,omitempty"` // the first step whose work an undo has taken out
}

// joinedEdit is a person's edit within the run's own lines. The origin cannot hold such an edit.
type joinedEdit struct {
	workspace.Change
	At time.Time
}

// noteMade remembers a commit that has landed.
func (s *undoState) noteMade(from, to workspace.Head) {
	if from != to && !slices.Contains(s.Made, to.Commit) {
		s.Made = append(s.Made, to.Commit)
	}
}

// noteJoined remembers the files in which a person's change is mixed with the run's work.
func (w *Work) noteJoined(ctx context.Context, from, to workspace.Tree) error {
	origin := w.Pinned(Origin)
	if from == to || from == origin {
		return nil
	}
	_, conflicts, err := w.ws.Merge(ctx, from, to, origin)
	if err != nil {
		return err
	}
	edits, err := w.ws.Changes(ctx, from, to)
	mixed := workspace.Paths(conflicts)
	for _, edit := range edits {
		if edit.New.Exists() && slices.Contains(mixed, edit.Path) {
			w.state.Joined = append(w.state.Joined, joinedEdit{edit, time.Now()})
		}
	}
	return err
}

// findPoint works out the tree to go back to: the run's as it was then, with the
// edits that the person has made since. Most of those are how the origin has moved.
func (u *undoing) findPoint(ctx context.Context) (err error) {
	origin := u.last.Pins[Origin]
	tree, originThen := origin, origin
	joined := u.last.Joined
	u.since = u.last.Start
	switch {
	case u.Savepoint != "":
		then, err := load(ctx, u.engine.Store, u.record.ID, u.Savepoint, nil)
		if err != nil {
			return err
		}
		tree, originThen, u.since = then.Tree, then.Pins[Origin], then.Head
		joined = joined[min(len(then.Joined), len(joined)):]
	case u.Step != 0:
		step, err := u.step(ctx)
		if err != nil {
			return err
		}
		tree, u.since, u.moment = workspace.Tree(step.Before), step.Head, step.Started
		if known, unknown := u.ws.Resolve(ctx, fmt.Sprintf("refs/pear/%s/%d-origin", u.record.ID, u.Step)); unknown == nil {
			originThen = known
		}
	}
	var conflicts []workspace.Change
	if u.then, conflicts, err = u.ws.Apply(ctx, originThen, origin, tree); err != nil {
		return err
	}
	u.mixed = workspace.Paths(conflicts)
	for _, edit := range joined {
		if !edit.At.Before(u.moment) && !u.keepEdit(ctx, edit.Change) {
			u.mixed = append(u.mixed, edit.Path)
		}
	}
	return ctx.Err()
}

func (u *undoing) step(ctx context.Context) (store.Step, error) {
	steps, err := u.engine.Store.Steps(ctx, u.record.ID)
	if err != nil {
		return store.Step{}, err
	}
	for _, step := range steps {
		if step.N == u.Step {
			return step, nil
		}
	}
	return store.Step{}, fault.New(fault.Input, "run %s has no step %d", u.record.ID, u.Step).Hint("`pear log %s` lists its steps.", u.record.ID)
}

// keepEdit merges an edit into the tree to go back to, and reports whether it could.
// It cannot if the edit lies in lines that go, or if git has cleaned up its versions.
func (u *undoing) keepEdit(ctx context.Context, edit workspace.Change) bool {
	before, err := u.ws.With(ctx, u.then, []workspace.Change{{Path: edit.Path, Old: edit.New, New: edit.Old}})
	if err != nil {
		return false
	}
	after, err := u.ws.With(ctx, u.then, []workspace.Change{edit})
	if err != nil {
		return false
	}
	merged, conflicts, err := u.ws.Apply(ctx, before, after, u.then)
	if err != nil || len(conflicts) > 0 {
		return false
	}
	u.then = merged
	return true
}
