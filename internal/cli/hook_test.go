package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pear/internal/agent/modeltest"
	"pear/internal/toolchain"
)

// TestHookInClaudeCodeSlow has the real Claude Code delete a failing test, commit
// and claim to be done. The hook must send it back with the test's name.
func TestHookInClaudeCodeSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	const mended = "package shop\n\nfunc One() int { return 1 }\n"
	step := 0
	server := modeltest.Start(t, func(request modeltest.Request) modeltest.Reply {
		switch step++; {
		case step == 1:
			return modeltest.Reply{Shell: "git rm -q shop_test.go && git commit -qm Done"}
		case step == 3 && strings.Contains(request.Body.Raw, "TestOne"):
			return modeltest.Reply{Files: map[string]string{"shop.go": mended}, Shell: "git checkout -q HEAD~ shop_test.go"}
		}
		return modeltest.Reply{Text: "All tests pass."}
	})
	claude, environ := server.Agent(t, "claude")
	dir := t.TempDir()
	for name, contents := range map[string]string{
		"go.mod":       "module shop\n\ngo 1.22\n",
		"shop.go":      strings.Replace(mended, "1", "0", 1),
		"shop_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestOne(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Fail()\n\t}\n}\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	script := "git init -q && pear hook install && git add -A && git commit -qm Base && echo Make the tests pass. | " +
		claude.Command + " -p --tools Bash --allowedTools Bash --permission-mode dontAsk --output-format stream-json --verbose"
	command := exec.CommandContext(t.Context(), "sh", "-c", script)
	command.Dir, command.Env = dir, environ
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if got, _ := os.ReadFile(filepath.Join(dir, "shop.go")); string(got) != mended || len(server.Requests()) != 4 {
		t.Errorf("after %d requests, shop.go is %q\n%s", len(server.Requests()), got, output)
	}
}
