package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

type object = map[string]any

// github [FORK] gives the repository a remote, acme/calc in $WORK/remote.git, and the real gh a server on
// loopback. With FORK, such as me/calc, origin is that fork, in $WORK/fork.git, and acme/calc is upstream.
func github(ts *testscript.TestScript, _ bool, args []string) {
	need(ts, false, []string{"gh"})
	work := ts.Getenv("WORK")
	server := httptest.NewServer(&githubServer{work: work})
	ts.Defer(server.Close)
	// gh speaks plain HTTP to this one host name, and so can be led to the server as to a proxy.
	for name, value := range map[string]string{
		"GH_HOST": "github.localhost", "GH_TOKEN": "dummy", "GH_NO_UPDATE_NOTIFIER": "1",
		"HTTP_PROXY": server.URL, "NO_PROXY": "", "no_proxy": "",
		"GIT_SSH_VARIANT": "simple", "GIT_SSH_COMMAND": `cd "$WORK/hosted"; serve() { eval "$2"; }; serve`,
	} {
		ts.Setenv(name, value)
	}
	host := func(remote, name, folder string) {
		owner, _, _ := strings.Cut(name, "/")
		ts.Check(os.MkdirAll(work+"/hosted/"+owner, 0o755))
		ts.Check(os.Symlink(work+"/"+folder, work+"/hosted/"+name+".git"))
		ts.Check(ts.Exec("git", "clone", "-q", "--bare", ".", work+"/"+folder))
		ts.Check(ts.Exec("git", "remote", "add", "-f", remote, "git@github.localhost:"+name+".git"))
	}
	if len(args) == 0 {
		host("origin", "acme/calc", "remote.git")
		return
	}
	host("origin", args[0], "fork.git")
	host("upstream", "acme/calc", "remote.git")
}

// githubServer holds acme/calc in files that a transcript may read and write: issue 7 in $WORK/issue.md, the
// pull requests in $WORK/pull.json, and the names of protected branches in $WORK/protected.
type githubServer struct {
	work  string
	mu    sync.Mutex
	pulls []object
}

func (g *githubServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pulls = []object{}
	_ = json.Unmarshal([]byte(g.read("pull.json")), &g.pulls) // At first there is no file.
	body, _ := io.ReadAll(r.Body)
	var answer object
	if request := gjson.ParseBytes(body); r.URL.Path != "/graphql" {
		answer = g.rest(r.Method+" "+r.URL.Path, request)
	} else if data := g.graphQL(request.Get("query").Str, request.Get("variables")); data != nil {
		answer = object{"data": data}
	}
	if answer == nil {
		http.Error(w, fmt.Sprintf("unknown request %s %s", r.URL.Path, body), http.StatusInternalServerError)
		return
	}
	saved, _ := json.Marshal(g.pulls)
	_ = os.WriteFile(g.work+"/pull.json", saved, 0o600)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}

func (g *githubServer) read(name string) string {
	contents, _ := os.ReadFile(g.work + "/" + name)
	return string(contents)
}

func (g *githubServer) rest(call string, request gjson.Result) object {
	if number, found := strings.CutPrefix(call, "PATCH /repos/acme/calc/pulls/"); found {
		pull := g.pull(number)
		pull["body"] = request.Get("body").Str
		return pull
	}
	if call == "POST /repos/acme/calc/pulls" {
		_, name, _ := strings.Cut(request.Get("head_repo").Str, "/")
		pull := g.create(request, request.Get("head").Str, request.Get("base").Str)
		pull["headRepository"] = object{"name": name}
		return object{"html_url": pull["url"]}
	}
	if _, branch, found := strings.Cut(call, "/branches/"); found {
		return object{"protected": slices.Contains(strings.Fields(g.read("protected")), branch)}
	}
	if name, found := strings.CutPrefix(call, "GET /repos/"); found {
		return object{"full_name": name, "fork": true}
	}
	return nil
}

var operationName = regexp.MustCompile(`(?:query|mutation) (\w+)|$`)

// graphQL knows nothing of `gh pr edit`, which fails on GitHub too with an old gh.
func (g *githubServer) graphQL(query string, variables gjson.Result) object {
	repository := object{
		"id": "R", "name": "calc", "owner": object{"login": "acme"},
		"hasIssuesEnabled": true, "viewerPermission": "WRITE", "defaultBranchRef": object{"name": "main"},
	}
	input := variables.Get("input")
	switch operation := operationName.FindStringSubmatch(query)[1]; operation {
	case "RepositoryInfo":
	case "RepositoryNetwork":
		return object{"repo_000": repository, "viewer": object{"login": "acme"}}
	case "IssueByNumber":
		repository["issue"] = object{"__typename": "Issue", "number": 7, "title": "Add One", "body": g.read("issue.md"), "url": "http://github.localhost/acme/calc/issues/7"}
	case "PullRequestList", "PullRequestForBranch":
		pulls := g.matching(variables)
		repository["pullRequests"] = object{"nodes": pulls, "totalCount": len(pulls)}
	case "PullRequestByNumber":
		repository["pullRequest"] = g.pull(variables.Get("pr_number").Raw)
	case "PullRequestCreate":
		pull := g.create(input, input.Get("headRefName").Str, input.Get("baseRefName").Str)
		return object{"createPullRequest": object{"pullRequest": pull}}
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

func (g *githubServer) matching(variables gjson.Result) (pulls []object) {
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
func (g *githubServer) pull(number string) object {
	return g.pulls[slices.IndexFunc(g.pulls, func(pull object) bool { return fmt.Sprint(pull["number"]) == number })]
}

func (g *githubServer) create(input gjson.Result, head, base string) object {
	owner, branch, fromFork := strings.Cut(head, ":")
	if !fromFork {
		owner, branch = "acme", head
	}
	number := 8 + len(g.pulls)
	pull := object{
		"id": strconv.Itoa(number), "number": number, "url": fmt.Sprintf("http://github.localhost/acme/calc/pull/%d", number), "state": "OPEN",
		"title": input.Get("title").Str, "body": input.Get("body").Str, "isDraft": input.Get("draft").Bool(),
		"headRefName": branch, "baseRefName": base, "isCrossRepository": fromFork, "headRepositoryOwner": object{"login": owner},
	}
	g.pulls = append(g.pulls, pull)
	return pull
}
