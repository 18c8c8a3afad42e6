package spiral

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/agent"
	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/text"
)

// step takes the current phase's step, whose prompt is the phase's template, the background and its own sections.
func (s *Spiral) step(ctx context.Context, r *engine.Run, step engine.Step, own ...prompt.Section) (engine.Reply, error) {
	background, err := s.background(ctx, r)
	if err != nil {
		return engine.Reply{}, err
	}
	step.Task, step.Class, step.Rejections = s.task(), agent.Strong, s.Attempts
	step.Prompt = prompt.Prompt{
		Template: "spiral-" + string(s.Phase),
		Vars:     map[string]string{"source": s.settings.source, "tests": s.settings.tests, "domain": s.settings.domain, "integration": s.settings.integration},
		Sections: slices.Concat(background, own, []prompt.Section{{Title: "What came of the last attempt", Body: prompt.List(s.Findings), Rank: prompt.Important}}),
	}
	if s.Phase == scoping || s.Phase == refining {
		return r.Study(ctx, step)
	}
	return r.Step(ctx, step)
}

// task names the current phase, for the log and for commits.
func (s *Spiral) task() string { return fmt.Sprintf("Pass %d: %s", len(s.Passes), title(s.Phase)) }

// background returns what every agent is told: the brief, the scope and the pass's method, as far as they exist.
func (s *Spiral) background(ctx context.Context, r *engine.Run) ([]prompt.Section, error) {
	brief, err := ReadBrief(r.Workspace.Abs(s.Brief))
	if err != nil {
		return nil, err
	}
	references, err := filesIn(ctx, r, s.path(referencesDir))
	sections := []prompt.Section{
		{Title: "The brief (" + s.Brief + ")", Body: text.Fence("markdown", brief)},
		{Title: "The person's references", Body: prompt.List(references), Rank: prompt.Important},
	}
	if len(s.Passes) > 0 || len(s.Guidance) > 0 {
		sections = append(sections, read(r, "The scope", s.path(scopeFile), prompt.Essential))
	}
	if len(s.Passes) > 0 && s.Phase != refining {
		sections = append(sections, read(r, "This pass's method", s.passFile(*s.pass(), methodFile), prompt.Essential))
	}
	return append(sections, prompt.Section{Title: "Guidance from the person", Body: prompt.List(s.Guidance)}), err
}

// read puts a document in a prompt. One that is gone is left out.
func read(r *engine.Run, title, path string, rank prompt.Rank) prompt.Section {
	data, _ := text.ReadFile(r.Workspace.Abs(path))
	if len(data) == 0 {
		return prompt.Section{}
	}
	return prompt.Section{Title: title + " (" + path + ")", Body: text.Fence("markdown", decode(data)), Rank: rank}
}
