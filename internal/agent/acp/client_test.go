package acp

import (
	"testing"

	"github.com/tidwall/gjson"

	"pear/internal/agent/modeltest"
)

func FuzzClient(f *testing.F) {
	f.Add(`{"sessionUpdate":"tool_call","toolCallId":"1","kind":"read","title":"ls\n\u001b[2J","status":"pending"}
{"sessionUpdate":"tool_call_update","toolCallId":"1","rawInput":{"a":1}}
{"sessionUpdate":"agent_message_chunk","content":{"text":"Hi"}}
{"sessionUpdate":"usage_update","cost":{"currency":"USD","amount":0.5}}`, `{"usage":{"inputTokens":9}}`)
	const edit = `{"toolCall":{"toolCallId":"1","kind":"edit"},"options":[{"kind":"allow_once","optionId":"yes"}]}`
	f.Fuzz(func(t *testing.T, updates, response string) {
		req := modeltest.Watched(t)
		req.ReadOnly = true
		c := newClient(req)
		for update := range modeltest.Events(updates) {
			c.update(update)
		}
		if c.permit(gjson.Parse(edit)).Selected != nil {
			t.Error("a step that only reads was allowed to edit")
		}
		modeltest.CheckOutcome(t, c.finish(gjson.Parse(response)), nil)
	})
}
