package modeltest

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pear/internal/config"
	"pear/internal/toolchain"
)

// Agent points a back end at the server, with its pinned program. The
// environment is a whole one, scrubbed, with a private HOME and a dummy key; its
// PEAR_AGENT variables make a pear that starts in it choose that back end.
func (s *Server) Agent(t testing.TB, name string) (config.Agent, []string) {
	t.Helper()
	c := config.Default().Agent
	c.Name = name
	environ := append(toolchain.Environ(t), "TMPDIR="+t.TempDir())
	claudeEnviron := []string{
		"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + s.URL, "CLAUDE_CODE_MAX_RETRIES=0", "SHELL=/bin/bash",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1",
	}
	switch name {
	case "claude":
		c.Command, environ = claudeProgram(t), append(environ, claudeEnviron...)
	case "command":
		c.Command = "CLAUDE_CODE_DISABLE_ATTACHMENTS=1 " + claudeProgram(t) + " -p --tools Bash --allowedTools Bash --permission-mode dontAsk"
		environ = append(environ, claudeEnviron...)
	case "acp":
		toolchain.Need(t, "node")
		c.Command = "node " + quote(toolchain.Pinned(t, "@zed-industries/claude-code-acp/dist/index.js"))
		environ = append(environ, claudeEnviron...)
	case "anthropic":
		c.BaseURL, environ = s.URL, append(environ, "ANTHROPIC_API_KEY=dummy")
	case "codex":
		// Under a model name that it does not know, Codex offers plain function tools.
		c.Command = codexProgram(t) + " -c model=scripted -c analytics.enabled=false -c features.plugins=false -c features.apps=false"
		fallthrough
	case "openai":
		c.BaseURL, environ = s.URL+"/v1", append(environ, "OPENAI_API_KEY=dummy")
	default:
		t.Fatalf("modeltest knows no agent %q", name)
	}
	return c, append(environ, "PEAR_AGENT="+name, "PEAR_AGENT_COMMAND="+c.Command, "PEAR_AGENT_BASE_URL="+c.BaseURL)
}

// Use is Agent for a back end that runs in the test's own process: the
// environment replaces the process's until the test ends.
func (s *Server) Use(t testing.TB, name string) config.Agent {
	t.Helper()
	c, environ := s.Agent(t, name)
	Setenv(t, environ)
	return c
}

// Setenv replaces the process's whole environment until the test ends.
func Setenv(t testing.TB, environ []string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "CI" {
			t.Setenv(name, "") // This arranges for the old value's return.
			os.Unsetenv(name)
		}
	}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// platform names this machine as npm packages do.
func platform() string {
	return runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
}

func claudeProgram(t testing.TB) string {
	return quote(toolchain.Pinned(t, "@anthropic-ai/claude-code-"+platform()+"/claude"))
}

func codexProgram(t testing.TB) string {
	found, _ := filepath.Glob(filepath.Join(toolchain.Pinned(t, "@openai/codex-"+platform()), "vendor", "*", "bin", "codex"))
	if len(found) == 0 {
		toolchain.Missing(t, "the pinned codex program")
	}
	return quote(found[0])
}
