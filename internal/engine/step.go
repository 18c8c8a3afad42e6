package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"pear/internal/agent"
	"pear/internal/event"
	"pear/internal/prompt"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// maxNotes bounds what is kept of an answer in prose.
const maxNotes = 4000

// Step is one agent call to make, in a fresh context.
type Step struct {
	Role   string
	Task   string
	Prompt prompt.Prompt
	// Answer, if set, points to a struct that the agent must fill in. If that has
	// a method Validate() error, its complaint goes back to the agent once.
	Answer any

	Class      string // agent.Strong or agent.Cheap, where no model is configured
	Rejections int    // each moves one up the role's list of models

	ReadOnly bool     // whatever it changes is rolled back
	Frozen   []string // files that the sandbox makes read-only
	Blind    *Blind   // it works in a folder without the code
}

// Reply is what came of a step.
type Reply struct {
	Step          int            `json:"step"`
	Role          string         `json:"role"`
	Text          string         `json:"text"`
	Before, After workspace.Tree // the work tree around it
	Failure       string         `json:"failure,omitempty"`  // why the agent gave no usable result
	Restored      []string       `json:"restored,omitempty"` // files that it may not change, and did
	Refused       []string       `json:"refused,omitempty"`  // a blind step's changes to files that it could not see whole
}

// Signal returns the rest of the reply's last line, if that starts with the word and a colon.
func (r Reply) Signal(word string) (string, bool) {
	last := strings.TrimSpace(r.Text)
	last = strings.TrimLeft(last[strings.LastIndexByte(last, '\n')+1:], " \t*_`>")
	rest, ok := strings.CutPrefix(last, word+":")
	return cmp.Or(text.Clip(strings.Trim(rest, " \t*"), maxNotes), "no reason given"), ok && r.Failure == ""
}

// Notes returns what the agent said, short enough for a record or a prompt.
func (r Reply) Notes() string { return text.Clip(strings.TrimSpace(r.Text), maxNotes) }

// Step takes a step. An agent that gives up is a Failure in the reply, unless an
// Answer was wanted. After an error the work tree is as it was.
func (r *Run) Step(ctx context.Context, s Step) (reply Reply, err error) {
	if used := r.repliesUsed; used < len(r.marks.Replies) && r.marks.Replies[used].Role == s.Role {
		reply = r.marks.Replies[used]
	} else if reply, err = r.take(ctx, s); err != nil {
		return reply, err
	}
	r.repliesUsed++
	if s.Answer != nil {
		err = json.Unmarshal([]byte(reply.Text), s.Answer)
	} else if !s.ReadOnly {
		err = r.applyCodeBlocks(ctx, s, &reply)
	}
	return reply, err
}

func (r *Run) take(ctx context.Context, s Step) (Reply, error) {
	player, request, err := r.brief(ctx, s)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{Role: s.Role, Before: r.Tree()}
	if reply.Step, request.BudgetUSD, err = r.ledger.admit(); err != nil {
		return reply, err
	}
	guard, err := r.Workspace.Guard(ctx, fmt.Sprintf("%s/%d", r.ID, reply.Step), reply.Before, r.protected)
	if err != nil {
		return reply, err
	}
	defer guard.Stop()
	room, err := r.blindRoom(ctx, s.Blind)
	if err != nil {
		guard.Release()
		return reply, err
	}
	defer room.remove()
	request.Dir = cmp.Or(room.dir, r.Workspace.Root)

	record := store.Step{N: reply.Step, Role: s.Role, Task: s.Task, Model: request.Model, Head: guard.Head.Commit, Started: time.Now()}
	r.Show(event.Event{Kind: event.Step, Role: s.Role, Title: s.Task, Text: request.Model})
	result, stepErr := r.converse(ctx, player, request, s.Answer)
	record.Elapsed, record.Usage = time.Since(record.Started), result.Usage
	r.Show(event.Event{Kind: event.StepEnd, Role: s.Role, Elapsed: record.Elapsed, Usage: result.Usage, Total: r.ledger.charge(result.Usage)})
	if request.BudgetUSD > 0 && result.Usage.CostUSD == 0 && stepErr == nil {
		r.ledger.unpriced.Do(func() {
			r.Warn("This agent reports no cost, so the budget cannot hold it. --max-iterations and --max-time can.")
		})
	}
	if failed, ok := errors.AsType[*agent.Error](stepErr); ok && failed.Failure == agent.Failed {
		reply.Failure, stepErr = failed.Message, nil
	}
	reply.Text = text.Clip(result.Text, 4<<20)

	// From here on an interruption must wait: the tree is being made safe.
	ctx = context.WithoutCancel(ctx)
	left, err := r.tidy(ctx, guard, room, &reply, stepErr != nil || s.ReadOnly)
	if err != nil {
		return reply, err // The guard stays, for the next run to act on.
	}
	record.Before, record.After, record.Notes = string(reply.Before), string(left), cmp.Or(reply.Failure, reply.Notes())
	if stepErr != nil {
		record.Notes = "stopped: " + stepErr.Error()
	} else {
		r.marks.Replies, r.marks.Guidance = append(r.marks.Replies[:r.repliesUsed], reply), nil
	}
	r.marks.Seen = reply.After
	if r.lane != "" {
		err = r.store.AddStep(ctx, r.ID, record)
	} else {
		err = r.store.SaveMarks(ctx, r.ID, r.marks.encode(), &record)
	}
	if err != nil {
		r.marks.Seen, r.marks.Replies = reply.Before, r.marks.Replies[:r.repliesUsed]
		return reply, err
	}
	guard.Release()
	return reply, stepErr
}

// brief finds the step's agent, waits out a pause, and writes the request.
func (r *Run) brief(ctx context.Context, s Step) (player agent.Agent, request agent.Request, err error) {
	if player, err = r.agentFor(s.Role); err != nil {
		return nil, request, err
	}
	if controls := r.engine.Controls; controls != nil {
		if err := controls.Wait(ctx); err != nil {
			return nil, request, err
		}
	}
	r.takeGuidance()
	s.Prompt.Sections = append(s.Prompt.Sections, prompt.Section{Title: "Guidance from the person, just now", Body: prompt.List(r.marks.Guidance)})
	// Looking again so soon would gain nothing: an edit made now is as good as one made during the step.
	if err = r.Workspace.Ready(); err == nil && time.Since(r.synced) > time.Second/2 {
		err = r.sync(ctx)
	}
	if err != nil {
		return nil, request, err
	}
	tuning := r.Config.Tuning(s.Role)
	request = agent.Request{
		Role: s.Role, Task: s.Task, ReadOnly: s.ReadOnly, Isolated: r.Options.Isolated,
		Model:  cmp.Or(r.Config.Model(s.Role, s.Rejections), s.Class),
		Effort: tuning.Effort, MaxTokens: tuning.MaxTokens, Temperature: tuning.Temperature,
		Timeout: r.Config.Agent.Timeout.Duration, Idle: r.Config.Agent.Idle.Duration,
	}
	if request.System, request.Prompt, err = r.prompts.Render(s.Prompt, r.Config.Limits.ContextTokens); err != nil {
		return nil, request, err
	}
	if r.Options.Preamble != "" {
		request.System += "\n" + r.Options.Preamble + "\n"
	}
	request.Sandbox, err = r.sandbox(ctx, s)
	return player, request, err
}

// takeGuidance keeps what the person has typed until a step has heard it to the end.
func (r *Run) takeGuidance() {
	if controls := r.engine.Controls; controls != nil {
		r.marks.Guidance = append(r.marks.Guidance, controls.Guidance()...)
	}
}
