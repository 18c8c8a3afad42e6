package hook

import (
	"context"
	"slices"
	"strings"

	"pear/internal/workspace"
)

// footing is where in git's history a conversation's base stands. When other people's commits
// come into the work tree, or it moves to another branch, the base follows from here.
type footing struct {
	Branch   string         `json:"branch"`
	Switched string         `json:"switched"` // the commit of the last switch, which tells one detached HEAD from another
	Commits  []string       `json:"commits"`  // other people's tips in HEAD's history
	Tree     workspace.Tree `json:"tree"`     // all of their work, with that of a merge in progress
}

// place is a work tree at the moment of an event.
type place struct {
	ws         *workspace.Workspace
	commits    *commits
	now        workspace.Tree
	head       workspace.Head // during a rebase, where that began
	rebasing   bool
	unresolved []string // files with conflict markers
}

func look(ctx context.Context, ws *workspace.Workspace, commits *commits) (p place, err error) {
	p = place{ws: ws, commits: commits}
	if p.now, err = ws.Snapshot(ctx); err != nil {
		return p, err
	}
	if p.unresolved, err = ws.Unresolved(ctx, p.now); err != nil {
		return p, err
	}
	if p.head, p.rebasing = ws.Rebasing(); !p.rebasing {
		p.head, err = ws.Head(ctx)
	}
	return p, err
}

// resolution settles conflicts as the work tree has them.
func (p place) resolution() workspace.Resolution {
	return workspace.Resolution{Workspace: p.ws, Result: p.now}
}

// footingAt returns the footing of a commit, which is "" before the first.
func (p place) footingAt(ctx context.Context, commit string) (footing, error) {
	work, err := p.commits.others(ctx, p.ws, strings.Fields(commit), nil)
	if err != nil {
		return footing{}, err
	}
	tree, err := p.treeOf(ctx, p.resolution(), work)
	return footing{Branch: p.head.Branch, Switched: p.ws.LastSwitch(ctx).Commit, Commits: work.tips, Tree: tree}, err
}

// footing returns the work tree's present footing.
func (p place) footing(ctx context.Context) (footing, error) {
	f, err := p.footingAt(ctx, p.head.Commit)
	if err != nil {
		return f, err
	}
	f.Tree, err = p.othersTree(ctx, p.resolution(), f.Commits)
	return f, err
}

// follow returns a base that stood on some footing, with what other people's commits have changed since.
// A commit that the branch has lost, by a reset or an amendment, stays in the base.
func (p place) follow(ctx context.Context, merge workspace.Resolution, base workspace.Tree, from footing) (workspace.Tree, error) {
	to, switched, err := p.switchedFrom(ctx, from)
	if err != nil {
		return "", err
	}
	if !switched {
		to = from
	}
	theirs, err := p.othersTree(ctx, merge, to.Commits)
	if err != nil {
		return "", err
	}
	if switched {
		return p.carryEdits(ctx, from.Tree, base, theirs)
	}
	return merge.Apply(ctx, from.Tree, theirs, base)
}

// switchedFrom reports whether the work tree has left a footing for another line of history, and
// returns the footing at which it arrived. A branch that has all of the old one is the same line.
func (p place) switchedFrom(ctx context.Context, from footing) (to footing, switched bool, err error) {
	last := p.ws.LastSwitch(ctx)
	arrival := p.head.Commit
	switch {
	case p.head.Branch == "" && from.Branch == "" && last.Commit == from.Switched:
		return to, false, nil
	case p.head.Branch == "" && last.Commit != "":
		arrival = last.Commit
	case p.head.Branch == from.Branch, p.ws.Renamed(ctx, from.Branch, p.head.Branch):
		return to, false, nil
	case last.To == p.head.Name():
		arrival = last.Commit
	}
	if to, err = p.footingAt(ctx, arrival); err != nil || len(to.Commits) == 0 {
		return to, false, err
	}
	left, err := p.ws.Walk(ctx, from.Commits, to.Commits, "--max-count=1")
	return to, len(left) > 0, err
}

// carryEdits puts on another branch's tree those uncommitted edits, from committed
// to edited, that came along with the switch. The rest were stashed or committed.
func (p place) carryEdits(ctx context.Context, committed, edited, onto workspace.Tree) (workspace.Tree, error) {
	absent, _, err := p.ws.Merge(ctx, committed, edited, p.now)
	if err != nil {
		return "", err
	}
	edits, _, err := p.ws.Merge(ctx, committed, edited, onto)
	if err != nil {
		return "", err
	}
	leftBehind := workspace.Paths(absent)
	edits = slices.DeleteFunc(edits, func(edit workspace.Change) bool { return slices.Contains(leftBehind, edit.Path) })
	return p.ws.With(ctx, onto, edits)
}

// othersTree merges some commits with all the work of other people's that the work tree has beyond them.
func (p place) othersTree(ctx context.Context, merge workspace.Resolution, since []string) (workspace.Tree, error) {
	heads := append(strings.Fields(p.head.Commit), p.ws.Merging()...)
	work, err := p.commits.others(ctx, p.ws, heads, since)
	if err != nil {
		return "", err
	}
	work.tips = slices.Concat(since, work.tips)
	picked := p.ws.Picking()
	if _, isOwn := p.commits.Own[picked]; picked != "" && !isOwn && !p.rebasing {
		work.loose = append(work.loose, picked)
	}
	return p.treeOf(ctx, merge, work)
}

func (p place) treeOf(ctx context.Context, merge workspace.Resolution, work othersWork) (workspace.Tree, error) {
	// Git may have cleaned up a commit that no branch has any more.
	present, err := p.ws.Commits(ctx, work.tips)
	if err != nil {
		return "", err
	}
	var tips []string
	for _, commit := range present {
		tips = append(tips, commit.ID)
	}
	tree, err := merge.Combine(ctx, tips)
	if err != nil {
		return "", err
	}
	loose, err := p.ws.Commits(ctx, work.loose)
	if err != nil {
		return "", err
	}
	for _, commit := range loose {
		if slices.ContainsFunc(tips, func(tip string) bool { return p.ws.Contains(ctx, tip, commit.ID) }) {
			continue
		}
		before, err := p.ws.TreeOf(ctx, commit.Parent())
		if err != nil {
			return "", err
		}
		if tree, err = merge.Apply(ctx, before, commit.Tree, tree); err != nil {
			return "", err
		}
	}
	return tree, nil
}

// withoutMarkers returns a base in which the files that are still in conflict are as a footing has them.
func (p place) withoutMarkers(ctx context.Context, base workspace.Tree, f footing) (workspace.Tree, error) {
	if len(p.unresolved) == 0 {
		return base, nil
	}
	return p.ws.WithOnly(ctx, base, f.Tree, func(path string) bool { return slices.Contains(p.unresolved, path) })
}
