package codeblock

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// JSON returns the JSON document in an answer: the last one that is fenced, or
// else the longest amid the prose. If there is none, it returns the answer.
func JSON(answer string) string {
	rest := strings.TrimSpace(withoutThoughts(answer))
	if json.Valid([]byte(rest)) {
		return rest
	}
	for _, b := range slices.Backward(blocks(rest)) {
		body := strings.TrimSpace(strings.Join(b.lines, "\n"))
		if language, _ := readInfo(b.info); (language == "" || language == "json") && strings.IndexAny(body, "{[") == 0 && json.Valid([]byte(body)) {
			return body
		}
	}
	if document := longestDocument(rest); document != "" {
		return document
	}
	return answer
}

func longestDocument(s string) string {
	var longest json.RawMessage
	broken := 0
	for start := strings.IndexAny(s, "{["); start >= 0; start = strings.IndexAny(s, "{[") {
		s = s[start:]
		var document json.RawMessage
		err := json.NewDecoder(strings.NewReader(s)).Decode(&document)
		length := len(document)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			length = max(1, int(syntax.Offset)-1)
		} else if err != nil {
			length = len(s)
		}
		if err != nil {
			broken = max(broken, length)
		} else if length > len(longest) {
			longest = document
		}
		s = s[length:]
	}
	// A scrap of a larger, broken document would hide what is really wrong with it.
	if broken > len(longest) {
		return ""
	}
	return string(longest)
}
