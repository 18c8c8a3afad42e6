package openai

import (
	"maps"
	"regexp"

	"github.com/tidwall/gjson"
)

// reasoning holds what a server adds to a message or a tool call about the
// model's thinking, by field. Many refuse a history that does not bring it back.
type reasoning map[string]any

// Other additions are left out, since some servers refuse their own.
var reasoningField = regexp.MustCompile(`reason|think|thought|extra_content|provider_specific`)

// add takes in a streamed piece of a message or a call. Text and lists arrive in
// parts, and anything else whole.
func (r reasoning) add(piece string) {
	for name, value := range gjson.Parse(piece).Map() {
		switch {
		case value.Type == gjson.Null || !reasoningField.MatchString(name):
		case value.Type == gjson.String:
			before, _ := r[name].(string)
			r[name] = before + value.Str
		case value.IsArray():
			blocks, _ := r[name].([]any)
			for _, block := range value.Array() {
				blocks = withBlock(blocks, block)
			}
			if blocks != nil {
				r[name] = blocks
			}
		default:
			r[name] = value.Value()
		}
	}
}

// withBlock adds a block to a list. One that continues the last is joined to it,
// as a signature holds for the whole text.
func withBlock(blocks []any, block gjson.Result) []any {
	next, ok := block.Value().(map[string]any)
	if !ok || len(blocks) == 0 || next["data"] != nil {
		return append(blocks, block.Value())
	}
	last, _ := blocks[len(blocks)-1].(map[string]any)
	kind, _ := last["type"].(string)
	index, _ := last["index"].(float64)
	if kind == "" || kind != block.Get("type").Str || index != block.Get("index").Num {
		return append(blocks, next)
	}
	maps.DeleteFunc(next, func(_ string, value any) bool { return value == nil || value == "" })
	for _, name := range []string{"text", "summary", "thinking"} {
		if before, ok := last[name].(string); ok {
			next[name] = before + block.Get(name).Str
		}
	}
	maps.Copy(last, next)
	return blocks
}
