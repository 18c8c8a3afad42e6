package spiral

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/agent"
	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/text"
)

// prepare completes the current phase's step, whose prompt is the phase's template, the background and its own sections.
func (s *Spiral) prepare(ctx context.Context, r *engine.Run, next step.Step, own ...prompt.Section) (step.Step, error) {
	background, err := s.background(ctx, r)
	next.Task, next.Class, next.Survey = s.heading(), agent.Strong, s.Phase == scoping || s.Phase == refining
	next.Prompt = prompt.Prompt{
		Template: "spiral-" + string(s.Phase),
		Vars:     map[string]string{"source": s.settings.source, "tests": s.settings.tests, "domain": s.settings.domain, "integration": s.settings.integration},
		Sections: slices.Concat(background, own, []prompt.Section{{Title: "What came of the last attempt", Body: prompt.List(s.Findings), Rank: prompt.Important}}),
	}
	return next, err
}

// consult takes a step that changes nothing, for its answer.
func (s *Spiral) consult(ctx context.Context, r *engine.Run, role string, answer any, own ...prompt.Section) error {
	next, err := s.prepare(ctx, r, step.Step{Role: role, ReadOnly: true, Answer: answer}, own...)
	if err == nil {
		_, err = step.Take(ctx, r, next)
	}
	return err
}

// heading names the current phase, for the log and for commits.
func (s *Spiral) heading() string { return fmt.Sprintf("Pass %d: %s", len(s.Passes), title(s.Phase)) }

// background returns what every agent is told: the brief, the scope and the pass's method, as far as they exist.
func (s *Spiral) background(ctx context.Context, r *engine.Run) ([]prompt.Section, error) {
	data, err := r.Work.ReadText(ctx, r.Workspace.Abs(s.Brief))
	if err != nil {
		return nil, err
	}
	brief, err := parseBrief(r.Workspace.Abs(s.Brief), data)
	if err != nil {
		return nil, err
	}
	references, err := filesIn(ctx, r, s.path(referencesDir))
	sections := []prompt.Section{
		{Title: "The brief (" + s.Brief + ")", Body: text.Fence("markdown", brief)},
		{Title: "The person's references", Body: prompt.List(references), Rank: prompt.Important},
	}
	if len(s.Passes) > 0 || len(s.Guidance) > 0 {
		sections = append(sections, read(ctx, r, "The scope", s.path(scopeFile), prompt.Essential))
	}
	if len(s.Passes) > 0 && s.Phase != refining {
		sections = append(sections, read(ctx, r, "This pass's method", s.passFile(*s.pass(), methodFile), prompt.Essential))
	}
	return append(sections, prompt.Section{Title: "Guidance from the person", Body: prompt.List(s.Guidance)}), err
}

// read puts a document in a prompt. One that is gone is left out.
func read(ctx context.Context, r *engine.Run, title, path string, rank prompt.Rank) prompt.Section {
	data, _ := r.Work.ReadText(ctx, r.Workspace.Abs(path))
	if len(data) == 0 {
		return prompt.Section{}
	}
	return prompt.Section{Title: title + " (" + path + ")", Body: text.Fence("markdown", text.Newlines(data)), Rank: rank}
}
