package forge

import (
	"cmp"
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/fault"
	"pear/internal/workspace"
)

// Pull is a pull request to open, or to bring up to date.
type Pull struct {
	Branch      string // where the work lies; empty for a detached HEAD
	Commit      string // the last of the work
	Spare       string // the branch to push to, if Branch will not do
	Title, Body string
	Draft       bool
}

// Opened is a pull request that exists.
type Opened struct {
	URL     string `json:"url"`
	Branch  string `json:"branch"`
	Draft   bool   `json:"draft"`
	Updated bool   `json:"updated"` // it was open already
}

// Open pushes the work, never to the remote's default branch and never by force, and opens or updates its pull request.
func Open(ctx context.Context, ws *workspace.Workspace, p Pull) (Opened, error) {
	remote, base, err := ws.DefaultBranch(ctx, p.Branch)
	if err != nil {
		return Opened{}, fault.New(fault.Environment, "cannot tell the default branch of the remote %s: %w", remote, err).Hint("Add the remote and push its default branch; then `pear pr`.")
	}
	o, source := Opened{Branch: p.Branch, Draft: p.Draft}, "refs/heads/"+p.Branch
	if p.Branch == base || p.Branch == "" || p.Branch == "main" || p.Branch == "master" {
		o.Branch, source = p.Spare, p.Commit
	}
	// Asking first finds a gh that is missing or logged out before anything is pushed.
	listed, err := call(ctx, ws.Root, "", "gh", "pr", "list", "--head", o.Branch, "--state", "open", "--json", "url,isDraft,isCrossRepository")
	if err != nil {
		return o, err
	}
	if err := ws.PushTo(ctx, remote, source, o.Branch); err != nil {
		return o, fault.New(fault.Environment, "cannot push %s: %w", o.Branch, err).Hint("Mend what git names; then `pear pr`.")
	}
	existing := gjson.Get(listed, "#(isCrossRepository==false)")
	if o.URL, o.Updated = existing.Get("url").Str, existing.Exists(); o.Updated {
		_, err = call(ctx, ws.Root, p.Body, "gh", "pr", "edit", o.URL, "--body-file", "-")
		if err == nil && existing.Get("isDraft").Bool() != p.Draft {
			_, err = call(ctx, ws.Root, "", append([]string{"gh", "pr", "ready", o.URL}, map[bool][]string{true: {"--undo"}}[p.Draft]...)...)
		}
		return o, err
	}
	args := []string{"gh", "pr", "create", "--head", o.Branch, "--base", base, "--title=" + cmp.Or(p.Title, o.Branch), "--body-file", "-"}
	if p.Draft {
		args = append(args, "--draft")
	}
	url, err := call(ctx, ws.Root, p.Body, args...)
	o.URL = strings.TrimSpace(url)
	return o, err
}
