package step

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"pear/internal/agent"
	"pear/internal/agent/codeblock"
	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/text"
)

// converse calls the agent. If an answer is wanted, it holds the result to the
// schema of its type and asks once more if need be.
func (c *caller) converse(ctx context.Context, request agent.Request, s Step) (agent.Result, error) {
	if s.Answer == nil {
		return c.call(ctx, request)
	}
	kind := reflect.TypeOf(s.Answer).Elem()
	schema, err := jsonschema.ForType(kind, nil)
	if err != nil {
		return agent.Result{}, err
	}
	if request.Schema, err = json.Marshal(schema); err != nil {
		return agent.Result{}, err
	}
	for again := false; ; again = true {
		result, err := c.call(ctx, request)
		result.Text = codeblock.JSON(result.Text)
		failed, gaveUp := errors.AsType[*agent.Error](err)
		gaveUp = gaveUp && failed.Failure == agent.Failed
		if err == nil {
			answer := reflect.New(kind).Interface()
			if err = check(schema, result.Text, answer); err == nil && s.Check != nil {
				err = s.Check(answer)
			}
			if err == nil {
				return result, nil
			}
		} else if !gaveUp {
			return result, err
		}
		problem := text.Clip(err.Error(), 1000)
		if again && gaveUp && !c.worked && c.usage.Output == 0 && result.Text == "" {
			return result, fault.New(fault.Environment, "the agent failed twice, and did no work: %s", problem).Hint("%s `pear resume` goes on.", cmp.Or(failed.Hint, "Fix the problem in the agent's message above."))
		} else if again {
			return result, fault.New(fault.NotDone, "the %s gave no usable answer, twice: %s", request.Role, problem).Hint("`pear resume` asks again; a stronger --model may help.")
		}
		c.run.WarnInPassing("The %s's answer is not usable (%s). Asking once more.", request.Role, text.Line(problem, 200))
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
