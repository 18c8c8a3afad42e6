package pair

import (
	"context"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/task"
)

// takeProposal keeps what the task in hand has changed in locked tests, for the gate before the whole feature is judged.
func (p *Pair) takeProposal(r *engine.Run) {
	earlier := p.Proposal.Waiting
	p.Proposal = p.Task.Proposal
	if r.Work.Pinned(stubsPin) == "" { // Without the stubs, a task's claim covers only its own changes.
		p.Proposal.Keep(earlier)
	}
}

// unlockGate holds the finished feature until a person has approved its changes to locked tests. --yes does not.
func (p *Pair) unlockGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if err := p.Proposal.DropNeedless(ctx, r, engine.Origin); err != nil || len(p.Proposal.Waiting) == 0 {
		return suite, err
	}
	gate, err := p.Proposal.Gate(ctx, r, p.finished(r), back("Interface"), engine.Quit)
	if err != nil {
		return "", err
	}
	answer, err := r.Ask(ctx, gate, "")
	if err != nil {
		return "", err
	}
	ruling, err := p.Proposal.Rule(ctx, r, p.finished(r), answer)
	switch {
	case err != nil:
		return "", err
	case ruling == task.NotRuled:
		return p.backToInterface(ctx, r)
	case ruling == task.SentBack:
		return next, p.withdraw(ctx, r, answer.Text)
	}
	return suite, nil
}

func (p *Pair) finished(r *engine.Run) task.Finished {
	return task.Finished{Title: p.Title, Base: r.Work.Pinned(engine.Origin), Head: r.Work.Tree()}
}

// withdraw takes the changes back, and has the author look at every case again.
func (p *Pair) withdraw(ctx context.Context, r *engine.Run, guidance string) error {
	work := p.finished(r)
	tree, words, err := p.Proposal.Withdraw(ctx, r, work.Base, work.Head)
	if err != nil {
		return err
	}
	p.Conversation = append(slices.Clip(p.Conversation), strings.TrimSpace(words+"\n"+guidance))
	p.mark(p.Outline.Tests, event.NeedsReview)
	return r.Work.Set(ctx, tree)
}
