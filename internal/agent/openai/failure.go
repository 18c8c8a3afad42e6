package openai

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"pear/internal/agent"
)

const login = "Correct OPENAI_API_KEY."

func failure(err error) *agent.Error {
	if event, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return failureInStream(gjson.GetBytes(event.Event.Data, "error"))
	}
	refusal, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return agent.Fail(agent.Unreachable, "cannot reach the model: %v", err).WithHint("Check that the server is running, and agent.base_url.")
	}
	status, message := refusal.StatusCode, refusal.Message
	if message == "" { // Compatible servers shape their errors as they please.
		body, _ := io.ReadAll(io.LimitReader(refusal.Response.Body, 2<<10))
		message = string(body)
	}
	if refusal.Code == "insufficient_quota" || refusal.Type == "insufficient_quota" { // It comes as a 429, but no wait ends it.
		status = http.StatusPaymentRequired
	}
	return agent.Refused(status, fmt.Sprintf("openai: %d %s", refusal.StatusCode, message), login).WithHeader(refusal.Response.Header)
}

// failureInStream classifies an error that came after the status 200, by its code.
func failureInStream(problem gjson.Result) *agent.Error {
	status := http.StatusBadRequest
	switch code := problem.Get("code"); {
	case code.Type == gjson.Number:
		status = int(code.Int())
	case code.Str == "insufficient_quota":
		status = http.StatusPaymentRequired
	case code.Str == "rate_limit_exceeded":
		status = http.StatusTooManyRequests
	case code.Str == "", code.Str == "server_error", code.Str == "server_is_overloaded", code.Str == "slow_down":
		status = http.StatusServiceUnavailable
	}
	return agent.Refused(status, "openai: "+cmp.Or(problem.Get("message").Str, problem.String()), login)
}
