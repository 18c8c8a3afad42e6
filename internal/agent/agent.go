// Package agent defines what Pear asks of a coding agent. Each folder below it
// is one back end.
package agent

import (
	"context"
	"encoding/json"
	"time"

	"pear/internal/event"
	"pear/internal/process"
)

// Agent takes one step in a fresh context.
type Agent interface {
	// Describe names the agent and the login that pays for it, on one line.
	Describe() string
	// Step returns the usage so far even with an error. The error is an *Error,
	// or ctx's if that was cancelled.
	Step(ctx context.Context, req Request) (Result, error)
}

// Request is one step's work order.
type Request struct {
	Role   string
	Task   string   // the task's title, if the step belongs to one
	Dir    string   // the tree that the agent works in
	Env    []string // for programs that run there, without model keys; nil is Pear's own
	System string   // the stable part of the prompt
	Prompt string
	Schema json.RawMessage // set if the answer must be JSON
	Insist bool            // an answer has missed the schema already

	// Model is empty for the back end's choice. Strong and Cheap stand for the
	// back end's model of that class.
	Model       string
	Effort      string
	MaxTokens   int
	Temperature *float64
	BudgetUSD   float64 // what the step may still spend; zero is no limit

	// Project is what Dir is a copy of. It is empty in an isolated step.
	Project Project

	ReadOnly bool // the step should change no file
	Isolated bool // leave out the user's own agent notes, hooks and MCP servers
	Sandbox  *process.Sandbox
	Timeout  time.Duration
	Idle     time.Duration

	// Observe receives the step's activity, one call at a time. It is never nil.
	Observe func(Activity)
}

// Project names the user's folders. An agent's program keeps its rules by those
// paths, so a back end must carry the rules over to the folder of a step.
type Project struct {
	Trees []string // the user's work tree, and then the worktree that Pear made from it, if any
	Main  string   // the repository's main work tree
}

// Model classes that every back end understands.
const (
	Strong = "strong"
	Cheap  = "cheap"
)

// Activity is something that the agent is doing. One field is set.
type Activity struct {
	Text   string // the next piece of its answer
	Tool   string // a tool call on one line, such as "Edit src/cart.ts"
	Notice string // a retry, or the like
}

// Result is what a step said and cost. What it did is in the tree.
type Result struct {
	Text  string // the final answer; the JSON document if a schema was given
	Usage Usage
	// Denied, if set, says which calls the agent's own rules refused.
	Denied *Error
}

// Usage counts what was spent.
type Usage = event.Usage

// Failure is the reason that a step gave no result, which decides what happens next.
type Failure int

// The kinds of failure.
const (
	Failed      Failure = iota // the agent gave up, crashed or timed out: an attempt is spent
	Unreachable                // a connection or server error: back off and try again
	RateLimited                // wait until RetryAt, and try again
	Unusable                   // no program, login, credit, model or permission: stop the run
)

// Error is a failed step.
type Error struct {
	Failure Failure
	Message string
	Hint    string    // the next step for a person
	RetryAt time.Time // when a rate limit ends, if the agent said
	// Resume, if set, takes the step up at the turn that failed. It takes the same
	// request with new limits, and its result holds only the new usage.
	Resume func(context.Context, Request) (Result, error)
}

func (e *Error) Error() string { return e.Message }
