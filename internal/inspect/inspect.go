// Package inspect evaluates assertions: facts about a project's files that a
// plan promised, such as an export, a signature or a JSON value.
package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"pear/internal/fault"
)

// Assertion is one fact about one file. Guide describes the types and their fields.
type Assertion struct {
	ID        string         `json:"id"`
	Type      string         `json:"type"`
	Target    string         `json:"target"`
	Message   string         `json:"message"`
	Criterion string         `json:"criterion,omitempty"`
	Assertion map[string]any `json:"assertion"`
}

// Status is the outcome of an assertion.
type Status string

// The outcomes.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	Error  Status = "error" // the assertion itself is unusable
)

// Result is an assertion's outcome, with what was found.
type Result struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// A check is the fields of one type of assertion.
type check interface {
	// validate runs first, so that an unusable assertion is an error even if its target is missing.
	validate() error
	// evaluate returns what was found, or an error, which is a failure if the fact does not hold.
	evaluate(*target) (string, error)
}

func newCheck(kind string) check {
	return map[string]check{
		"file_exists":            &fileExists{},
		"file_contains":          &fileContains{},
		"pattern_match":          &patternMatch{},
		"json_property":          &jsonProperty{},
		"export_exists":          &exportExists{},
		"import_exists":          &importExists{},
		"function_signature":     &functionSignature{},
		"function_exists":        &functionSignature{},
		"class_structure":        &classStructure{},
		"ipc_handler_registered": &ipcHandlers{},
		"css_selector_exists":    &cssSelectors{},
	}[strings.ToLower(strings.TrimSpace(kind))]
}

// failure says that a fact does not hold.
type failure string

func (f failure) Error() string { return string(f) }

func fail(format string, args ...any) (string, error) {
	return "", failure(fmt.Sprintf(format, args...))
}

// Parse reads a file of assertions. One without an id gets its position.
func Parse(name, source string) ([]Assertion, error) {
	const shape = `Write {"assertions": [{"id": "A1", "type": "file_exists", "target": "main.go", "assertion": {}}]}.`
	var file struct{ Assertions []Assertion }
	err := json.Unmarshal([]byte(source), &file)
	line := func(offset int64) int { return 1 + strings.Count(source[:max(offset-1, 0)], "\n") }
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fault.New(fault.Input, "%s:%d: %w", name, line(bad.Offset), err).Hint("Correct the JSON.")
	} else if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fault.New(fault.Input, "%s:%d: %w", name, line(bad.Offset), wrongType(bad)).Hint(shape)
	} else if len(file.Assertions) == 0 {
		return nil, fault.New(fault.Input, "%s has no assertions", name).Hint(shape)
	}
	for i := range file.Assertions {
		file.Assertions[i].ID = cmp.Or(file.Assertions[i].ID, fmt.Sprint(i+1))
	}
	return file.Assertions, nil
}

func wrongType(bad *json.UnmarshalTypeError) error {
	return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.ToLower(bad.Field), "the file"), bad.Value)
}

// Evaluate evaluates assertions on the project in dir, concurrently, and
// returns the results in the same order. Calls of progress never overlap.
func Evaluate(ctx context.Context, dir string, assertions []Assertion, progress func(done, total int)) []Result {
	results, targets := make([]Result, len(assertions)), map[string]*target{}
	var group errgroup.Group
	var mutex sync.Mutex
	done := 0
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, assertion := range assertions {
		if targets[assertion.Target] == nil {
			targets[assertion.Target] = newTarget(dir, assertion.Target)
		}
		file := targets[assertion.Target]
		group.Go(func() error {
			results[i] = assertion.result(ctx, file)
			mutex.Lock()
			defer mutex.Unlock()
			if done++; progress != nil {
				progress(done, len(assertions))
			}
			return nil
		})
	}
	_ = group.Wait() // Every error is in a result.
	return results
}

func (a Assertion) result(ctx context.Context, file *target) Result {
	detail, err := a.evaluate(ctx, file)
	if errors.As(err, new(failure)) {
		return Result{a.ID, Failed, err.Error()}
	} else if err != nil {
		return Result{a.ID, Error, err.Error()}
	}
	return Result{a.ID, Passed, detail}
}

func (a Assertion) evaluate(ctx context.Context, file *target) (string, error) {
	c := newCheck(a.Type)
	if c == nil {
		return "", fmt.Errorf("unknown type %q", a.Type)
	}
	fields, err := json.Marshal(a.Assertion)
	if err == nil {
		err = json.Unmarshal(fields, c)
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return "", wrongType(bad)
	}
	if err := cmp.Or(ctx.Err(), err, c.validate(), file.err); err != nil {
		return "", err
	}
	return c.evaluate(file)
}

// required rejects a field that is absent, or that holds a blank.
func required(field string, values ...string) error {
	for _, value := range values {
		if strings.TrimSpace(value) == "" {
			return fmt.Errorf("%q is missing or empty", field)
		}
	}
	if len(values) == 0 {
		return required(field, "")
	}
	return nil
}

// choice returns a field's value in lower case. The first choice is the default.
func choice(field, value string, choices ...string) (string, error) {
	for _, option := range choices {
		if value == "" || strings.EqualFold(value, option) {
			return option, nil
		}
	}
	return "", fmt.Errorf("%q is %q, but must be one of %s", field, value, strings.Join(choices, ", "))
}
