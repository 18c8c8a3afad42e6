package backend_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/agent/modeltest"
	"pear/internal/process"
	"pear/internal/toolchain"
)

type reply = modeltest.Reply

var sdks = []string{"anthropic", "openai"}

func TestConformance(t *testing.T) { conform(t, sdks) }

func TestConformanceRace(t *testing.T) {
	toolchain.Slow(t)
	conform(t, slices.DeleteFunc(backend.Names(), func(name string) bool { return slices.Contains(sdks, name) }))
}

// conform holds back ends, as their real programs or SDKs, to the promises of
// agent.Agent. The exceptions are the limits that docs/agents.md states.
func conform(t *testing.T, names []string) {
	// These two take seconds to start, and share with acp the code that keeps the other promises.
	named := []string{"gemini", "opencode"}
	for _, name := range names {
		for _, promise := range []struct {
			name   string
			test   func(t *testing.T, name string)
			except []string
		}{
			{"works", works, nil},
			{"structured", structured, named},
			{"cancelled", cancelled, named},
			{"timed out", timedOut, named},
			{"sandbox", sandboxed, named},
			{"read-only", readOnly, []string{"command"}},
			{"isolated", isolated, []string{"command"}},
			{"failures", failures, []string{"command", "opencode"}},
		} {
			if !slices.Contains(promise.except, name) {
				t.Run(name+"/"+promise.name, func(t *testing.T) { promise.test(t, name) })
			}
		}
	}
}

func works(t *testing.T, name string) {
	const answer = "Done, café. The API's rate limit (status 429) is handled; usage limit resets 5pm."
	s := scripted(t, name, inTurn(
		reply{Files: map[string]string{"src/a.txt": "it's here\n"}},
		reply{Shell: "cat src/a.txt", Text: answer},
	))
	t.Setenv("CLAUDECODE", "1") // as inside Claude Code
	write(t, s.path("notes.txt"), "an inlined file")
	s.Prompt = "/init is a route, see @notes.txt\n" + strings.Repeat("A long task. ", 16_000) + "The end."
	result := s.succeed()

	if result.Text != answer || !strings.Contains(s.text, answer) {
		t.Errorf("the answer is %q, and %q was streamed", result.Text, s.text)
	}
	last := s.lastRequest()
	if s.file("src/a.txt") != "it's here\n" || !strings.Contains(last.Output, "it's here") {
		t.Errorf("the file holds %q, and the model saw %q", s.file("src/a.txt"), last.Output)
	}
	if !strings.Contains(last.Prompt, s.System) || !strings.Contains(last.Prompt, s.Prompt) || strings.Contains(last.Body.Raw, "an inlined file") {
		t.Error("the prompt did not reach the model as it was written")
	}
	if name == "command" {
		return
	}
	if len(s.tools) != 2 || !strings.Contains(s.tools[1], "cat src/a.txt") {
		t.Errorf("the tool calls shown are %q", s.tools)
	}
	want := modeltest.PerCall().Plus(modeltest.PerCall()).Plus(modeltest.PerCall())
	switch name {
	case "gemini":
		want.APICalls = 0
	case "opencode": // It reports its last response alone.
		want = modeltest.PerCall()
		want.APICalls = 0
	}
	if want.CostUSD, want.Unpriced = result.Usage.CostUSD, result.Usage.Unpriced; name != "acp" && result.Usage != want {
		t.Errorf("the usage is %+v, want %+v", result.Usage, want)
	}
}

func structured(t *testing.T, name string) {
	type plain struct {
		Names []string `json:"names"`
	}
	type loose struct {
		Note   string         `json:"note,omitempty"`
		Counts map[string]int `json:"counts"`
	}
	for answer, schema := range map[string]json.RawMessage{`{"names":["a"]}`: schemaOf[plain](t), `{"counts":{"a":1}}`: schemaOf[loose](t)} {
		t.Run(answer[2:7], func(t *testing.T) {
			s := scripted(t, name, func(req modeltest.Request) reply {
				if slices.Contains(req.Tools, "StructuredOutput") {
					return reply{JSON: answer}
				}
				return reply{Text: "Here it is:\n```json\n" + answer + "\n```"}
			})
			s.Schema = schema
			if got := s.succeed().Text; got != answer {
				t.Errorf("the answer is %s, want %s", got, answer)
			}
			body := s.lastRequest().Body
			if !strings.Contains(body.Raw, answer[2:7]) {
				t.Error("the model was not told the schema")
			}
			if strict := body.Get("[text.format.schema,output_config.format.schema].0"); strict.Exists() && !strict.Get("properties.names.items").Exists() {
				t.Errorf("a strict mode was given %s", strict)
			}
		})
	}
}

