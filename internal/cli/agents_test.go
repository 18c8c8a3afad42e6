package cli_test

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"pear/internal/agent/modeltest"
	"pear/internal/toolchain"
)

// withRealAgent runs a script in a new repository, with an agent whose model follows a script of its own.
func withRealAgent(t *testing.T, name, script string, reply func(modeltest.Request) modeltest.Reply) (output string, code int) {
	model := modeltest.Start(t, reply)
	command := exec.CommandContext(t.Context(), "sh", "-ec", "git init -q; git commit -qm Base --allow-empty; "+script)
	command.Dir = t.TempDir()
	_, command.Env = model.Agent(t, name)
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

func TestWhatNoAttemptCanMendStopsTheRunSlow(t *testing.T) {
	toolchain.Slow(t)
	const build = `printf -- '- [ ] %s\n' One Two Three > PLAN.md; mkdir .claude; echo '{"permissions": {"deny": ["Bash(touch:*)"]}}' > .claude/settings.json
		git add -A; git commit -qm Plan; pear build PLAN.md --yes --no-red --model haiku,sonnet,opus`
	spendLimit := []modeltest.Reply{{Status: 400, Text: "You have reached your specified API usage limits."}}
	for label, c := range map[string]struct {
		agent string
		turns []modeltest.Reply
		words string
	}{
		"the API's spend limit":     {"anthropic", spendLimit, "specified API usage limits"},
		"Claude Code's spend limit": {"claude", spendLimit, "specified API usage limits"},
		"Codex's spend cap":         {"codex", []modeltest.Reply{{SpendCap: true}}, "spend cap"},
		"denied after a read":       {"claude", []modeltest.Reply{{Shell: "cat PLAN.md"}, {Shell: "touch one", Text: "I could not."}}, "permission rules denied"},
	} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			output, code := withRealAgent(t, c.agent, build, func(request modeltest.Request) modeltest.Reply {
				return c.turns[request.Turn]
			})
			_, last, _ := strings.Cut(output, "\npear: ")
			if code != 4 || !strings.Contains(last, c.words) || strings.Contains(output, "Task 2:") {
				t.Errorf("exit code %d:\n%s", code, output)
			}
		})
	}
}

func TestDoctorTriesARealAgentAndShowsTheCost(t *testing.T) {
	t.Parallel()
	output, code := withRealAgent(t, "anthropic", "pear doctor --try", func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Files: map[string]string{"total": "42\n"}, Text: "Done."}
	})
	if code != 0 || !strings.Contains(output, "2 API calls, $0.0010") {
		t.Errorf("exit code %d:\n%s", code, output)
	}
	output, code = withRealAgent(t, "anthropic", "pear doctor --try", func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Status: 401} })
	if code != 4 || !strings.Contains(output, "Correct ANTHROPIC_API_KEY") {
		t.Errorf("exit code %d:\n%s", code, output)
	}
}
