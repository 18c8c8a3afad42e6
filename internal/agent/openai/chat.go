package openai

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/toolloop"
)

// chat is a conversation over Chat Completions.
type chat struct {
	service sdk.ChatCompletionService
	req     agent.Request
	params  sdk.ChatCompletionNewParams
	size    int // of the prompt and the tools' results, in bytes
	warned  bool
}

func newChat(service sdk.ChatCompletionService, req agent.Request, model string) *chat {
	system := toolloop.System(req)
	if !req.ReadOnly {
		system += ifNoTools
	}
	c := &chat{service: service, req: req, size: len(req.Text()), params: sdk.ChatCompletionNewParams{
		Model:           model,
		Messages:        []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(system), sdk.UserMessage(req.SchemaInPrompt().Prompt)},
		StreamOptions:   sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
		ReasoningEffort: shared.ReasoningEffort(req.Effort),
	}}
	if req.Temperature != nil {
		c.params.Temperature = sdk.Float(*req.Temperature)
	}
	if req.MaxTokens > 0 {
		c.params.MaxTokens = sdk.Int(int64(req.MaxTokens))
	}
	// Local servers enforce a schema with a grammar, which rules out tool calls.
	// So it is kept for a model that has shown that it needs one.
	if req.Insist {
		c.params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Strict: sdk.Bool(req.StrictSchema()), Schema: req.Schema},
		}
		return c
	}
	for _, tool := range toolloop.Tools(req) {
		c.params.Tools = append(c.params.Tools, sdk.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: parameters(tool),
		}))
	}
	return c
}

// noTools matches how Ollama, llama.cpp and vLLM refuse tools. None has a code for it.
var noTools = regexp.MustCompile(`(?i)not support tools|tools param requires|tool choice requires|unsupported param: tools`)

const (
	inCodeBlocks = "create or change a file by giving all of it in a fenced code block whose first line is a comment that holds the file's path."
	withoutTools = "You have no tools. You " + inCodeBlocks + "\n\n"
	// llama.cpp drops the tools without a word if the model's template has no place for them.
	ifNoTools = "\n\nIf you have been given no tools, " + inCodeBlocks
)

func (c *chat) Send(ctx context.Context, heard func(string, int)) (toolloop.Turn, error) {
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
	c.keep(turn, response)
	c.checkContext(turn.Usage.Tokens() - turn.Usage.Output)
	return turn, nil
}

// checkContext warns if the server counted far fewer tokens than it was sent.
// Ollama drops what does not fit its context, and does not say so.
func (c *chat) checkContext(counted int64) {
	const mostBytesInAToken = 7
	if !c.warned && counted > 0 && int64(c.size) > counted*mostBytesInAToken {
		c.warned = true
		c.req.Observe(agent.Activity{Notice: fmt.Sprintf("the server read only %d tokens of about %d, so its context seems too small; "+
			"raise it (OLLAMA_CONTEXT_LENGTH for Ollama), and keep limits.context_tokens below it", counted, c.size/4)})
	}
}

func (c *chat) receive(ctx context.Context, heard func(string, int)) (*response, error) {
	stream := c.service.NewStreaming(ctx, c.params)
	defer stream.Close()
	r := newResponse()
	for stream.Next() {
		heard(r.add(stream.Current()))
	}
	if err := stream.Err(); err != nil {
		return r, failure(err)
	}
	return r, nil
}

// keep adds a turn to the conversation, and gives an id to each call that lacks one.
func (c *chat) keep(turn toolloop.Turn, streamed *response) {
	var message sdk.ChatCompletionAssistantMessageParam
	message.Content.OfString = sdk.String(turn.Text)
	message.SetExtraFields(streamed.reasoning)
	for i := range turn.Calls {
		call := &turn.Calls[i]
		call.ID = cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", len(c.params.Messages), i))
		input := call.Input
		if !gjson.Valid(input) {
			input = "{}" // Servers refuse a history that holds broken JSON.
		}
		kept := &sdk.ChatCompletionMessageFunctionToolCallParam{
			ID: call.ID, Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: input},
		}
		if i < len(streamed.calls) { // A call that was written out as text has none.
			kept.SetExtraFields(streamed.calls[i].reasoning)
		}
		message.ToolCalls = append(message.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: kept})
	}
	c.params.Messages = append(c.params.Messages, sdk.ChatCompletionMessageParamUnion{OfAssistant: &message})
}

func (c *chat) Add(results []toolloop.Result) {
	for _, result := range results {
		c.params.Messages = append(c.params.Messages, sdk.ToolMessage(result.Output, result.ID))
		c.size += len(result.Output)
	}
}
