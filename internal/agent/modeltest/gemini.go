package modeltest

import (
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"
)

// readContents reads a request to the Gemini API.
func readContents(req *Request) {
	for _, name := range req.Body.Get("tools.#.functionDeclarations.#.name|@flatten").Array() {
		req.Tools = append(req.Tools, name.Str)
	}
	req.Prompt += prose(req.Body.Get("systemInstruction.parts"))
	for _, parts := range req.Body.Get(`contents.#(role=="user")#.parts`).Array() {
		req.Prompt += prose(parts)
		for _, result := range parts.Get("#.functionResponse.response.[output,error].0").Array() {
			req.Output = result.Str
		}
	}
}

func candidate(m message) object {
	parts := []object{}
	for _, call := range m.calls {
		parts = append(parts, object{"thoughtSignature": signature, "functionCall": object{"id": call.id, "name": call.Name, "args": gjson.Parse(call.Input).Value()}})
	}
	if m.text != "" {
		parts = append(parts, object{"text": m.text})
	}
	usage := PerCall()
	return object{
		"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": usage.Input + usage.CacheRead, "cachedContentTokenCount": usage.CacheRead,
			"candidatesTokenCount": usage.Output, "totalTokenCount": usage.Tokens(),
		},
	}
}

func writeCandidate(out events, m message) {
	if !m.dropped {
		fmt.Fprintf(out.w, "data: %s\n\n", marshal(candidate(m)))
	}
}

// speakGemini serves the Gemini API. What Gemini CLI asks without streaming, it asks for itself.
func (s *Server) speakGemini(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("alt") == "sse" {
		s.speak(writeCandidate)(w, r)
		return
	}
	writeJSON(w, http.StatusOK, candidate(message{text: "{}"}))
}
