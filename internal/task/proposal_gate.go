package task

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/prompt"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Ruling is what came of the gate for a proposal.
type Ruling int

// The rulings.
const (
	NotRuled  Ruling = iota // the answer is one of the workflow's own choices
	Agreed                  // every change is approved
	StillOpen               // one is, and the others wait
	SentBack                // the author must try again
)

// Finished is the work that is held for a proposal.
type Finished struct {
	Title      string
	Task       string // the task whose steps made it; empty if any of the run's may have
	Base, Head workspace.Tree
}

// Summary says what waits.
func (p *Proposal) Summary() string {
	return "the work is finished, but changes locked tests, which a person must approve: " + text.Some(unlocksOf(p.Waiting).Names())
}

// Gate shows the work and every change that waits, and returns the question about them.
// The workflow's own choices come after those that Rule takes.
func (p *Proposal) Gate(ctx context.Context, r *engine.Run, work Finished, more ...event.Choice) (event.Gate, error) {
	names := unlocksOf(p.Waiting).Names()
	choices := []event.Choice{{Name: event.Unlock, Help: "approve the changes to " + text.Some(names) + ", exactly as shown"}}
	if len(names) > 1 {
		choices = append(choices, event.Choice{Name: event.UnlockOne, Help: "approve one of them", Asks: "Which", Suggestions: names})
	}
	choices = append(choices,
		event.Choice{Name: event.Refuse, Help: "keep those tests as they were, and have the work done again", Asks: "Why", Optional: true},
		event.Choice{Name: "guide", Help: "have the test author try again, with your guidance", Asks: "Guidance", Optional: true},
	)
	gate := event.Gate{
		Question: text.Line(work.Title, 80) + ": " + p.Summary(),
		Choices:  append(choices, more...), Task: work.Task, Unlocks: names,
	}
	return gate, p.show(ctx, r, work)
}

// show puts the changed tests last, next to the question.
func (p *Proposal) show(ctx context.Context, r *engine.Run, work Finished) error {
	changes, err := r.Workspace.Changes(ctx, work.Base, work.Head)
	if err != nil {
		return err
	}
	rest := slices.DeleteFunc(workspace.Paths(changes), func(file string) bool { return inFile(p.Waiting, file) || r.Work.IsDocument(file) })
	if len(rest) > 0 {
		if err := r.Work.ShowBetween(ctx, "The finished work", work.Base, work.Head, rest...); err != nil {
			return err
		}
	}
	for _, file := range p.files() { // Each by itself, so that a long one cannot crowd out the others.
		if err := r.Work.ShowBetween(ctx, "Changes to locked tests", work.Base, work.Head, file); err != nil {
			return err
		}
	}
	var lines []string
	for _, c := range p.Waiting {
		lines = append(lines, string(c.Kind)+": "+c.unlock().Name())
	}
	r.Preface(ctx, "These wait for your approval:\n\n"+text.Bullets(slices.Compact(lines)))
	return nil
}

func (p *Proposal) files() (files []string) {
	for _, c := range p.Waiting {
		files = append(files, c.Path)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// Rule acts on the answer to Gate.
func (p *Proposal) Rule(ctx context.Context, r *engine.Run, work Finished, answer event.Answer) (Ruling, error) {
	switch answer.Choice {
	case event.Unlock:
		p.approve(func(Change) bool { return true })
		return Agreed, p.record(ctx, r, work.Task)
	case event.UnlockOne:
		p.approve(func(c Change) bool { return c.unlock().Name() == answer.Text })
		return StillOpen, nil
	case event.Refuse:
		p.Refused = p.Refused.With(unlocksOf(p.Waiting)...)
		return SentBack, nil
	case "guide":
		return SentBack, nil
	}
	return NotRuled, nil
}

func (p *Proposal) approve(picked func(Change) bool) {
	var rest []Change
	for _, c := range p.Waiting {
		if picked(c) {
			p.Approved = append(slices.Clip(p.Approved), c)
		} else {
			rest = append(rest, c)
		}
	}
	p.Waiting = rest
}

// Withdraw returns a tree in which the files with waiting changes are as they were at base, and words that tell their author so.
func (p *Proposal) Withdraw(ctx context.Context, r *engine.Run, base, head workspace.Tree) (_ workspace.Tree, words string, _ error) {
	files := p.files()
	if len(files) == 0 {
		return head, "", nil
	}
	diff, err := r.Workspace.Diff(ctx, base, head, files...)
	if err != nil {
		return "", "", err
	}
	words = "The person did not approve the changes to " + text.Some(unlocksOf(p.Waiting).Names()) +
		", so all of this was taken back:\n\n" + text.Fence("diff", text.ClipDiff(diff, 16<<10))
	tree, err := r.Workspace.WithOnly(ctx, head, base, func(file string) bool { return slices.Contains(files, file) })
	p.Waiting = nil
	return tree, words, err
}

// sections tell the test author what the person has decided.
func (p *Proposal) sections() []prompt.Section {
	return []prompt.Section{
		{Title: "Tests whose change the person has approved; make or keep exactly that change", Body: prompt.List(unlocksOf(p.Approved).Names())},
		{Title: "Tests that must stay as they are, by the person's decision", Body: prompt.List(p.Refused.Names())},
	}
}
