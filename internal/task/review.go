package task

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/step"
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
	diff, err := r.Workspace.Diff(ctx, r.Work.Pinned(engine.Origin), r.Work.Tree())
	if err != nil {
		return nil, err
	}
	var answer struct {
		Findings []Finding `json:"findings" jsonschema:"empty if all is well"`
	}
	sections := append(slices.Clip(asked), prompt.Section{Title: "The whole diff", Body: text.Fence("diff", diff), Rank: prompt.Important})
	if _, err := step.Take(ctx, r, step.Step{Role: step.Reviewer, ReadOnly: true, Answer: &answer, Prompt: prompt.Prompt{Template: "reviewer", Sections: sections}}); err != nil {
		return nil, err
	}
	findings := slices.DeleteFunc(answer.Findings, func(f Finding) bool { return text.Line(f.Title, 200) == "" })
	r.Say("The reviewer has %s.", text.Count(len(findings), "finding"))
	return findings, nil
}
