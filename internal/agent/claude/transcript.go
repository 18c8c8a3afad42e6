package claude

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

// maxTranscript bounds a transcript, in bytes. A longer step can only start again.
const maxTranscript = 16 << 20

// transcript is a step's conversation, from which Claude Code can go on. Pear keeps
// it, because a session that Claude Code saved would show later steps the held-out tests.
type transcript struct {
	messages []map[string]any
	size     int
}

func (t *transcript) add(message gjson.Result) {
	// The API binds thinking to the exact request that it followed, and needs none from earlier turns.
	if message.Get(`content.#(type%"*thinking")`).Exists() {
		return
	}
	if t.size += len(message.Raw); t.size <= maxTranscript {
		if fields, ok := message.Value().(map[string]any); ok {
			t.messages = append(t.messages, fields)
		}
	}
}

// file returns the conversation, after the prompt that began it, as --resume reads it.
func (t *transcript) file(prompt string) []byte {
	var file bytes.Buffer
	var parent any
	session, at := uuid.NewString(), time.Now().Add(-time.Minute).UTC()
	for _, message := range append([]map[string]any{{"role": "user", "content": prompt}}, t.messages...) {
		id := uuid.NewString()
		at = at.Add(time.Millisecond)
		_ = json.NewEncoder(&file).Encode(map[string]any{ // It holds only what JSON gave.
			"type": message["role"], "message": message, "uuid": id, "parentUuid": parent, "sessionId": session, "timestamp": at.Format("2006-01-02T15:04:05.000Z"),
		})
		parent = id
	}
	return file.Bytes()
}
