package forge

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pear/internal/process"
	"pear/internal/workspace"
)

// repository is a repository on GitHub, as gh and git each know it.
type repository struct {
	host, owner, name string // empty if no address gives them, as for a remote on this disk
	remote            string // for git: a remote's name, or an address
	branches          workspace.RemoteBranches
}

func (r repository) named() bool { return r.owner != "" }

func (r repository) fullName() string { return r.owner + "/" + r.name }

func (r repository) is(other repository) bool {
	return r.host == other.host && strings.EqualFold(r.fullName(), other.fullName())
}

// pr runs `gh pr` on this repository, which gh would otherwise choose by itself.
func (r repository) pr(ctx context.Context, dir, input string, args ...string) (string, error) {
	if r.named() {
		args = append(args, "--repo", r.host+"/"+r.fullName())
	}
	return call(ctx, dir, input, append([]string{"gh", "pr"}, args...)...)
}

// api calls the REST API at a path below this repository's. A request, if there is one, is JSON.
func (r repository) api(ctx context.Context, dir, method, path, request string) (gjson.Result, error) {
	args := []string{"gh", "api", "repos/{owner}/{repo}" + path}
	if r.named() {
		args = []string{"gh", "api", "repos/" + r.fullName() + path, "--hostname", r.host}
	}
	if request != "" {
		args = append(args, "--method", method, "--input", "-")
	}
	answer, err := call(ctx, dir, request, args...)
	return gjson.Parse(answer), err
}

var scpAddress = regexp.MustCompile(`^([^/:]+):/?([^/].*)$`)

func asURL(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	return scpAddress.ReplaceAllString(address, "ssh://$1/$2")
}

// parseAddress reads a git address, and reports whether ssh is to reach it.
func parseAddress(address string) (r repository, ssh bool) {
	parsed, err := url.Parse(asURL(address))
	if err != nil || parsed.Hostname() == "" {
		return repository{}, false
	}
	path := strings.Split(strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git"), "/")
	if len(path) != 2 {
		return repository{}, false
	}
	return repository{host: apiHost(parsed.Hostname()), owner: path[0], name: path[1]}, strings.Contains(parsed.Scheme, "ssh")
}

// apiHost returns the host that gh knows a git host by.
func apiHost(host string) string {
	host = strings.ToLower(host)
	if strings.HasSuffix(host, ".github.com") {
		return "github.com"
	}
	return host
}

// parseName reads what gh takes for a repository: [HOST/]OWNER/NAME, or an address.
func parseName(name, host string) repository {
	switch {
	case strings.Contains(name, ":"):
	case strings.Count(name, "/") == 1:
		name = "https://" + cmp.Or(host, os.Getenv("GH_HOST"), "github.com") + "/" + name
	default:
		name = "https://" + name
	}
	r, _ := parseAddress(name)
	return r
}

// fetchedFrom returns the repository that git fetches from through a remote.
func fetchedFrom(ctx context.Context, ws *workspace.Workspace, remote string) repository {
	address, _ := ws.Git(ctx, "ls-remote", "--get-url", "--", remote)
	r := repositoryAt(ctx, address)
	if !r.named() { // url.*.insteadOf may lead to a copy that has no name.
		r = repositoryAt(ctx, cmp.Or(ws.Setting(ctx, "remote."+remote+".url"), remote))
	}
	r.remote = remote
	return r
}

// pushedTo is fetchedFrom for pushing, for which a remote may have another address.
func pushedTo(ctx context.Context, ws *workspace.Workspace, remote string) repository {
	fetched := fetchedFrom(ctx, ws, remote)
	address, _ := ws.Git(ctx, "remote", "get-url", "--push", "--", remote) // It fails for a bare address.
	pushed := repositoryAt(ctx, address)
	if !pushed.named() || pushed.is(fetched) {
		return fetched
	}
	pushed.remote = address
	return pushed
}

func repositoryAt(ctx context.Context, address string) repository {
	r, ssh := parseAddress(address)
	if !ssh || r.host == "github.com" {
		return r
	}
	// People with two accounts give the host an alias in ssh's settings.
	if strings.HasPrefix(r.host, "-") {
		return repository{}
	}
	settings, _, _ := process.Capture(ctx, process.Command{Args: []string{"ssh", "-G", r.host}, Timeout: 10 * time.Second})
	for line := range strings.Lines(settings) {
		if host, found := strings.CutPrefix(strings.TrimSpace(line), "hostname "); found {
			r.host = apiHost(host)
		}
	}
	return r
}

// pushRemote returns the remote that a branch's work goes to.
func pushRemote(ctx context.Context, ws *workspace.Workspace, branch string) string {
	if chosen := cmp.Or(ws.Setting(ctx, "branch."+branch+".pushRemote"), ws.Setting(ctx, "remote.pushDefault")); chosen != "" {
		return chosen
	}
	remotes := ws.Remotes(ctx)
	tracked := ws.Setting(ctx, "branch."+branch+".remote")
	lives := trackedBranch(ctx, ws, branch) == branch && !hasLongLivedName(branch)
	switch {
	case tracked == "upstream" && !lives && slices.Contains(remotes, "origin"):
		return "origin" // In a fork's clone, branches start from upstream and go to origin.
	case tracked != "" && tracked != ".":
		return tracked
	case len(remotes) == 1:
		return remotes[0]
	}
	return "origin"
}

// trackedBranch returns the name of a branch's upstream branch, or "".
func trackedBranch(ctx context.Context, ws *workspace.Workspace, branch string) string {
	name, isBranch := strings.CutPrefix(ws.Setting(ctx, "branch."+branch+".merge"), "refs/heads/")
	if !isBranch {
		return ""
	}
	return name
}

// requestsGoTo returns the repository that gh would open a request in, and whether the user chose it for gh.
func requestsGoTo(ctx context.Context, ws *workspace.Workspace, head repository) (target repository, chosen bool) {
	var known []repository
	name, host := os.Getenv("GH_REPO"), ""
	for _, remote := range ws.Remotes(ctx) {
		r := fetchedFrom(ctx, ws, remote)
		if !r.named() {
			continue
		}
		known = append(known, r)
		setting := ws.Setting(ctx, "remote."+remote+".gh-resolved") // from `gh repo set-default`
		if setting == "base" {
			setting = r.fullName()
		}
		if name == "" && setting != "" {
			name, host = setting, r.host
		}
	}
	if target = parseName(name, host); target.named() {
		if i := slices.IndexFunc(known, target.is); i >= 0 {
			return known[i], true
		}
		target.remote = "https://" + target.host + "/" + target.fullName() + ".git"
		return target, true
	}
	for _, remote := range []string{"upstream", "github", "origin"} {
		i := slices.IndexFunc(known, func(r repository) bool { return r.remote == remote })
		if i >= 0 && (known[i].host == head.host || !head.named()) {
			return known[i], false
		}
	}
	return head, false
}
