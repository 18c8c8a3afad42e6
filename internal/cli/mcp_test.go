package cli_test

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"pear/internal/toolchain"
)

func TestMCP(t *testing.T) {
	t.Parallel()
	server := exec.CommandContext(t.Context(), "sh", "-ec", `{
		git init -q; mkdir .pear
		printf '[[tests.suite]]\nrunner = "junit"\ncommand = "cp report.xml $JUNIT_XML"\n' > .pear/config.toml
		echo '<testsuite><testcase name="test_a" file="test_a.py"/></testsuite>' > report.xml
		printf 'def test_a():\n    assert 1\n' > test_a.py
		git add -A; git commit -qm Base
		PEAR_AGENT_COMMAND='echo "QUESTION: Which one?"' pear do 'Add totals' || [ $? = 3 ]
		rm test_a.py
		git worktree add -q .git/aside
	} >&2 </dev/null; exec pear mcp`)
	var stderr strings.Builder
	server.Dir, server.Env, server.Stderr = t.TempDir(), append(toolchain.Environ(t), "TMPDIR="+t.TempDir()), &stderr
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	defer session.Close()

	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	if slices.Sort(names); !slices.Equal(names, []string{"check", "report", "status"}) {
		t.Errorf("the tools are %v", names)
	}
	for _, c := range []struct {
		tool, input, words, path, value string
	}{
		{"check", `{}`, "test_a was removed", "[verdict,approval]", `["rejected"]`},
		{"check", `{"unlock": ["**"]}`, "unlock", "", ""},
		{"check", `{"base": "--output=x"}`, "--output=x", "", ""},
		{"check", `{}`, "call check again with dir", "verdict", `"rejected"`},
		{"check", `{"dir": ".git/aside"}`, "unproven", "[verdict,note]", `["unproven"]`},
		{"check", `{"dir": ".."}`, "is not in a work tree of", "", ""},
		{"status", `{}`, "Which one?", "runs.#.status", `["waiting"]`},
		{"report", `{}`, "Add totals", "status", `"waiting"`},
		{"report", `{"run": "none"}`, "none", "", ""},
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.input)})
		if err != nil {
			t.Fatalf("%s %s: %v", c.tool, c.input, err)
		}
		words := result.Content[0].(*mcp.TextContent).Text
		document, _ := json.Marshal(result.StructuredContent)
		if result.IsError != (c.path == "") || !strings.Contains(words, c.words) || gjson.GetBytes(document, c.path).Raw != c.value {
			t.Errorf("%s %s gave %q and %s", c.tool, c.input, words, document)
		}
	}
}