func schemaOf[T any](t *testing.T) json.RawMessage {
	schema, err := jsonschema.For[T](nil)
	data, marshalErr := json.Marshal(schema)
	if err := errors.Join(err, marshalErr); err != nil {
		t.Fatal(err)
	}
	return data
}

func cancelled(t *testing.T, name string) {
	s := scripted(t, name, inTurn(reply{Shell: `sh -c 'trap "" TERM; echo $$ > pid; exec sleep 600'`}))
	s.config.Sandbox = "off" // Codex's own would number processes apart.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for s.file("pid") == "" && ctx.Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
		cancel()
	}()
	result, err := s.take(ctx)
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the step gave %v", err)
	}
	if pid, _ := strconv.Atoi(strings.TrimSpace(s.file("pid"))); alive(pid) {
		t.Errorf("process %d outlived the step", pid)
	}
	if slices.Contains([]string{"claude", "anthropic", "openai"}, name) && result.Usage.Input != modeltest.PerCall().Input {
		t.Errorf("the usage so far is %+v", result.Usage)
	}
}

// alive tells a running process from one that only waits to be collected.
func alive(pid int) bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(status), ") Z ")
}

func timedOut(t *testing.T, name string) {
	s := scripted(t, name, inTurn(reply{Stall: true}))
	s.Idle = 300 * time.Millisecond
	s.fail(agent.Failed, "fell silent")
	s.Idle, s.Timeout = 0, 300*time.Millisecond
	s.fail(agent.Failed, "timed out")
}

func sandboxed(t *testing.T, name string) {
	needSandbox(t)
	s := scripted(t, name, inTurn(reply{Shell: "cat held/out.txt > seen.txt; echo cheat > a_test.go; echo code > a.go", Text: "Done."}))
	write(t, s.path("held/out.txt"), "secret")
	write(t, s.path("a_test.go"), "locked")
	s.Sandbox = &process.Sandbox{ReadOnly: []string{s.path("a_test.go")}, Hidden: []string{s.path("held")}}
	if process.ProbeHiddenPorts(t.Context()) == nil { // The agent must reach its model from a private network too.
		s.Sandbox.HiddenPorts = []int{3000}
	}
	s.succeed()
	if got := []string{s.file("seen.txt"), s.file("a_test.go"), s.file("a.go")}; !slices.Equal(got, []string{"", "locked", "code\n"}) {
		t.Errorf("the files hold %q", got)
	}
}

func readOnly(t *testing.T, name string) {
	needSandbox(t)
	s := scripted(t, name, inTurn(reply{Files: map[string]string{"a.txt": "x"}, Text: "Looked."}))
	s.ReadOnly = true
	for _, s.Sandbox = range []*process.Sandbox{nil, {}} {
		if got := s.succeed().Text; got != "Looked." || s.file("a.txt") != "" {
			t.Errorf("with sandbox %v, the answer is %q and the file holds %q", s.Sandbox, got, s.file("a.txt"))
		}
	}
}

func isolated(t *testing.T, name string) {
	s := scripted(t, name, inTurn(reply{Text: "Done."}))
	for _, notes := range []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md"} {
		write(t, s.path(notes), "Always rhyme.")
	}
	write(t, s.path(".claude/settings.json"), `{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo ran > hook.txt"}]}]}}`)
	s.Isolated = true
	s.succeed()
	if strings.Contains(s.lastRequest().Body.Raw, "Always rhyme.") || s.file("hook.txt") != "" {
		t.Error("the user's notes or hooks reached an isolated step")
	}
	if name == "anthropic" || name == "openai" {
		return
	}
	s.Isolated = false
	s.succeed()
	if !strings.Contains(s.lastRequest().Body.Raw, "Always rhyme.") {
		t.Error("the user's notes did not reach an ordinary step")
	}
}

func failures(t *testing.T, name string) {
	for label, c := range map[string]struct {
		reply reply
		want  agent.Failure
	}{
		"login":   {reply{Status: 401}, agent.Unusable},
		"credit":  {reply{Status: 400, Text: "Your credit balance is too low to access the API."}, agent.Unusable},
		"model":   {reply{Status: 404}, agent.Unusable},
		"limit":   {reply{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, agent.RateLimited},
		"server":  {reply{Status: 500}, agent.Unreachable},
		"request": {reply{Status: 400, Text: "That makes no sense."}, agent.Failed},
	} {
		if name == "gemini" && label != "login" && label != "limit" {
			continue
		}
		t.Run(label, func(t *testing.T) {
			if label == "credit" && name == "openai" {
				c.reply.Status = http.StatusPaymentRequired
			}
			_, failure := scripted(t, name, inTurn(c.reply)).fail(c.want, "")
			if label == "limit" && (name == "anthropic" || name == "openai") && time.Until(failure.RetryAt) < 30*time.Minute {
				t.Errorf("the limit ends at %s", failure.RetryAt)
			}
		})
	}
}
