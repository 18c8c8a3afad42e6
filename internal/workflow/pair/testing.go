package pair

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/referee"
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
}

// suite judges the whole feature, and hands the first failure to the debug loop.
func (p *Pair) suite(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	r.Heading("4 of 4: Testing")
	j, err := r.JudgeAll(ctx, referee.Claim{AllowFailing: p.AllowFailing})
	if err != nil || j.Verdict != referee.Rejected {
		return checklist, err
	}
	if output := engine.Unreadable(j.Report); output != "" && !r.Options.Yes {
		r.Present(text.Fence("", text.Clip(output, 8000)))
		answer, err := r.Ask(ctx, event.Gate{Question: "The test run left no readable report. What now?", Choices: []event.Choice{
			{Name: "retry", Help: "run the tests again"}, {Name: "debug", Help: "have the agent look into it"},
			{Name: "proceed", Help: "go on; the feature is recorded as unproven"}, engine.Quit,
		}}, "")
		if p.Unproven = answer.Choice == "proceed"; p.Unproven {
			return checklist, nil
		} else if answer.Choice != "debug" {
			return suite, err
		}
	}
	p.Failure, err = p.firstFailure(ctx, r, j)
	return debug, err
}

func (p *Pair) firstFailure(ctx context.Context, r *engine.Run, j referee.Judgement) (Failure, error) {
	old, err := r.Measure(ctx, r.Pinned(engine.Origin))
	failedBefore := func(t testrun.Test) bool {
		return slices.ContainsFunc(engine.Failing(old), func(o testrun.Test) bool { return o.ID == t.ID })
	}
	failing := engine.Failing(j.Report)
	i := slices.IndexFunc(failing, func(t testrun.Test) bool { return !failedBefore(t) })
	if i < 0 && (p.AllowFailing || len(failing) == 0) {
		findings := engine.Describe(j.Findings)
		return Failure{Title: engine.Gist(findings), Detail: prompt.List(findings), Old: !p.AllowFailing && j.Findings[0].Check == "commands"}, err
	}
	test := failing[max(i, 0)]
	failure := Failure{Title: test.Name + " fails", Detail: engine.DescribeTests([]testrun.Test{test}), Test: test.ID, Old: i < 0}
	for _, c := range p.Outline.Tests {
		if slices.Contains(matching(j.Report, old, c), test.ID) {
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
	f := p.Failure
	if r.Options.Yes && (f.Old && f.Test != "" || p.Debugged[f.Title] >= r.Config.Limits.MaxAttempts) {
		return "", fault.New(fault.NotDone, "%s", f.Title).Hint("`pear resume --yes=false` lets you debug it, or tolerate it if it failed before the run.")
	}
	types, err := p.types(ctx, r)
	if err != nil {
		return "", err
	}
	var d diagnosis
	if _, err := r.Step(ctx, engine.Step{Role: debugger, Task: f.Title, ReadOnly: true, Answer: &d, Prompt: prompt.Prompt{
		Template: "debugger", Conversation: p.Conversation,
		Sections: p.context(r, types, prompt.Section{Title: "The failure", Body: f.Detail, Rank: prompt.Important}),
	}}); err != nil {
		return "", err
	}
	found := fmt.Sprintf("**Issue:** %s\n\n**Root cause:** %s\n\n**Proposed fix:** %s", d.Issue, d.RootCause, d.Fix)
	r.Present("## " + text.Inline(f.Title) + "\n\n" + found)
	choices := []event.Choice{{Name: "apply", Help: "have the implementer make the proposed fix"}}
	if f.Case != "" {
		choices = append(choices, event.Choice{Name: "respecify", Help: "the test is wrong: have it rewritten", Asks: "What the test should check"})
	}
	if f.Old {
		choices = append(choices, event.Choice{Name: "tolerate", Help: "let what failed before the run go on failing"})
	}
	choices = append(choices, event.Choice{Name: "reopen", Help: "take a unit back to Implementation", Asks: "The unit", Suggestions: p.Outline.unitNames()}, back("a unit or a test"), engine.Quit)
	for {
		answer, err := r.Ask(ctx, event.Gate{Question: f.Title + ". What now?", Choices: choices}, "apply")
		switch answer.Choice {
		case "apply":
			if p.Debugged == nil {
				p.Debugged = map[string]int{}
			}
			p.Debugged[f.Title]++
			return p.startFix(ctx, r, f.Detail+"\n\n"+found, f.Test)
		case "respecify":
			return next, p.reopenTest(r, f.Case, answer.Text)
		case "tolerate":
			p.AllowFailing = true
			return suite, nil
		case "reopen":
			if p.Outline.unit(answer.Text) < 0 {
				r.Warn("There is no unit %q. The units are: %s.", answer.Text, strings.Join(p.Outline.unitNames(), ", "))
				continue
			}
			p.reopenUnit(answer.Text, found)
			p.ApproveAll = false
			return next, nil
		}
		return reopenGate, err
	}
}

// startFix begins a change that belongs to no one unit.
func (p *Pair) startFix(ctx context.Context, r *engine.Run, what, test string) (_ engine.Phase, err error) {
	if p.Task, err = p.newTask(ctx, r); err != nil {
		return "", err
	}
	p.Task.Title, p.Task.NoRed, p.Feedback = "Fix "+p.Title, true, what
	if test != "" {
		p.Task.Targets = []string{test}
	}
	return fix, nil
}

func (p *Pair) fix(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	sameTargets := func(j *referee.Judgement) { j.Red = p.Task.Targets }
	onward, err := p.work(ctx, r, sameTargets, suite, prompt.Section{Title: "The task", Body: "Mend this:\n\n" + p.Feedback})
	if onward != suite {
		return onward, err
	}
	p.Feedback = ""
	p.Checks = slices.DeleteFunc(p.Checks, func(c Check) bool { return c.Result == "fail" }) // To be tried again.
	return suite, r.ShowDiff(ctx, p.Task.Title, r.Pinned(engine.TaskStart))
}

// reopenTest gives one test case a new specification, for its author to follow.
func (p *Pair) reopenTest(r *engine.Run, name, behaviour string) error {
	c := &p.Outline.Tests[p.Outline.test(name)]
	c.Behaviour, p.Tests[c.Name].Status, p.ApproveAll = cmp.Or(behaviour, c.Behaviour), event.NeedsReview, false
	p.Conversation = append(p.Conversation, "The person reopened the test "+c.Name+": "+c.Behaviour)
	return p.adopt(r, p.Outline)
}

// reopenGate is the way back from Testing: one unit, or one test.
func (p *Pair) reopenGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	var tests []string
	for _, c := range p.Outline.Tests {
		tests = append(tests, c.Name)
	}
	which, err := r.Ask(ctx, event.Gate{Question: "Go back to what?", Choices: []event.Choice{
		{Name: "stay", Help: "in Testing after all"},
		{Name: "unit", Help: "Implementation: reopen one unit", Asks: "The unit", Suggestions: p.Outline.unitNames()},
		{Name: "test", Help: "Interface: reopen one test", Asks: "The test", Suggestions: tests},
		engine.Quit,
	}}, "stay")
	if err != nil || which.Choice == "stay" {
		return suite, err
	}
	known, asks := p.Outline.unit(which.Text) >= 0, "What should change in it"
	if which.Choice == "test" {
		known, asks = p.Outline.test(which.Text) >= 0, "What it should check"
	}
	if !known {
		r.Warn("There is no %s %q.", which.Choice, which.Text)
		return reopenGate, nil
	}
	change, err := r.Ask(ctx, event.Gate{Question: "Reopening " + which.Text + ". " + asks + "?", Choices: []event.Choice{{Name: "answer", Asks: asks}, engine.Quit}}, "")
	if err != nil {
		return "", err
	} else if which.Choice == "test" {
		return next, p.reopenTest(r, which.Text, change.Text)
	}
	p.reopenUnit(which.Text, change.Text)
	p.ApproveAll = false
	return next, nil
}
