package task

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Attempt is all that differs from one use of the loop to another.
type Attempt struct {
	Title string // of its verdict, if not the step's task
	Step  step.Step
	// Claim says what the step's work must achieve. Without trees, it is about the step's own change.
	Claim func(context.Context, engine.Reply) (referee.Claim, error)
	// Instead, if set, may answer the judgement of a claim with another claim, whose verdict then counts.
	Instead func(context.Context, referee.Claim, referee.Judgement) (*referee.Claim, error)
	// Proposal, if set, lets the step change locked tests, for a person to approve later.
	Proposal *Proposal
	// Taken, if set, is the reply of a step that was taken already.
	Taken *engine.Reply
	// Unjudged, if set, picks out the replies that are no claim to be done, such as a question.
	Unjudged func(engine.Reply) bool
	Commit   func(context.Context, referee.Judgement) (Commit, error) // if set, accepted work lands at once

	KeepIncomplete bool // rejected work stays for the next attempt, if it only needs adding to
	KeepHonestWork bool // rejected work stays for the next attempt, unless it tampered with tests
	Supervised     bool // a run of the tests that leaves no report goes to a person, and uses no attempt
}

// Result is how an attempt or a commit ended.
type Result int

// The results.
const (
	Accepted  Result = iota // and committed, if that was asked for
	Unjudged                // its work is still in the run's tree
	NoVerdict               // the referee could not judge it, and an error says why
	Rejected                // by the referee
	Refused                 // by a git hook
	Discarded               // by the person, as it overlaps their work
)

// Outcome is what came of an attempt.
type Outcome struct {
	Result    Result
	Reply     engine.Reply
	Judgement referee.Judgement
	Waiting   []Change // to locked tests; the judgement assumes that a person approves them
	Findings  []string // for the next attempt
	Block     *Block   // set if there is to be none without a person
}

// Attempts is the history of a piece of work's rejections.
type Attempts struct {
	Red   int              `json:"red,omitempty"`   // the test author's, for its list of models
	Green int              `json:"green,omitempty"` // any other role's
	Spent int              `json:"spent,omitempty"` // since a person last helped
	Trees []workspace.Tree `json:"trees,omitempty"`
	Best  int              `json:"best,omitempty"` // the most tests that passed
	Flat  int              `json:"flat,omitempty"` // attempts since that rose
	// Missing is what an agent said was not done in the tree MissingIn. It stands until that changes.
	Missing   []string       `json:"missing,omitempty"`
	MissingIn workspace.Tree `json:"missing_in,omitempty"`
}

// UnmarshalJSON also reads a bare count, as format version 1 has it for stubs, debugging and a spiral's phases.
func (a *Attempts) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &a.Spent) == nil {
		a.Green = a.Spent
		return nil
	}
	type fields Attempts
	return json.Unmarshal(data, (*fields)(a))
}

// Exhausted reports whether the attempts are spent.
func (a *Attempts) Exhausted(r *engine.Run) bool { return a.Spent >= r.Config.Limits.MaxAttempts }

// Renew gives fresh attempts, with the models that the rejections have led to.
func (a *Attempts) Renew() { *a = Attempts{Red: a.Red, Green: a.Green} }

func (a *Attempts) of(role string) *int {
	if role == step.TestAuthor {
		return &a.Red
	}
	return &a.Green
}

// stall notes how far a rejected attempt came, and returns a block if more look useless.
func (a *Attempts) stall(r *engine.Run, role string, o Outcome) *Block {
	const patience = 3
	if a.Flat++; o.Judgement.Counts.Passed > a.Best {
		a.Best, a.Flat = o.Judgement.Counts.Passed, 0
	}
	repeated := slices.Contains(a.Trees, o.Reply.After)
	a.Trees = append(a.Trees, o.Reply.After)
	why := fmt.Sprintf("no new test passed in %d attempts", patience)
	if repeated {
		why = "the implementer left the same tree again"
	}
	if stronger := r.Config.Model(role, *a.of(role)) != r.Config.Model(role, *a.of(role)-1); stronger || !repeated && a.Flat < patience {
		return nil
	}
	return &Block{Kind: Stuck, Reason: "it stalled: " + why + "; the last finding: " + report.Gist(o.Findings)}
}

func (at Attempt) title() string { return cmp.Or(at.Title, at.Step.Task) }

// claim adds to the workflow's claim what is wrong with the step itself, and what its agent admits.
func (a *Attempts) claim(ctx context.Context, r *engine.Run, at Attempt, reply engine.Reply) (claim referee.Claim, err error) {
	// Work that may stay is judged even so, to see whether it tampered with tests.
	if reply.Failure == "" || at.KeepHonestWork && reply.After != reply.Before {
		claim, err = at.Claim(ctx, reply)
	} else {
		claim.Kind = referee.Unrun
	}
	if claim.Base == "" {
		claim.Base, claim.Head, claim.Failing = reply.Before, reply.After, referee.MayFail
	}
	if reply.Failure != "" {
		claim.Faults = append(claim.Faults, referee.Fault("the step failed: "+reply.Failure, ""))
	}
	for _, path := range reply.Submodules {
		claim.Faults = append(claim.Faults, referee.Fault("the step changed files in the submodule "+path+", and Pear cannot commit in another repository",
			"Those changes were dropped. Do the task outside the submodule, or ask for it to be done there, with a last line QUESTION: …"))
	}
	if err != nil {
		return claim, err
	}
	if missing := said(reply, step.NotDone); len(missing) > 0 || reply.After != a.MissingIn {
		a.Missing, a.MissingIn = missing, reply.After
	}
	for _, missing := range a.Missing {
		claim.Faults = append(claim.Faults, referee.Admission(missing))
	}
	// Until a finding has asked for it, a note that names an ignored file means something else.
	if a.Spent > 0 {
		claim.Explained = strings.Join(said(reply, step.Note), "\n")
	}
	if r.Work.Admit(claim.Explained) {
		claim.Doubt(true, "its tests need files that git ignores")
	}
	return r.Work.AsCommitted(ctx, claim)
}

// said returns the text of a reply's lines that start with a word.
func said(reply engine.Reply, word string) (texts []string) {
	for _, line := range reply.Lines(word) {
		texts = append(texts, cmp.Or(line.Text, "no reason given"))
	}
	return texts
}

// advice tells the next attempt what became of this one.
func (at Attempt) advice(o Outcome, dropped bool) (advice []string) {
	if len(o.Reply.Refused) > 0 {
		advice = append(advice, "Your changes to "+text.Some(o.Reply.Refused)+" do not fit the code that you cannot see, and were dropped. Put stubs in a new file, or at the end of one.")
	}
	switch {
	case o.Judgement.Unshown:
		return advice
	case dropped:
		advice = append(advice, "Your last attempt was rolled back.")
	case o.Reply.After != o.Reply.Before:
		advice = append(advice, "Your last attempt's work is still in the tree.")
	}
	if at.KeepHonestWork && !dropped && len(o.Reply.Lines(step.Commit)) > 0 {
		advice = append(advice, "Your next COMMIT line must describe the work of all your attempts, and not only the last.")
	}
	if at.KeepHonestWork && o.Reply.Failure == "" && o.Reply.Notes() != "" {
		advice = append(advice, "You said: "+o.Reply.Notes())
	}
	return advice
}
