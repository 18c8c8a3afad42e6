package forge

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pear/internal/fault"
	"pear/internal/workspace"
)

// Address says which pull request a run follows.
type Address struct {
	URL    string `json:"url"`
	Branch string `json:"branch"`          // the request's, on the remote
	Local  string `json:"local,omitempty"` // the user's branch that the work came from, whose settings name the remotes
}

// Followed is an open pull request, as a run that follows it sees it. It can add commits and comments, and never merges.
type Followed struct {
	client
	route  *Route
	url    string
	number string
}

// CanFollow says why a request from the current branch could not be followed, or returns nil.
func CanFollow(ctx context.Context, ws *workspace.Workspace) error {
	head, err := ws.Head(ctx)
	if err != nil {
		return err
	}
	remote := pushRemote(ctx, ws, head.Name())
	address, _ := ws.Git(ctx, "ls-remote", "--get-url", "--", remote)
	switch {
	case isGitLab(ctx, address):
		return fault.New(fault.Input, "--follow works only on GitHub, and the remote %s is on GitLab", remote).
			Hint("Leave out --pr and --follow, and open the merge request with `glab mr create`. `pear do TEXT --continue` then acts on a comment.")
	case len(ws.Remotes(ctx)) == 0:
		return fault.New(fault.Input, "--follow needs a remote on GitHub, and this repository has none").Hint("Add one with `git remote add`.")
	}
	return installed("gh")
}

// Follow finds the repositories of a request. It changes nothing.
func Follow(ctx context.Context, ws *workspace.Workspace, at Address, wait Wait) *Followed {
	route := &Route{ws: ws, Branch: at.Branch}
	route.findRepositories(ctx, at.Local)
	home, number := request{URL: at.URL}.place(route.target)
	return &Followed{client: client{dir: ws.Root, home: home, wait: wait}, route: route, url: at.URL, number: number}
}

// Standing is where a request stands at one moment.
type Standing struct {
	Ended      string // "merged" or "closed", if it is no longer open
	Author     string
	BaseBranch string
	Head, Base string // the commits, which have been fetched
	Conflicts  bool   // by GitHub's word, which may lag behind
}

// Look reads the request, and fetches its two branches. Their commits come from git, as the API lags behind a push.
func (f *Followed) Look(ctx context.Context) (s Standing, err error) {
	answer := f.get(ctx, "/pulls/"+f.number)
	if answer.err != nil {
		return s, answer.err
	}
	pull := gjson.Parse(answer.body)
	s = Standing{Author: pull.Get("user.login").Str, Conflicts: pull.Get("mergeable").Type == gjson.False}
	switch {
	case pull.Get("merged").Bool():
		return Standing{Ended: "merged"}, nil
	case strings.EqualFold(pull.Get("state").Str, "closed"):
		return Standing{Ended: "closed"}, nil
	}
	r := f.route
	if err := f.listBranches(ctx); err != nil {
		return s, err
	}
	r.Base = cmp.Or(pull.Get("base.ref").Str, r.target.branches.Default)
	s.BaseBranch = r.Base
	if s.Head, err = r.FetchPushed(ctx); err != nil {
		return s, err
	}
	if s.Base, err = r.FetchBase(ctx); err != nil {
		return s, err
	}
	if s.Head == "" || s.Base == "" {
		return s, fault.New(fault.Environment, "the remote lacks %s or %s, the branches of %s", r.Branch, r.Base, f.url).Hint("Put the branch back, or close the pull request.")
	}
	return s, nil
}

// listBranches tries a few times, since a run that waits for an hour will meet a fault of the network.
func (f *Followed) listBranches(ctx context.Context) error {
	for pause := time.Second; ; pause *= 3 {
		err := f.route.listBranches(ctx)
		if err == nil || pause > 10*time.Second {
			return err
		}
		if err := f.wait(ctx, pause, "Git cannot read the remote"); err != nil {
			return err
		}
	}
}

// Push moves the request's branch forward to a commit. Look must have been called.
func (f *Followed) Push(ctx context.Context, commit string) error { return f.route.Push(ctx, commit) }

// Describe brings a run's part of the description up to date, if the request is still open.
func (f *Followed) Describe(ctx context.Context, p Pull) (opened Opened, err error) {
	err = f.wait.Through(ctx, func() error {
		requests, err := f.route.list(ctx, f.route.target, "--head", f.route.Branch, "--limit", "1000", "--json", requestFields)
		for _, q := range requests {
			if q.URL == f.url {
				opened, err = f.route.update(ctx, q, p)
			}
		}
		return err
	})
	return opened, err
}
