// Package acp runs any program that speaks the Agent Client Protocol as the agent.
package acp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/claude"
	"pear/internal/agent/program"
	"pear/internal/config"
	"pear/internal/fault"
)

const (
	login     = "Log in with the agent's own program, or set its API key."
	lastWords = 2 * time.Second // how long the connection outlives the program
)

type acp struct {
	name    string
	program program.Program
	prepare preparation
}

// preparation returns the flags and variables that fit a program to a step.
// The files that they name last until remove is called.
type preparation func(context.Context, agent.Request) (_ program.Call, remove func(), _ error)

// New returns the agent that c.Command starts.
func New(c config.Agent, root string) (agent.Agent, error) {
	if strings.TrimSpace(c.Command) == "" {
		return nil, fault.New(fault.Input, "the acp agent has no program to run").
			Hint(`Set command = "claude-code-acp", or another ACP program, under [agent] in %s.`, config.Path)
	}
	// The commonest ACP program wraps Claude Code; others ignore its variables.
	return named("acp", c, root, func(ctx context.Context, req agent.Request) (program.Call, func(), error) {
		if err := claude.CheckProject(ctx, c, req); err != nil {
			return program.Call{}, nil, err
		}
		environ, remove, err := claude.Environ(req)
		return program.Call{Env: environ}, remove, err
	})
}

func (a acp) Describe() string {
	return a.name + ": " + a.program.String() + ", paid by its own login or by an API key in the environment"
}

func (a acp) Step(ctx context.Context, req agent.Request) (agent.Result, error) {
	call, remove, err := a.prepare(ctx, req)
	if err != nil {
		return agent.Result{}, err
	}
	defer remove()
	client := newClient(req)
	connection, hangUp := a.connect(ctx, req, call, client)
	response, err := converse(ctx, connection, req)
	left, exit := hangUp()

	result := client.finish(response)
	switch reason := response.Get("stopReason").Str; {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case err != nil && left && exit != nil:
		return result, exit
	case err != nil && left:
		return result, agent.Fail(agent.Unusable, "the agent ended without answering").WithHint("Check that agent.command starts it in its ACP mode.")
	case err != nil:
		return result, failure(err)
	case reason != string(sdk.StopReasonEndTurn):
		return result, agent.Fail(agent.Failed, "the agent stopped early: %s", strings.ReplaceAll(reason, "_", " "))
	}
	return result, nil
}

// connect starts the program. It would wait for prompts for ever, even with its
// input closed, so hangUp ends it, and says whether it had left already, and how.
func (a acp) connect(ctx context.Context, req agent.Request, call program.Call, client *client) (_ *sdk.Connection, hangUp func() (left bool, exit error)) {
	stdin, toAgent := io.Pipe()
	fromAgent, stdout := io.Pipe()
	// The SDK gives up on a long line, so it reads them shortened.
	lines := &program.Lines{Each: func(line []byte) { _, _ = stdout.Write(append(line, '\n')) }}
	running, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	var gone atomic.Bool
	go func() {
		call.Stdin, call.Stdout = stdin, lines
		ended <- a.program.Run(running, req.WithTreeLocked(), call)
		// The SDK drops an answer that it has read but not yet delivered when its peer leaves.
		time.AfterFunc(lastWords, func() {
			gone.Store(true)
			stdout.Close()
			stdin.Close()
		})
	}()
	connection := sdk.NewConnection(client.handle, toAgent, fromAgent)
	connection.SetLogger(slog.New(slog.DiscardHandler))
	return connection, func() (bool, error) {
		left := gone.Load()
		stop()
		return left, <-ended
	}
}

func failure(err error) *agent.Error {
	refusal, ok := errors.AsType[*sdk.RequestError](err)
	switch {
	case !ok:
		return agent.Fail(agent.Failed, "the conversation with the agent broke off: %v", err)
	case refusal.Code == sdk.NewAuthRequired(nil).Code:
		return agent.Fail(agent.Unusable, "the agent is not logged in").WithHint(login)
	case refusal.Code >= http.StatusBadRequest && refusal.Code < 600: // Gemini CLI passes on its API's status.
		return agent.Refused(refusal.Code, refusal.Message, login)
	}
	return program.Classify(refusal.Message+" "+string(refusal.Data), login)
}

func converse(ctx context.Context, connection *sdk.Connection, req agent.Request) (gjson.Result, error) {
	call := func(method string, params any) (gjson.Result, error) {
		response, err := sdk.SendRequest[json.RawMessage](connection, ctx, method, params)
		return gjson.ParseBytes(response), err
	}
	if _, err := call(sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber}); err != nil {
		return gjson.Result{}, err
	}
	session, err := call(sdk.AgentMethodSessionNew, map[string]any{"cwd": req.Dir, "mcpServers": []any{}, "_meta": claudeOptions(req)})
	if err != nil {
		return gjson.Result{}, err
	}
	id := session.Get("sessionId").Str
	if model := req.ModelAmong("", "", ""); model != "" {
		if option := session.Get(`configOptions.#(category=="model").id`); option.Exists() {
			_, err = call(sdk.AgentMethodSessionSetConfigOption, map[string]string{"sessionId": id, "configId": option.Str, "value": model})
		} else {
			_, err = call("session/set_model", map[string]string{"sessionId": id, "modelId": model})
		}
		if err != nil {
			req.Observe(agent.Activity{Notice: "the agent does not take the model " + model + ", and uses its own choice"})
		}
	}
	prompt := sdk.TextBlock(program.Literal(req.SchemaInPrompt().Text()))
	return call(sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: sdk.SessionId(id), Prompt: []sdk.ContentBlock{prompt}})
}

// claudeOptions says what the protocol has no words for, to the one program known to listen.
func claudeOptions(req agent.Request) map[string]any {
	options := map[string]any{}
	if req.Isolated {
		options["settingSources"], options["strictMcpConfig"] = []string{}, true
	}
	disallowed := append(claude.Disallowed(req), claude.Asked(req)...)
	if req.ReadOnly {
		disallowed = append(disallowed, "Bash", "Write", "Edit", "NotebookEdit")
	}
	options["disallowedTools"] = disallowed
	return map[string]any{"claudeCode": map[string]any{"options": options}}
}
