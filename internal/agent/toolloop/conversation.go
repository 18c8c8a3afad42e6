package toolloop

import (
	"context"
	"strings"

	"pear/internal/agent"
)

// Conversation is one step's exchange with a model, in a provider's own format.
type Conversation interface {
	// Send asks for the model's next turn, and keeps it if there is no error. It
	// calls heard for each piece that arrives, with its text and its whole size.
	// An error is an *agent.Error; the turn's usage counts even then.
	Send(ctx context.Context, heard func(text string, size int)) (Turn, error)
	// Add records the results of the last turn's calls.
	Add(results []Result)
}

// Turn is one response of the model.
type Turn struct {
	Text  string
	Calls []Call
	Usage agent.Usage
}

// Call is a tool call, with its input as JSON.
type Call struct{ ID, Name, Input string }

// Result is what a call gave.
type Result struct {
	ID, Output string
	Failed     bool
}

// System returns the system prompt for a request.
func System(req agent.Request) string {
	how := "Use the tools to read and change its files. "
	if req.ReadOnly {
		how = "Use the tools to read its files; you cannot change them. "
	}
	return strings.TrimSpace("You work in a software project, and paths are relative to its top. " + how +
		"When you are finished, give your answer without calling a tool.\n\n" + req.System)
}

// CutOff is the error for a response that reached the output limit.
func CutOff() *agent.Error {
	return agent.Fail(agent.Failed, "the model's response was cut off at its output or context limit").
		WithHint("Raise max_tokens under [roles.default], give a local server a larger context, or split the task.")
}

// BrokeOff is the error for a response that ended without saying why.
func BrokeOff() *agent.Error {
	return agent.Fail(agent.Unreachable, "the connection ended in the middle of the model's response")
}

// Declined is the error for a task that the model would not do.
func Declined() *agent.Error {
	return agent.Fail(agent.Failed, "the model refused the task").WithHint("Reword the task.")
}
