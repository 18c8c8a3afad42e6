package agent

import (
	"cmp"
	"strings"

	"pear/internal/text"
)

// Text returns the whole prompt, for an agent that has no separate system prompt.
func (r Request) Text() string {
	if r.System == "" {
		return r.Prompt
	}
	return strings.TrimRight(r.System, "\n") + "\n\n" + r.Prompt
}

// SchemaInPrompt returns the request with its schema spelt out at the end of
// the prompt, for a provider that cannot enforce it.
func (r Request) SchemaInPrompt() Request {
	if len(r.Schema) > 0 {
		r.Prompt += "\n\nYour final message must be one JSON document that fits this schema, and nothing else:\n\n" + text.Fence("json", string(r.Schema))
	}
	return r
}

// ModelAmong resolves the request's model, given the back end's own choices.
func (r Request) ModelAmong(usual, strong, cheap string) string {
	switch r.Model {
	case Strong:
		return strong
	case Cheap:
		return cheap
	}
	return cmp.Or(r.Model, usual)
}

// ToolCall describes a tool call on one line, with paths given from the tree's top.
func (r Request) ToolCall(name, subject string) Activity {
	const width = 160
	return Activity{Tool: text.Line(name+" "+strings.ReplaceAll(subject, r.Dir+"/", ""), width)}
}
