package backend_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/agent/modeltest"
	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/toolchain"
)

const (
	seventyMB    = `head -c 70000000 /dev/zero | tr '\0' x` + "\n"
	claudeResult = `echo '{"subtype":"success","is_error":false,"result":"Done.","type":"result"}'` + "\n"
	codexResult  = `echo '{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}'; echo '{"type":"turn.completed"}'` + "\n"
	// acpOpening answers initialize and session/new, and leaves the prompt to be answered.
	acpOpening = `answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$(printf %s "$line" | sed 's/.*"id":\([0-9]*\).*/\1/')" "$1"; }
read -r line; answer '{"protocolVersion":1}'; read -r line; answer '{"sessionId":"s"}'; read -r line
`
)

func TestALineOf70MBSlow(t *testing.T) {
	toolchain.Slow(t)
	for name, script := range map[string]string{
		"command": seventyMB + `printf '\nDISPUTE: no\n'`,
		"claude": `printf '{"type":"user","content":"'; ` + seventyMB + `echo '"}'
			printf '{"type":"result","result":"'; ` + seventyMB + `printf '%s' '\nDISPUTE: no"}'`,
		"codex": `printf '{"type":"item.completed","item":{"type":"agent_message","text":"'; ` + seventyMB + `printf '%s\n' '\nDISPUTE: no"}}' '{"type":"turn.completed"}'`,
		"acp": acpOpening + `printf '{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"text":"'; ` +
			seventyMB + `printf '%s\n' '\nDISPUTE: no"}}}}'; answer '{"stopReason":"end_turn"}'`,
	} {
		t.Run(name, func(t *testing.T) {
			s := standIn(t, name, script)
			got := s.succeed().Text
			if !strings.HasSuffix(got, "\nDISPUTE: no") || !strings.Contains(got, "left out") || len(got)+len(s.text) > 4<<20 {
				t.Errorf("%d bytes were shown, and the answer of %d ends in %q", len(s.text), len(got), got[max(0, len(got)-40):])
			}
		})
	}
}

func TestAliveAfterItsResult(t *testing.T) {
	for name, script := range map[string]string{
		"claude":  "echo 'a warning'\n" + claudeResult + "sleep 600",
		"codex":   codexResult + "sleep 600",
		"command": "echo Done.; sleep 600 &",
	} {
		t.Run(name, func(t *testing.T) {
			s := standIn(t, name, script)
			s.Timeout = 0
			if got := s.succeed().Text; got != "Done." {
				t.Errorf("the answer is %q", got)
			}
		})
	}
}

func TestAProgramThatFails(t *testing.T) {
	for _, name := range []string{"command", "claude", "codex", "acp"} {
		t.Run(name, func(t *testing.T) {
			standIn(t, name, "echo 'out of luck' >&2; exit 3").fail(agent.Failed, "code 3: out of luck")
			standIn(t, name, "no-such-helper").fail(agent.Unusable, "no-such-helper")
		})
	}
	standIn(t, "claude", "echo All done.").fail(agent.Failed, "without a result")
	standIn(t, "acp", "echo Usage: agent").fail(agent.Unusable, "without answering")
}

func TestCommandContract(t *testing.T) {
	s := standIn(t, "command", `cat > prompt; cp "$PEAR_SCHEMA" schema; echo "$PEAR_ROLE|$PEAR_TASK|$PEAR_STEP_MODEL|$CLAUDECODE" > env; echo 'It is {"a": 1}.'`)
	t.Setenv("CLAUDECODE", "1")
	s.Model, s.Schema, s.Task = "small", json.RawMessage(`{"type":"object"}`), "Add $(totals)"
	got := strings.Join([]string{s.succeed().Text, s.file("prompt"), s.file("schema"), s.file("env")}, "\n")
	if want := "{\"a\": 1}\nYou are the implementer.\n\nAdd totals.\n\nYour final message must be one JSON document that fits this schema, and nothing else:\n\n" +
		"```json\n{\"type\":\"object\"}\n```\n\n{\"type\":\"object\"}\nimplementer|Add $(totals)|small|\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	s.Task = strings.Repeat("é", 200_000)
	s.succeed()
}

func TestRelativeProgramInAnotherFolder(t *testing.T) {
	root := filepath.Join(t.TempDir(), "it's mine")
	for _, name := range []string{"agent.sh", "my tools/agent.sh"} {
		write(t, filepath.Join(root, name), "#!/bin/sh\necho \"$@\" > here")
	}
	for _, line := range []string{"./agent.sh agent.sh", "sh -e agent.sh agent.sh", `A="b c" exec "my tools/agent.sh" agent.sh`} {
		a, err := backend.New(config.Agent{Command: line}, root)
		if err != nil {
			t.Fatal(err)
		}
		s := newStep(t, config.Agent{})
		if _, err := a.Step(t.Context(), s.Request); err != nil || s.file("here") != "agent.sh\n" {
			t.Errorf("%s: error %v, and the step's folder holds %q", line, err, s.file("here"))
		}
	}
}

func TestClaudeDeniesEveryToolSlow(t *testing.T) {
	toolchain.Slow(t)
	s := scripted(t, "claude", inTurn(reply{Shell: "touch a.txt", Text: "Done."}))
	write(t, s.path(".claude/settings.json"), `{"permissions": {"deny": ["Bash(touch:*)"]}}`)
	s.fail(agent.Unusable, "denied every tool call: Bash")
}

