package claude

import (
	"testing"

	"pear/internal/agent/modeltest"
)

func FuzzStream(f *testing.F) {
	f.Add(`{"type":"stream_event","event":{"type":"message_start","message":{"id":"m","model":"claude-opus-5","usage":{"input_tokens":9}}}}
{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":"Hi"}}}
{"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":2}}}
{"type":"assistant","message":{"id":"m","content":[{"type":"tool_use","name":"Bash","input":{"command":"ls\n\u001b[2J"}}]}}
{"type":"result","subtype":"success","result":"Hi","total_cost_usd":0.5,"modelUsage":{"a":{"inputTokens":9}},"structured_output":{}}`)
	f.Add(`{"type":"system","subtype":"api_retry","retry_delay_ms":500,"error":"rate_limit"}
{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1900000000}}
{"type":"assistant","error":"rate_limit"}
{"type":"result","is_error":true,"errors":["limit"],"api_error_status":429}`)
	f.Add(`{"type":"result","subtype":"success","permission_denials":[{"tool_name":"Bash"}]}`)
	f.Add(`{"type":"result","is_error":true,"total_cost_usd":-1e999}`)
	f.Fuzz(func(t *testing.T, printed string) {
		s, failed := newStream(modeltest.Watched(t)), false
		for event := range modeltest.Events(printed) {
			if s.read(event) {
				failed = event.Get("is_error").Bool()
				break
			}
		}
		result, err := s.outcome()
		if modeltest.CheckOutcome(t, result, err); failed && err == nil {
			t.Errorf("an error passed for the answer %q", result.Text)
		}
	})
}
