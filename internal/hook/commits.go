package hook

import (
	"context"
	"maps"
	"slices"

	"pear/internal/workspace"
)

// commits tells the agent's commits from other people's, in all the work trees of a conversation.
// Names and dates cannot, as the agent commits under its user's name. A commit is the agent's
// if it appears while the agent works, unless a fetch brought it from elsewhere.
type commits struct {
	Before  []string `json:"before"`  // the tips of the history at the first event
	Known   []string `json:"known"`   // and at the last
	Working bool     `json:"working"` // a turn has been under way since
	// Own holds the agent's commits that no accepted turn has included. The value
	// is the commit of somebody else's that it is a copy of, if there is one.
	Own map[string]string `json:"own"`
}

// recallCommits returns a conversation's commits, with those that have appeared since its last event.
func recallCommits(ctx context.Context, ws *workspace.Workspace, event Event) (*commits, error) {
	c := &commits{Own: map[string]string{}}
	found, err := recall(ws, recordName(event.session, "commits"), c)
	if err != nil {
		return nil, err
	}
	tips, err := ws.Tips(ctx)
	if err != nil {
		return nil, err
	}
	tips = append(tips, incoming(ws)...)
	switch {
	case !found:
		c.Before = tips
	case c.Working, event.kind == stopped: // A stop ends a turn, even one whose start was not heard of.
		err = c.addOwn(ctx, ws, tips)
	}
	c.Known = tips
	return c, err
}

func (c *commits) save(ws *workspace.Workspace, event Event) error {
	return remember(ws, recordName(event.session, "commits"), c)
}

// incoming returns the commits whose work a merge or cherry-pick in progress has put in the tree.
func incoming(ws *workspace.Workspace) []string {
	if picked := ws.Picking(); picked != "" {
		return []string{picked}
	}
	return ws.Merging()
}

func (c *commits) addOwn(ctx context.Context, ws *workspace.Workspace, tips []string) error {
	added, err := ws.Walk(ctx, tips, c.Known)
	if err != nil || len(added) == 0 {
		return err
	}
	provenance, err := ws.Provenance(ctx)
	if err != nil {
		return err
	}
	fetched, err := ws.Walk(ctx, provenance.Fetched, c.Known)
	if err != nil {
		return err
	}
	arrived := map[string]bool{}
	for _, commit := range fetched {
		arrived[commit.ID] = !provenance.Made[commit.ID]
	}
	own := slices.DeleteFunc(added, func(commit workspace.Link) bool { return arrived[commit.ID] })
	if len(own) == 0 {
		return nil
	}
	for _, commit := range own {
		c.Own[commit.ID] = ""
	}
	return c.findOriginals(ctx, ws, own, slices.Concat(c.Known, provenance.Fetched))
}

// findOriginals notes which of the agent's new commits are copies, by a rebase or a cherry-pick, from the history of some tips.
func (c *commits) findOriginals(ctx context.Context, ws *workspace.Workspace, own []workspace.Link, tips []string) error {
	earliest := own[0].Authored
	for _, commit := range own {
		earliest = min(earliest, commit.Authored)
	}
	candidates, err := ws.Walk(ctx, tips, nil, "--no-merges", "--max-age="+earliest)
	if err != nil {
		return err
	}
	originals := map[string]string{}
	for _, commit := range candidates {
		if original, isOwn := c.Own[commit.ID]; !isOwn {
			originals[commit.Authorship] = commit.ID
		} else if original != "" {
			originals[commit.Authorship] = original
		}
	}
	for _, commit := range own {
		c.Own[commit.ID] = originals[commit.Authorship]
	}
	return nil
}

// accept lets the agent's commits in a head's history count like anybody's, now that its work has been accepted.
func (c *commits) accept(ctx context.Context, ws *workspace.Workspace, head string) error {
	if head == "" {
		return nil
	}
	elsewhere, err := ws.Walk(ctx, slices.Collect(maps.Keys(c.Own)), []string{head})
	if err != nil {
		return err
	}
	left := map[string]string{}
	for _, commit := range elsewhere {
		if original, isOwn := c.Own[commit.ID]; isOwn {
			left[commit.ID] = original
		}
	}
	c.Own = left
	return nil
}

// othersWork is a history without the agent's commits.
type othersWork struct {
	tips  []string // these have none of the agent's commits in their history
	loose []string // these were made on top of the agent's commits, or copied by the agent; oldest first
}

// others returns what other people have put in the history of some heads, beyond that of since.
func (c *commits) others(ctx context.Context, ws *workspace.Workspace, heads, since []string) (work othersWork, err error) {
	if len(c.Own) == 0 {
		return othersWork{tips: heads}, nil
	}
	history, err := ws.Walk(ctx, heads, slices.Concat(since, c.Before))
	if err != nil {
		return work, err
	}
	mixed := map[string]bool{} // the agent's commits, and their descendants
	isMixed := func(id string) bool { return mixed[id] }
	edges := slices.Clone(heads)
	for _, commit := range history {
		original, isOwn := c.Own[commit.ID]
		if !isOwn && !slices.ContainsFunc(commit.Parents, isMixed) {
			continue
		}
		mixed[commit.ID] = true
		edges = append(edges, commit.Parents...)
		if original != "" {
			work.loose = append(work.loose, original)
		}
		if !isOwn && len(commit.Parents) == 1 {
			work.loose = append(work.loose, commit.ID)
		}
	}
	work.tips = slices.DeleteFunc(edges, isMixed)
	return work, nil
}
