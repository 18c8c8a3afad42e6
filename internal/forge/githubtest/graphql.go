package githubtest

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// The one issue is 7, and the pull requests come after it.
const firstPull = 8

var operationName = regexp.MustCompile(`(?:query|mutation) (\w+)|$`)

// graphQL knows nothing of `gh pr edit`, which fails on GitHub too with an old gh.
func (g *Server) graphQL(query string, variables gjson.Result) object {
	repository := object{
		"id": "R", "name": "calc", "owner": object{"login": "acme"},
		"hasIssuesEnabled": true, "viewerPermission": "WRITE", "defaultBranchRef": object{"name": "main"},
	}
	input := variables.Get("input")
	switch operation := operationName.FindStringSubmatch(query)[1]; operation {
	case "RepositoryInfo":
	case "RepositoryCreate":
		created := object{"id": "R", "name": "calc", "owner": repository["owner"], "url": page}
		return object{"createRepository": object{"repository": created}}
	case "RepositoryNetwork":
		return object{"repo_000": repository, "viewer": object{"login": "acme"}}
	case "IssueByNumber":
		repository["issue"] = g.issue(variables.Get("number").Int())
	case "CommentsForIssue":
		return object{"node": object{"comments": g.issue(7)["comments"]}}
	case "ReviewThreads":
		repository["pullRequest"] = object{"reviewThreads": g.threads(variables.Get("endCursor").Str)}
	case "PullRequestList", "PullRequestForBranch":
		pulls := g.matching(variables)
		repository["pullRequests"] = object{"nodes": pulls, "totalCount": len(pulls)}
	case "PullRequestByNumber":
		repository["pullRequest"] = g.pull(variables.Get("pr_number").Raw)
	case "PullRequestCreate":
		pull := g.create(input, input.Get("headRefName").Str, input.Get("baseRefName").Str)
		return object{"createPullRequest": object{"pullRequest": pull}}
	case "PullRequestMerge":
		return g.merge(g.pull(input.Get("pullRequestId").Str))
	case "PullRequestReadyForReview", "ConvertPullRequestToDraft":
		g.pull(input.Get("pullRequestId").Str)["isDraft"] = operation == "ConvertPullRequestToDraft"
		return object{}
	default:
		if strings.Contains(query, "__type(") {
			return object{}
		}
		return nil
	}
	return object{"repository": repository}
}

func (g *Server) matching(variables gjson.Result) (pulls []object) {
	if variables.Get("owner").Str+"/"+variables.Get("repo").Str != "acme/calc" {
		return nil
	}
	for _, pull := range g.pulls {
		matches := true
		for variable, field := range map[string]string{"headBranch": "headRefName", "headRefName": "headRefName", "baseBranch": "baseRefName"} {
			if wanted := variables.Get(variable).Str; wanted != "" && wanted != pull[field] {
				matches = false
			}
		}
		if matches {
			pulls = append(pulls, pull)
		}
	}
	return pulls
}

// pull finds a request by its number, which is also its id.
func (g *Server) pull(number string) object {
	return g.pulls[slices.IndexFunc(g.pulls, func(pull object) bool { return fmt.Sprint(pull["number"]) == number })]
}

func (g *Server) create(input gjson.Result, head, base string) object {
	owner, branch, fromFork := strings.Cut(head, ":")
	if !fromFork {
		owner, branch = "acme", head
	}
	number := firstPull + len(g.pulls)
	pull := object{
		"id": strconv.Itoa(number), "number": number, "url": fmt.Sprintf("http://github.localhost/acme/calc/pull/%d", number), "state": "OPEN",
		"title": input.Get("title").Str, "body": input.Get("body").Str, "isDraft": input.Get("draft").Bool(),
		"headRefName": branch, "baseRefName": base, "isCrossRepository": fromFork, "headRepositoryOwner": object{"login": owner},
	}
	g.pulls = append(g.pulls, pull)
	return pull
}

// merge can only fast-forward the base. Like GitHub, it refuses a draft.
func (g *Server) merge(pull object) object {
	if pull["isDraft"] == true {
		return nil
	}
	refspec := fmt.Sprintf("%s:%s", pull["headRefName"], pull["baseRefName"])
	if exec.Command("git", "-C", filepath.Join(g.dir, "remote.git"), "fetch", ".", refspec).Run() != nil {
		return nil
	}
	pull["state"] = "MERGED"
	return object{"mergePullRequest": object{"clientMutationId": ""}}
}

func (g *Server) issue(number int64) object {
	if number >= firstPull {
		return object{"__typename": "PullRequest", "number": number, "title": "A request", "state": "OPEN", "url": fmt.Sprintf("%s/pull/%d", page, number)}
	}
	comments := []object{}
	for _, c := range g.comments("/issues/7/comments") {
		comments = append(comments, object{"author": c["user"], "authorAssociation": c["author_association"], "body": c["body"]})
	}
	return object{
		"__typename": "Issue", "number": 7, "url": page + "/issues/7", "body": g.read("issue.md"), "comments": object{"nodes": comments},
		"title": cmp.Or(strings.TrimSpace(g.read("issue-title")), "Add One"), "state": cmp.Or(strings.TrimSpace(g.read("issue-state")), "OPEN"),
	}
}

func (g *Server) threads(cursor string) object {
	var threads []object
	for _, c := range g.said {
		if c["path"] != nil && c["in_reply_to_id"] == nil {
			resolved := slices.Contains(strings.Fields(g.read("resolved")), fmt.Sprint(c["id"]))
			threads = append(threads, object{"isResolved": resolved, "comments": object{"nodes": []object{{"databaseId": c["id"]}}}})
		}
	}
	done, _ := strconv.Atoi(cursor)
	nodes, more := g.page(threads, done+1)
	return object{"nodes": nodes, "pageInfo": object{"hasNextPage": more, "endCursor": strconv.Itoa(done + 1)}}
}
