// Package codex runs the Codex program as the agent.
package codex

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/config"
	"pear/internal/process"
)

type codex struct {
	program program.Program
	config  config.Agent
}

// New returns the agent that runs codex, or c.Command in its place.
func New(c config.Agent, root string) (agent.Agent, error) {
	if untrusted := agent.OpenAI().Check(c, c.BaseURL); untrusted != nil {
		return nil, untrusted.Refusal("codex")
	}
	found, err := program.Find(cmp.Or(c.Command, "codex"), root)
	if err != nil {
		return nil, err
	}
	return codex{found, c}, nil
}

func (c codex) Describe() string {
	switch {
	case c.config.BaseURL != "" && os.Getenv("OPENAI_API_KEY") != "":
		return "codex at " + agent.Host(c.config.BaseURL) + ", paid by the API key in OPENAI_API_KEY"
	case c.config.BaseURL != "":
		return "codex at " + agent.Host(c.config.BaseURL) + ", with no key"
	case os.Getenv("CODEX_API_KEY") != "":
		return "codex, paid by the API key in CODEX_API_KEY, not by a subscription"
	}
	return "codex, paid by the login that Codex has saved"
}

func (c codex) Step(ctx context.Context, req agent.Request) (agent.Result, error) {
	takeBack, err := lendSettings(req)
	defer takeBack()
	if err != nil {
		return agent.Result{}, agent.Fail(agent.Unusable, "cannot give Codex the project's rules: %v", err).WithHint("Check that the files in .codex can be read.")
	}
	mode := c.ownSandbox(ctx, req)
	args := append(c.flags(req), "--sandbox", mode)
	if mode == "workspace-write" {
		for _, dir := range caches() {
			args = append(args, "--add-dir", dir)
		}
	}
	if req.StrictSchema() {
		path, remove, err := program.TempFile("pear-schema-*.json", req.Schema)
		if err != nil {
			return agent.Result{}, err
		}
		defer remove()
		args = append(args, "--output-schema", path)
	} else {
		req = req.SchemaInPrompt()
	}
	events := newStream(req)
	if usersSettings().trustLevel(req.Project) == "untrusted" && !req.ReadOnly { // Codex tells only the model.
		events.result.Denied = agent.Fail(agent.Failed, "your settings for Codex mark this project as untrusted, so Codex refuses the commands that need your approval").
			WithHint(`If you trust the project, set its trust_level to "trusted" in ~/.codex/config.toml.`)
		req.Observe(agent.Activity{Notice: events.result.Denied.Message + ". " + events.result.Denied.Hint})
	}
	call := program.Call{Args: append(args, "-"), Stdin: strings.NewReader(req.Text())}
	if err := c.program.Stream(ctx, req.WithTreeLocked(), call, events.read); err != nil {
		return events.result, err
	}
	return events.outcome()
}

func (c codex) flags(req agent.Request) []string {
	args := []string{"exec", "--json", "--ephemeral", "--skip-git-repo-check"}
	settings := []string{
		"allow_login_shell=false", // A login shell would reset PATH.
		"features.unbounded_connection_retries=false",
		"sandbox_workspace_write.network_access=true",
		"check_for_update_on_startup=false",
	}
	settings = append(settings, carriedSettings(req)...)
	cheap := "gpt-6-luna"
	if c.config.BaseURL != "" {
		cheap, settings = "", append(settings, `model_provider="pear"`, "model_providers.pear="+provider(c.config.BaseURL))
	}
	if model := req.ModelAmong("", "", cheap); model != "" {
		args = append(args, "--model", model)
	}
	if req.Effort != "" {
		settings = append(settings, "model_reasoning_effort="+strconv.Quote(req.Effort))
	}
	if req.Isolated {
		args, settings = append(args, "--ignore-user-config", "--ignore-rules"), append(settings, "project_doc_max_bytes=0")
	}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return args
}

func provider(baseURL string) string {
	key := ""
	if os.Getenv("OPENAI_API_KEY") != "" {
		key = `,env_key="OPENAI_API_KEY"`
	}
	return fmt.Sprintf(`{name="pear",base_url=%q,wire_api="responses",request_max_retries=0,stream_max_retries=2%s}`, baseURL, key)
}

// caches returns the folders outside the tree that compilers and package managers must write to.
func caches() []string {
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	dirs := []string{cache, os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE")}
	for _, tool := range [][2]string{{"GOPATH", "go"}, {"CARGO_HOME", ".cargo"}, {"npm_config_cache", ".npm"}, {"GRADLE_USER_HOME", ".gradle"}, {"", ".m2"}} {
		dirs = append(dirs, cmp.Or(os.Getenv(tool[0]), filepath.Join(home, tool[1])))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { _, missing := os.Stat(dir); return missing != nil })
}

// ownSandbox chooses the mode of Codex's sandbox. Inside Pear's, or where
// bubblewrap does not work, it would fail every command and still exit 0.
func (c codex) ownSandbox(ctx context.Context, req agent.Request) string {
	switch {
	case req.Sandbox != nil, c.config.Sandbox == "off" && !req.ReadOnly, runtime.GOOS == "linux" && process.ProbeSandbox(ctx) != nil:
		return "danger-full-access"
	case req.ReadOnly:
		return "read-only"
	}
	return "workspace-write"
}
