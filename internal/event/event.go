// Package event defines what a run tells people and asks of them. The
// terminal, the log and the board all draw from these values.
package event

import (
	"time"
)

// Kind says what an event reports, and so which of its fields are set.
type Kind string

// The kinds of event.
const (
	Heading  Kind = "heading"  // Title: a new part of the workflow begins
	Info     Kind = "info"     // Text
	Warning  Kind = "warning"  // Text
	Busy     Kind = "busy"     // Text: what Pear is doing now; not stored
	Step     Kind = "step"     // Role, Title (the task), Text (the model): an agent starts
	Text     Kind = "text"     // Text: the next piece of the agent's Markdown
	Tool     Kind = "tool"     // Text: one tool call
	StepEnd  Kind = "step-end" // Role, Elapsed, Usage (the step's), Total (the run's)
	Verdict  Kind = "verdict"  // Title (what was judged), Ruling
	Markdown Kind = "markdown" // Text: a document to read
	Diff     Kind = "diff"     // Title, Text: a unified diff
	Progress Kind = "progress" // Items: the whole list, replacing the last
	Wait     Kind = "wait"     // Text, Until: a countdown
)

// Event is one thing that happened. Its text is free of control sequences and keys.
type Event struct {
	Kind Kind      `json:"kind"`
	Time time.Time `json:"time"`
	Lane string    `json:"lane,omitempty"` // the task or trial, when several run at once

	Title   string        `json:"title,omitempty"`
	Text    string        `json:"text,omitempty"`
	Role    string        `json:"role,omitempty"`
	Elapsed time.Duration `json:"elapsed,omitempty"`
	Until   time.Time     `json:"until,omitzero"`
	Usage   Usage         `json:"usage,omitzero"`
	Total   Usage         `json:"total,omitzero"`
	Ruling  *Ruling       `json:"ruling,omitempty"`
	Items   []Item        `json:"items,omitempty"`
}

// Ruling is the referee's judgement as people see it.
type Ruling struct {
	// Verdict is verified, unproven or rejected; or red, for new tests that
	// fail as they should.
	Verdict  string   `json:"verdict"`
	Reason   string   `json:"reason,omitempty"`   // why it is unproven
	Findings []string `json:"findings,omitempty"` // the first line of each is its summary
	Passed   int      `json:"passed"`
	Failed   int      `json:"failed"`
	Skipped  int      `json:"skipped"`
	Turned   []string `json:"turned,omitempty"`   // the tests that turned green, or red
	Unlocked []string `json:"unlocked,omitempty"` // files whose existing tests were changed, by permission
	// Touched describes each existing test that was touched, and Rewritten names those that a run found to be no weaker.
	Touched   []string `json:"touched,omitempty"`
	Rewritten []string `json:"rewritten,omitempty"`
	// Changes are the same as data. Only a step's record has them.
	Changes []TestChange `json:"changes,omitempty"`
	// Pictures are of the browser tests that show the step's work, or that reject it.
	Pictures []Picture `json:"pictures,omitempty"`
}

// Picture holds the paths of a browser test's screenshots, without a step's work and with it, and of its trace if it failed.
type Picture struct {
	Test   string `json:"test"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Trace  string `json:"trace,omitempty"`
}

// TestChange is an existing test that a step touched. Test is empty for a helper, data or settings.
type TestChange struct {
	Path     string `json:"path"`
	Test     string `json:"test"`
	Kind     string `json:"kind"`
	Approved bool   `json:"approved"`
	Unlock   string `json:"unlock"`           // what approves it
	Digest   string `json:"digest,omitempty"` // of both versions
	Base     string `json:"base"`             // the tree that has its earlier version
}

// Item is a line of a progress list.
type Item struct {
	Title  string `json:"title"`
	Status Status `json:"status"`
	Depth  int    `json:"depth,omitempty"`
}

// Status is how far an item has come.
type Status string

// The statuses of an item.
const (
	Pending          Status = "pending"
	InProgress       Status = "in progress"
	AwaitingApproval Status = "awaiting approval"
	Approved         Status = "approved"
	NeedsReview      Status = "needs review"
	Done             Status = "done"
	Blocked          Status = "blocked"
	Skipped          Status = "skipped"
	Failed           Status = "failed"
)

// Viewer draws events. Show is called from several goroutines.
type Viewer interface {
	Show(Event)
}
