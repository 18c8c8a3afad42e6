package codex

import (
	"testing"

	"pear/internal/agent/modeltest"
)

func FuzzStream(f *testing.F) {
	f.Add(`{"type":"item.started","item":{"id":"1","type":"command_execution","command":"bash -c 'ls\n\u001b[2J'"}}
{"type":"item.completed","item":{"id":"2","type":"file_change","status":"declined","changes":[{"path":"a"}]}}
{"type":"item.completed","item":{"type":"agent_message","text":"Hi"}}
{"type":"turn.completed","usage":{"input_tokens":9,"cached_input_tokens":4,"output_tokens":2}}`)
	f.Add(`{"type":"error","message":"Reconnecting... 1/2 (status 429)"}
{"type":"turn.failed","error":{"message":"usage limit; try again at Mar 2nd, 2030 5:04 PM"}}
{"type":"turn.completed"}`)
	f.Add(`{"type":"turn.failed"}`)
	f.Fuzz(func(t *testing.T, printed string) {
		s, end := newStream(modeltest.Watched(t)), ""
		for event := range modeltest.Events(printed) {
			if s.read(event); s.over && end == "" {
				end = event.Get("type").Str
			}
		}
		result, err := s.outcome()
		if modeltest.CheckOutcome(t, result, err); end == "turn.failed" && err == nil {
			t.Errorf("a failed turn passed for the answer %q", result.Text)
		}
	})
}
