package anthropic

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"pear/internal/agent"
	"pear/internal/agent/toolloop"
)

type conversation struct {
	messages sdk.MessageService
	params   sdk.MessageNewParams
}

func (c *conversation) Send(ctx context.Context, heard func(string, int)) (toolloop.Turn, error) {
	stream := c.messages.NewStreaming(ctx, c.params)
	defer stream.Close()
	var message sdk.Message
	var err error
	for err == nil && stream.Next() {
		event := stream.Current()
		heard(event.Delta.Text, len(event.Delta.Text)+len(event.Delta.PartialJSON))
		err = message.Accumulate(event)
	}
	turn := c.read(message)
	if err := cmp.Or(err, stream.Err()); err != nil {
		return turn, failure(err)
	}
	switch message.StopReason {
	case "":
		return turn, toolloop.BrokeOff()
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded:
		return turn, toolloop.CutOff()
	case sdk.StopReasonRefusal:
		return turn, toolloop.Declined()
	}
	c.params.Messages = append(c.params.Messages, message.ToParam())
	return turn, nil
}

func (c *conversation) read(message sdk.Message) (turn toolloop.Turn) {
	if usage := message.Usage; message.ID != "" {
		turn.Usage = agent.Priced(agent.Usage{
			Input: usage.InputTokens, Output: usage.OutputTokens,
			CacheWrite: usage.CacheCreationInputTokens, CacheRead: usage.CacheReadInputTokens, APICalls: 1,
		}, c.params.Model)
	}
	for _, block := range message.Content {
		turn.Text += block.Text
		if block.Type == "tool_use" {
			turn.Calls = append(turn.Calls, toolloop.Call{ID: block.ID, Name: block.Name, Input: string(block.Input)})
		}
	}
	return turn
}

func (c *conversation) Add(results []toolloop.Result) {
	var blocks []sdk.ContentBlockParamUnion
	for _, result := range results {
		blocks = append(blocks, sdk.NewToolResultBlock(result.ID, result.Output, result.Failed))
	}
	c.params.Messages = append(c.params.Messages, sdk.NewUserMessage(blocks...))
}

func failure(err error) *agent.Error {
	refusal, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return agent.Fail(agent.Unreachable, "cannot reach the model: %v", err).WithHint("Check the network and agent.base_url.")
	}
	status := refusal.StatusCode
	switch {
	case refusal.Type() == "billing_error", strings.Contains(refusal.Message, "credit balance"): // The latter is a plain 400.
		status = http.StatusPaymentRequired
	case refusal.Type() == "rate_limit_error":
		status = http.StatusTooManyRequests
	case status < http.StatusBadRequest: // The error came in the middle of a stream.
		status = http.StatusServiceUnavailable
	}
	classified := agent.Refused(status, refusal.Error(), "Correct ANTHROPIC_API_KEY.")
	if refusal.Response != nil {
		return classified.WithHeader(refusal.Response.Header)
	}
	return classified
}
