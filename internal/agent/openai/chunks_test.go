package openai

import (
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/openai/openai-go/v3"

	"pear/internal/agent"
	"pear/internal/agent/modeltest"
	"pear/internal/agent/toolloop"
)

// FuzzResponse holds that nothing streamed is lost, and that text can call only the tools on offer.
func FuzzResponse(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":"Hi","tool_calls":[{"index":0,"id":"a","function":{"name":"read","arguments":"{"}}]}}]}
{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"}"}}]},"finish_reason":"tool_calls"}]}
{"usage":{"prompt_tokens":9,"completion_tokens":2,"cost":0.5}}`)
	f.Add(`{"choices":[{"delta":{"content":"<tool_call>{\"name\":\"read\",\"arguments\":{}}</tool_call><tool_call>{\"name\":\"shell\",\"arguments\":{}}</tool_call>"}}]}`)
	f.Add(`{"choices":[{"delta":{"reasoning":"a","reasoning_details":[{"type":"t","text":"a"},{"type":"t","text":[]},1,{"type":{}}]}}]}`)
	f.Fuzz(func(t *testing.T, streamed string) {
		r, heard := newResponse(), 0
		for line := range strings.Lines(streamed) {
			var chunk sdk.ChatCompletionChunk
			if json.Unmarshal([]byte(line), &chunk) == nil {
				_, size := r.add(chunk)
				heard += size
			}
		}
		turn := r.turn([]toolloop.Tool{{Name: "read"}})
		modeltest.CheckOutcome(t, agent.Result{Usage: turn.Usage}, nil)
		kept := r.text.Len()
		for _, call := range turn.Calls {
			if r.calls != nil {
				kept += len(call.Input)
			} else if call.Name != "read" {
				t.Errorf("the text called %q", call.Name)
			}
		}
		if kept != heard {
			t.Errorf("kept %d of %d bytes", kept, heard)
		}
	})
}
