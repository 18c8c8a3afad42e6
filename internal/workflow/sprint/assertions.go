package sprint

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/inspect"
	"pear/internal/prompt"
	"pear/internal/store"
)

func inspectable(assertions []store.Assertion) []inspect.Assertion {
	all := make([]inspect.Assertion, len(assertions))
	for i, a := range assertions {
		all[i] = inspect.Assertion{ID: a.ID, Type: a.Type, Target: a.Target, Message: a.Message, Assertion: a.Fields}
	}
	return all
}

// evaluate returns the assertions with their results on the project in root.
func evaluate(ctx context.Context, root string, assertions []store.Assertion) ([]store.Assertion, error) {
	evaluated := slices.Clone(assertions)
	for i, result := range inspect.Evaluate(ctx, root, inspectable(assertions), nil) {
		evaluated[i].Status, evaluated[i].Detail = string(result.Status), result.Detail
	}
	return evaluated, ctx.Err()
}

// evaluateIn is evaluate on a run's tree.
func evaluateIn(ctx context.Context, r *engine.Run, assertions []store.Assertion) ([]store.Assertion, error) {
	if len(assertions) == 0 {
		return assertions, nil
	}
	c, err := r.Work.Checkout(ctx)
	if err != nil {
		return nil, err
	}
	return evaluate(ctx, c.Dir, assertions)
}

// beforeWork turns results from before a story's work into what they mean: which assertions prove nothing.
func beforeWork(evaluated []store.Assertion) []store.Assertion {
	for i, a := range evaluated {
		evaluated[i].Vacuous, evaluated[i].Status, evaluated[i].Detail = inspect.Status(a.Status) == inspect.Passed, "", ""
	}
	return evaluated
}

// unevaluated returns assertions without their results.
func unevaluated(assertions []store.Assertion) []store.Assertion {
	assertions = slices.Clone(assertions)
	for i := range assertions {
		assertions[i].Status, assertions[i].Detail = "", ""
	}
	return assertions
}

func warnOfVacuous(r *engine.Run, assertions []store.Assertion) {
	for _, a := range assertions {
		if a.Vacuous {
			r.Warn("Assertion %s holds before the work, so it proves nothing: %s", a.ID, a.Message)
		}
	}
}

func assertionsSection(title string, entry store.Entry) prompt.Section {
	var lines []string
	for _, a := range entry.Assertions {
		fields, _ := json.Marshal(a.Fields) // They were read from JSON.
		lines = append(lines, fmt.Sprintf("%s: %s in %s, %s", a.Message, a.Type, a.Target, fields))
	}
	return prompt.Section{Title: title, Body: prompt.List(lines)}
}

// Tally sums up assertions.
type Tally struct {
	Passed       int `json:"passed"`
	Failed       int `json:"failed"`
	NotEvaluated int `json:"not_evaluated"`
	Vacuous      int `json:"vacuous"` // those of Passed that held before the work
}

// Count sums up the assertions of some stories.
func Count(entries ...store.Entry) (t Tally) {
	for _, entry := range entries {
		for _, a := range entry.Assertions {
			switch inspect.Status(a.Status) {
			case inspect.Passed:
				if t.Passed++; a.Vacuous {
					t.Vacuous++
				}
			case inspect.Failed:
				t.Failed++
			default:
				t.NotEvaluated++
			}
		}
	}
	return t
}

func (t Tally) String() string {
	passed := fmt.Sprintf("%d passed", t.Passed)
	if t.Vacuous > 0 {
		passed += fmt.Sprintf(" (%d proving nothing)", t.Vacuous)
	}
	return fmt.Sprintf("%s, %d failed, %d not evaluated", passed, t.Failed, t.NotEvaluated)
}

// Failures lists a story's failed assertions, each on a new line.
func Failures(entry store.Entry) (lines string) {
	for _, a := range entry.Assertions {
		if inspect.Status(a.Status) == inspect.Failed {
			lines += fmt.Sprintf("\n  %s failed: %s (%s)", a.ID, a.Message, a.Detail)
		}
	}
	return lines
}

// dropAssertion removes an assertion, and reports whether the story had it.
func dropAssertion(entry *store.Entry, id string) bool {
	had := len(entry.Assertions)
	entry.Assertions = slices.DeleteFunc(entry.Assertions, func(a store.Assertion) bool { return strings.EqualFold(a.ID, id) })
	return len(entry.Assertions) < had
}
