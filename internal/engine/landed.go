package engine

import (
	"context"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/workspace"
)

// Trees are the versions of the project that a stored run stands between.
type Trees struct {
	Origin workspace.Tree // without the run's work
	Landed workspace.Tree // with the work that has landed
	Latest workspace.Tree // and with the work that has yet to
}

// TreesOf reads a run's trees from its latest checkpoint.
func TreesOf(ctx context.Context, s *store.Store, run string) (Trees, error) {
	state, err := load(ctx, s, run, "", nil)
	if err != nil {
		return Trees{}, err
	}
	return Trees{Origin: state.Pins[Origin], Landed: state.Base, Latest: state.Tree}, nil
}

// VerdictOf returns the verdict on a run as a whole, or "" if it has not come to one.
func VerdictOf(ctx context.Context, s *store.Store, run string) referee.Verdict {
	state, err := load(ctx, s, run, "", nil)
	if err != nil {
		return ""
	}
	return state.Outcome.Verdict
}

// Landed is the work that a run has landed, as one change.
type Landed struct {
	Commits  []workspace.Logged // the run's own, oldest first
	From, To workspace.Tree
}

// LandedBy reads a run's work from its commits, without what others committed in between.
// A run that has no commits, or whose commits git has dropped, has its trees compared instead.
func LandedBy(ctx context.Context, ws *workspace.Workspace, s *store.Store, run string) (Landed, error) {
	state, err := load(ctx, s, run, "", nil)
	if err != nil {
		return Landed{}, err
	}
	all := commitsBetween(ctx, ws, state.Start, state.Head)
	isOwn := func(c workspace.Logged) bool {
		return slices.Contains(strings.Split(c.Message, "\n"), trailer+": "+run)
	}
	first := slices.IndexFunc(all, isOwn)
	if first < 0 {
		return Landed{From: state.Pins[Origin], To: state.Base}, nil
	}
	var landed Landed
	if landed.From, err = ws.TreeBefore(ctx, all[first]); err != nil {
		return Landed{}, err
	}
	landed.To = landed.From
	for _, commit := range slices.DeleteFunc(all, func(c workspace.Logged) bool { return !isOwn(c) }) {
		if err := landed.add(ctx, ws, commit); err != nil {
			return Landed{}, err
		}
	}
	return landed, nil
}

// add extends the change by a commit. What others did before that commit goes to both sides, and so is no part of the change.
func (l *Landed) add(ctx context.Context, ws *workspace.Workspace, commit workspace.Logged) error {
	if n := len(l.Commits); n > 0 && commit.Parent != l.Commits[n-1].ID {
		before, err := ws.TreeBefore(ctx, commit)
		if err != nil {
			return err
		}
		if l.From, _, err = ws.Apply(ctx, l.To, before, l.From); err != nil {
			return err
		}
	}
	l.Commits, l.To = append(l.Commits, commit), commit.Tree
	return nil
}

func commitsBetween(ctx context.Context, ws *workspace.Workspace, start, head string) []workspace.Logged {
	if head == start || head == "" {
		return nil
	}
	revisions := []string{head}
	if start != "" {
		revisions = append(revisions, "^"+start)
	}
	commits, _ := ws.Log(ctx, revisions...) // After a rebase, git's clean-up may have taken them.
	return commits
}
