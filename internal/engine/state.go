package engine

import (
	"context"
	"encoding/json"

	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/workspace"
)

// stateVersion numbers the form of runState. upgrade.go reads the earlier one.
const stateVersion = 2

// runState is the engine's half of a checkpoint.
type runState struct {
	Version  int          `json:"version,omitempty"`
	Options  Options      `json:"options"`
	Forgiven store.Totals `json:"forgiven"` // spending that the limits no longer count

	Branch string         `json:"branch,omitempty"` // where the work lands; empty for a detached HEAD
	Start  string         `json:"start"`            // the commit that the run started from, if there was one
	Head   string         `json:"head"`             // the branch's commit, as the run last saw it
	Tip    workspace.Tree `json:"tip,omitempty"`    // that commit's tree, less the changes that the run could not take in

	// From Landed to Base is the user's uncommitted work, and from Base to Tree the run's.
	Landed workspace.Tree `json:"landed"` // Tip, or what it would be if Pear committed
	Base   workspace.Tree `json:"base"`
	Tree   workspace.Tree `json:"seen"`
	// Shown is the user's tree, less the edits that the run has not taken in.
	// From Shown to Tree is the work that they do not have yet.
	Shown workspace.Tree `json:"shown,omitempty"`
	// Offers is the work that they have been shown since the last landing, by path.
	Offers map[string]offer `json:"offers,omitempty"`
	// Mixed lists the files in which their edits have joined that work.
	Mixed []string `json:"mixed,omitempty"`

	Style   style          `json:"style,omitempty"` // of its commits' messages
	Outcome report.Outcome `json:"outcome,omitzero"`
	// Warnings are the run's own, and Cautions those of its latest judgement as a whole.
	Warnings warnings      `json:"warnings,omitzero"`
	Cautions []report.Item `json:"cautions,omitempty"`

	Pins      map[string]workspace.Tree `json:"pins"`
	Judged    workspace.Tree            `json:"judged,omitempty"`    // the last tree that the referee accepted
	Rewritten []string                  `json:"rewritten,omitempty"` // files in which a person's edits, or a git hook's, are mixed with the run's
	Written   []string                  `json:"written,omitempty"`   // the documents that Pear keeps itself
	Needed    []string                  `json:"needed,omitempty"`    // ignored files that agents made or altered, and said that the tests need
	Required  []string                  `json:"required,omitempty"`  // the commands that every change had to pass, such as a plan's
	Untracked []string                  `json:"untracked,omitempty"` // files that agents took out of git, and that the user keeps
	Lacking   []string                  `json:"lacking,omitempty"`   // uncommitted files without which the latest commit does not hold
	Guidance  []string                  `json:"guidance,omitempty"`  // a person's words for the next step

	// BaselineDue says that the baseline was begun, and is not known to have ended well.
	BaselineDue bool `json:"baseline_due,omitempty"`

	// What the current phase has done or is doing, should it have to run again.
	Replies     []Reply        `json:"replies,omitempty"`
	Showing     workspace.Tree `json:"showing,omitempty"` // is being written to the user's tree
	Landing     *landing       `json:"landing,omitempty"`
	Committed   bool           `json:"committed,omitempty"`
	JudgedAgain bool           `json:"judged_again,omitempty"` // on its way to that commit
	PostCommit  string         `json:"post_commit,omitempty"`  // a commit for which that hook has yet to run

	undoState
	version1
}

func (s *runState) encode() string {
	data, _ := json.Marshal(s) // Plain data always has a JSON form.
	return string(data)
}

func (r *Run) save(ctx context.Context) error {
	if r.lane != "" {
		return nil
	}
	return r.Store.SaveWithinPhase(ctx, r.ID, r.encode(r.state), nil)
}

// encode gives a state the run's warnings so far.
func (r *Run) encode(s *runState) string {
	s.Warnings = r.warnings.all()
	return s.encode()
}

// keepTrees keeps git's clean-up from the trees that a stopped run will need.
func (r *Run) keepTrees(ctx context.Context) error {
	s := r.state
	trees := map[string]workspace.Tree{r.ID + "/landed": s.Landed, r.ID + "/base": s.Base, r.ID + "/seen": s.Tree, r.ID + "/shown": s.Shown, r.ID + "/tip": s.Tip}
	for name, tree := range s.Pins {
		trees[r.ID+"/pin-"+name] = tree
	}
	return r.Workspace.KeepSnapshots(ctx, s.Tip, trees)
}
