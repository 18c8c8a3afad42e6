package openai

import (
	"cmp"
	"context"
	"encoding/json"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/toolloop"
)

// exchange is a conversation over the Responses API. The server stores nothing,
// so each request carries every earlier item, encrypted reasoning included.
type exchange struct {
	service responses.ResponseService
	params  responses.ResponseNewParams
}

func newExchange(service responses.ResponseService, req agent.Request, model string) *exchange {
	e := &exchange{service, responses.ResponseNewParams{
		Model: model, Instructions: sdk.String(toolloop.System(req)), Store: sdk.Bool(false),
		Include:   []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
		Reasoning: shared.ReasoningParam{Effort: shared.ReasoningEffort(req.Effort)},
	}}
	e.append(map[string]string{"role": "user", "content": req.SchemaInPrompt().Prompt})
	if req.Temperature != nil {
		e.params.Temperature = sdk.Float(*req.Temperature)
	}
	if req.MaxTokens > 0 {
		e.params.MaxOutputTokens = sdk.Int(int64(req.MaxTokens))
	}
	if req.StrictSchema() {
		e.params.Text.Format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{Name: "answer", Strict: sdk.Bool(true), Schema: req.SchemaKeywords()}
	}
	for _, tool := range toolloop.Tools(req) {
		e.params.Tools = append(e.params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: parameters(tool),
			Strict: sdk.Bool(false), // Strict tools can have no optional input.
		}})
	}
	return e
}

func (e *exchange) append(item any) {
	e.params.Input.OfInputItemList = append(e.params.Input.OfInputItemList, param.Override[responses.ResponseInputItemUnionParam](item))
}

func (e *exchange) Send(ctx context.Context, heard func(string, int)) (turn toolloop.Turn, err error) {
	stream := e.service.NewStreaming(ctx, e.params)
	defer stream.Close()
	var items []gjson.Result
	var last gjson.Result
	for stream.Next() {
		event, text := stream.Current(), ""
		switch last = gjson.Parse(event.RawJSON()); event.Type {
		case "response.output_text.delta":
			text = event.Delta
		case "response.output_item.done":
			items = append(items, last.Get("item"))
		}
		heard(text, len(event.Delta))
	}
	turn, refused := readItems(items)
	if last.Exists() {
		turn.Usage = usageOf(last.Get("response.usage"), "input_tokens", "output_tokens")
	}
	switch kind := last.Get("type").Str; {
	case stream.Err() != nil:
		return turn, failure(stream.Err())
	case kind == "error":
		return turn, failureInStream(last)
	case kind == "response.failed":
		return turn, failureInStream(last.Get("response.error"))
	case refused, last.Get("response.incomplete_details.reason").Str == "content_filter":
		return turn, toolloop.Declined()
	case kind == "response.incomplete":
		return turn, toolloop.CutOff()
	case kind != "response.completed":
		return turn, toolloop.BrokeOff()
	}
	for _, item := range items {
		e.append(json.RawMessage(item.Raw))
	}
	return turn, nil
}

// readItems finds a turn's calls and its last message, as earlier ones only comment on the work.
func readItems(items []gjson.Result) (turn toolloop.Turn, refused bool) {
	for _, item := range items {
		switch item.Get("type").Str {
		case "function_call":
			turn.Calls = append(turn.Calls, toolloop.Call{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Input: item.Get("arguments").Str})
		case "message":
			said := ""
			for _, part := range item.Get("content").Array() {
				said, refused = said+part.Get("text").Str, refused || part.Get("type").Str == "refusal"
			}
			turn.Text = cmp.Or(said, turn.Text)
		}
	}
	return turn, refused
}

func (e *exchange) Add(results []toolloop.Result) {
	for _, result := range results {
		e.append(map[string]string{"type": "function_call_output", "call_id": result.ID, "output": result.Output})
	}
}
