package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/experiment"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/step"
	"pear/internal/text"
	"pear/internal/workspace"
)

// mostParts bounds the steps of one review.
const mostParts = 20

// reviewDiff is a change as a reviewer reads it.
type reviewDiff struct {
	hasCode bool
	parts   []string // of all but the tests; each fits a prompt
	tests   string
	unshown []string // files that a tool wrote, or that are too large for anyone to read
}

func readDiff(ctx context.Context, r *engine.Run, base workspace.Tree) (diff reviewDiff, err error) {
	changes, err := r.Workspace.Changes(ctx, base, r.Work.Tree())
	if err != nil {
		return diff, err
	}
	var code, tests []workspace.Change
	for _, c := range changes {
		switch {
		case r.Work.IsDocument(c.Path):
		case project.RoleOf(c.Path) == project.Generated, project.IsInstalled(c.Path):
			diff.unshown = append(diff.unshown, c.Path)
		case project.IsTest(c.Path):
			tests = append(tests, c)
		default:
			code = append(code, c)
			diff.hasCode = diff.hasCode || project.IsCode(c.Path)
		}
	}
	if !diff.hasCode {
		return diff, nil
	}
	whole, err := diffOf(ctx, r.Workspace, base, code)
	if err != nil {
		return diff, err
	}
	diff.parts = text.SplitDiff(whole, prompt.Room(r.Config.Limits.ContextTokens)/2)
	diff.tests, err = diffOf(ctx, r.Workspace, base, tests)
	return diff, err
}

func diffOf(ctx context.Context, ws *workspace.Workspace, base workspace.Tree, changes []workspace.Change) (string, error) {
	tree, err := ws.With(ctx, base, changes)
	if err != nil {
		return "", err
	}
	diff, err := ws.Diff(ctx, base, tree)
	return ws.Secrets().Redact(diff), err
}

// reviewerStep has the reviewer try one part of the diff, with a copy of the base beside it.
func reviewerStep(ctx context.Context, r *engine.Run, s Subject, diff reviewDiff, part int) (engine.Reply, error) {
	ways, err := waysToRun(ctx, r)
	if err != nil {
		return engine.Reply{}, err
	}
	base, err := r.Referee.OpenCopy(ctx, s.Base)
	if err != nil {
		return engine.Reply{}, err
	}
	defer base.Close()
	title, name := "The change", ""
	if len(diff.parts) > 1 {
		name = fmt.Sprintf("part %d of %d", part+1, len(diff.parts))
		title += ", " + name + ". Others review the rest, so start your files' names with review" + fmt.Sprint(part+1) + ", after any prefix that the runner needs"
	}
	sections := slices.Concat(ways, []prompt.Section{s.Earlier.code()}, s.Earlier.words(), []prompt.Section{
		s.Request,
		{Title: "The criteria", Body: criteriaForReviewer(s.Criteria), Rank: prompt.Important},
		{Title: "The base", Body: describeBase(base)},
		{Title: title, Body: text.Fence("diff", diff.parts[part])},
		{Title: "Changed code that no test runs", Body: prompt.List(s.Untested), Rank: prompt.Important},
		{Title: "Changed files that are not shown", Body: text.Some(diff.unshown), Rank: prompt.Important},
	})
	if diff.tests != "" {
		sections = append(sections, prompt.Section{Title: "The change's own tests", Body: text.Fence("diff", diff.tests), Rank: prompt.Background})
	}
	return step.Take(ctx, r, step.Step{
		Role: step.Reviewer, Task: name, Apart: true, Beside: base,
		Prompt: prompt.Prompt{Template: "review", Sections: sections},
	})
}

func describeBase(base *experiment.Copy) string {
	return "A copy of the project before the change is in " + base.Dir + "\n\n" +
		"To try a test or a script on it, copy the file there, and put " + text.Span(text.ShellWords(base.Launcher)) + " before the command. " +
		"That runs it in the copy, with the base's own code and packages."
}

// criteriaForReviewer numbers the criteria, and marks those that no test has shown.
func criteriaForReviewer(criteria []referee.Criterion) string {
	if len(criteria) == 0 {
		return "Nothing says what the change is for, so only `BREAKS` can count."
	}
	var lines []string
	for i, c := range criteria {
		line := fmt.Sprintf("%d. %s", i+1, c.Text)
		switch {
		case c.Status == referee.CriterionBackground:
			line += " (set aside as background; if it does ask for something, test that)"
		case c.Optional:
			line += " (optional, or done already)"
		case c.Status == referee.CriterionUnproven:
			line += " (no test shows it: " + text.Line(c.Reason, 200) + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
