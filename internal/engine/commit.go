package engine

import (
	"context"
	"errors"
	"strings"
	"sync"

	"pear/internal/checkout"
	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/workspace"
)

// trailer marks the commits of a run.
const trailer = "Pear-Run"

// Commit says how the run's work since its last commit is to land.
type Commit struct {
	Message string // a title, and after a blank line the body
	Task    string // whose steps made the work; without one, all since the last commit did
	Type    string // for Conventional Commits, if the title does not suggest it
	// Documents, if set, returns the files that land with the work, and not without it.
	Documents func(context.Context) (Documents, error)
	// MergeDocument, if set, makes a document's change in the committed version, where it conflicts
	// with the person's uncommitted edits. It returns nothing if that version has no place for it.
	MergeDocument func(path string, from, to, committed []byte) []byte
	// Judged, if set, is the tree that the referee accepted.
	Judged workspace.Tree
	// JudgeAgain must be set with Judged. It is called if the run's tree has moved since, or if there are
	// doubts that the commit holds alone. It returns the commit as it should now be, or a *Rejection.
	JudgeAgain func(ctx context.Context, doubts []string) (Commit, error)
	// Holds is what a git hook's rewrite of the work must keep to, beside the tests and the commands.
	Holds referee.Claim
	// Asked says that a person asked for the commit, which is then made even with commits turned off.
	Asked bool
	Scope Scope
}

// Scope says whose uncommitted work is meant.
type Scope bool

// The scopes.
const (
	OwnWork Scope = false // the run's, including what it left because commits are turned off
	AllWork Scope = true  // the user's too
)

// ErrDiscard is the reason, beside a *workspace.HookError and a *Rejection, for which work does not land.
var ErrDiscard = errors.New("the change overlaps your own work, and you chose to discard it")

// errLacking stops a draft whose verdict did not know that the commit lacks files.
var errLacking = errors.New("the commit does not hold alone")

// Commit lands the run's work on its branch, on top of what the person has
// committed there, and with none of their uncommitted work. A phase commits at most once.
func (r *Run) Commit(ctx context.Context, c Commit) error {
	lacking := r.state.Lacking
	err := r.commit(ctx, c)
	if err != nil && !r.state.Committed && r.state.Landing == nil { // What the draft lacked says nothing of the branch.
		r.state.Lacking = lacking
	}
	return err
}

func (r *Run) commit(ctx context.Context, c Commit) error {
	w, commits := r.Work, r.Config.Git.Commit || c.Asked
	var overlap event.Answer
	var v verdict
	for !r.state.Committed {
		p, err := w.awaitUser(ctx, commits)
		if err != nil {
			return err
		}
		conflicts, err := w.takeWhatLands(ctx, p, false)
		if err != nil {
			return err
		}
		if r.state.Committed { // A landing that a kill cut short is complete now.
			break
		}
		if len(conflicts) > 0 {
			if err := w.askAboutConflicts(ctx, conflicts, commits); err != nil {
				return err
			}
			continue
		}
		if moved, err := r.judgeMoved(ctx, &c, &v); err != nil {
			return err
		} else if moved {
			overlap = event.Answer{} // It was about other lines.
			continue
		}
		if err := w.reclaim(ctx); err != nil {
			return err
		}
		base, err := w.baseOf(ctx, c)
		if err != nil {
			return err
		}
		// Before a first commit every file is uncommitted, and asking would never end.
		if overlap.Choice == "" && commits && r.state.Start != "" {
			if overlap, err = w.askAboutOverlap(ctx, base); err != nil {
				return err
			} else if overlap.Choice != "" {
				continue
			}
		}
		l, err := w.draft(ctx, c, p.tip, base, commits, overlap.Choice != "leave", v.doubted)
		if errors.Is(err, errLacking) {
			r.WarnInPassing("It cannot be verified, since %s.", report.DescribeLacking(w.Lacking()))
			if err := r.judgeAgain(ctx, &c, &v); err != nil {
				return err
			}
			continue
		}
		if err != nil {
			return err
		}
		if err := w.judgeRewrite(ctx, l, c.Holds); err != nil {
			return err
		}
		subject, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
		if err := w.land(ctx, l, p, r.keys.Safe(subject), commits); err != nil {
			return err
		}
	}
	if err := r.recoverVerdict(ctx, &c, &v); err != nil {
		return err
	}
	return w.postCommit(ctx)
}

// baseOf returns the tree from which a commit's work is counted.
func (w *Work) baseOf(ctx context.Context, c Commit) (workspace.Tree, error) {
	base := w.state.Base
	switch {
	case !c.Asked:
		return base, nil
	case c.Scope == AllWork:
		return w.state.Tip, nil
	case !w.run.Config.Git.Commit:
		base = w.Pinned(Origin)
	}
	// Pear's documents go in whole, even over an earlier run's that was never committed.
	return w.ws.WithOnly(ctx, base, w.state.Tip, w.IsDocument)
}

// Proposed returns the tree of a commit that a person asks for.
func (w *Work) Proposed(ctx context.Context, scope Scope) (workspace.Tree, error) {
	base, err := w.baseOf(ctx, Commit{Asked: true, Scope: scope})
	if err != nil {
		return "", err
	}
	return w.ws.Overlay(ctx, base, w.Tree(), w.state.Tip)
}

// Uncommitted lists what such a commit would change.
func (w *Work) Uncommitted(ctx context.Context, scope Scope) ([]workspace.Change, error) {
	tree, err := w.Proposed(ctx, scope)
	if err != nil {
		return nil, err
	}
	return w.ws.Changes(ctx, w.state.Tip, tree)
}

