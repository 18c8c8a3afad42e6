package cli

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/fault"
	roles "pear/internal/project"
	"pear/internal/workspace"
)

// baseTree returns the tree that the work is compared with. That is where the work tree's history left
// that of the request's base, since what the base has gained from then on would look removed.
func (r checkRequest) baseTree(ctx context.Context, ws *workspace.Workspace) (workspace.Tree, error) {
	named := ws.CommitNamed(ctx, r.base)
	if named == "" {
		return ws.Resolve(ctx, r.base) // A bare tree has no history.
	}
	head := ws.CommitNamed(ctx, "HEAD")
	if head == "" {
		return ws.Resolve(ctx, named)
	}
	commits, err := r.forkPoints(ctx, ws, named, append([]string{head}, ws.Merging()...))
	if err != nil {
		return "", err
	}
	if r.base == "HEAD" {
		commits = append(commits, incomingFromUpstream(ctx, ws)...)
	}
	if len(commits) == 1 {
		return ws.Resolve(ctx, commits[0])
	}
	now, err := ws.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	return workspace.Resolution{Workspace: ws, Result: now, Contrary: roles.IsSource}.Combine(ctx, commits)
}

// forkPoints returns the latest commits that the named base shares with the work tree's heads.
func (r checkRequest) forkPoints(ctx context.Context, ws *workspace.Workspace, named string, heads []string) ([]string, error) {
	shared, err := ws.MergeBases(ctx, named, heads...)
	if err != nil {
		return nil, err
	}
	if len(shared) > 0 {
		if shared[0] != named {
			r.say("%s has moved on. Comparing with %.12s, where this branch left it.", r.base, shared[0])
		}
		return shared, nil
	}
	if !ws.Shallow(ctx) {
		r.say("%s shares no history with HEAD. Comparing with it as it is.", r.base)
		return []string{named}, nil
	}
	// The oldest commits of a shallow clone still name their parents.
	oldest, err := ws.Walk(ctx, heads, nil, "--max-parents=0")
	if err != nil {
		return nil, err
	}
	for _, commit := range oldest {
		parents, err := ws.RecordedParents(ctx, commit.ID)
		if err != nil {
			return nil, err
		}
		if slices.Contains(parents, named) {
			return []string{named}, nil
		}
	}
	return nil, fault.New(fault.Environment, "this clone is too shallow to show where HEAD left %s", r.base).
		Hint("Run `git fetch --unshallow`, or set `fetch-depth: 0` in GitHub Actions. To compare with its files as they are, use --base '%s^{tree}'.", r.base)
}

// incomingFromUpstream returns the commits that a merge in progress brings from the main branch or from
// this branch's upstream. They are not the change. Those of any other branch may be just what is to be judged.
func incomingFromUpstream(ctx context.Context, ws *workspace.Workspace) []string {
	upstreams := []string{"@{upstream}", "origin/HEAD", "origin/main", "origin/master", "main", "master"}
	return slices.DeleteFunc(ws.Merging(), func(commit string) bool {
		return !slices.ContainsFunc(upstreams, func(upstream string) bool { return ws.Contains(ctx, upstream, commit) })
	})
}

func (r checkRequest) say(format string, args ...any) {
	if r.progress != nil {
		r.progress(fmt.Sprintf(format, args...))
	}
}
