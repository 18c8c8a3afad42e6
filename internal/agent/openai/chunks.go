package openai

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/agent/toolloop"
)

// response gathers a streamed turn. It is more lenient than the SDK's
// accumulator, as local servers leave out ids and indexes.
type response struct {
	text      strings.Builder
	calls     []*partialCall
	usage     agent.Usage
	finish    string
	reasoning reasoning
}

func newResponse() *response { return &response{reasoning: reasoning{}} }

type partialCall struct {
	index     int64
	id, name  string
	input     strings.Builder
	reasoning reasoning
}

// add takes in a chunk, and returns its text and the size of all that it held.
func (r *response) add(chunk sdk.ChatCompletionChunk) (text string, size int) {
	r.usage.APICalls = 1
	if chunk.Usage.PromptTokens > 0 {
		r.usage = usageOf(gjson.Parse(chunk.Usage.RawJSON()), "prompt_tokens", "completion_tokens")
	}
	if len(chunk.Choices) == 0 {
		return "", 0
	}
	choice := chunk.Choices[0]
	r.finish = cmp.Or(choice.FinishReason, r.finish)
	r.text.WriteString(choice.Delta.Content)
	r.reasoning.add(choice.Delta.RawJSON())
	for _, piece := range choice.Delta.ToolCalls {
		call := r.callFor(piece.Index, piece.ID)
		call.name = cmp.Or(call.name, piece.Function.Name)
		call.input.WriteString(piece.Function.Arguments)
		call.reasoning.add(piece.RawJSON())
		size += len(piece.Function.Arguments)
	}
	return choice.Delta.Content, size + len(choice.Delta.Content)
}

func (r *response) callFor(index int64, id string) *partialCall {
	for _, call := range slices.Backward(r.calls) {
		if call.index == index && (id == "" || id == call.id) {
			return call
		}
	}
	r.calls = append(r.calls, &partialCall{index: index, id: id, reasoning: reasoning{}})
	return r.calls[len(r.calls)-1]
}

func (r *response) turn(tools []toolloop.Tool) toolloop.Turn {
	turn := toolloop.Turn{Text: r.text.String(), Usage: r.usage}
	for _, call := range r.calls {
		turn.Calls = append(turn.Calls, toolloop.Call{ID: call.id, Name: call.name, Input: call.input.String()})
	}
	if len(turn.Calls) == 0 {
		if turn.Calls = writtenCalls(turn.Text, tools); len(turn.Calls) > 0 {
			turn.Text = ""
		}
	}
	return turn
}

var writtenCall = regexp.MustCompile("(?s)<tool_call>(.*?)</tool_call>|\\A\\s*(?:```(?:json)?)?\\s*(\\{.*\\})\\s*(?:```)?\\s*\\z")

// writtenCalls finds the tool calls that a weak model wrote out as text, and its
// server did not recognise: in tags, or as the whole of its answer.
func writtenCalls(answer string, tools []toolloop.Tool) (calls []toolloop.Call) {
	for _, match := range writtenCall.FindAllStringSubmatch(answer, -1) {
		written := match[1] + match[2]
		name, input := gjson.Get(written, "name").Str, gjson.Get(written, "[arguments,parameters].0")
		if gjson.Valid(written) && input.Exists() && slices.ContainsFunc(tools, func(t toolloop.Tool) bool { return t.Name == name }) {
			calls = append(calls, toolloop.Call{Name: name, Input: input.String()})
		}
	}
	return calls
}
