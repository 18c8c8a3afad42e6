package engine

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"pear/internal/referee/locked"
	"pear/internal/store"
	"pear/internal/workspace"
)

// Origin pins the tree that the run started from.
const Origin = "origin"

// marks is the engine's half of a checkpoint: chiefly, which of the changes in
// the work tree are the run's and which are the user's.
type marks struct {
	Options  Options      `json:"options"`
	Forgiven store.Totals `json:"forgiven"` // spending that the limits no longer count
	Start    string       `json:"start"`    // the commit that the run started from, if there was one
	Head     string       `json:"head"`     // the commit at the last savepoint

	// From Landed to Base is the user's uncommitted work, and from Base to Seen the run's.
	Landed workspace.Tree `json:"landed"` // HEAD's tree, or what it would be if Pear committed
	Base   workspace.Tree `json:"base"`
	Seen   workspace.Tree `json:"seen"` // the work tree as Pear last saw it

	Pins      map[string]workspace.Tree `json:"pins"`
	Judged    workspace.Tree            `json:"judged,omitempty"`    // the last tree that the referee accepted
	Rewritten []string                  `json:"rewritten,omitempty"` // test files in which a person's edits and the run's are mixed
	Written   []string                  `json:"written,omitempty"`   // the documents that Pear keeps itself

	// What is under way, for the sake of a run that is killed during it.
	Touching   []string          `json:"touching,omitempty"`
	Committing *workspace.Head   `json:"committing,omitempty"`
	Unwritten  map[string][]byte `json:"unwritten,omitempty"` // the documents of a commit, as they were before it
	Replies    []Reply           `json:"replies,omitempty"`   // of this phase's steps
}

func (m *marks) encode() string {
	data, _ := json.Marshal(m) // Plain data always has a JSON form.
	return string(data)
}

func (r *Run) begin(ctx context.Context) error {
	head, err := r.Workspace.Head(ctx)
	if err != nil {
		return err
	}
	tree, err := r.Workspace.Snapshot(ctx)
	if err != nil {
		return err
	}
	m := &r.marks
	m.Start, m.Landed, m.Base, m.Seen, m.Pins = head.Commit, head.Tree, tree, tree, map[string]workspace.Tree{Origin: tree}
	return r.keepMarks(ctx)
}

func (r *Run) save(ctx context.Context) error {
	if r.lane != "" {
		return nil
	}
	return r.store.SaveMarks(ctx, r.ID, r.marks.encode(), nil)
}

// keepMarks keeps git's clean-up from the trees that a stopped run will need.
func (r *Run) keepMarks(ctx context.Context) error {
	trees := map[string]workspace.Tree{r.ID + "/landed": r.marks.Landed, r.ID + "/base": r.marks.Base, r.ID + "/seen": r.marks.Seen}
	for name, tree := range r.marks.Pins {
		trees[r.ID+"/pin-"+name] = tree
	}
	return r.Workspace.Keep(ctx, trees)
}

// Tree returns the work tree's latest snapshot.
func (r *Run) Tree() workspace.Tree { return r.marks.Seen }

// Pin remembers a tree by name. A person's later edits are carried into it, so
// that they are never mistaken for an agent's, or rolled back with them.
func (r *Run) Pin(name string, tree workspace.Tree) { r.marks.Pins[name] = tree }

// Unpin forgets a pin.
func (r *Run) Unpin(name string) { delete(r.marks.Pins, name) }

// Pinned returns a pinned tree, or an empty name if there is none.
func (r *Run) Pinned(name string) workspace.Tree { return r.marks.Pins[name] }

// sync takes in what changed in the work tree while no agent ran: that is the
// person's. An edit that cannot be told apart from the run's work joins it.
func (r *Run) sync(ctx context.Context) error {
	ws, m := r.Workspace, &r.marks
	now, err := ws.Snapshot(ctx)
	if r.synced = time.Now(); err != nil || now == m.Seen {
		return err
	}
	seen, err := r.withTouched(ctx, now)
	if err != nil {
		return err
	}
	base, _, err := ws.Apply(ctx, seen, now, m.Base)
	if err != nil {
		return err
	}
	pins := make(map[string]workspace.Tree, len(m.Pins))
	for name, pinned := range m.Pins {
		pinned, conflicts, err := ws.Apply(ctx, seen, now, pinned)
		if err != nil {
			return err
		}
		// A person may rewrite any test, so their version is the one to hold agents to.
		tests := slices.DeleteFunc(conflicts, func(c workspace.Change) bool {
			return !c.Old.Exists() || !locked.IsTest(c.Path) && !locked.IsSetting(c.Path)
		})
		if name == Origin { // That version holds the run's work too, which the origin must not.
			m.Rewritten, tests = append(m.Rewritten, workspace.Paths(tests)...), nil
		}
		if pins[name], err = ws.With(ctx, pinned, tests); err != nil {
			return err
		}
	}
	for i, reply := range m.Replies { // A step that has yet to be judged is judged with the edit.
		if reply.After == m.Seen {
			before, _, err := ws.Apply(ctx, seen, now, reply.Before)
			if err != nil {
				return err
			}
			m.Replies[i].Before, m.Replies[i].After = before, now
		}
	}
	m.Base, m.Seen, m.Pins, m.Touching = base, now, pins, nil
	return r.save(ctx)
}

// withTouched returns the tree as last seen, with the paths that Pear itself is changing as they are now.
func (r *Run) withTouched(ctx context.Context, now workspace.Tree) (workspace.Tree, error) {
	return r.WithOnly(ctx, r.marks.Seen, now, func(path string) bool { return slices.Contains(r.marks.Touching, path) })
}

// WithOnly returns from, with those of the differences to another tree that keep accepts.
func (r *Run) WithOnly(ctx context.Context, from, to workspace.Tree, keep func(path string) bool) (workspace.Tree, error) {
	changes, err := r.Workspace.Changes(ctx, from, to)
	if err != nil {
		return "", err
	}
	kept := slices.DeleteFunc(slices.Clone(changes), func(c workspace.Change) bool { return !keep(c.Path) })
	if len(kept) == len(changes) {
		return to, nil
	}
	return r.Workspace.With(ctx, from, kept)
}
