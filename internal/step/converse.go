package step

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/google/jsonschema-go/jsonschema"

	"pear/internal/agent"
	"pear/internal/agent/codeblock"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/text"
)

const (
	maxReconnects = 5
	maxShown      = 256 << 10 // of one call's streamed text
)

// converse calls the agent. If an answer is wanted, it holds the result to the
// schema of its type and asks once more if need be.
func converse(ctx context.Context, r *engine.Run, player agent.Agent, request agent.Request, s Step) (agent.Result, error) {
	if s.Answer == nil {
		return call(ctx, r, player, request)
	}
	kind := reflect.TypeOf(s.Answer).Elem()
	schema, err := jsonschema.ForType(kind, nil)
	if err != nil {
		return agent.Result{}, err
	}
	if request.Schema, err = json.Marshal(schema); err != nil {
		return agent.Result{}, err
	}
	var usage agent.Usage
	for again := false; ; again = true {
		result, err := call(ctx, r, player, request)
		usage = usage.Plus(result.Usage)
		result.Text, result.Usage = codeblock.JSON(result.Text), usage
		if err == nil {
			answer := reflect.New(kind).Interface()
			if err = check(schema, result.Text, answer); err == nil && s.Check != nil {
				err = s.Check(answer)
			}
			if err == nil {
				return result, nil
			}
		} else if _, gaveUp := errors.AsType[*agent.Error](err); !gaveUp {
			return result, err
		}
		problem := text.Clip(err.Error(), 1000)
		if again {
			return result, fault.New(fault.NotDone, "the %s gave no usable answer, twice: %s", request.Role, problem).Hint("`pear resume` asks again; a stronger --model may help.")
		}
		r.Warn("The %s's answer is not usable (%s). Asking once more.", request.Role, text.Line(problem, 200))
		request.Insist = true
		request.Prompt += fmt.Sprintf("\n## Your last answer was not usable\n\n%s\n\n%s\n\nAnswer again, with JSON that fits the schema.\n", problem, text.Fence("", text.Clip(result.Text, engine.MaxNotes)))
	}
}

func check(schema *jsonschema.Schema, document string, into any) error {
	var value any
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	if err := cmp.Or(resolved.Validate(value), json.Unmarshal([]byte(document), into)); err != nil {
		return err
	}
	if own, ok := into.(interface{ Validate() error }); ok {
		return own.Validate()
	}
	return nil
}

// call calls the agent until it gets through. The only *agent.Error that it
// returns is one where the agent itself gave up.
func call(ctx context.Context, r *engine.Run, player agent.Agent, request agent.Request) (agent.Result, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: time.Second, RandomizationFactor: 0.2, Multiplier: 2, MaxInterval: 10 * time.Minute}
	var usage agent.Usage
	for reconnects := 0; ; {
		stream := relay{run: r, quiet: request.Schema != nil}
		request.Observe = stream.observe
		result, err := player.Step(ctx, request)
		stream.flush()
		usage = usage.Plus(result.Usage)
		result.Usage = usage
		failed, ok := errors.AsType[*agent.Error](err)
		if !ok || failed.Failure == agent.Failed {
			return result, err
		}
		until := time.Now().Add(pauses.NextBackOff())
		switch {
		case failed.Failure == agent.RateLimited:
			if failed.RetryAt.After(until) {
				until = failed.RetryAt
			}
		case failed.Failure == agent.Unreachable && reconnects < maxReconnects:
			reconnects++
		default:
			return result, fault.New(fault.Environment, "the agent cannot work: %s", failed.Message).
				Hint("%s No attempt was used; `pear resume` goes on.", cmp.Or(failed.Hint, "Check the connection and `pear doctor`."))
		}
		if err := wait(ctx, r, failed.Message, until); err != nil {
			return result, err
		}
	}
}

func wait(ctx context.Context, r *engine.Run, why string, until time.Time) error {
	if err := r.Budget.Outlasts(until); err != nil {
		return err
	}
	r.Show(event.Event{Kind: event.Wait, Text: text.Line(why, 200), Until: until})
	select {
	case <-time.After(time.Until(until)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// relay turns an agent's activity into events. It passes text on in whole
// words, so that a key or a control sequence is never cut in two and missed.
type relay struct {
	run     *engine.Run
	quiet   bool // the text is JSON, which the workflow will present
	pending string
	shown   int
}

func (s *relay) observe(a agent.Activity) {
	switch {
	case a.Tool != "":
		s.flush()
		s.run.Show(event.Event{Kind: event.Tool, Text: text.Clip(a.Tool, 1000)})
	case a.Notice != "":
		s.flush()
		s.run.Warn("%s", text.Clip(a.Notice, 1000))
	case s.shown < maxShown:
		if s.shown+len(s.pending) == 0 && s.quiet && strings.HasPrefix(strings.TrimLeft(a.Text, " \n`json"), "{") {
			s.shown = maxShown
			return
		}
		s.pending += a.Text[:min(len(a.Text), maxShown)]
		if end := strings.LastIndexAny(s.pending, " \n") + 1; end > 0 || len(s.pending) > maxShown {
			s.show(cmp.Or(end, len(s.pending)))
		}
	}
}

func (s *relay) flush() { s.show(len(s.pending)) }

func (s *relay) show(end int) {
	if end > 0 {
		s.run.Show(event.Event{Kind: event.Text, Text: s.pending[:end]})
		s.pending, s.shown = s.pending[end:], s.shown+end
	}
}
