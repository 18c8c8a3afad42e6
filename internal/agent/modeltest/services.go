package modeltest

import (
	"net/http"
	"strings"
)

// What hosted services add to the protocols, and demand. A model's name chooses the service.

const (
	thought   = "Let me think."
	signature = "c2lnbmVk"
)

func reasonsInResponses(model string) bool { return strings.HasPrefix(model, "gpt-6") }

// thinking returns the pieces in which a model streams its reasoning over Chat Completions.
func thinking(model string) (pieces []object) {
	switch {
	case strings.HasPrefix(model, "deepseek"):
		for _, half := range halves(thought) {
			pieces = append(pieces, object{"reasoning_content": half})
		}
		return append(pieces, object{"reasoning_content": nil})
	case strings.HasPrefix(model, "anthropic/"): // as OpenRouter names them
		for _, half := range halves(thought) {
			pieces = append(pieces, object{"reasoning_details": []object{{"type": "reasoning.text", "index": 0, "text": half}}})
		}
		return append(pieces, object{"reasoning_details": []object{{"type": "reasoning.text", "index": 0, "signature": signature}}})
	}
	return nil
}

// objection returns the error with which the model's service refuses a request, or 0.
func objection(path string, req Request) (status int, complaint string) {
	for _, item := range req.Body.Get(`input.#(type=="reasoning")#`).Array() {
		if req.Body.Get("store").Raw == "false" && item.Get("encrypted_content").Str != signature {
			return http.StatusNotFound, "Item not found. Items are not persisted when `store` is set to false."
		}
	}
	if reasonsInResponses(req.Model) && req.Body.Get(`input.#(type=="function_call")`).Exists() && !req.Body.Get(`input.#(type=="reasoning")`).Exists() {
		return http.StatusBadRequest, "A function_call item was provided without its required reasoning item."
	}
	if !strings.HasSuffix(path, "/chat/completions") {
		return 0, ""
	}
	if reasonsInResponses(req.Model) && len(req.Tools) > 0 && req.Body.Get("reasoning_effort").Str != "none" {
		return http.StatusBadRequest, "Function tools with reasoning_effort are not supported for " + req.Model + " in /v1/chat/completions. To use function tools, use /v1/responses."
	}
	for _, m := range req.Body.Get(`messages.#(tool_calls)#`).Array() {
		switch {
		case strings.HasPrefix(req.Model, "gemini") && m.Get("tool_calls.0.extra_content.google.thought_signature").Str != signature:
			return http.StatusBadRequest, "Function call is missing a thought_signature in functionCall parts."
		case strings.HasPrefix(req.Model, "deepseek") && m.Get("reasoning_content").Str != thought:
			return http.StatusBadRequest, "The reasoning_content in the thinking mode must be passed back to the API."
		case strings.HasPrefix(req.Model, "anthropic/") && (m.Get("reasoning_details.0.text").Str != thought || m.Get("reasoning_details.0.signature").Str != signature):
			return http.StatusBadRequest, "Invalid signature in thinking block."
		}
	}
	return 0, ""
}
