package backend_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pear/internal/agent"
	"pear/internal/agent/modeltest"
	"pear/internal/process"
)

func calling(name, input string) reply {
	return reply{Calls: []modeltest.Call{{Name: name, Input: input}}, Text: "Done."}
}

func TestTools(t *testing.T) {
	for _, c := range []struct{ tool, input, output, file, content string }{
		{"read", `{"path": "src/a.txt", "line": 2}`, "two\r\n", "", ""},
		{"read", `{"path": "long.txt"}`, "[the file goes on at line", "", ""},
		{"list", `{}`, "dangling\ngit\nlong.txt\nout\nsrc/a.txt\nsrc/a_test.go\n", "", ""},
		{"search", `{"pattern": "^(two|secret)$"}`, "src/a.txt:2: two\n", "", ""},
		{"write", `{"path": "new/b.txt", "content": "b"}`, "Written", "new/b.txt", "b"},
		{"edit", `{"path": "src/a.txt", "old": "one\ntwo", "new": "1\n2"}`, "Edited", "src/a.txt", "1\r\n2\r\n"},
		{"edit", `{"path": "src/a.txt", "old": "o", "new": "0"}`, "occurs 2 times", "src/a.txt", "one\r\ntwo\r\n"},
		{"write", `{"path": "src/a.txt"}`, `needs the string "content"`, "src/a.txt", "one\r\ntwo\r\n"},
		{"write", `{"path": "src/a.txt", "content": "cut`, "not valid JSON", "src/a.txt", "one\r\ntwo\r\n"},
		{"write", `{"path": "src/a_test.go", "content": "x"}`, "locked", "src/a_test.go", "test"},
		{"write", `{"path": "../b.txt", "content": "x"}`, "outside", "../b.txt", ""},
		{"write", `{"path": "out/b.txt", "content": "x"}`, "outside", "out/b.txt", ""},
		{"write", `{"path": ".git/config", "content": "x"}`, "off limits", ".git/config", "secret"},
		{"write", `{"path": "git/config", "content": "x"}`, "off limits", ".git/config", "secret"},
		{"write", `{"path": "dangling", "content": "x"}`, "Error", ".git/new", ""},
		{"read", `{"path": "held/a.txt"}`, "off limits", "", ""},
		{"paint", `{}`, "the tools are read,", "", ""},
	} {
		t.Run(c.tool, func(t *testing.T) {
			s := scripted(t, "openai", inTurn(calling(c.tool, c.input)))
			for name, content := range map[string]string{
				"src/a.txt": "one\r\ntwo\r\n", "src/a_test.go": "test", "long.txt": strings.Repeat("line\n", 20_000),
				".git/config": "secret", "held/a.txt": "secret", "node_modules/a.js": "secret",
			} {
				write(t, s.path(name), content)
			}
			for name, target := range map[string]string{"out": t.TempDir(), "git": ".git", "dangling": ".git/new"} {
				if err := os.Symlink(target, s.path(name)); err != nil {
					t.Fatal(err)
				}
			}
			s.Sandbox = &process.Sandbox{ReadOnly: []string{s.path("src/a_test.go")}, Hidden: []string{s.path("held")}}
			s.succeed()
			if output := s.lastRequest().Output; !strings.Contains(output, c.output) || strings.Contains(output, "secret") {
				t.Errorf("%s gave %.200q, want %q", c.input, output, c.output)
			}
			if c.file != "" && s.file(c.file) != c.content {
				t.Errorf("after %s, the file holds %q", c.input, s.file(c.file))
			}
		})
	}
}

func TestShellHasNoKeyAndBoundedOutput(t *testing.T) {
	s := scripted(t, "anthropic", inTurn(reply{Shell: `seq 1000000; echo "key=$ANTHROPIC_API_KEY."; exit 3`, Text: "Done."}))
	s.succeed()
	if output := s.lastRequest().Output; len(output) > 32<<10 || !strings.HasSuffix(output, "key=.\n\n[exit code 3]\n") {
		t.Errorf("the model saw %d bytes, ending in %q", len(output), output[len(output)-40:])
	}
}

func TestAnthropicCachesAndKeepsItsBudget(t *testing.T) {
	s := scripted(t, "anthropic", inTurn(reply{Shell: "true"}))
	s.Model, s.Effort, s.BudgetUSD = "opus", "low", 0.0015
	if result, _ := s.fail(agent.Failed, "budget"); result.Usage.APICalls != 2 {
		t.Errorf("the usage is %+v", result.Usage)
	}
	got := s.lastRequest().Body.Get("[model,output_config.effort,cache_control.type,system.0.cache_control.type]").Raw
	if got != `["claude-opus-5-5","low","ephemeral","ephemeral"]` {
		t.Errorf("the request has %s", got)
	}
}

func TestBrokenConnections(t *testing.T) {
	for _, name := range []string{"anthropic", "openai"} {
		t.Run(name+"/at the start", func(t *testing.T) {
			scripted(t, name, inTurn(reply{Dropped: true})).fail(agent.Unreachable, "in the middle")
		})
		t.Run(name+"/after work", func(t *testing.T) {
			replies := []reply{{Shell: "echo x >> count"}, {Dropped: true}, {Text: "Done."}}
			s := scripted(t, name, func(modeltest.Request) (next reply) {
				next, replies = replies[0], replies[1:]
				return next
			})
			_, failure := s.fail(agent.Unreachable, "in the middle")
			result, err := failure.Resume(t.Context(), s.Request)
			if err != nil || result.Text != "Done." || result.Usage.APICalls != 1 || s.lastRequest().Turn != 1 || s.file("count") != "x\n" {
				t.Errorf("got %+v, %v, with the file %q", result, err, s.file("count"))
			}
		})
	}
}

