package build

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/text"
)

// Finding is a fault that a reviewer found.
type Finding struct {
	Title       string `json:"title" jsonschema:"one imperative line that says what to mend"`
	Description string `json:"description" jsonschema:"the file, what is wrong, and an input that shows it"`
}

// Review has a reviewer read all of the run's work against what was asked for.
func Review(ctx context.Context, r *engine.Run, asked ...prompt.Section) ([]Finding, error) {
	r.Heading("Review")
	diff, err := r.Workspace.Diff(ctx, r.Pinned(engine.Origin), r.Tree())
	if err != nil {
		return nil, err
	}
	var answer struct {
		Findings []Finding `json:"findings" jsonschema:"empty if all is well"`
	}
	sections := append(slices.Clip(asked), prompt.Section{Title: "The whole diff", Body: text.Fence("diff", diff), Rank: prompt.Important})
	if _, err := r.Step(ctx, engine.Step{Role: engine.Reviewer, ReadOnly: true, Answer: &answer, Prompt: prompt.Prompt{Template: "reviewer", Sections: sections}}); err != nil {
		return nil, err
	}
	findings := slices.DeleteFunc(answer.Findings, func(f Finding) bool { return text.Line(f.Title, 200) == "" })
	r.Say("The reviewer has %s.", text.Count(len(findings), "finding"))
	return findings, nil
}

// review turns what the reviewer finds into tasks, which are proved like the rest.
func (b *Build) review(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	findings, err := Review(ctx, r, prompt.Section{Title: "The plan", Body: text.Decode(b.File.data), Rank: prompt.Important})
	if err != nil {
		return "", err
	}
	for i, finding := range findings {
		b.Followup = append(b.Followup, plan.Task{ID: fmt.Sprintf("review-%d", i+1), Title: text.Line(finding.Title, 200), Text: finding.Description, DependsOn: []string{}})
	}
	b.Reviewed = true
	return tasks, nil
}
