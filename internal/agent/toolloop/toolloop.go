// Package toolloop makes an agent of a bare model API: it gives the model a few
// tools that are held inside the tree, and runs its calls until it answers.
package toolloop

import (
	"context"
	"errors"
	"time"

	"pear/internal/agent"
)

const (
	maxTurns    = 200
	maxRepeats  = 4       // turns in a row with the same calls and the same results
	maxResponse = 2 << 20 // bytes that the model may write in one turn
)

// Run takes a step, within the request's limits.
func Run(ctx context.Context, req agent.Request, conversation Conversation) (agent.Result, error) {
	return (&loop{conversation: conversation}).resume(ctx, req)
}

// resume goes on from the turn that the conversation has reached.
func (l *loop) resume(ctx context.Context, req agent.Request) (agent.Result, error) {
	tree, err := openTree(req)
	if err != nil {
		return agent.Result{}, agent.Fail(agent.Unusable, "cannot open the agent's folder: %v", err)
	}
	defer tree.root.Close()
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if req.Timeout > 0 {
		defer time.AfterFunc(req.Timeout, func() { stop(agent.TimedOut(req.Timeout)) }).Stop()
	}
	l.req, l.tree, l.stop, l.result = req, tree, stop, agent.Result{}
	err = l.run(limited)
	if ctx.Err() != nil {
		err = ctx.Err()
	} else if err != nil && limited.Err() != nil {
		err = context.Cause(limited)
	}
	if failure, ok := errors.AsType[*agent.Error](err); ok && (failure.Failure == agent.RateLimited || failure.Failure == agent.Unreachable) {
		failure.Resume = l.resume
	}
	l.result.Text = req.Answer(l.result.Text)
	return l.result, err
}

type loop struct {
	req          agent.Request
	conversation Conversation
	tree         tree
	stop         context.CancelCauseFunc
	result       agent.Result
	turns        int
}

func (l *loop) run(ctx context.Context) error {
	last, repeats := "", 0
	for ; l.turns < maxTurns; l.turns++ {
		if l.req.BudgetUSD > 0 && l.result.Usage.CostUSD >= l.req.BudgetUSD {
			return agent.Fail(agent.Failed, "the step used up its budget of $%.2f", l.req.BudgetUSD)
		}
		turn, err := l.send(ctx)
		l.result.Text = turn.Text
		if err != nil || len(turn.Calls) == 0 {
			return err
		}
		results, trace := l.call(ctx, turn.Calls)
		l.conversation.Add(results)
		if trace != last {
			last, repeats = trace, 0
		}
		if repeats++; repeats == maxRepeats {
			// Weak models do the work and then cannot stop. The referee judges the tree either way.
			l.req.Observe(agent.Activity{Notice: "the model keeps repeating itself, so its step ends here"})
			return nil
		}
	}
	return agent.Fail(agent.Failed, "the model had not finished after %d turns", maxTurns).WithHint("Split the task, or use a stronger model.")
}

// call runs a turn's calls. The trace is equal for two turns that did the same.
func (l *loop) call(ctx context.Context, calls []Call) (results []Result, trace string) {
	for _, call := range calls {
		result := l.tree.call(ctx, call)
		results, trace = append(results, result), trace+call.Name+call.Input+result.Output
	}
	return results, trace
}

func (l *loop) send(ctx context.Context) (Turn, error) {
	alive := func() {}
	if l.req.Idle > 0 {
		silence := time.AfterFunc(l.req.Idle, func() { l.stop(agent.FellSilent(l.req.Idle)) })
		defer silence.Stop()
		alive = func() { silence.Reset(l.req.Idle) }
	}
	written := 0
	turn, err := l.conversation.Send(ctx, func(text string, size int) {
		alive()
		if written += size; written > maxResponse {
			l.stop(CutOff())
		} else if text != "" {
			l.req.Observe(agent.Activity{Text: text})
		}
	})
	l.result.Usage = l.result.Usage.Plus(turn.Usage)
	return turn, err
}
