// Package step makes one agent call: it finds the role's agent and model, holds
// the call to the run's budget, waits out limits, and keeps the agent in a
// checkout, and in a sandbox where there is one.
package step

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"pear/internal/agent"
	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/environment"
	"pear/internal/event"
	"pear/internal/experiment"
	"pear/internal/process"
	"pear/internal/prompt"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// The roles that every workflow shares.
const (
	Planner     = store.Planner
	TestAuthor  = "test-author"
	Implementer = store.Implementer
	Reviewer    = store.Reviewer
)

// The words that open a line of a reply to mean something.
const (
	Breaks     = "BREAKS"
	Commit     = "COMMIT"
	Context    = "CONTEXT"
	Covers     = "COVERS"
	Keeps      = "KEEPS"
	Holdout    = "HOLDOUT"
	Misses     = "MISSES"
	NotDone    = "NOT DONE"
	Note       = "NOTE"
	Dispute    = "DISPUTE"
	Question   = "QUESTION"
	Untestable = "UNTESTABLE"
)

// Step is one agent call to make, in a fresh context.
type Step struct {
	Role   string
	Task   string
	Prompt prompt.Prompt
	Survey bool // the prompt opens with the project's notes for agents and a map of its code
	// Answer, if set, points to a struct that the agent must fill in. If that has
	// a method Validate() error, its complaint goes back to the agent once, as does Check's.
	Answer any
	Check  func(answer any) error

	Class      string // agent.Strong or agent.Cheap, where no model is configured
	Rejections int    // each moves one up the role's list of models

	ReadOnly bool             // whatever it changes is dropped
	Apart    bool             // its work is in the reply's Left, and not in the run's tree
	Beside   *experiment.Copy // another checkout that it may use
	Frozen   []string         // files that the sandbox makes read-only
	Withheld []string         // files that its checkout lacks
	Blind    *Blind           // it works in a folder without the code
}

// Prepare finds the agents for some roles, and checks that git can commit, so
// that a run stops for neither after it has begun to spend.
func Prepare(ctx context.Context, r *engine.Run, roles ...string) error {
	for _, role := range roles {
		if _, err := newCaller(r, Step{Role: role}); err != nil {
			return err
		}
	}
	if _, err := r.Sandboxed(); err != nil || !r.Config.Git.Commit {
		return err
	}
	_, err := r.Workspace.Identity(ctx)
	return err
}

func agentFor(r *engine.Run, settings config.Agent, label string) (agent.Agent, error) {
	found, fresh, err := r.Agents.Get(settings)
	if fresh {
		r.Say("%s: %s", label, found.Describe())
	}
	return found, err
}

// Take takes a step, whose work is then in the run's tree. An agent that gives up
// is a Failure in the reply, unless an Answer was wanted. After an error the tree is as it was.
func Take(ctx context.Context, r *engine.Run, s Step) (reply engine.Reply, err error) {
	reply, replayed := r.Replay(s.Role)
	if !replayed {
		if reply, err = take(ctx, r, s); err != nil {
			return reply, err
		}
	}
	switch {
	case s.Answer != nil:
		err = json.Unmarshal([]byte(r.Workspace.Secrets().Redact(reply.Text)), s.Answer)
	case s.Apart:
		err = keepCodeBlocksApart(ctx, r, s, &reply)
	case !s.ReadOnly:
		err = applyCodeBlocks(ctx, r, s, &reply)
	}
	reply.Text = r.Workspace.Secrets().Redact(reply.Text) // Once it is quoted or escaped, a secret could be missed.
	return reply, err
}

