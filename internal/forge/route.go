package forge

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"pear/internal/fault"
	"pear/internal/workspace"
)

// Work says where a run's commits lie in the user's repository.
type Work struct {
	Branch string // empty for a detached HEAD
	Start  string // the commit that the run started from
	Spare  string // the name for a branch of Pear's own
}

// Route is the way from some work to its pull request.
type Route struct {
	Branch string // is pushed
	Base   string // the request is against it
	// Own says that Branch is Pear's own, and may hold only the run's commits. Otherwise it is the user's topic branch.
	Own bool

	ws           *workspace.Workspace
	head, target repository // of Branch, and of Base and the request
	fork         bool       // those two differ
	organisation bool       // the fork is an organisation's
	guessed      bool       // head's address has no name, so it is taken to be target
	unreachable  error      // why git cannot read target
}

// ownPrefix starts the name of each branch that Pear makes.
const ownPrefix = "pear/"

// FindRoute decides which branch is pushed where, and what its request is against. It changes nothing.
func FindRoute(ctx context.Context, ws *workspace.Workspace, work Work) (*Route, error) {
	r := &Route{ws: ws}
	r.findRepositories(ctx, work.Branch)
	if err := r.listBranches(ctx); err != nil {
		return nil, err
	}
	longLived, err := r.isLongLived(ctx, work.Branch)
	if err != nil {
		return nil, err
	}
	r.Branch = work.Branch
	if longLived || !r.isUsersBranch(work) {
		r.Own, r.Branch = true, work.Spare
	}
	if r.Base = r.findBase(ctx, work, longLived); r.Base == "" {
		return nil, fault.New(fault.Environment, "the remote %s has no default branch", r.target.remote).
			Hint("Push the default branch to that remote, then run `pear pr`.")
	}
	// Asking now finds a gh that is missing or logged out before anything is pushed.
	_, _, err = r.request(ctx)
	return r, err
}

// isUsersBranch reports whether the work lies on a branch that the user made or has pushed.
// One that Pear made, as for --worktree, starts at the user's HEAD, unpushed commits and all.
func (r *Route) isUsersBranch(work Work) bool {
	if work.Branch == "" || work.Branch == work.Spare {
		return false
	}
	return !strings.HasPrefix(work.Branch, ownPrefix) || r.head.branches.Tips[work.Branch] != ""
}

func (r *Route) findRepositories(ctx context.Context, branch string) {
	r.head = pushedTo(ctx, r.ws, pushRemote(ctx, r.ws, branch))
	target, chosen := requestsGoTo(ctx, r.ws, r.head)
	if !r.head.named() {
		target.remote = r.head.remote
		r.head, r.target, r.guessed = target, target, true
		return
	}
	r.target = r.head
	if target.is(r.head) {
		return
	}
	// Without an answer, the names of the remotes decide.
	about, _ := r.head.api(ctx, r.ws.Root, http.MethodGet, "", "")
	if renamed := parseName(about.Get("full_name").Str, r.head.host); renamed.named() {
		r.head.owner, r.head.name = renamed.owner, renamed.name
	}
	standsAlone := about.Get("fork").Exists() && !about.Get("fork").Bool()
	if target.is(r.head) || standsAlone && !chosen {
		return
	}
	r.target, r.fork = target, true
	r.organisation = about.Get("owner.type").Str == "Organization" || strings.EqualFold(r.head.owner, target.owner)
}

func (r *Route) listBranches(ctx context.Context) (err error) {
	if r.head.branches, err = r.ws.ListRemote(ctx, r.head.remote); err != nil {
		return unreadable(r.head, err)
	}
	r.target.branches = r.head.branches
	if !r.fork {
		return nil
	}
	branches, err := r.ws.ListRemote(ctx, r.target.remote)
	if err != nil { // A topic branch needs only the names of branches, which a fork shares.
		r.unreachable = unreadable(r.target, err)
		return ctx.Err()
	}
	r.target.branches = branches
	return nil
}

func unreadable(r repository, err error) error {
	return fault.New(fault.Environment, "cannot read the remote %s: %w", r.remote, err).
		Hint("Add the remote, or fix the problem that git reports. Then run `pear pr`.")
}

var longLivedName = regexp.MustCompile(`(?i)^(` +
	`main|master|trunk|dev|devel|develop|development|next|integration|gh-pages|` +
	`qa|uat|stage|staging|pre-?prod|prod|production|` +
	`release.*|(stable|support|maintenance)(/.*)?|.*-stable|v?\d+(\.\d+)*\.(\d+|x)` +
	`)$`)

