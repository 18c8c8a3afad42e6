package modeltest

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pear/internal/config"
	"pear/internal/process"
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
	case "gemini":
		toolchain.Need(t, "node")
		c.Command = "node " + quote(toolchain.Pinned(t, "@google/gemini-cli/bundle/gemini.js"))
		environ = append(environ, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+s.URL, "GEMINI_MODEL=scripted", "GEMINI_CLI_NO_RELAUNCH=true")
		environ = append(environ, s.onLoopback()...)
		writeSettings(t, filepath.Join(process.Getenv(environ, "HOME"), ".gemini", "settings.json"), `{"security": {"auth": {"selectedType": "gemini-api-key"}},
			"privacy": {"usageStatisticsEnabled": false}, "tools": {"useRipgrep": false},
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1}}`)
	case "opencode":
		c.Command = quote(toolchain.Pinned(t, "opencode-"+platform()+"/bin/opencode"))
		environ = append(environ, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			"npm_config_registry="+s.URL, "npm_config_fetch_retries=0", "OPENCODE_CONFIG_CONTENT="+marshal(object{
				"model": "anthropic/scripted", "small_model": "anthropic/scripted", "enabled_providers": []string{"anthropic"},
				"provider": object{"anthropic": object{"options": object{"baseURL": s.URL + "/v1", "apiKey": "dummy"}, "models": object{"scripted": object{}}}},
			}))
		environ = append(environ, s.onLoopback()...)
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

// onLoopback sends whatever else a program would fetch to the server, which has none of it.
func (s *Server) onLoopback() []string {
	return []string{"HTTP_PROXY=" + s.URL, "HTTPS_PROXY=" + s.URL, "NO_PROXY=127.0.0.1,localhost"}
}

func writeSettings(t testing.TB, path, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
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