func TestClaudeEditsOrdinaryFilesAndKeepsToTheUsersRulesSlow(t *testing.T) {
	toolchain.Slow(t)
	files := map[string]bool{
		".npmrc": true, ".pre-commit-config.yaml": true, ".cargo/config.toml": true,
		"denied.txt": false, "asked.txt": false, ".claude/settings.local.json": false, ".git/config": false, "../.npmrc": false,
	}
	var s *step
	s = scripted(t, "claude", func(modeltest.Request) (writes reply) {
		for name := range files {
			writes.Calls = append(writes.Calls, modeltest.Call{Name: "Write", Input: `{"file_path": "` + s.path(name) + `", "content": "{}"}`})
		}
		writes.Text = "Done."
		return writes
	})
	write(t, s.path(".claude/settings.json"), `{"permissions": {"deny": ["Edit(denied.txt)"], "ask": ["Edit(asked.txt)"]}}`)
	if s.succeed().Denied == nil {
		t.Error("the result names no denial")
	}
	for name, allowed := range files {
		if written := s.file(name) != ""; written != allowed {
			t.Errorf("%s was written: %v", name, written)
		}
	}
}

func TestClaudeKeepsItsLoginInAnIsolatedStepSlow(t *testing.T) {
	toolchain.Slow(t)
	s := scripted(t, "claude", inTurn(reply{Shell: `echo "[$MINE]"`, Text: "Done."}))
	write(t, filepath.Join(os.Getenv("HOME"), ".claude/settings.json"), `{"apiKeyHelper": "echo dummy", "env": {"MINE": "1"}}`)
	os.Unsetenv("ANTHROPIC_API_KEY")
	s.Isolated = true
	if s.succeed(); !strings.Contains(s.lastRequest().Output, "[]") {
		t.Errorf("the shell printed %q", s.lastRequest().Output)
	}
}

func TestClaudesOwnSandboxWorksOrIsReportedSlow(t *testing.T) {
	toolchain.Slow(t)
	needSandbox(t)
	toolchain.Need(t, "socat")
	s := scripted(t, "claude", inTurn(reply{Shell: "echo a > a.txt", Text: "Done."}))
	write(t, s.path(".claude/settings.json"), `{"sandbox": {"enabled": true}}`)
	s.Sandbox = &process.Sandbox{}
	result := s.succeed()
	if reported := result.Denied != nil && len(s.notices) == 1; reported == (s.file("a.txt") != "") {
		t.Errorf("the notices are %q, and the model saw %q", s.notices, s.lastRequest().Output)
	}
	t.Log(s.notices)
}

func TestCodexsOwnSandboxLetsCachesBeWrittenSlow(t *testing.T) {
	toolchain.Slow(t)
	needSandbox(t)
	s := scripted(t, "codex", inTurn(reply{Shell: `echo a > "$GOCACHE/a"; echo b > "$GOCACHE/../b"`, Text: "Done."}))
	s.config.Command += " -c sandbox_workspace_write.exclude_slash_tmp=true" // The test's folders are all there.
	outside := t.TempDir()
	write(t, filepath.Join(outside, "cache/README"), "")
	t.Setenv("GOCACHE", filepath.Join(outside, "cache"))
	s.succeed()
	_, noCache := os.Stat(filepath.Join(outside, "cache/a"))
	if _, noOther := os.Stat(filepath.Join(outside, "b")); noCache != nil || noOther == nil {
		t.Errorf("the cache: %v; the file beside it: %v; the model saw %q", noCache, noOther, s.lastRequest().Output)
	}
}

func TestClaudeUsageLimit(t *testing.T) {
	const limit = `echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":2000000000}}'` + "\n"
	_, failure := standIn(t, "claude", limit+`echo '{"type":"assistant","error":"rate_limit"}'
		echo '{"type":"result","subtype":"success","is_error":true,"result":"Time for a break"}'; exit 1`).fail(agent.RateLimited, "break")
	if !failure.RetryAt.Equal(time.Unix(2000000000, 0)) {
		t.Errorf("the limit ends at %s", failure.RetryAt)
	}
	standIn(t, "claude", limit+claudeResult).succeed() // Extra usage paid for it.
}

func TestClaudeTuningAndBudgetSlow(t *testing.T) {
	toolchain.Slow(t)
	s := scripted(t, "claude", inTurn(reply{Shell: "true"}))
	s.Model, s.Effort, s.MaxTokens, s.BudgetUSD = agent.Strong, "low", 5000, 0.001
	s.fail(agent.Failed, "budget")
	if got := s.lastRequest().Body.Get("[model,output_config.effort,max_tokens]").Raw; got != `["claude-opus-5-6","low",5000]` {
		t.Errorf("the request has %s", got)
	}
}

func TestPricesAreClaudeCodesSlow(t *testing.T) {
	toolchain.Slow(t)
	s := scripted(t, "claude", inTurn(reply{Text: "Done."}))
	for _, s.Model = range []string{"", "claude-opus-5-5", "sonnet", "haiku"} {
		want := s.succeed().Usage.CostUSD
		if got := agent.Priced(modeltest.PerCall(), s.lastRequest().Model).CostUSD; got == 0 || math.Abs(got-want) > 1e-9 {
			t.Errorf("%s costs %g, and Claude Code says %g", s.lastRequest().Model, got, want)
		}
	}
}