// TestHostedModels runs steps of several turns against what each service demands.
func TestHostedModels(t *testing.T) {
	for _, model := range []string{"gpt-6.1-sol", "gemini-3-pro", "deepseek-reasoner", "anthropic/claude-sonnet-5-5"} {
		t.Run(model, func(t *testing.T) {
			s := scripted(t, "openai", inTurn(reply{Shell: "echo one > a.txt"}, reply{Shell: "cat a.txt", Text: "Done."}))
			s.Model = model
			result := s.succeed()
			if result.Text != "Done." || s.text != "Done." || !strings.Contains(s.lastRequest().Output, "one") || result.Usage.Tokens() != 3*modeltest.PerCall().Tokens() {
				t.Errorf("got %+v, with %q streamed, after the model saw %q", result, s.text, s.lastRequest().Output)
			}
		})
	}
}

func TestA429ThatNoWaitEnds(t *testing.T) {
	const tokens = "on tokens per min (TPM): Limit 30000, "
	scripted(t, "openai", inTurn(reply{Status: 429, Text: "Request too large " + tokens + "Requested 45000."})).fail(agent.Failed, "too large")
	scripted(t, "openai", inTurn(reply{Status: 429, Text: "Rate limit reached " + tokens + "Used 29000, Requested 4500."})).fail(agent.RateLimited, "reached")
	scripted(t, "anthropic", inTurn(reply{Status: 429, Header: http.Header{"X-Should-Retry": {"false"}}})).fail(agent.Unusable, "429")
}

func TestAServerThatCutsThePromptIsNoticed(t *testing.T) {
	for size, want := range map[int]int{4000: 0, 40_000: 1} { // The server counts 1,100 tokens.
		s := scripted(t, "openai", inTurn(reply{Shell: "true", Text: "Done."}))
		s.Prompt = strings.Repeat("word ", size/5)
		if s.succeed(); len(s.notices) != want || want > 0 && !strings.Contains(s.notices[0], "OLLAMA_CONTEXT_LENGTH") {
			t.Errorf("after %d bytes the notices are %q", size, s.notices)
		}
	}
}

func TestWeakModels(t *testing.T) {
	const call = `{"name": "write", "arguments": {"path": "a.txt", "content": "a"}}`
	for name, first := range map[string]string{"tagged call": "Sure.\n<tool_call>\n" + call + "\n</tool_call>", "fenced call": "```json\n" + call + "\n```"} {
		t.Run(name, func(t *testing.T) {
			s := scripted(t, "openai", func(req modeltest.Request) reply {
				if req.Output == "" {
					return reply{Text: first}
				}
				return reply{Text: "Done."}
			})
			if got := s.succeed().Text; got != "Done." || s.file("a.txt") != "a" {
				t.Errorf("answer %q, file %q", got, s.file("a.txt"))
			}
		})
	}
	t.Run("cannot stop", func(t *testing.T) {
		if usage := scripted(t, "openai", inTurn(reply{Files: map[string]string{"a.txt": "a"}})).succeed().Usage; usage.APICalls != 4 {
			t.Errorf("the usage is %+v", usage)
		}
	})
	t.Run("no tools, key, model or path", func(t *testing.T) {
		s := scripted(t, "openai", func(req modeltest.Request) reply {
			if len(req.Tools) > 0 {
				return reply{Status: 400, Text: "tiny does not support tools"}
			}
			return reply{Text: req.Model}
		})
		t.Setenv("OPENAI_API_KEY", "")
		s.config.BaseURL, s.Model = s.model.URL, agent.Cheap
		if got := s.succeed().Text; got != "scripted" || !strings.Contains(s.lastRequest().Prompt, "You have no tools") {
			t.Errorf("the model was %q, and the prompt %q", got, s.lastRequest().Prompt)
		}
	})
	t.Run("a grammar on the second try", func(t *testing.T) {
		for _, insist := range []bool{false, true} {
			s := scripted(t, "openai", inTurn(reply{Text: "{}"}))
			s.Schema, s.Insist = []byte(`{"type":"object"}`), insist
			s.succeed()
			if sent := s.lastRequest(); sent.Body.Get("response_format").Exists() != insist || (len(sent.Tools) == 0) != insist {
				t.Errorf("insisting is %v, and the request %s", insist, sent.Body)
			}
		}
	})
	t.Run("tools dropped in silence", func(t *testing.T) {
		s := scripted(t, "openai", inTurn(reply{Text: "Done."}))
		if s.succeed(); !strings.Contains(s.lastRequest().Prompt, "fenced code block") {
			t.Errorf("the prompt was %q", s.lastRequest().Prompt)
		}
	})
	t.Run("absolute path", func(t *testing.T) {
		var dir string
		s := scripted(t, "openai", func(modeltest.Request) reply {
			return calling("write", `{"path": "`+filepath.Join(dir, "a.txt")+`", "content": "a"}`)
		})
		dir = s.Dir
		if s.succeed(); s.file("a.txt") != "a" || s.tools[0] != "write a.txt" {
			t.Errorf("file %q, calls %q", s.file("a.txt"), s.tools)
		}
	})
}
