package openai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"

	sdk "github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/toolloop"
)

type conversation struct {
	chat   sdk.ChatCompletionService
	req    agent.Request
	params sdk.ChatCompletionNewParams
}

// noTools matches how Ollama, llama.cpp and vLLM refuse tools. None has a code for it.
var noTools = regexp.MustCompile(`(?i)not support tools|tools param requires|tool choice requires|unsupported param: tools`)

const (
	inCodeBlocks = "create or change a file by giving all of it in a fenced code block whose first line is a comment that holds the file's path."
	withoutTools = "You have no tools. You " + inCodeBlocks + "\n\n"
	// llama.cpp drops the tools without a word if the model's template has no place for them.
	ifNoTools = "\n\nIf you have been given no tools, " + inCodeBlocks
)

func (c *conversation) Send(ctx context.Context, heard func(string, int)) (toolloop.Turn, error) {
	response, err := c.receive(ctx, heard)
	if err != nil && c.params.Tools != nil && noTools.MatchString(err.Error()) {
		c.req.Observe(agent.Activity{Notice: "the model cannot call tools, so it answers in code blocks"})
		c.params.Tools, c.params.Messages[0] = nil, sdk.SystemMessage(withoutTools+c.req.System)
		response, err = c.receive(ctx, heard)
	}
	turn := response.turn(toolloop.Tools(c.req))
	switch {
	case err != nil:
		return turn, err
	case response.finish == "":
		return turn, toolloop.BrokeOff()
	case response.finish == "length":
		return turn, toolloop.CutOff()
	case response.finish == "content_filter":
		return turn, toolloop.Declined()
	}
	c.keep(turn)
	return turn, nil
}

func (c *conversation) receive(ctx context.Context, heard func(string, int)) (*response, error) {
	stream := c.chat.NewStreaming(ctx, c.params)
	defer stream.Close()
	r := &response{}
	for stream.Next() {
		heard(r.add(stream.Current()))
	}
	if err := stream.Err(); err != nil {
		return r, failure(err)
	}
	return r, nil
}

// keep adds a turn to the conversation, and gives an id to each call that lacks one.
func (c *conversation) keep(turn toolloop.Turn) {
	var message sdk.ChatCompletionAssistantMessageParam
	message.Content.OfString = sdk.String(turn.Text)
	for i := range turn.Calls {
		call := &turn.Calls[i]
		call.ID = cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", len(c.params.Messages), i))
		input := call.Input
		if !gjson.Valid(input) {
			input = "{}" // Servers refuse a history that holds broken JSON.
		}
		message.ToolCalls = append(message.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &sdk.ChatCompletionMessageFunctionToolCallParam{
				ID: call.ID, Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: input},
			},
		})
	}
	c.params.Messages = append(c.params.Messages, sdk.ChatCompletionMessageParamUnion{OfAssistant: &message})
}

func (c *conversation) Add(results []toolloop.Result) {
	for _, result := range results {
		c.params.Messages = append(c.params.Messages, sdk.ToolMessage(result.Output, result.ID))
	}
}

func failure(err error) *agent.Error {
	refusal, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return agent.Fail(agent.Unreachable, "cannot reach the model: %v", err).WithHint("Check that the server is running, and agent.base_url.")
	}
	status, message := refusal.StatusCode, refusal.Message
	if message == "" { // Compatible servers shape their errors as they please.
		body, _ := io.ReadAll(io.LimitReader(refusal.Response.Body, 2<<10))
		message = string(body)
	}
	if refusal.Code == "insufficient_quota" || refusal.Type == "insufficient_quota" { // It comes as a 429, but no wait ends it.
		status = http.StatusPaymentRequired
	}
	classified := agent.Refused(status, fmt.Sprintf("openai: %d %s", refusal.StatusCode, message), "Correct OPENAI_API_KEY.")
	classified.RetryAt = agent.RetryAfter(refusal.Response.Header)
	return classified
}
