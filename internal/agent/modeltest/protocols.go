package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// message is one answer of the model: text, or tool calls.
type message struct {
	id, model, text string
	calls           []numberedCall
	dropped         bool
	encrypted       bool // the request asked for the reasoning, to send it back
}

type numberedCall struct {
	id string
	Call
}

// readRequest reads any of the protocols, whose field names do not clash.
func readRequest(body gjson.Result) Request {
	req := Request{Model: body.Get("model").Str, Body: body}
	if body.Get("contents").Exists() {
		readContents(&req)
		return req
	}
	for _, tool := range body.Get("tools").Array() {
		req.Tools = append(req.Tools, cmp.Or(tool.Get("name").Str, tool.Get("function.name").Str))
	}
	req.Prompt = prose(body.Get("system")) + prose(body.Get("instructions"))
	for _, item := range slices.Concat(body.Get("messages").Array(), body.Get("input").Array()) {
		content := item.Get("content")
		switch role := item.Get("role").Str; {
		case item.Get("output").Exists():
			req.Output = prose(item.Get("output"))
		case role == "tool":
			req.Output = prose(content)
		case role != "assistant":
			req.Prompt += prose(content)
		}
		for _, result := range content.Get(`#(type=="tool_result")#.content`).Array() {
			req.Output = prose(result)
		}
	}
	return req
}

// prose returns the text of a string, or of a list of blocks.
func prose(content gjson.Result) string {
	var b strings.Builder
	for _, part := range content.Array() {
		if text := cmp.Or(part.Str, part.Get("text").Str); text != "" {
			b.WriteString(text + "\n")
		}
	}
	return b.String()
}

func marshal(v any) string {
	data, _ := json.Marshal(v) // Maps of strings and numbers always encode.
	return string(data)
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, marshal(body))
}

func writeError(w http.ResponseWriter, status int, text string) {
	kind := cmp.Or(map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
		404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error",
	}[status], "api_error")
	writeJSON(w, status, object{"type": "error", "error": object{"type": kind, "message": text}})
}

// events is a stream of server-sent events.
type events struct{ w http.ResponseWriter }

func openEvents(w http.ResponseWriter) events {
	w.Header().Set("Content-Type", "text/event-stream")
	return events{w}
}

func (e events) send(name string, data object) {
	data["type"] = name
	fmt.Fprintf(e.w, "event: %s\ndata: %s\n\n", name, marshal(data))
}

// halves splits s, so that every client has to join pieces.
func halves(s string) []string {
	runes := []rune(s)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// writeAside answers the requests without tools that Claude Code makes for itself.
func writeAside(w http.ResponseWriter, req Request) {
	if req.Body.Get("stream").Bool() {
		writeMessage(openEvents(w), message{id: "msg_aside", model: req.Model, text: "none"})
		return
	}
	writeJSON(w, http.StatusOK, object{
		"id": "msg_aside", "type": "message", "role": "assistant", "model": req.Model, "stop_reason": "end_turn",
		"content": []object{{"type": "text", "text": "none"}}, "usage": object{"input_tokens": 0, "output_tokens": 0},
	})
}

func writeMessage(out events, m message) {
	usage := PerCall()
	out.send("message_start", object{"message": object{
		"id": m.id, "type": "message", "role": "assistant", "model": m.model, "content": []object{},
		"usage": object{"input_tokens": usage.Input, "cache_read_input_tokens": usage.CacheRead, "cache_creation_input_tokens": 0, "output_tokens": 1},
	}})
	if m.dropped {
		return
	}
	block := func(index int, start object, deltaType, field, content string) {
		out.send("content_block_start", object{"index": index, "content_block": start})
		for _, half := range halves(content) {
			out.send("content_block_delta", object{"index": index, "delta": object{"type": deltaType, field: half}})
		}
		out.send("content_block_stop", object{"index": index})
	}
	stop := "tool_use"
	for i, call := range m.calls {
		block(i, object{"type": "tool_use", "id": call.id, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.Input)
	}
	if m.text != "" {
		stop = "end_turn"
		block(0, object{"type": "text", "text": ""}, "text_delta", "text", m.text)
	}
	out.send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": usage.Output}})
	out.send("message_stop", object{})
}

func writeResponse(out events, m message) {
	out.send("response.created", object{"response": object{"id": m.id}})
	if m.dropped {
		return
	}
	if reasonsInResponses(m.model) {
		thought := object{"type": "reasoning", "id": "rs_" + m.id, "summary": []object{}}
		if m.encrypted {
			thought["encrypted_content"] = signature
		}
		out.send("response.output_item.done", object{"item": thought})
	}
	for _, call := range m.calls {
		item := object{"type": "function_call", "call_id": call.id, "name": call.Name, "arguments": call.Input}
		if namespace, name, found := strings.Cut(call.Name, "."); found { // Codex offers an MCP server's tools so.
			item["namespace"], item["name"] = namespace, name
		}
		out.send("response.output_item.done", object{"item": item})
	}
	if m.text != "" {
		out.send("response.output_item.added", object{"item": object{"type": "message", "id": m.id, "role": "assistant", "content": []object{}}})
		for _, half := range halves(m.text) {
			out.send("response.output_text.delta", object{"item_id": m.id, "delta": half})
		}
		out.send("response.output_item.done", object{"item": object{
			"type": "message", "id": m.id, "role": "assistant", "content": []object{{"type": "output_text", "text": m.text}},
		}})
	}
	usage := PerCall()
	out.send("response.completed", object{"response": object{"id": m.id, "usage": object{
		"input_tokens": usage.Input + usage.CacheRead, "input_tokens_details": object{"cached_tokens": usage.CacheRead},
		"output_tokens": usage.Output, "total_tokens": usage.Tokens(),
	}}})
}

func writeChat(out events, m message) {
	send := func(chunk object) {
		chunk["id"], chunk["object"], chunk["model"] = m.id, "chat.completion.chunk", m.model
		fmt.Fprintf(out.w, "data: %s\n\n", marshal(chunk))
	}
	delta := func(d object) { send(object{"choices": []object{{"index": 0, "delta": d}}}) }
	delta(object{"role": "assistant"})
	if m.dropped {
		return
	}
	for _, piece := range thinking(m.model) {
		delta(piece)
	}
	finish := "tool_calls"
	for i, call := range m.calls {
		opening := object{"index": i, "id": call.id, "type": "function", "function": object{"name": call.Name}}
		if i == 0 && strings.HasPrefix(m.model, "gemini") {
			opening["extra_content"] = object{"google": object{"thought_signature": signature}}
		}
		delta(object{"tool_calls": []object{opening}})
		for _, half := range halves(call.Input) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": half}}}})
		}
	}
	if m.text != "" {
		finish = "stop"
		for _, half := range halves(m.text) {
			delta(object{"content": half})
		}
	}
	usage := PerCall()
	send(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}})
	send(object{"choices": []object{}, "usage": object{
		"prompt_tokens": usage.Input + usage.CacheRead, "prompt_tokens_details": object{"cached_tokens": usage.CacheRead},
		"completion_tokens": usage.Output, "total_tokens": usage.Tokens(),
	}})
	fmt.Fprint(out.w, "data: [DONE]\n\n")
}
