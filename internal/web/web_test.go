package web

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pear/internal/agent"
	"pear/internal/eval"
	"pear/internal/event"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/toolchain"
	"pear/internal/workspace"
)

// site is a board on an empty repository. Its pear program records its
// arguments, and fails as a command does that cannot start.
type site struct {
	*Board
	t *testing.T
}

const failingPear = `#!/bin/sh
printf '%s\n' "$@" > arguments
echo '{"error": "there is no agent", "hint": "Install one."}'
exit 4
`

func newSite(t *testing.T) site {
	ws := must(workspace.Init(t.Context(), t.TempDir()))
	s := must(store.Open(t.Context(), ws.StateDir(), text.Redactor{}))
	program := filepath.Join(t.TempDir(), "pear")
	check(os.WriteFile(program, []byte(failingPear), 0o755))
	b := must(Listen(t.Context(), ws, s, 0, program))
	served := make(chan error)
	go func() { served <- b.Serve(t.Context()) }()
	t.Cleanup(func() {
		check(<-served)
		check(s.Close())
	})
	return site{b, t}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// request is a GET, or with a form a POST.
func (s site) request(link string, form url.Values) *http.Request {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	r := must(http.NewRequestWithContext(s.t.Context(), method, "http://"+s.listener.Addr().String()+link, strings.NewReader(form.Encode())))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

// expect demands a status and some words of the response, and returns its body.
func (s site) expect(r *http.Request, status int, words ...string) string {
	s.t.Helper()
	response, err := http.DefaultClient.Do(r)
	check(err)
	defer response.Body.Close()
	body := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != status || response.Header.Get("Content-Security-Policy") != policy {
		s.t.Fatalf("%s %s: status %d, want %d\n%v\n%s", r.Method, r.URL.Path, response.StatusCode, status, response.Header, body)
	}
	for _, word := range words {
		if !strings.Contains(body, word) {
			s.t.Errorf("%s %s lacks %q:\n%s", r.Method, r.URL.Path, word, body)
		}
	}
	return body
}

// stoppedAt stores a run that has stopped at a gate, and returns the link that answers it.
func (s site) stoppedAt(gate event.Gate) string {
	ctx := s.t.Context()
	run := store.Run{ID: "k3f9", Workflow: "plan", Title: gate.Question, Root: s.ws.Root, Status: store.Waiting}
	check(s.store.Create(ctx, run, store.Checkpoint{}))
	check(s.store.Update(ctx, run))
	return s.link("runs", run.ID, "gates", must(s.store.OpenGate(ctx, run.ID, gate)).ID)
}

func (s site) arguments() string {
	data, _ := os.ReadFile(s.ws.Abs("arguments"))
	return string(data)
}

func TestOnlyTheBoardsOwnPagesGetIn(t *testing.T) {
	s := newSite(t)
	own := s.listener.Addr().String()
	for name, c := range map[string]struct{ link, host, origin string }{
		"no token":             {"/stories", own, ""},
		"a wrong token":        {"/stories?token=guess", own, ""},
		"a foreign host":       {s.link("stories"), "example.com", ""},
		"a host that is alike": {s.link("stories"), "127.0.0.1.example.com", ""},
		"a foreign origin":     {s.link("stories"), own, "https://example.com"},
		"another local port":   {s.link("stories"), own, "http://127.0.0.1:1"},
		"a sandboxed frame":    {s.link("stories"), own, "null"},
	} {
		for _, form := range []url.Values{nil, {"title": {name}}} {
			r := s.request(c.link, form)
			r.Host = c.host
			r.Header.Set("Origin", c.origin)
			if body := s.expect(r, http.StatusForbidden); strings.Contains(body, s.token) {
				t.Errorf("%s is told the token", name)
			}
		}
	}
	if stories := must(s.store.Stories(t.Context())); len(stories) > 0 {
		t.Errorf("a refused request added %v", stories)
	}
	r := s.request(s.link("stories"), url.Values{"title": {"Gift cards"}})
	r.Header.Set("Origin", "http://"+own)
	s.expect(r, http.StatusOK, "Gift cards")
}

func TestTextStaysTextOnEveryPage(t *testing.T) {
	const markup = "<script>alert(1)</script>\"> `<img src=x>`"
	s, ctx := newSite(t), t.Context()
	s.expect(s.request(s.link("stories"), url.Values{"title": {markup}, "description": {markup}, "criteria": {markup}}), http.StatusOK)
	s.expect(s.request(s.link("sprints"), url.Values{}), http.StatusOK)
	s.stoppedAt(event.Gate{Question: markup, Choices: []event.Choice{{Name: "answer", Help: markup, Asks: markup, Suggestions: []string{markup}}}})
	ruling := &event.Ruling{Verdict: "rejected", Findings: []string{markup}, Turned: []string{markup}, Passed: 1}
	check(s.store.AddStep(ctx, "k3f9", store.Step{N: 1, Role: markup, Task: markup, Notes: markup, Ruling: ruling, Usage: agent.Usage{Input: 1200}}))
	log := must(s.store.Log("k3f9"))
	defer log.Close()
	for _, kind := range []event.Kind{event.Heading, event.Step, event.Text, event.Tool, event.Warning, event.Markdown, event.Diff, event.Progress} {
		log.Show(event.Event{Kind: kind, Title: markup, Text: markup, Items: []event.Item{{Title: markup}}})
	}
	for _, path := range [][]any{{}, {"stories", 1}, {"sprints", 1}, {"runs"}, {"runs", "k3f9"}, {"runs", "k3f9", "activity"}, {"runs", "k3f9", "steps", 1}} {
		if body := s.expect(s.request(s.link(path...), nil), http.StatusOK, "&lt;script&gt;"); strings.Contains(body, "<script>") || strings.Contains(body, "<img src=x") {
			t.Errorf("%v obeys its text:\n%s", path, body)
		}
	}
}

func TestAStoryCompletedByHandSaysSo(t *testing.T) {
	s := newSite(t)
	for _, title := range []string{"Gift cards", "Euros"} {
		s.expect(s.request(s.link("stories"), url.Values{"title": {title}}), http.StatusOK)
	}
	s.expect(s.request(s.link("sprints"), url.Values{"story": {"1"}}), http.StatusOK, "0 of 1 done")
	s.expect(s.request(s.link("stories", 1, "complete"), url.Values{}), http.StatusOK, "1 of 1 done", "By hand")
	s.expect(s.request(s.link("stories", 1), nil), http.StatusOK, "not by the referee")
	s.expect(s.request(s.link("stories", 1, "remove"), url.Values{}), http.StatusBadRequest, "Close the sprint first")
	if body := s.expect(s.request(s.link("stories", 2, "remove"), url.Values{}), http.StatusOK); strings.Contains(body, "Euros") {
		t.Error("a removed story is still on the board")
	}
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	s := newSite(t)
	for link, words := range map[string]string{
		s.link("nowhere"): "no page /nowhere", s.link("runs", "zzzz"): "no run", s.link("stories", 7): "no story 7", s.link("sprints", "x"): "not an id",
	} {
		s.expect(s.request(link, nil), http.StatusNotFound, words)
	}
	for _, c := range []struct {
		path  []any
		form  url.Values
		words string
	}{
		{[]any{"stories"}, url.Values{"title": {" "}}, "title is empty"},
		{[]any{"stories"}, url.Values{"title": {strings.Repeat("x", text.MaxFile)}}, "16 MiB"},
		{[]any{"stories", "import"}, url.Values{}, "Choose its file"},
		{[]any{"sprints"}, url.Values{}, "no pending story"},
		{[]any{"sprints", "active"}, url.Values{"goal": {"--help"}}, "is not one of"},
		{[]any{"runs"}, url.Values{"command": {"undo"}, "text": {"x"}}, "needs a workflow"},
		{[]any{"runs"}, url.Values{"command": {"new"}, "text": {strings.Repeat("x", maxArgument+1)}}, "longer than 100 KiB"},
		{[]any{"runs", "zzzz", "stop"}, url.Values{}, "not driving"},
	} {
		s.expect(s.request(s.link(c.path...), c.form), http.StatusBadRequest, c.words)
	}
	if s.arguments() != "" {
		t.Errorf("a bad request started pear %s", s.arguments())
	}
}

func TestWordsAreNeverFlagsAndAFailureToStartIsShown(t *testing.T) {
	s := newSite(t)
	s.expect(s.request(s.link("runs"), url.Values{"command": {"plan"}, "text": {"--yes; $(id)"}}), http.StatusBadRequest, "there is no agent", "Install one.")
	if got := s.arguments(); got != "plan\n--json\n--\n--yes; $(id)\n" {
		t.Errorf("pear was started with %q", got)
	}
}

func TestAnEditIsSavedOnlyOverWhatWasShown(t *testing.T) {
	s := newSite(t)
	file, shown := s.ws.Abs("PLAN.md"), []byte("# Plan\r\n- [ ] One\r\n")
	check(os.WriteFile(file, shown, 0o600))
	link := s.stoppedAt(event.Gate{Question: "Approve?", File: file, Choices: []event.Choice{{Name: "edit", Edit: true}}})
	s.expect(s.request(s.link(), nil), http.StatusOK, "- [ ] One", event.FileVersion(shown))

	form := url.Values{"choice": {"edit"}, "version": {event.FileVersion([]byte("older"))}, "contents": {"# Plan\n- [ ] Two\n"}}
	s.expect(s.request(link, form), http.StatusBadRequest, "has changed since")
	if got := must(os.ReadFile(file)); string(got) != string(shown) || s.arguments() != "" {
		t.Fatalf("a stale edit wrote %q, and started %q", got, s.arguments())
	}

	form.Set("version", event.FileVersion(shown))
	s.expect(s.request(link, form), http.StatusOK, "Your answer is stored", "there is no agent")
	if got := must(os.ReadFile(file)); string(got) != "# Plan\r\n- [ ] Two\r\n" || must(os.Stat(file)).Mode() != 0o600 {
		t.Errorf("the file is %q, or has lost its mode", got)
	}
	if got := s.arguments(); got != "resume\n--json\n--\nk3f9\n" {
		t.Errorf("pear was started with %q", got)
	}
	s.expect(s.request(s.link("runs", "k3f9"), nil), http.StatusOK, ">Resume<", "has its answer")
}

func TestAnOldPageCannotAnswerTheNextGate(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	gate := event.Gate{Question: "Approve?", Choices: []event.Choice{{Name: "approve"}}}
	link := s.stoppedAt(gate)
	check(s.store.Answer(ctx, *must(s.store.Waiting(ctx, "k3f9")), event.Answer{Choice: "approve"}, "a terminal"))
	must(s.store.OpenGate(ctx, "k3f9", gate))
	s.expect(s.request(link, url.Values{"choice": {"approve"}}), http.StatusBadRequest, "answered already")
	if must(s.store.Waiting(ctx, "k3f9")) == nil {
		t.Error("the second gate took the answer to the first")
	}
}

func TestAPageFollowsTheStore(t *testing.T) {
	s := newSite(t)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	r := s.request(s.link(), nil).WithContext(ctx)
	r.Header.Set("Accept", "text/event-stream")
	response, err := http.DefaultClient.Do(r)
	check(err)
	defer response.Body.Close()
	stream := bufio.NewReader(response.Body)
	for i := range 3 {
		title := fmt.Sprint("Story number ", i)
		check(s.store.AddStories(ctx, []store.Story{{Title: title, Status: store.Pending}}))
		for !strings.Contains(must(stream.ReadString('\n')), title) {
			t.Log("an earlier version of the page")
		}
	}
}

func TestEvalsAreDrawnAndCompared(t *testing.T) {
	s := newSite(t)
	s.expect(s.request(s.link("evals"), nil), http.StatusOK, "No eval has been run")
	for id, passes := range map[string]int{"weak": 1, "strong": 10, "empty": -1} {
		batch := eval.Batch{Header: eval.Header{ID: id, Label: "<" + id + ">", Trials: 10}, Status: store.Done}
		for n := 1; n <= 10 && passes >= 0; n++ {
			result := eval.Result{Name: "fizzbuzz", Trial: n, Outcome: eval.Failed, ClaimedDone: true, Usage: agent.Usage{Input: 500, CostUSD: 0.25}}
			if n <= passes {
				result.Outcome, result.Passed = eval.Passed, true
			}
			batch.Results = append(batch.Results, result)
		}
		check(batch.Save(t.Context(), s.store))
	}
	s.expect(s.request(s.link("evals"), nil), http.StatusOK, "&lt;weak&gt;", "95% interval: 2% to 40%", "$2.50", "not scored")
	s.expect(s.request(s.link("evals", "weak"), nil), http.StatusOK, "Falsely done: 9", "Input: 5k", "pass@2\nAt least one of k trials passes: 20%")
	s.expect(s.request(s.link("evals", "empty"), nil), http.StatusOK, "No trial has ended")
	s.expect(s.request(s.link("evals", "compare")+"&a=weak&b=strong", nil), http.StatusOK, "B is better by 90.0 points")
	s.expect(s.request(s.link("evals", "compare")+"&a=weak&b=empty", nil), http.StatusNotFound, "no eval in common")
}

func TestTheScriptIsWellTypedSlow(t *testing.T) {
	toolchain.Slow(t)
	toolchain.Need(t, "node")
	if out, err := exec.CommandContext(t.Context(), toolchain.Pinned(t, ".bin/tsc"), "--project", ".").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
