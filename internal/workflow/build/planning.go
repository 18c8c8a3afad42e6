package build

import (
	"context"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/task"
)

// Planning is the state of pear plan.
//
//	ask ─▶ draft ─▶ approve ─▶ done
//	         ▲─────────╯ modify
type Planning struct {
	Idea string        `json:"idea"`
	File task.PlanFile `json:"file"`

	Phase        engine.Phase `json:"phase,omitempty"`
	Conversation []string     `json:"conversation,omitempty"`
	Feedback     string       `json:"feedback,omitempty"`
}

const (
	draft   engine.Phase = "draft"
	approve engine.Phase = "approve"
)

// Name implements engine.Workflow.
func (*Planning) Name() string { return "plan" }

// Advance implements engine.Workflow.
func (p *Planning) Advance(ctx context.Context, r *engine.Run) (bool, error) {
	return engine.Phases{
		engine.Begin: engine.Do(p.ask).Then(draft),
		draft:        engine.Do(p.draft).Then(approve),
		approve:      engine.Do(p.approve).Then(draft, engine.Done),
	}.Advance(ctx, r, &p.Phase)
}

func (p *Planning) ask(ctx context.Context, r *engine.Run) (_ engine.Phase, err error) {
	if err := step.Prepare(ctx, r, step.Planner); err != nil {
		return "", err
	}
	p.Conversation, err = step.Clarify(ctx, r, prompt.Section{Title: "The idea", Body: p.Idea})
	return draft, err
}

// answer is a draft that the plan reader accepts.
type answer plan.Draft

func (a *answer) Validate() error {
	_, err := plan.Parse("the plan", plan.Draft(*a).Markdown(), "")
	return err
}

// distrust takes out what would loosen the referee or run a command, as a stranger's words may have put it there.
func (a *answer) distrust(r *engine.Run) {
	dropped := a.Commands
	a.Commands = nil
	for i, t := range a.Tasks {
		dropped, a.Tasks[i].Unlock = append(dropped, t.Unlock...), nil
	}
	if len(dropped) > 0 {
		r.Warn("A plan from an issue unlocks no test and runs no command. If you agree with any of these, add them to the plan yourself: %s", strings.Join(dropped, ", "))
	}
}

func (p *Planning) draft(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	sections := []prompt.Section{{Title: "The idea", Body: p.Idea}}
	if p.Feedback != "" {
		current, _ := r.Work.ReadText(ctx, p.File.Path) // If it is gone, the planner starts afresh.
		sections = append(sections, prompt.Section{Title: "The plan so far", Body: current}, prompt.Section{Title: "What to change", Body: p.Feedback})
	}
	var drafted answer
	if _, err := step.Take(ctx, r, step.Step{
		Survey: true, Role: step.Planner, ReadOnly: true, Answer: &drafted,
		Prompt: prompt.Prompt{Template: "plan", Sections: sections, Conversation: p.Conversation},
	}); err != nil {
		return "", err
	}
	if r.Options.Issue != "" {
		drafted.distrust(r)
	}
	return approve, r.Work.Write(ctx, engine.Documents{p.File.Path: plan.Draft(drafted).Markdown()})
}

func (p *Planning) approve(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	shown, _ := r.Work.ReadText(ctx, p.File.Path) // Approving reports what is wrong with it.
	r.Preface(ctx, shown)
	answer, err := r.Ask(ctx, event.Gate{
		Question: "Approve this plan?", File: p.File.Path,
		Choices: []event.Choice{engine.Approve, engine.Modify, engine.Edit, engine.Quit},
	}, "approve")
	switch {
	case err != nil || answer.Choice == "edit":
		return approve, err
	case answer.Choice == "modify":
		if p.Feedback != "" {
			p.Conversation = append(p.Conversation, "The person asked for a change: "+p.Feedback)
		}
		p.Feedback = answer.Text
		return draft, nil
	}
	if _, err := p.File.ReadIn(ctx, r); err != nil && !r.Options.Yes {
		r.WarnInPassing("The plan cannot be built as it is: %v", err)
		return approve, nil
	} else if err != nil {
		return "", err
	}
	r.Say("The plan is in %[1]s. Next: pear build %[1]s", r.Workspace.Display(p.File.Path))
	return engine.Done, task.LandDocuments(ctx, r, "Plan "+p.File.Title(), nil)
}