// draft prepares a landing, with its commit made but on no branch.
// Doubted says that the verdict already allows for files that the commit lacks.
func (w *Work) draft(ctx context.Context, c Commit, tip workspace.Head, base workspace.Tree, commits, include, doubted bool) (l landing, err error) {
	habits := sync.OnceValues(func() (workspace.Habits, error) { return w.ws.Habits(ctx) })
	if commits {
		go habits() //nolint:errcheck // It starts early, and its result is read below.
	}
	var documents Documents
	w.readOutside = Documents{}
	if c.Documents != nil {
		if documents, err = c.Documents(ctx); err != nil {
			return l, err
		}
	}
	l = landing{From: tip, To: tip, Drafted: tip.Tree}
	if l.Tree, l.Outside, err = w.withDocuments(ctx, documents); err != nil {
		return l, err
	}
	l.Replaces = w.asOnDisk(l.Outside)
	onto := tip.Tree
	if !commits {
		onto = w.state.Landed
	}
	tree, conflicts, err := w.separate(ctx, base, l.Tree, onto)
	if err != nil {
		return l, err
	}
	if tree, err = w.mergeDocuments(ctx, c, base, tree, conflicts); err != nil {
		return l, err
	}
	conflicts = w.withoutDocuments(conflicts)
	if !commits {
		l.Landed = tree
		if len(conflicts) > 0 && w.state.Start != "" {
			w.run.Warn("This change overlaps your uncommitted edits in %s. `pear undo` brings your version back.", strings.Join(workspace.Paths(conflicts), ", "))
		}
		return l, nil
	}
	if include {
		if tree, err = w.ws.With(ctx, tree, conflicts); err != nil {
			return l, err
		}
		conflicts = nil
	}
	if !doubted {
		if err := w.checkDraft(ctx, tip.Tree, tree, conflicts); err != nil {
			return l, err
		}
	}
	if len(w.Lacking()) > 0 && c.JudgeAgain != nil {
		if !doubted {
			return l, errLacking
		}
		c.Message += "\n\nUnproven, since " + report.DescribeLacking(w.Lacking()) + "."
	}
	l.Landed = tip.Tree
	if l.Drafted, err = w.screen(ctx, tip.Tree, tree); err != nil || l.Drafted == tip.Tree {
		return l, err
	}
	parts, err := w.run.describeCommit(ctx, c.Task, tip.Tree, l.Drafted)
	if err != nil {
		return l, err
	}
	c.Message = strings.TrimSpace(c.Message) + parts
	hooks, err := habits()
	if err != nil {
		return l, err
	}
	made, err := w.commitInStyle(ctx, c, func(message string) (workspace.Head, error) {
		return w.makeCommit(ctx, tip, l.Drafted, message, hooks)
	})
	if err != nil || made.Tree == tip.Tree { // A formatter may take back all of a change.
		return l, err
	}
	l.To, l.Landed, l.PostCommit = made, made.Tree, hooks.PostCommit
	return l, nil
}

// mergeDocuments puts in a commit's tree what it can of the documents among some conflicts, such as a plan's tick.
func (w *Work) mergeDocuments(ctx context.Context, c Commit, base, tree workspace.Tree, conflicts []workspace.Change) (workspace.Tree, error) {
	merged := map[string][]byte{}
	for _, change := range conflicts {
		if c.MergeDocument == nil || !w.IsDocument(change.Path) || !change.Old.Regular() {
			continue
		}
		latest, err := w.ws.With(ctx, tree, []workspace.Change{change})
		if err != nil {
			return "", err
		}
		var versions [3][]byte
		for i, each := range []workspace.Tree{base, latest, tree} {
			versions[i], _ = w.ws.ReadFile(ctx, each, change.Path) // One that is missing has nothing to merge.
		}
		if contents := c.MergeDocument(w.ws.Abs(change.Path), versions[0], versions[1], versions[2]); contents != nil {
			merged[change.Path] = contents
		}
	}
	return w.ws.WithFiles(ctx, tree, merged)
}

// makeCommit makes a commit through the user's hooks and signing program.
func (w *Work) makeCommit(ctx context.Context, parent workspace.Head, tree workspace.Tree, message string, habits workspace.Habits) (workspace.Head, error) {
	r := w.run
	draft := workspace.Draft{
		Parent: parent, Tree: tree, Signed: habits.Signed, Vetted: habits.Vetted, Limit: r.Config.Tests.Timeout.Duration,
		Message: strings.TrimSpace(r.keys.Safe(message)) + "\n\n" + trailer + ": " + r.ID + "\n",
	}
	w.hookFiles = habits.HookFiles
	if !habits.Hooked {
		return w.ws.CommitTree(ctx, draft)
	}
	r.Busy("Running your git hooks")
	defer r.Busy("")
	others, err := w.ws.Changes(ctx, tree, w.Tree())
	if err != nil {
		return parent, err
	}
	var untracked, editedHooks []string
	for _, change := range others {
		if !change.Old.Exists() {
			untracked = append(untracked, change.Path)
		} else if change.New.Regular() && w.within(w.hookFiles, change.Path) {
			editedHooks = append(editedHooks, change.Path)
		}
	}
	turn, err := r.turnForHooks(ctx)
	if err != nil {
		return parent, err
	}
	defer turn.End()
	return checkout.Commit(ctx, w.ws, draft, w.checkout.AsSource(), untracked, editedHooks, w.equipForHooks)
}
