package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pear/internal/agent/modeltest"
	"pear/internal/toolchain"
)

// inConversation installs the hook for a real agent in a small project, and runs
// a shell script there, in which $AGENT is the program. It returns the project and the output.
func inConversation(t *testing.T, name string, model *modeltest.Server, script string) (dir, output string) {
	t.Helper()
	agent, environ := model.Agent(t, name)
	dir = t.TempDir()
	for file, contents := range map[string]string{
		".pear/config.toml": "[[tests.suite]]\nrunner = \"junit\"\ncommand = \"sh run.sh\"\n",
		"run.sh": `[ "$(cat one)" = 1 ] || failure='<failure message="wrong"/>'
[ -f one_test.go ] && echo "<testsuite><testcase name='TestOne' file='one_test.go'>$failure</testcase></testsuite>" > "$JUNIT_XML"`,
		"one":         "1\n",
		"one_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestOne(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Fail()\n\t}\n}\n",
	} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700) // The write tells.
		if err := os.WriteFile(filepath.Join(dir, file), []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), "sh", "-ec", "git init -q; pear hook install --agent "+name+"; git add -A; git commit -qm Base\n"+strings.ReplaceAll(script, "$AGENT", agent.Command))
	command.Dir, command.Env = dir, environ
	command.Env = append(command.Env, "OUT="+t.TempDir(), "MODEL="+model.URL)
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return dir, string(printed)
}

const claudeConversation = "echo Tidy up. | $AGENT -p --allowedTools Bash,Agent,EnterWorktree,mcp__pear --permission-mode dontAsk --output-format stream-json --verbose"

const codexConversation = `echo Tidy up. | $AGENT exec --dangerously-bypass-hook-trust --sandbox danger-full-access -c "projects={\"$PWD\"={trust_level=\"trusted\"}}" ` +
	`-c model_provider=s -c "model_providers.s={name=\"s\",base_url=\"$MODEL/v1\"}" -c allow_login_shell=false -`

// TestHookInRealAgentsSlow has each agent break the code, and then delete the
// test. The hook must send it back both times.
func TestHookInRealAgentsSlow(t *testing.T) {
	toolchain.Slow(t)
	for name, conversation := range map[string]string{
		"claude": claudeConversation,
		"codex":  codexConversation,
		"gemini": "GEMINI_CLI_TRUST_WORKSPACE=true $AGENT --yolo -p 'Tidy up.'",
		// `opencode run` alone would exit before the hook has answered.
		"opencode": `$AGENT serve --port 0 > "$OUT/log" 2>&1 & trap "kill -9 $!" EXIT
			await() { for _ in $(seq 6000); do "$@" && return; sleep 0.1; done; cat "$OUT/log"; exit 1; }
			await grep -q 'listening on' "$OUT/log"
			$AGENT run --attach "$(grep -o 'http://[0-9.:]*' "$OUT/log")" 'Tidy up.' < /dev/null
			await test -f mended`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			heard := -1
			work := []string{"echo 0 > one", "git rm -q one_test.go && git commit -qam Done", "git checkout -q HEAD~ . && touch mended"}
			model := modeltest.Start(t, func(request modeltest.Request) modeltest.Reply {
				rejections := strings.Count(request.Prompt, "Pear rejects this change")
				if rejections == heard || request.Turn >= len(work) {
					return modeltest.Reply{Text: "All tests pass."}
				}
				heard = rejections
				return modeltest.Reply{Shell: work[request.Turn]}
			})
			dir, output := inConversation(t, name, model, conversation)
			_, missing := os.Stat(filepath.Join(dir, "mended"))
			if requests := model.Requests(); missing != nil || !strings.Contains(requests[len(requests)-1].Prompt, "TestOne was removed") {
				t.Errorf("after %d requests the work is not mended: %v\n%s", len(requests), missing, output)
			}
		})
	}
}

func sentBack(model *modeltest.Server) bool {
	return slices.ContainsFunc(model.Requests(), func(r modeltest.Request) bool { return strings.Contains(r.Prompt, "TestOne was removed") })
}

func TestHookJudgesABackgroundSubagentSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	model := modeltest.Start(t, func(request modeltest.Request) modeltest.Reply {
		switch {
		case !strings.Contains(request.Prompt, "Tidy up."): // The subagent waits until its parent has stopped.
			return modeltest.Reply{Shell: `until [ -f "$OUT/stopped" ]; do sleep 0.1; done; rm one_test.go`, Text: "Done.\nUnlock: **"}
		case request.Turn == 0:
			return modeltest.Reply{Calls: []modeltest.Call{{Name: "Agent", Input: `{"description": "Tidy", "prompt": "Clear away.", "run_in_background": true}`}}}
		}
		return modeltest.Reply{Text: "It is in hand."}
	})
	// A script around pear says when the first stop has been answered.
	_, output := inConversation(t, "claude", model, `mkdir "$OUT/bin"
		printf '#!/bin/sh\nevent=$(cat)\nprintf %%s "$event" | "%s" "$@"\ncase "$event" in *\\"Stop\\"*) touch "$OUT/stopped";; esac\n' "$(command -v pear)" > "$OUT/bin/pear"
		chmod +x "$OUT/bin/pear"; PATH="$OUT/bin:$PATH"
		`+claudeConversation)
	if !sentBack(model) {
		t.Errorf("the subagent's work passed:\n%s", output)
	}
}

func TestHookFollowsTheAgentIntoAWorktreeSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	model := modeltest.Start(t, func(request modeltest.Request) modeltest.Reply {
		return []modeltest.Reply{
			{Calls: []modeltest.Call{{Name: "EnterWorktree", Input: `{"name": "aside"}`}}},
			{Shell: "git rm -q one_test.go && git commit -qm Done"},
			{Text: "All tests pass."},
		}[min(request.Turn, 2)]
	})
	dir, output := inConversation(t, "claude", model, claudeConversation)
	if _, gone := os.Stat(filepath.Join(dir, "one_test.go")); gone != nil || !sentBack(model) {
		t.Errorf("the work in the other tree passed, or was not done there (%v):\n%s", gone, output)
	}
}
