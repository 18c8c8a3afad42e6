package forge

import (
	"context"

	"github.com/tidwall/gjson"

	"pear/internal/workspace"
)

// BranchPull is the open pull request of the current branch. Anyone may have written it.
type BranchPull struct{ Title, Body, URL, Base string }

// PullOfBranch asks gh for the current branch's pull request. It is not ok if there is none, or gh cannot say.
func PullOfBranch(ctx context.Context, ws *workspace.Workspace) (_ BranchPull, ok bool) {
	if len(ws.Remotes(ctx)) == 0 {
		return BranchPull{}, false
	}
	output, err := call(ctx, ws.Root, "", "gh", "pr", "view", "--json", "title,body,url,state,baseRefName")
	field := func(name string) string { return words(gjson.Parse(output), name) }
	if err != nil || field("state") != "OPEN" {
		return BranchPull{}, false
	}
	return BranchPull{Title: field("title"), Body: field("body"), URL: field("url"), Base: field("baseRefName")}, true
}
