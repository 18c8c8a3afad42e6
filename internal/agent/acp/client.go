package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"pear/internal/agent"
)

const maxAnswer = 2 << 20 // bytes kept, from the end

// client answers an agent's calls during one step. It offers no files and no
// terminal, so the agent uses its own, inside the sandbox.
type client struct {
	mu      sync.Mutex
	req     agent.Request
	answer  []byte // the text since the last tool call
	costUSD float64
	tools   map[string]*tool // by id
}

type tool struct {
	kind, title string
	shown       bool
}

func newClient(req agent.Request) *client { return &client{req: req, tools: map[string]*tool{}} }

func (c *client) handle(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch method {
	case sdk.ClientMethodSessionUpdate:
		c.update(gjson.GetBytes(params, "update"))
		return nil, nil
	case sdk.ClientMethodSessionRequestPermission:
		return sdk.RequestPermissionResponse{Outcome: c.permit(gjson.ParseBytes(params))}, nil
	}
	return nil, sdk.NewMethodNotFound(method)
}

func (c *client) update(update gjson.Result) {
	switch update.Get("sessionUpdate").Str {
	case "agent_message_chunk":
		if piece := update.Get("content.text").Str; piece != "" {
			c.answer = append(c.answer, piece...)
			c.answer = c.answer[max(0, len(c.answer)-maxAnswer):]
			c.req.Observe(agent.Activity{Text: piece})
		}
	case "tool_call":
		c.answer = nil
		c.track(update)
	case "tool_call_update":
		c.track(update)
	case "usage_update":
		if update.Get("cost.currency").Str == "USD" {
			c.costUSD = agent.Dollars(update.Get("cost.amount"))
		}
	}
}

// track shows a tool call once. It can be announced before its input is known.
func (c *client) track(call gjson.Result) *tool {
	id := strings.Clone(call.Get("toolCallId").Str)
	t := cmp.Or(c.tools[id], &tool{})
	c.tools[id] = t
	t.kind, t.title = strings.Clone(cmp.Or(call.Get("kind").Str, t.kind)), strings.Clone(cmp.Or(call.Get("title").Str, t.title))
	subject := call.Get("rawInput.[command,file_path,filePath,pattern].0").Str
	if status := call.Get("status").Str; !t.shown && (subject != "" || status != "" && status != "pending") {
		t.shown = true
		if strings.ContainsAny(t.title, " /") || t.title == subject { // The title is more than a tool's name.
			subject = ""
		}
		c.req.Observe(c.req.ToolCall("", t.title+" "+subject))
	}
	return t
}

// permit allows each call once, so that the agent saves no rule in the user's settings.
func (c *client) permit(request gjson.Result) sdk.RequestPermissionOutcome {
	kind, choice := c.track(request.Get("toolCall")).kind, "allow"
	if c.req.ReadOnly && !slices.Contains([]string{"read", "search", "fetch", "think"}, kind) {
		choice = "reject"
	}
	for _, span := range []string{"_once", "_always"} {
		if option := request.Get(`options.#(kind=="` + choice + span + `").optionId`); option.Exists() {
			return sdk.NewRequestPermissionOutcomeSelected(sdk.PermissionOptionId(option.Str))
		}
	}
	return sdk.NewRequestPermissionOutcomeCancelled()
}

// finish returns the step's result. Messages still on their way are no longer shown.
func (c *client) finish(response gjson.Result) agent.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.req.Observe = func(agent.Activity) {}
	usage := response.Get("usage")
	input, read := usage.Get("inputTokens").Int(), usage.Get("cachedReadTokens").Int()
	if usage.Get("totalTokens").Int() == input+usage.Get("outputTokens").Int() { // This agent counts cached tokens as input too.
		input = max(0, input-read)
	}
	return agent.Result{Text: c.req.Answer(strings.ToValidUTF8(string(c.answer), "")), Usage: agent.Usage{
		Input: input, Output: usage.Get("outputTokens").Int(),
		CacheWrite: usage.Get("cachedWriteTokens").Int(), CacheRead: read,
		CostUSD: c.costUSD,
	}}
}
