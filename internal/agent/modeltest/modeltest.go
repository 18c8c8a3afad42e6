// Package modeltest is a scripted model on loopback, for tests that run real
// agents. It speaks Anthropic Messages, OpenAI Responses, Chat Completions and
// the Gemini API, and one script serves them all.
package modeltest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
)

// Request is what an agent sent the model.
type Request struct {
	Prompt string       // the system and user text, with what the agent adds of its own
	Turn   int          // 0 at the start of a step, and one more after each round of work
	Output string       // what the last tool call gave
	Model  string       // as sent
	Tools  []string     // the names of the tools on offer
	Body   gjson.Result // the whole request, in the protocol's own shape
}

// Reply is what the model does next. Work comes first: Files, then Shell, then
// Calls. If there is an answer too, it follows the work and ends the step;
// otherwise the script is asked again, for the next turn.
type Reply struct {
	Files map[string]string // contents by path, written through the agent's shell tool
	Shell string            // a script for the agent's shell tool
	Calls []Call            // calls of one back end's own tools

	Text string // the final answer
	JSON string // the final answer to a request with a schema

	Status   int         // an HTTP error to give instead, with Text as its message
	Header   http.Header // the error's headers
	SpendCap bool        // refuse as Codex's service does at a workspace's spend cap
	Stall    bool        // never answer
	Dropped  bool        // end the stream before the answer is complete
}

// Call is a tool call, with its input as JSON.
type Call struct{ Name, Input string }

// PerCall returns the tokens that each answer reports.
func PerCall() agent.Usage { return agent.Usage{Input: 100, Output: 20, CacheRead: 1000, APICalls: 1} }

// Server is a running scripted model.
type Server struct {
	URL string

	mu       sync.Mutex
	script   func(Request) Reply
	requests []Request
	after    map[string]sequel // by tool call id
	ids      int
}

// sequel is what follows a round of work.
type sequel struct {
	turn   int
	answer Reply
}

// Start serves a script until the test ends. The script is called for one request at a time.
func Start(t testing.TB, script func(Request) Reply) *Server {
	s := &Server{script: script, after: map[string]sequel{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.speak(writeMessage))
	mux.Handle("POST /v1/responses", s.speak(writeResponse))
	mux.Handle("POST /v1/chat/completions", s.speak(writeChat))
	mux.HandleFunc("POST /v1beta/models/", s.speakGemini)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"data": []object{{"id": "scripted"}}})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) speak(write func(events, message)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		req := readRequest(gjson.ParseBytes(body))
		if strings.HasSuffix(r.URL.Path, "/messages") && len(req.Tools) == 0 {
			writeAside(w, req)
			return
		}
		if status, complaint := objection(r.URL.Path, req); status != 0 {
			writeError(w, status, complaint)
			return
		}
		switch reply, answer := s.next(req); {
		case reply.Stall:
			<-r.Context().Done()
		case reply.SpendCap:
			w.Header().Set("X-Codex-Rate-Limit-Reached-Type", "workspace_member_usage_limit_reached")
			writeJSON(w, http.StatusTooManyRequests, object{"error": object{"type": "usage_limit_reached"}})
		case reply.Status != 0:
			maps.Copy(w.Header(), reply.Header)
			writeError(w, reply.Status, cmp.Or(reply.Text, http.StatusText(reply.Status)))
		default:
			write(openEvents(w), answer)
		}
	}
}

var callID = regexp.MustCompile(`call_scripted_\d+`)

func (s *Server) next(req Request) (Reply, message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var before sequel
	if ids := callID.FindAllString(req.Body.Raw, -1); len(ids) > 0 {
		before = s.after[ids[len(ids)-1]]
	}
	req.Turn = before.turn
	s.requests = append(s.requests, req)
	reply := before.answer
	if reply.Text == "" && reply.JSON == "" {
		reply = s.script(req)
	}

	answer := message{id: s.id("msg"), model: req.Model, dropped: reply.Dropped, encrypted: strings.Contains(req.Body.Get("include").Raw, "reasoning.encrypted_content")}
	calls, then := reply.work(req), sequel{req.Turn + 1, Reply{Text: reply.Text, JSON: reply.JSON}}
	if len(calls) == 0 && reply.JSON != "" && slices.Contains(req.Tools, "StructuredOutput") {
		calls, then.answer = []Call{{"StructuredOutput", reply.JSON}}, Reply{}
	}
	if len(calls) == 0 {
		answer.text = cmp.Or(reply.JSON, reply.Text, "Done.")
	}
	for _, call := range calls {
		id := s.id("call")
		answer.calls, s.after[id] = append(answer.calls, numberedCall{id, call}), then
	}
	return reply, answer
}

func (s *Server) id(kind string) string {
	s.ids++
	return fmt.Sprintf("%s_scripted_%d", kind, s.ids)
}

// work turns a reply's files and script into a call of whichever shell tool is on offer.
func (r Reply) work(req Request) []Call {
	var script strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		content := base64.StdEncoding.EncodeToString([]byte(r.Files[name]))
		fmt.Fprintf(&script, "mkdir -p %s && echo %s | base64 -d > %s\n", quote(path.Dir(name)), quote(content), quote(name))
	}
	script.WriteString(r.Shell)
	if script.Len() == 0 {
		return r.Calls
	}
	shell := Call{"shell", marshal(object{"command": script.String()})}
	for _, name := range []string{"Bash", "bash", "run_shell_command"} {
		if slices.Contains(req.Tools, name) {
			shell.Name = name
		}
	}
	if slices.Contains(req.Tools, "exec_command") {
		shell = Call{"exec_command", marshal(object{"cmd": script.String(), "yield_time_ms": 30_000})}
	}
	return append([]Call{shell}, r.Calls...)
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
