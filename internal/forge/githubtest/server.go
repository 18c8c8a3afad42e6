// Package githubtest is enough of GitHub for the real gh to talk to on loopback. It holds
// acme/calc in files of one folder, which a test or a person may read and write:
//
//	remote.git       the repository
//	issue.md         the text of issue 7; issue-title and issue-state change the rest
//	pull.json        the pull requests, from number 8
//	comments.json    every comment and review, with ids from 1
//	resolved         the ids of the comments whose threads are resolved
//	protected        the names of protected branches
//	ci/NAME          a check: a shell script that runs in a copy of each commit
//	page-size        the length of a page, if not 100
//	limited          part of a path, whose next call meets a rate limit
//	requests.log     each call, and TOO EARLY if it did not wait for that limit
//
// A token is its owner's login. All have write access, but for "stranger" and for "reader", a member who has none.
package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

type object = map[string]any

const page = "http://github.localhost/acme/calc"

// Server answers as GitHub does, and as a proxy for it.
type Server struct {
	dir    string
	routes *http.ServeMux

	mu           sync.Mutex
	pulls, said  []object
	jobs         []*job
	limitedUntil time.Time
}

// New returns a server of a folder.
func New(dir string) *Server {
	g := &Server{dir: dir, routes: http.NewServeMux()}
	g.addRoutes()
	return g
}

func (g *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.log(r.Method + " " + r.URL.RequestURI())
	if g.limits(w, r) {
		return
	}
	for name, list := range map[string]*[]object{"pull.json": &g.pulls, "comments.json": &g.said} {
		*list = []object{}
		_ = json.Unmarshal([]byte(g.read(name)), list) // At first there is no file.
	}
	g.routes.ServeHTTP(w, r)
}

func (g *Server) limits(w http.ResponseWriter, r *http.Request) bool {
	if time.Now().Before(g.limitedUntil) {
		g.log("TOO EARLY")
	}
	if path := strings.TrimSpace(g.read("limited")); path == "" || !strings.Contains(r.URL.RequestURI(), path) {
		return false
	}
	_ = os.Remove(filepath.Join(g.dir, "limited"))
	g.limitedUntil = time.Now().Add(time.Second)
	w.Header().Set("Retry-After", "1")
	send(w, http.StatusForbidden, object{"message": "You have exceeded a secondary rate limit."})
	return true
}

// call is one request to a route.
type call struct {
	*http.Request
	input  gjson.Result
	header http.Header // of the response
}

func (c call) login() string { return strings.TrimPrefix(c.Header.Get("Authorization"), "token ") }

// handle adds a route. A nil answer is GitHub's "Not Found".
func (g *Server) handle(pattern string, answer func(call) any) {
	g.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		value := answer(call{r, gjson.ParseBytes(body), w.Header()})
		if r.Method != http.MethodGet {
			g.write("pull.json", g.pulls)
			g.write("comments.json", g.said)
		}
		if value != nil {
			send(w, http.StatusOK, value)
		} else {
			send(w, http.StatusNotFound, object{"message": "Not Found"})
		}
	})
}

func send(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

// paged returns the page that a call asks for, and links to the next.
func (g *Server) paged(c call, all []object) []object {
	number, _ := strconv.Atoi(cmp.Or(c.URL.Query().Get("page"), "1"))
	items, more := g.page(all, number)
	if more {
		query := c.URL.Query()
		query.Set("page", strconv.Itoa(number+1))
		c.header.Set("Link", fmt.Sprintf(`<http://api.github.localhost%s?%s>; rel="next"`, c.URL.Path, query.Encode()))
	}
	return items
}

func (g *Server) page(all []object, number int) (items []object, more bool) {
	size, _ := strconv.Atoi(cmp.Or(strings.TrimSpace(g.read("page-size")), "100"))
	end := min(number*size, len(all))
	return append([]object{}, all[min((number-1)*size, end):end]...), end < len(all)
}

func (g *Server) read(name string) string {
	contents, _ := os.ReadFile(filepath.Join(g.dir, name))
	return string(contents)
}

func (g *Server) write(name string, value any) {
	saved, _ := json.Marshal(value)
	_ = os.WriteFile(filepath.Join(g.dir, name), saved, 0o600)
}

func (g *Server) log(line string) {
	_ = os.WriteFile(filepath.Join(g.dir, "requests.log"), []byte(g.read("requests.log")+line+"\n"), 0o600)
}