func hasLongLivedName(branch string) bool { return longLivedName.MatchString(branch) }

// isLongLived reports whether others build on a branch, so that work may reach it only through review.
func (r *Route) isLongLived(ctx context.Context, branch string) (bool, error) {
	if hasLongLivedName(branch) {
		return true, nil
	}
	repositories := []repository{r.head}
	if r.fork {
		repositories = append(repositories, r.target)
	}
	for _, repository := range repositories {
		if repository.branches.Tips[branch] == "" {
			continue
		}
		if branch == repository.branches.Default {
			return true, nil
		}
		if protected, err := r.isProtected(ctx, repository, branch); protected || err != nil {
			return protected, err
		}
		if isBase, err := r.isBase(ctx, repository, branch); isBase || err != nil {
			return isBase, err
		}
	}
	return false, nil
}

// noSuchPath is how gh reports a server that knows of no such branch, or has no such API.
var noSuchPath = regexp.MustCompile(`HTTP 40[04]`)

func (r *Route) isProtected(ctx context.Context, in repository, branch string) (bool, error) {
	path := strings.ReplaceAll(url.PathEscape(branch), "%2F", "/")
	about, err := in.api(ctx, r.ws.Root, http.MethodGet, "/branches/"+path, "")
	if err != nil && noSuchPath.MatchString(err.Error()) {
		return false, nil
	}
	return about.Get("protected").Bool(), err
}

func (r *Route) isBase(ctx context.Context, in repository, branch string) (bool, error) {
	requests, err := r.list(ctx, in, "--base", branch, "--json", "baseRefName,headRefName")
	for _, request := range requests {
		if request.Base == branch || request.Base == "" && request.Head != branch {
			return true, nil
		}
	}
	return false, err
}

// findBase returns the first branch that the target has, of those that the work may be meant for.
func (r *Route) findBase(ctx context.Context, work Work, longLived bool) string {
	branches := r.target.branches
	if longLived && branches.Tips[work.Branch] != "" {
		return work.Branch
	}
	candidates := []string{r.ws.Setting(ctx, "branch."+work.Branch+".gh-merge-base"), trackedBranch(ctx, r.ws, work.Branch)}
	if work.Branch == "" {
		candidates = append(candidates, longLivedAt(branches, work.Start))
	}
	for _, name := range append(candidates, branches.Default) {
		if branches.Tips[name] != "" && name != work.Branch {
			return name
		}
	}
	return branches.Default
}

// longLivedAt returns a long-lived branch that stands at a commit, as on a detached checkout in CI, or "".
func longLivedAt(branches workspace.RemoteBranches, commit string) (found string) {
	if branches.Tips[branches.Default] == commit {
		return branches.Default
	}
	for name, tip := range branches.Tips {
		if tip == commit && hasLongLivedName(name) {
			found = max(found, name)
		}
	}
	return found
}

// FetchBase returns the commit at which Base stands on the remote.
func (r *Route) FetchBase(ctx context.Context) (string, error) {
	if r.unreachable != nil {
		return "", r.unreachable
	}
	return r.fetch(ctx, r.target, r.Base)
}

// FetchPushed returns the commit at which Branch stands on the remote, or "" if it is not there.
func (r *Route) FetchPushed(ctx context.Context) (string, error) {
	return r.fetch(ctx, r.head, r.Branch)
}

func (r *Route) fetch(ctx context.Context, from repository, branch string) (string, error) {
	tip := from.branches.Tips[branch]
	if tip == "" {
		return "", nil
	}
	if err := r.ws.Fetch(ctx, from.remote, branch, tip); err != nil {
		return "", unreadable(from, err)
	}
	return tip, nil
}

// Push moves Branch on the remote forward to a commit.
func (r *Route) Push(ctx context.Context, commit string) error {
	source := commit
	if local, _, _ := r.ws.Tip(ctx, "refs/heads/"+r.Branch); local.Commit == commit {
		source = local.Branch // A pre-push hook may go by its name.
	}
	if err := r.ws.PushTo(ctx, r.head.remote, source, r.Branch); err != nil {
		return fault.New(fault.Environment, "cannot push %s to %s: %w", r.Branch, r.head.remote, err).
			Hint("Fix the problem that git reports, then run `pear pr`. To push to a fork, name its remote with `git config remote.pushDefault`.")
	}
	r.head.branches.Tips[r.Branch] = commit
	return nil
}
