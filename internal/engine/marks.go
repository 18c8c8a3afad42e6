package engine

import (
	"context"
	"encoding/json"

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
	Guidance  []string                  `json:"guidance,omitempty"`  // a person's words for the next step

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
