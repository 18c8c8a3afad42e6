package pair

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/task"
	"pear/internal/testrun"
	"pear/internal/text"
)

const debugger = "debugger"

// Failure is the one thing that the debug loop is working on.
type Failure struct {
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Test   string `json:"test,omitempty"` // the ID of the test that fails, if one does
	Case   string `json:"case,omitempty"` // the outline's name for it
	Old    bool   `json:"old,omitempty"`  // it failed before the run began

	HeldOut bool `json:"held_out,omitempty"`
}

func (p *Pair) firstFailure(ctx context.Context, r *engine.Run, j referee.Judgement) (Failure, error) {
	origin, err := r.Referee.Measure(ctx, r.Work.Pinned(engine.Origin))
	before, failing := origin.ByID(), j.Report.Failing()
	i := slices.IndexFunc(failing, func(t testrun.Test) bool { return !failed(before[t.ID]) })
	if i < 0 && (p.AllowFailing || len(failing) == 0) {
		findings := report.Describe(j.Findings)
		return Failure{Title: report.Gist(findings), Detail: prompt.List(findings), Old: !p.AllowFailing && j.Findings[0].Check == "commands"}, err
	}
	test := failing[max(i, 0)]
	failure := Failure{Title: test.Name + " fails", Detail: task.DescribeTests([]testrun.Test{test}), Test: test.ID, Old: i < 0, HeldOut: slices.Contains(p.HeldOut, test.File)}
	for _, c := range p.Outline.Tests {
		if test.NamedAfter(c.Name) && !failure.Old {
			failure.Case = c.Name
		}
	}
	return failure, err
}

type diagnosis struct {
	Issue     string `json:"issue" jsonschema:"what goes wrong, in a sentence"`
	RootCause string `json:"root_cause"`
	Fix       string `json:"proposed_fix" jsonschema:"the change to make; say so if the test is what is wrong"`
}

func (p *Pair) debug(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	f, fixes := p.Failure, p.Debugged[p.Failure.Title]
	if r.Options.Yes && (f.Old && f.Test != "" || fixes.Exhausted(r)) {
		return "", fault.New(fault.NotDone, "%s", f.Title).Hint("`pear resume --yes=false` lets you debug it, or tolerate it if it failed before the run.")
	}
	types, err := p.types(ctx, r)
	if err != nil {
		return "", err
	}
	var d diagnosis
	brief := p.prompt(ctx, r, "debugger", types, prompt.Section{Title: "The failure", Body: f.Detail, Rank: prompt.Important})
	if _, err := step.Take(ctx, r, step.Step{Role: debugger, Task: f.Title, ReadOnly: true, Answer: &d, Prompt: brief}); err != nil {
		return "", err
	}
	found := fmt.Sprintf("**Issue:** %s\n\n**Root cause:** %s\n\n**Proposed fix:** %s", d.Issue, d.RootCause, d.Fix)
	for {
		r.Preface(ctx, "## "+text.Inline(f.Title)+"\n\n"+found)
		answer, err := r.Ask(ctx, p.debugGate(), "apply")
		switch answer.Choice {
		case "apply":
			if p.Debugged == nil {
				p.Debugged = map[string]task.Attempts{}
			}
			fixes.Spend(r, debugger, nil)
			p.Debugged[f.Title] = fixes
			if f.HeldOut { // The implementer is told the cause, and not the test's inputs.
				return p.startFix(ctx, r, "A held-out test fails.\n\n**Root cause:** "+d.RootCause, f.Test)
			}
			return p.startFix(ctx, r, f.Detail+"\n"+found, f.Test)
		case "respecify":
			return next, p.respecify(r, f.Case, answer.Text)
		case "tolerate":
			p.AllowFailing = true
			return suite, nil
		case "reopen":
			if known(ctx, r, "unit", answer.Text, p.Outline.unitNames()) {
				p.needsReview(answer.Text, f.Title+".\n\n"+found)
				return next, nil
			}
		default:
			return reopenGate, err
		}
	}
}

func (p *Pair) debugGate() event.Gate {
	choices := []event.Choice{{Name: "apply", Help: "have the implementer make the proposed fix"}}
	if p.Failure.Case != "" {
		choices = append(choices, event.Choice{Name: "respecify", Help: "the test is wrong: have it rewritten", Asks: "What the test should check"})
	}
	if p.Failure.Old {
		choices = append(choices, event.Choice{Name: "tolerate", Help: "accept the tests that already failed before the run"})
	}
	reopen := event.Choice{Name: "reopen", Help: "take a unit back to Implementation", Asks: "The unit", Suggestions: p.Outline.unitNames()}
	return event.Gate{Question: p.Failure.Title + ". What now?", Choices: append(choices, reopen, back("a unit or a test"), engine.Quit)}
}

// startFix begins a change that belongs to no one unit.
func (p *Pair) startFix(ctx context.Context, r *engine.Run, what, test string) (_ engine.Phase, err error) {
	if p.Task, err = p.newTask(ctx, r); err != nil {
		return "", err
	}
	p.Task.Title, p.Task.Kind, p.Feedback = "Fix "+p.Title, task.Unit, what
	if test != "" {
		p.Task.Targets = []string{test}
	}
	return fix, nil
}

func (p *Pair) fix(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	onward, err := p.work(ctx, r, "Mend this:\n\n"+p.Feedback, suite)
	if onward != suite {
		return onward, err
	}
	p.Feedback = ""
	return suite, r.Work.ShowDiff(ctx, p.Task.Title, task.Start)
}