func take(ctx context.Context, r *engine.Run, s Step) (reply engine.Reply, err error) {
	calls, err := newCaller(r, s)
	if err != nil {
		return reply, err
	}
	request, err := newRequest(ctx, r, s)
	if err != nil {
		return reply, err
	}
	reply = engine.Reply{Role: s.Role, Before: r.Work.Tree()}
	if reply.Step, err = r.Budget.Admit(); err != nil {
		return reply, err
	}
	record := store.Step{N: reply.Step, Role: s.Role, Task: s.Task, Before: string(reply.Before)}
	var stopped error
	var setback *agent.Error
	var blind checkout.Partial
	left, submodules, err := r.Work.Edit(ctx, s.Withheld, func(c *checkout.Private, ready environment.Ready) (err error) {
		request.Dir, request.Env = c.Dir, ready.Site.Env
		request.Prompt += prompt.Addendum("Your checkout", ready.Notes)
		if s.Blind != nil {
			if blind, err = c.Partial(ctx, s.Blind.show); err != nil {
				return err
			}
			request.Dir, request.Env = blind.Dir, append(process.Environ(), ready.Addresses...)
		}
		request.Sandbox = sandbox(ctx, r, s, c, ready.Site.Sandbox, request.Dir)
		setback, stopped = perform(ctx, calls, request, s, &record, &reply)
		return nil
	})
	// From here on an interruption must wait: the step is being put on record.
	ctx = context.WithoutCancel(ctx)
	if blind.Dir != "" {
		defer blind.Remove()
	}
	reply.Submodules = submodules
	if err == nil && s.Blind != nil {
		left, reply.Refused, err = mergeBlindWork(ctx, r.Workspace, blind, reply.Before)
	}
	if err == nil {
		record.Dropped, err = dropProtected(ctx, r, &reply, left)
	}
	if err != nil {
		return reply, err
	}
	record.After, record.Notes = string(reply.After), cmp.Or(reply.Failure, reply.Record())
	if stopped == nil {
		// An agent that is denied its edits still reads and talks, so only the tree shows work.
		stopped = r.Budget.NoteFailure(setback, reply.After != reply.Before || reply.Failure != "" && record.Usage.Output > 0)
	}
	if s.Apart {
		reply.Left, record.After, record.Dropped = reply.After, record.Before, record.After
	} else if stopped == nil && !s.ReadOnly {
		r.Referee.ForgetRuns()
		return reply, r.Record(ctx, record, &reply)
	}
	reply.After = reply.Before
	if stopped != nil {
		record.Notes = "stopped: " + stopped.Error()
		return reply, cmp.Or(r.Record(ctx, record, nil), r.Work.RollBack(ctx, reply.Before), stopped)
	}
	return reply, cmp.Or(r.Record(ctx, record, &reply), r.Work.RollBack(ctx, reply.Before))
}

// perform calls the agent, and notes what it said and cost. The setback is how the
// agent failed or what it was denied, and the error is one that cut the step short.
func perform(ctx context.Context, calls *caller, request agent.Request, s Step, record *store.Step, reply *engine.Reply) (setback *agent.Error, _ error) {
	r := calls.run
	record.Started = time.Now()
	r.Show(event.Event{Kind: event.Step, Role: s.Role, Title: s.Task, Text: calls.choose().model})
	result, err := calls.converse(ctx, request, s)
	record.Model, record.Elapsed, record.Usage, reply.Text = calls.latest.model, time.Since(record.Started), calls.usage, text.Clip(result.Text, 4<<20)
	r.Show(event.Event{Kind: event.StepEnd, Role: s.Role, Elapsed: record.Elapsed, Usage: calls.usage, Total: r.Budget.Spent()})
	if failed, ok := errors.AsType[*agent.Error](err); ok && failed.Failure == agent.Failed {
		reply.Failure = failed.Message
		return failed, nil
	} else if s.ReadOnly {
		return nil, err
	}
	return result.Denied, err
}

// dropProtected sets reply.After to the tree that the step left, less its changes to what it may not change.
// It returns the tree with only those changes, if there are any.
func dropProtected(ctx context.Context, r *engine.Run, reply *engine.Reply, left workspace.Tree) (dropped string, err error) {
	reply.After, err = r.Workspace.WithOnly(ctx, reply.Before, left, func(path string) bool {
		if r.Work.IsProtected(path) {
			reply.Restored = append(reply.Restored, path)
		}
		return !r.Work.IsProtected(path)
	})
	if err != nil || len(reply.Restored) == 0 {
		return "", err
	}
	r.WarnInPassing("Put back %s, which a step may not change.", text.Some(reply.Restored))
	tree, err := r.Workspace.WithOnly(ctx, reply.Before, left, r.Work.IsProtected)
	return string(tree), err
}

// newRequest waits out a pause, and writes the request.
func newRequest(ctx context.Context, r *engine.Run, s Step) (request agent.Request, err error) {
	guidance, err := r.Guidance(ctx)
	if err != nil {
		return request, err
	}
	s.Prompt.Sections = append(s.Prompt.Sections, prompt.Section{Title: "Guidance from the person, just now", Body: prompt.List(guidance)})
	if s.Survey {
		sections, err := survey(ctx, r)
		if err != nil {
			return request, err
		}
		s.Prompt.Sections = append(sections, s.Prompt.Sections...)
	}
	request = agent.Request{
		Role: s.Role, Task: s.Task, ReadOnly: s.ReadOnly, Isolated: r.Options.Isolated,
		Timeout: r.Config.Agent.Timeout.Duration, Idle: r.Config.Agent.Idle.Duration,
	}
	if request.Project, err = agentProject(ctx, r); err != nil {
		return request, err
	}
	request.System, request.Prompt, err = r.Prompts.Render(s.Prompt, r.Config.Limits.ContextTokens)
	if r.Options.Preamble != "" {
		request.System += "\n" + r.Options.Preamble + "\n"
	}
	return request, err
}
