package sprint

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/inspect"
	"pear/internal/prompt"
	"pear/internal/store"
	"pear/internal/text"
)

// specification is the planner's answer for one story.
type specification struct {
	Markdown   string    `json:"specification"`
	Assertions []promise `json:"assertions"`
}

// promise is an assertion as the planner writes it. Its fields travel as a
// string, since strict structured output allows no object of open shape.
type promise struct {
	Criterion int    `json:"criterion" jsonschema:"the number of the acceptance criterion that it supports, or 0 if the story has none"`
	Type      string `json:"type"`
	Target    string `json:"target"`
	Message   string `json:"message" jsonschema:"the fact, in a few words"`
	Fields    string `json:"assertion" jsonschema:"the type's fields: a JSON object, written as a string"`
}

func (s *specification) Validate() error {
	if strings.TrimSpace(s.Markdown) == "" {
		return errors.New("the specification is empty")
	}
	return nil
}

// template specifies a story from its words and its plan alone.
func template(e store.Entry) specification {
	s := specification{Markdown: "## What is wanted\n\n" + e.Title + "\n" + wish(e.Story)}
	if e.Item != nil {
		s.Markdown += text.Section("Approach", itemMarkdown(*e.Item))
		for _, path := range e.Item.Creates {
			s.Assertions = append(s.Assertions, promise{Type: "file_exists", Target: path, Message: "the plan creates it"})
		}
	}
	return s
}

// assertionsFor evaluates the promises before the work, and sorts out the unusable ones.
func (s specification) assertionsFor(ctx context.Context, root string, e store.Entry) (usable []store.Assertion, problems []string, err error) {
	usable = []store.Assertion{}
	for _, p := range s.Assertions {
		a := store.Assertion{Criterion: p.Criterion, Type: p.Type, Target: p.Target, Message: p.Message, Fields: map[string]any{}}
		if p.Criterion < 0 || p.Criterion > len(e.Criteria) {
			problems = append(problems, fmt.Sprintf("%q: the story has no criterion %d", p.Message, p.Criterion))
		} else if err := json.Unmarshal([]byte(p.Fields), &a.Fields); err != nil && p.Fields != "" {
			problems = append(problems, fmt.Sprintf("%q: its fields are not a JSON object", p.Message))
		} else {
			a.ID = fmt.Sprintf("%d.%d", e.ID, len(usable)+1)
			usable = append(usable, a)
		}
	}
	evaluated, err := evaluate(ctx, root, usable)
	evaluated = slices.DeleteFunc(evaluated, func(a store.Assertion) bool {
		if inspect.Status(a.Status) == inspect.Error {
			problems = append(problems, fmt.Sprintf("%q: %s", a.Message, a.Detail))
		}
		return inspect.Status(a.Status) == inspect.Error
	})
	return beforeWork(evaluated), problems, err
}

// specify gives a story its specification and assertions.
func (w *Workflow) specify(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	entry, found := w.sprint.Entry(w.Approval.Story)
	if !found || entry.Done() {
		return approve, nil
	}
	c, err := r.Work.Checkout(ctx)
	if err != nil {
		return "", err
	}
	spec, err := w.askForSpecification(ctx, r, entry, c.Dir)
	if err != nil {
		return "", err
	}
	var problems []string
	if entry.Assertions, problems, err = spec.assertionsFor(ctx, c.Dir, entry); err != nil {
		return "", err
	}
	for _, problem := range problems {
		r.Warn("Dropped an unusable assertion, %s", problem)
	}
	warnOfVacuous(r, entry.Assertions)
	w.forget(entry.ID) // Work that was put aside followed the old specification.
	w.Approval.Accepted = slices.DeleteFunc(w.Approval.Accepted, func(id int64) bool { return id == entry.ID })
	entry.Spec = prose(spec.Markdown)
	return approve, r.Store.SaveSpec(ctx, w.ID, entry)
}

// askForSpecification falls back on the template, unless the story has a better one to lose.
func (w *Workflow) askForSpecification(ctx context.Context, r *engine.Run, entry store.Entry, root string) (spec specification, err error) {
	sections := []prompt.Section{
		{Title: "How to write assertions", Body: inspect.Guide},
		{Title: "The sprint's plan", Body: planMarkdown(w.sprint), Rank: prompt.Important},
		storiesSection("The story to specify", []store.Entry{entry}),
	}
	if feedback := w.Approval.Feedback; feedback != "" {
		sections = append(sections,
			prompt.Section{Title: "The specification so far", Body: entry.Spec, Rank: prompt.Important},
			assertionsSection("The assertions so far", entry),
			prompt.Section{Title: "What to change", Body: feedback})
	}
	first := true // The unusable assertions of a second answer are only dropped.
	usable := func(answer any) error {
		_, problems, _ := answer.(*specification).assertionsFor(ctx, root, entry)
		if complain := first && len(problems) > 0; complain {
			first = false
			return errors.New(strings.Join(problems, "\n"))
		}
		return nil
	}
	reply, err := w.consult(ctx, r, "sprint-specification", entry.Title, &spec, usable, sections...)
	// A limit stops a run before its step is numbered, and is no fault of the agent's.
	unavailable := fault.KindOf(err) == fault.Environment || reply.Step > 0
	if err == nil || ctx.Err() != nil || !unavailable || entry.Spec != "" {
		return spec, err
	}
	r.Warn("Story %d is specified from a plain template, since %v", entry.ID, err)
	return template(entry), nil
}
