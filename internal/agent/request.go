package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/agent/codeblock"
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
		r.Prompt = strings.TrimRight(r.Prompt, "\n") + "\n\nYour final message must be one JSON document that fits this schema, and nothing else:\n\n" + text.Fence("json", string(r.Schema)) + "\n"
	}
	return r
}

// Answer returns what an agent said last or, if the request has a schema, the JSON in it.
func (r Request) Answer(said string) string {
	if len(r.Schema) > 0 {
		return codeblock.JSON(said)
	}
	return said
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

// RealDir returns Dir as a program that starts there sees it, with no link in its path.
func (r Request) RealDir() string {
	resolved, _ := filepath.EvalSymlinks(r.Dir)
	return cmp.Or(resolved, r.Dir)
}

// ToolCall describes a tool call on one line, with paths given from the tree's top.
func (r Request) ToolCall(name, subject string) Activity {
	const width = 160
	return Activity{Tool: text.Line(name+" "+strings.ReplaceAll(subject, r.Dir+"/", ""), width)}
}

// SchemaKeywords returns the schema as the SDKs take it. Raw values keep the
// order of the properties, which the model follows.
func (r Request) SchemaKeywords() map[string]any {
	keywords := map[string]any{}
	for keyword, value := range gjson.ParseBytes(r.Schema).Map() {
		keywords[keyword] = json.RawMessage(value.Raw)
	}
	return keywords
}

// StrictSchema reports whether the providers' strict modes all take the
// request's schema. They refuse optional fields, free-form maps and most keywords.
func (r Request) StrictSchema() bool {
	schema := gjson.ParseBytes(r.Schema)
	return schema.Get("type").Str == "object" && strict(schema)
}

func strict(schema gjson.Result) bool {
	keywords := []string{"type", "title", "description", "enum", "items", "properties", "required", "additionalProperties"}
	for keyword := range schema.Map() {
		if !slices.Contains(keywords, keyword) {
			return false
		}
	}
	switch kind := schema.Get("type").Raw; {
	case strings.Contains(kind, "array"):
		return strict(schema.Get("items"))
	case strings.Contains(kind, "object"):
		properties := schema.Get("properties|@values").Array()
		return len(properties) > 0 && len(properties) == len(schema.Get("required").Array()) &&
			schema.Get("additionalProperties").Raw == "false" &&
			!slices.ContainsFunc(properties, func(p gjson.Result) bool { return !strict(p) })
	default:
		return kind != ""
	}
}

// WithTreeLocked returns the request with ReadOnly enforced by its sandbox, if it has one.
func (r Request) WithTreeLocked() Request {
	if r.ReadOnly && r.Sandbox != nil {
		sandbox := *r.Sandbox
		sandbox.ReadOnly = append([]string{r.Dir}, sandbox.ReadOnly...)
		r.Sandbox = &sandbox
	}
	return r
}
