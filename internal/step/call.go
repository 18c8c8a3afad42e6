package step

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pear/internal/agent"
	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/text"
)

const begunAlready = "\n## This step was interrupted\n\nAn earlier start on it was cut short. The files hold what it did, so look at them and go on from there.\n"

// player is an agent that can take a step, with the model that it would use.
type player struct {
	agent.Agent
	settings config.Agent
	model    string
	tuning   config.Role

	limit   agent.Limit
	retries retries
	resume  func(context.Context, agent.Request) (agent.Result, error)
}

// caller gets one step's requests through to an agent, and counts all that they spend.
type caller struct {
	run           *engine.Run
	own, fallback *player // the fallback may be nil
	latest        *player
	usage         agent.Usage
	worked        bool // the agent has called a tool
}

func newCaller(r *engine.Run, s Step) (*caller, error) {
	own := &player{settings: r.Config.AgentFor(s.Role), model: cmp.Or(r.Config.Model(s.Role, s.Rejections), s.Class), tuning: r.Config.Tuning(s.Role)}
	c := &caller{run: r, own: own, latest: own}
	var err error
	if own.Agent, err = agentFor(r, own.settings, "Agent"); err != nil {
		return nil, err
	}
	if settings, model, ok := r.Config.Fallback(); ok {
		c.fallback = &player{settings: settings, model: cmp.Or(model, s.Class), tuning: r.Config.Roles[config.FallbackRole]}
		own.limit = r.Agents.LimitOf(own.settings, own.model)
		c.fallback.Agent, err = agentFor(r, settings, "Fallback")
	}
	return c, err
}

// call calls an agent until it gets through. The only *agent.Error that it
// returns is one where the agent gave up, or the run's limits ended the step.
func (c *caller) call(ctx context.Context, request agent.Request) (agent.Result, error) {
	prompt, begun := request.Prompt, false
	for {
		p := c.choose()
		again := begun && p.resume == nil // It pays for its first turns once more.
		if again {
			request.Prompt, begun = prompt+begunAlready, false
		}
		var err error
		if request.BudgetUSD, err = c.run.Budget.Continue(again); err != nil {
			return agent.Result{}, agent.Fail(agent.Failed, "%v", err)
		}
		if err := wait(ctx, c.run, p.limit); err != nil {
			return agent.Result{}, err
		}
		started := time.Now()
		result, worked, err := c.start(ctx, p, request)
		if worked {
			begun = true
			if request.Timeout > 0 {
				request.Timeout = max(request.Timeout-time.Since(started).Round(time.Second), time.Second)
			}
		}
		failed, ok := errors.AsType[*agent.Error](err)
		if !ok {
			p.retries = retries{}
			return result, err
		}
		if failed.Failure == agent.Failed && (p == c.own || worked || result.Usage.Output > 0) {
			return result, err
		}
		if err := c.planNext(p, failed, worked); err != nil {
			return result, err
		}
	}
}

// planNext sets when a player that failed is tried again. Its error ends the run.
func (c *caller) planNext(p *player, failed *agent.Error, worked bool) error {
	pause, again := p.retries.after(failed, worked, p == c.own && c.fallback != nil)
	switch {
	case again:
		p.limit = agent.Limit{Until: time.Now().Add(pause), Why: failed.Message, Outage: failed.Failure == agent.Unreachable}
		p.resume = failed.Resume
		if !p.limit.Outage || pause > longWait {
			c.run.Agents.NoteLimit(p.settings, p.model, p.limit)
		}
	case p != c.own:
		c.run.WarnInPassing("The fallback cannot work: %s", text.Line(failed.Message, 200))
		c.fallback = nil
		if c.own.limit.Outage { // Its long pause was only to let the fallback work.
			c.own.limit = agent.Limit{}
			c.run.Agents.NoteLimit(c.own.settings, c.own.model, c.own.limit)
		}
	default:
		return fault.New(fault.Environment, "the agent cannot work: %w", failed).
			Hint("%s No attempt was used; `pear resume` goes on.", cmp.Or(failed.Hint, "Check the connection and `pear doctor --try`."))
	}
	return nil
}

// choose returns the player to start next, and says so when the fallback takes over.
func (c *caller) choose() *player {
	p := c.own
	if c.prefersFallback() {
		p = c.fallback
	}
	if p == c.latest {
		return p
	}
	if p != c.own {
		state := "is limited until " + c.own.limit.Until.Format("Jan 2 15:04")
		if c.own.limit.Outage {
			state = "cannot be reached"
		}
		c.run.WarnInPassing("The fallback (%s) takes this step, as the agent %s: %s", p.settings.Name, state, text.Line(c.own.limit.Why, 200))
	}
	c.latest.resume, c.latest = nil, p // Its conversation will not know what the other does.
	return p
}

// prefersFallback reports whether the step's own agent must wait long and the
// fallback can start sooner, or the fallback is in mid-step and can soon go on.
func (c *caller) prefersFallback() bool {
	if c.fallback == nil {
		return false
	}
	if c.fallback.resume != nil && time.Until(c.fallback.limit.Until) <= longWait {
		return true
	}
	return time.Until(c.own.limit.Until) > longWait && c.fallback.limit.Until.Before(c.own.limit.Until)
}

// start has a player take the step, or take it up again. It reports whether a tool was called.
func (c *caller) start(ctx context.Context, p *player, request agent.Request) (_ agent.Result, worked bool, _ error) {
	stream := relay{run: c.run, quiet: request.Schema != nil}
	request.Observe, request.Model = stream.observe, p.model
	request.Effort, request.MaxTokens, request.Temperature = p.tuning.Effort, p.tuning.MaxTokens, p.tuning.Temperature
	step := p.Step
	if p.resume != nil {
		step, p.resume = p.resume, nil
	}
	turn, err := c.run.Turns.Step(ctx)
	if err != nil {
		return agent.Result{}, false, err
	}
	result, err := step(ctx, request)
	turn.End()
	stream.flush()
	if result.Usage.CostUSD == 0 {
		result.Usage.Unpriced = result.Usage.Tokens()
	}
	if request.BudgetUSD > 0 && (result.Usage.Unpriced > 0 || result.Usage.CostUSD == 0 && (err == nil || stream.calledTool)) {
		c.run.WarnOnceInPassing("A step's cost is unknown, so the budget cannot hold it. To limit this run, use --max-iterations or --max-time.")
	}
	c.usage, c.worked = c.usage.Plus(result.Usage), c.worked || stream.calledTool
	c.run.Budget.Charge(result.Usage)
	return result, stream.calledTool, err
}

func wait(ctx context.Context, r *engine.Run, limit agent.Limit) error {
	if time.Until(limit.Until) <= 0 {
		return nil
	}
	if err := r.Budget.Outlasts(limit.Until); err != nil {
		return err
	}
	r.Show(event.Event{Kind: event.Wait, Text: text.Line(limit.Why, 200), Until: limit.Until})
	select {
	case <-time.After(time.Until(limit.Until)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
