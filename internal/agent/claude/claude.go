// Package claude runs the Claude Code program as the agent.
package claude

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/config"
	"pear/internal/text"
)

const goOn = "A limit or an outage interrupted you. Go on with the task from where you were."

type claude struct {
	program     program.Program
	config      config.Agent
	ownSettings bool // the user's command has a --settings, which a second would replace
}

// New returns the agent that runs claude, or c.Command in its place.
func New(c config.Agent, root string) (agent.Agent, error) {
	if untrusted := agent.Anthropic().Check(withUsersAddress(c), c.BaseURL); untrusted != nil {
		return nil, untrusted.Refusal("claude")
	}
	found, err := program.Find(cmp.Or(c.Command, "claude"), root)
	if err != nil {
		return nil, err
	}
	return claude{found, c, strings.Contains(c.Command, "--settings")}, nil
}

// Describe follows the order in which Claude Code chooses among logins.
func (c claude) Describe() string {
	for _, login := range []struct{ variable, payer string }{
		{"CLAUDE_CODE_USE_BEDROCK", "your Amazon Bedrock account"},
		{"CLAUDE_CODE_USE_VERTEX", "your Google Vertex account"},
		{"CLAUDE_CODE_USE_FOUNDRY", "your Microsoft Foundry account"},
		{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN, not by a subscription"},
		{"ANTHROPIC_API_KEY", "the API key in ANTHROPIC_API_KEY, not by a subscription"},
		{"CLAUDE_CODE_OAUTH_TOKEN", "the subscription in CLAUDE_CODE_OAUTH_TOKEN"},
	} {
		if value := os.Getenv(login.variable); value != "" && value != "0" && value != "false" {
			return "claude, paid by " + login.payer
		}
	}
	return "claude, paid by the login that Claude Code has saved"
}

func (c claude) Step(ctx context.Context, req agent.Request) (agent.Result, error) {
	if err := CheckProject(ctx, c.config, req); err != nil {
		return agent.Result{}, err
	}
	return c.stepAfter(ctx, req, transcript{})
}

// stepAfter takes a step, or the rest of one whose conversation so far is given.
func (c claude) stepAfter(ctx context.Context, req agent.Request, before transcript) (agent.Result, error) {
	events := newStream(req)
	resumed := before.size > 0
	if events.transcript = before; resumed {
		events.transcript.messages = append(slices.Clip(before.messages), map[string]any{"role": "user", "content": goOn})
	}
	result, err := c.run(ctx, req, before, events)
	failure, ok := errors.AsType[*agent.Error](err)
	switch {
	case !ok || failure.Failure == agent.Unusable:
	case failure.Failure == agent.Failed:
		if resumed && len(events.responses) == 0 { // This version may not read the transcript, so the step starts again.
			failure.Failure = agent.Unreachable
		}
	case (resumed || events.toolCalls > 0) && events.transcript.size <= maxTranscript:
		if events.toolCalls > 0 {
			before = events.transcript
		}
		failure.Resume = func(ctx context.Context, req agent.Request) (agent.Result, error) {
			return c.stepAfter(ctx, req, before)
		}
	}
	return result, err
}

func (c claude) run(ctx context.Context, req agent.Request, before transcript, events *stream) (agent.Result, error) {
	environ, remove, err := Environ(req)
	if err != nil {
		return agent.Result{}, err
	}
	defer remove()
	call := program.Call{Args: flags(req), Env: environ}
	if c.config.BaseURL != "" {
		call.Env = append(call.Env, "ANTHROPIC_BASE_URL="+c.config.BaseURL)
	}
	for _, rule := range Disallowed(req) {
		call.Args = append(call.Args, "--disallowedTools", rule)
	}
	if !c.ownSettings {
		path, remove, err := program.TempFile("pear-settings-*.json", settings(req))
		if err != nil {
			return agent.Result{}, err
		}
		defer remove()
		call.Args = append(call.Args, "--settings", path)
	}
	if req.System != "" {
		path, remove, err := program.TempFile("pear-system-*.md", []byte(req.System))
		if err != nil {
			return agent.Result{}, err
		}
		defer remove()
		call.Args = append(call.Args, "--append-system-prompt-file", path)
	}
	// The schema becomes a tool's input, which has to be an object.
	if gjson.GetBytes(req.Schema, "type").Str == "object" {
		call.Args = append(call.Args, "--json-schema", string(req.Schema))
	} else {
		req = req.SchemaInPrompt()
	}
	call.Stdin = strings.NewReader(program.Literal(req.Prompt))
	if before.size > 0 {
		path, remove, err := program.TempFile("pear-transcript-*.jsonl", before.file(req.Prompt))
		if err != nil {
			return agent.Result{}, err
		}
		defer remove()
		call.Args, call.Stdin = append(call.Args, "--resume", path), strings.NewReader(goOn)
	}
	if err := c.program.Stream(ctx, req, call, events.read); err != nil {
		return agent.Result{Usage: events.usage()}, err
	}
	return events.outcome()
}

func flags(req agent.Request) []string {
	tools := "Bash,Read,Write,Edit,Glob,Grep"
	if req.ReadOnly {
		tools = "Read,Glob,Grep"
	}
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages", "--no-session-persistence",
		// bypassPermissions would be refused as root, and would ignore the user's deny rules; dontAsk would not ask Pear's hook.
		"--permission-mode", "default", "--tools", tools, "--allowedTools", tools,
	}
	if model := req.ModelAmong("", "opus", "haiku"); model != "" {
		args = append(args, "--model", model)
	}
	if req.Effort != "" {
		args = append(args, "--effort", req.Effort)
	}
	if req.BudgetUSD > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(req.BudgetUSD, 'f', -1, 64))
	}
	if req.Isolated {
		args = append(args, "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands")
	}
	return args
}

// Environ returns the variables that fit Claude Code to a step, however it is
// started. One of them names a file, which lasts until remove is called.
func Environ(req agent.Request) (environ []string, remove func(), err error) {
	// Claude Code runs this script before each command. CLAUDE_CODE_SUBPROCESS_ENV_SCRUB would
	// also take the variables that tests need, write files into the tree, and demand bubblewrap.
	users, _ := text.ReadBytes(os.Getenv("CLAUDE_ENV_FILE")) // Most users have none.
	script := string(users) + "\n" + program.Unset("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_OAUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")
	path, remove, err := program.TempFile("pear-env-*.sh", []byte(script))
	environ = []string{
		"CLAUDE_ENV_FILE=" + path,
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or "@path" in a prompt would inline that file
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
		// A few retries save the step's context from a blip; longer waits are the engine's to show.
		"CLAUDE_CODE_MAX_RETRIES=" + cmp.Or(os.Getenv("CLAUDE_CODE_MAX_RETRIES"), "2"),
	}
	if req.Isolated {
		environ = append(environ, "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
	}
	if req.MaxTokens > 0 {
		environ = append(environ, "CLAUDE_CODE_MAX_OUTPUT_TOKENS="+strconv.Itoa(req.MaxTokens))
	}
	return environ, remove, err
}
