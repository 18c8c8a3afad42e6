package engine

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"pear/internal/text"
	"pear/internal/workspace"
)

// findCommits finds the commits to undo. Their trailer outlasts an amend or a rebase.
func (u *undoing) findCommits(ctx context.Context) error {
	b := &u.branch
	earlier, err := u.ownCommits(ctx, []string{u.since})
	if err != nil {
		return err
	}
	b.earlier = len(earlier)
	if u.ws.Contains(ctx, b.from.Commit, u.since) {
		b.commits, err = u.ownCommits(ctx, []string{b.from.Commit}, u.since)
		return err
	}
	// The branch was rebased, so its earlier commits are known only by their number.
	all, err := u.ownCommits(ctx, []string{b.from.Commit})
	b.commits = all[:max(len(all)-b.earlier, 0)]
	return err
}

// revertLine is how git, and Pear, name the commit that another reverts.
var revertLine = regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{40,64})`)

// ownCommits lists the run's commits in the history of tips, less that of others, unless they were reverted.
func (u *undoing) ownCommits(ctx context.Context, tips []string, others ...string) (own []workspace.Commit, err error) {
	mark := trailer + ": " + u.record.ID
	commits, err := u.ws.Mentioning(ctx, tips, append(slices.Clone(others), u.last.Start), mark, "This reverts commit ")
	reverted := map[string]bool{}
	for _, commit := range commits {
		if reverted[commit.ID] {
			continue
		}
		for _, match := range revertLine.FindAllStringSubmatch(commit.Message, -1) {
			reverted[match[1]] = true
		}
		if slices.Contains(strings.Split(text.Newlines(commit.Message), "\n"), mark) {
			own = append(own, commit)
		}
	}
	return own, err
}

// pushed returns the test for a commit that others may have built on.
// A branch that Pear pushed for a pull request does not count: the user's branch does not follow it.
func (u *undoing) pushed(ctx context.Context, remotes map[string]string) (func(workspace.Commit) bool, error) {
	var tips []string
	for name, commit := range remotes {
		_, branch, _ := strings.Cut(name, "/")
		if !strings.HasPrefix(branch, "pear/") || branch == u.branch.from.Name() {
			tips = append(tips, commit)
		}
	}
	private, err := u.ownCommits(ctx, []string{u.branch.from.Commit}, tips...)
	return func(commit workspace.Commit) bool { return !hasCommit(private, commit.ID) }, err
}

func hasCommit(commits []workspace.Commit, id string) bool {
	return slices.ContainsFunc(commits, func(c workspace.Commit) bool { return c.ID == id })
}

// nameRemotes says which remote branches go on holding the work, or copies of its commits.
func (u *undoing) nameRemotes(ctx context.Context, remotes map[string]string) error {
	holding, err := u.holding(ctx, remotes, slices.Sorted(maps.Keys(remotes)))
	if err != nil || len(holding) == 0 {
		return err
	}
	switch {
	case len(u.branch.revert) > 0:
		u.note("The work stays on %s until you push the revert.", text.Some(holding))
	case !u.isRepeat():
		u.note("The remote still has the run's commits, on %s. Undo pushes nothing, and closes no pull request.", text.Some(holding))
	}
	return nil
}

// holding returns those of some remote branches that have the work. There may be thousands, so it asks about halves.
func (u *undoing) holding(ctx context.Context, remotes map[string]string, names []string) ([]string, error) {
	var tips []string
	for _, name := range names {
		tips = append(tips, remotes[name])
	}
	commits, err := u.ownCommits(ctx, tips, u.since)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	if len(names) == 1 {
		return names, nil
	}
	first, err := u.holding(ctx, remotes, names[:len(names)/2])
	if err != nil {
		return nil, err
	}
	second, err := u.holding(ctx, remotes, names[len(names)/2:])
	return slices.Concat(first, second), err
}
