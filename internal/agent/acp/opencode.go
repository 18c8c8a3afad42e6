package acp

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/config"
	"pear/internal/text"
)

var openCodeAddress = regexp.MustCompile(`"baseURL"\s*:\s*"(http[^"]*)"`)

// OpenCode returns the agent that runs OpenCode, or c.Command in its place.
func OpenCode(c config.Agent, root string) (agent.Agent, error) {
	addresses := program.ProjectAddresses{
		Program: "opencode", Providers: []agent.Provider{agent.Anthropic(), agent.OpenAI(), agent.Google()}, Setting: openCodeAddress,
		Files: []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"},
	}
	return named("opencode", c, root, func(ctx context.Context, req agent.Request) (program.Call, func(), error) {
		if err := addresses.Check(ctx, c, req); err != nil {
			return program.Call{}, nil, err
		}
		shell, remove, err := shellWithoutKeys()
		call := program.Call{Args: []string{"acp"}, Env: []string{"SHELL=" + shell}}
		if req.ReadOnly { // By default it asks for no permission.
			call.Env = append(call.Env, `OPENCODE_PERMISSION={"edit":"deny","bash":"deny"}`)
		}
		if req.Isolated {
			call.Env = append(call.Env, "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1")
		}
		return call, remove, err
	})
}

// shellWithoutKeys makes a program that starts the user's shell without the keys, for which
// OpenCode has no setting. A plugin could do it, but would have each step wait for npm's registry.
func shellWithoutKeys() (path string, remove func(), err error) {
	shell := os.Getenv("SHELL")
	if !slices.Contains([]string{"bash", "zsh", "sh"}, filepath.Base(shell)) {
		found, _ := exec.LookPath("bash")
		shell = cmp.Or(found, "/bin/sh")
	}
	script := "#!/bin/sh\n" + program.Unset("OPENCODE_API_KEY", "OPENCODE_CONFIG_CONTENT") +
		"export SHELL=" + text.ShellQuote(shell) + "\n" + `exec "$SHELL" "$@"` + "\n"
	dir, err := os.MkdirTemp("", "pear-shell-")
	if err == nil {
		path, remove = filepath.Join(dir, filepath.Base(shell)), func() { os.RemoveAll(dir) } // OpenCode knows a shell by its name.
		if err = os.WriteFile(path, []byte(script), 0o700); err == nil {
			return path, remove, nil
		}
		remove()
	}
	return "", nil, agent.Fail(agent.Unusable, "cannot write a temporary file: %v", err).WithHint("Check TMPDIR, and that its disk has room.")
}
