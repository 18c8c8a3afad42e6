package pair

import (
	"cmp"
	"context"
	"slices"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/task"
)

// next starts whatever is not approved yet: the test bodies and then each unit,
// or the other way round for --code-first.
func (p *Pair) next(ctx context.Context, r *engine.Run) (_ engine.Phase, err error) {
	open := slices.IndexFunc(p.Outline.Units, func(u UnitSpec) bool { return p.Units[u.Name].Status != event.Approved })
	unwritten := p.cases(event.Pending, event.NeedsReview)
	testsDue := len(unwritten)+len(p.Dropped) > 0
	if !testsDue && open < 0 {
		return suite, nil
	}
	if p.Task, err = p.newTask(ctx, r); err != nil {
		return "", err
	}
	if testsDue && (!p.CodeFirst || open < 0 || p.hasBodies()) {
		p.Task.Title, p.Task.Kind = "Tests for "+p.Title, task.TestsFirst
		if r.Work.Pinned(stubsPin) == "" { // There are no stubs for them to fail against.
			p.Task.Kind = task.Revision
		}
		p.mark(unwritten, event.InProgress)
		return bodies, nil
	}
	name := p.Outline.Units[open].Name
	p.Subject, p.Units[name].Status = name, event.InProgress
	p.Task.Title, p.Task.Kind = name, task.Unit
	if note := p.Units[name].Note; note != "" {
		p.Task.Guidance = []string{"This unit needs review. " + note}
	}
	tests, err := p.measure(ctx, r)
	p.Task.Targets = p.targets(tests, name)
	return unit, err
}

// newTask returns a task whose test author is blind, and may revise only the feature's own tests and the unlocked ones.
func (p *Pair) newTask(ctx context.Context, r *engine.Run) (*task.Task, error) {
	t := &task.Task{Supervised: true, Against: stubsPin, HeldOut: slices.Clone(p.HeldOut), Unlock: slices.Clone(p.Unlock), Blind: &step.Blind{Show: []string{approval.Escape(p.document(designFile))}}}
	t.Proposal = p.Proposal
	if r.Work.Pinned(stubsPin) != "" {
		return t, nil // Against the stubs they are all new.
	}
	own, err := p.changedFiles(ctx, r, engine.Origin, true)
	own = slices.DeleteFunc(own, p.Proposal.Touches) // A person approves one change to such a file, and not the next.
	t.Unlock = append(t.Unlock, approval.OfFiles(own)...)
	return t, err
}

// work advances the task in hand, and goes on to a phase when it is done.
func (p *Pair) work(ctx context.Context, r *engine.Run, job string, then engine.Phase) (engine.Phase, error) {
	if p.Task.Block != nil {
		return p.unblock(ctx, r)
	}
	types, err := p.types(ctx, r)
	if err != nil {
		return "", err
	}
	criteria, err := p.criteria(ctx, r)
	if err != nil {
		return "", err
	}
	brief := task.Brief{Sections: p.context(ctx, r, types, prompt.Section{Title: "The task", Body: job}), Conversation: p.Conversation, Tied: criteria}
	brief.Waived = len(p.Waived) > 0
	ended, err := p.Task.Advance(ctx, r, brief)
	p.HeldOut = slices.Clone(p.Task.HeldOut)
	p.takeProposal(r)
	if err != nil || !ended || p.Task.Block != nil {
		return p.Phase, err
	}
	return then, nil
}

func (p *Pair) unblock(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if r.Options.Yes {
		return "", fault.New(fault.NotDone, "%q is blocked: %s", p.Task.Title, p.Task.Block.Reason).Hint("`pear resume` tries again, and `pear resume --yes=false` lets you guide it.")
	}
	answer, err := r.Ask(ctx, p.Task.Gate(back("Interface"), engine.Quit), "")
	if answer.Choice == "proceed" {
		p.waive(p.Task.Title)
	}
	// Later tasks are judged against the stubs too, from which a changed test will stand out again.
	p.Unlock = append(p.Unlock, p.Task.Block.Granted(answer)...)
	if err != nil || p.Task.Unblock(answer) {
		return p.Phase, err
	}
	return p.backToInterface(ctx, r)
}

// review shows the task's work, and asks about it. Edit opens a file of its tests, or of its code.
func (p *Pair) review(ctx context.Context, r *engine.Run, tests bool, question string, more ...event.Choice) (event.Answer, error) {
	files, err := p.changedFiles(ctx, r, task.Start, tests)
	if err = cmp.Or(err, r.Work.ShowDiff(ctx, p.Task.Title, task.Start)); err != nil {
		return event.Answer{}, err
	}
	if p.ApproveAll && !tests && !p.Task.Disputed { // A dispute may have changed a test that the person locked.
		r.Say("Approved %s (approve-all).", p.Subject)
		return event.Answer{Choice: "approve"}, nil
	}
	return askApproval(ctx, r, question, first(r, files), "Interface", more...)
}
