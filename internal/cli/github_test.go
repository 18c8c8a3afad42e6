package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

type object = map[string]any

// github gives the repository a remote, and the real gh a server on loopback that
// holds issue 7, from $WORK/issue.md, and writes its pull request to $WORK/pull.json.
func github(ts *testscript.TestScript, _ bool, _ []string) {
	need(ts, false, []string{"gh"})
	work := ts.Getenv("WORK")
	var mu sync.Mutex
	var pulls []object
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		request, _ := io.ReadAll(r.Body)
		query, input := gjson.GetBytes(request, "query").Str, gjson.GetBytes(request, "variables.input")
		repository := object{"id": "R", "name": "calc", "owner": object{"login": "acme"}, "hasIssuesEnabled": true, "viewerPermission": "WRITE", "defaultBranchRef": object{"name": "main"}}
		data := object{"repository": repository}
		switch operation := regexp.MustCompile(`(?:query|mutation) (\w+)`).FindStringSubmatch(query + " query None")[1]; operation {
		case "RepositoryInfo":
		case "RepositoryNetwork":
			data = object{"repo_000": repository, "viewer": object{"login": "acme"}}
		case "IssueByNumber":
			body, _ := os.ReadFile(work + "/issue.md")
			repository["issue"] = object{"__typename": "Issue", "number": 7, "title": "Add One", "body": string(body), "url": "http://github.localhost/acme/calc/issues/7"}
		case "PullRequestList", "PullRequestForBranch":
			repository["pullRequests"] = object{"nodes": pulls, "totalCount": len(pulls)}
		case "PullRequestByNumber":
			repository["pullRequest"] = pulls[0]
		case "PullRequestProjectItems":
			data = object{"repository": object{}}
		case "PullRequestCreate":
			pulls = append(pulls, object{
				"id": "P", "number": 8, "url": "http://github.localhost/acme/calc/pull/8", "state": "OPEN", "isCrossRepository": false, "title": input.Get("title").Str,
				"body": input.Get("body").Str, "isDraft": input.Get("draft").Bool(), "headRefName": input.Get("headRefName").Str, "baseRefName": input.Get("baseRefName").Str,
			})
			data = object{"createPullRequest": object{"pullRequest": pulls[0]}}
		case "PullRequestUpdate":
			pulls[0]["body"], data = input.Get("body").Str, object{}
		case "PullRequestReadyForReview", "ConvertPullRequestToDraft":
			pulls[0]["isDraft"], data = operation == "ConvertPullRequestToDraft", object{}
		default:
			if !regexp.MustCompile(`__type\(`).MatchString(query) {
				http.Error(w, fmt.Sprintf("unknown request %s %s", r.URL.Path, request), http.StatusBadRequest)
				return
			}
			data = object{}
		}
		saved, _ := json.Marshal(pulls)
		_ = os.WriteFile(work+"/pull.json", saved, 0o600)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{"data": data})
	}))
	ts.Defer(server.Close)
	// gh speaks plain HTTP to this one host name, and so can be led to the server as to a proxy.
	for name, value := range map[string]string{"GH_HOST": "github.localhost", "GH_REPO": "github.localhost/acme/calc", "GH_TOKEN": "dummy", "HTTP_PROXY": server.URL, "NO_PROXY": "", "no_proxy": "", "GH_NO_UPDATE_NOTIFIER": "1"} {
		ts.Setenv(name, value)
	}
	for _, args := range [][]string{
		{"clone", "-q", "--bare", ".", work + "/remote.git"}, {"remote", "add", "origin", work + "/remote.git"}, {"remote", "add", "github", "http://github.localhost/acme/calc.git"},
	} {
		ts.Check(ts.Exec("git", args...))
	}
}
