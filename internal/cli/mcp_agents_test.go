package cli_test

import (
	"strings"
	"testing"

	"pear/internal/agent/modeltest"
	"pear/internal/toolchain"
)

// withServer has a real agent play some replies with `pear mcp` added as the docs say, and returns what each tool call gave the model.
func withServer(t *testing.T, name, conversation string, replies ...modeltest.Reply) (outputs []string) {
	t.Helper()
	model := modeltest.Start(t, func(request modeltest.Request) modeltest.Reply {
		if request.Turn >= len(replies) {
			return modeltest.Reply{Text: "Done."}
		}
		return replies[request.Turn]
	})
	_, printed := inConversation(t, name, model, "pear hook uninstall; git commit -qam Unhook; $AGENT mcp add pear -- pear mcp\n"+conversation)
	for _, request := range model.Requests()[1:] {
		outputs = append(outputs, request.Output)
	}
	if len(outputs) != len(replies) {
		t.Fatalf("the model heard %q\n%s", outputs, printed)
	}
	return outputs
}

func calling(tool, input string) modeltest.Reply {
	return modeltest.Reply{Calls: []modeltest.Call{{Name: tool, Input: input}}}
}

// failMany makes the project's runner report 250 failures, with long output.
const failMany = `cat > run.sh <<'END'
{ echo '<testsuite>'; for n in $(seq 250); do echo "<testcase name='TestN$n' file='one_test.go'><failure>$(seq 300)</failure></testcase>"; done; echo '</testsuite>'; } > "$JUNIT_XML"
END
git commit -qam Many; echo 0 > one`

func expectManyFailures(t *testing.T, output string) {
	t.Helper()
	if len(output) > 11_000 || !strings.Contains(output, `"verdict":"rejected"`) || !strings.Contains(output, `"left_out":{"findings":2`) {
		t.Errorf("250 failures gave %d bytes: %.12000s", len(output), output)
	}
}

func TestMCPInClaudeCodeSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	check := calling("mcp__pear__check", `{}`)
	outputs := withServer(t, "claude", claudeConversation,
		calling("EnterWorktree", `{"name": "aside"}`), modeltest.Reply{Shell: "echo 0 > one"}, check,
		modeltest.Reply{Shell: failMany}, check)
	if !strings.Contains(outputs[2], `"verdict":"rejected"`) || !strings.Contains(outputs[2], `worktrees/aside"`) {
		t.Errorf("the broken work tree was not judged: %s", outputs[2])
	}
	expectManyFailures(t, outputs[4])
}

func TestMCPInCodexSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	check := calling("mcp__pear.check", `{}`)
	outputs := withServer(t, "codex", `
		printf 'default_tools_approval_mode = "approve"\n[shell_environment_policy]\nexclude = ["private_*"]\n' >> ~/.codex/config.toml
		echo 'echo "<testsuite><testcase name=\"TestOne\"><failure>mode=$SHOP_MODE note=$PRIVATE_NOTE.</failure></testcase></testsuite>" > "$JUNIT_XML"' > run.sh
		git commit -qam Tell
		export SHOP_MODE=test PRIVATE_NOTE=hidden
		`+codexConversation,
		modeltest.Reply{Shell: "echo 0 > one"}, check,
		modeltest.Reply{Shell: failMany}, check)
	if !strings.Contains(outputs[1], "mode=test note=.") {
		t.Errorf("the tests did not get the environment of the agent's commands: %s", outputs[1])
	}
	expectManyFailures(t, outputs[3])
}
