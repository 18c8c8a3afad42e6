package task

import (
	"fmt"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/text"
)

// Block is why a task cannot go on without a person.
type Block struct {
	Kind   BlockKind `json:"kind"`
	Reason string    `json:"reason"`
	// Runs that were stored before the author's work was kept ask for leave to change
	// these: whole files in a state of version 1, and tests in one of version 2.
	Paths []string     `json:"paths,omitempty"`
	Tests approval.Set `json:"tests,omitempty"`
}

// Unlocks returns what would let the author go on.
func (b *Block) Unlocks() approval.Set { return append(approval.OfFiles(b.Paths), b.Tests...) }

// Granted returns those of the unlocks that an answer gives.
func (b *Block) Granted(answer event.Answer) approval.Set {
	switch answer.Choice {
	case event.Unlock:
		return b.Unlocks()
	case event.UnlockOne:
		return slices.DeleteFunc(slices.Clone(b.Tests), func(a approval.Approval) bool { return a.Name() != answer.Text })
	}
	return nil
}

// BlockKind decides the choices at a blocked task's gate.
type BlockKind string

// The kinds of block.
const (
	Stuck      BlockKind = "stuck"
	Disputed   BlockKind = "disputed"
	Questioned BlockKind = "question"
	Unread     BlockKind = "unreadable"
	Unchanged  BlockKind = "unchanged"
	Held       BlockKind = "held" // it is finished, and a change to a locked test waits for a person
)

// waits reports whether a run that can do nothing else stops at the block's gate, or ends.
func (b *Block) waits(r *engine.Run) bool {
	if b.Kind == Held {
		return true
	}
	return r.Attended() || !r.Options.Yes && b.Kind != Unchanged
}

func (t *Task) block(kind BlockKind, reason string) { t.Block = &Block{Kind: kind, Reason: reason} }

// asks opens the reason of a task that a question blocks.
const asks = "the agent asks: "

// ask blocks on an agent's question. --yes skips it, once.
func (t *Task) ask(r *engine.Run, asked string) {
	if !r.Options.Yes || t.Asked {
		t.block(Questioned, asks+asked)
		return
	}
	r.Say("Skipping the agent's question (--yes): %s", asked)
	t.Asked, t.Findings = true, []string{"You asked: " + asked + "\nNobody can answer. If it is a choice about the code, make it, and say what you assumed. If the task needs a person, say so with NOT DONE."}
}

// disputes sends a dispute to the test author once, and then to a person.
func (t *Task) disputes(r *engine.Run, reason string) engine.Phase {
	r.WarnInPassing("The implementer disputes a test: %s", reason)
	t.Dispute, t.Findings = reason, nil
	if t.Disputed || t.Kind.noAuthor() && len(t.Targets) == 0 {
		t.block(Disputed, "the implementer disputes a test: "+reason)
		return green
	}
	t.Disputed = true
	return red
}

// Gate returns the question that a blocked task puts, with the workflow's own
// choices, such as skip, after those that Unblock takes.
func (t *Task) Gate(more ...event.Choice) event.Gate {
	choices := []event.Choice{{Name: "guide", Help: "try again, with your guidance", Asks: "Guidance", Optional: true}}
	switch t.Block.Kind {
	case Questioned:
		choices = []event.Choice{{Name: "answer", Asks: "Your answer"}}
	case Disputed:
		choices = append(choices, event.Choice{Name: "rewrite", Help: "have the test author correct the test", Asks: "What the test should say", Optional: true})
	case Unchanged:
		choices = append(choices, event.Choice{Name: "accept", Help: "the task needs no change; it is recorded as unproven"})
	case Unread:
		choices = append(choices, event.Choice{Name: "proceed", Help: "go on; the work is recorded as unproven"})
	}
	if len(t.Block.Unlocks()) > 0 {
		choices = append(choices, event.Choice{Name: event.Unlock, Help: "let the author change " + text.Some(t.Block.Unlocks().Names())})
	}
	if len(t.Block.Tests) > 1 {
		choices = append(choices, event.Choice{Name: event.UnlockOne, Help: "let the test author change one of these tests", Asks: "Which", Suggestions: t.Block.Tests.Names()})
	}
	return event.Gate{Question: fmt.Sprintf("%q is blocked: %s", text.Line(t.Title, 80), t.Block.Reason), Choices: append(choices, more...), Task: t.Title, Unlocks: t.Block.Tests.Names()}
}

// Unblock acts on the answer to Gate, and reports whether the choice was the task's own.
func (t *Task) Unblock(answer event.Answer) bool {
	switch answer.Choice {
	case "guide":
		t.Dispute = ""
	case "answer":
		answer.Text = "You asked: " + strings.TrimPrefix(t.Block.Reason, asks) + "\nThe answer: " + answer.Text
	case "rewrite":
		t.Phase = red
	case event.Unlock:
		t.Unlock = append(t.Unlock, t.Block.Granted(answer)...)
	case event.UnlockOne: // The task stays blocked, and asks about the rest.
		t.Unlock = append(t.Unlock, t.Block.Granted(answer)...)
		t.Block.Tests = slices.DeleteFunc(t.Block.Tests, func(a approval.Approval) bool { return a.Name() == answer.Text })
		t.Block.Reason = "the test author may change " + answer.Text + ", and also wants to change " + text.Some(t.Block.Tests.Names())
		return true
	case "proceed", "accept":
		t.Phase, t.Waived = rejudge, true
	default:
		return false
	}
	t.guide(answer.Text)
	return true
}

func (t *Task) guide(words string) {
	if strings.TrimSpace(words) != "" {
		t.Guidance = append(t.Guidance, words)
	}
	t.Block = nil
	t.Attempts.Renew()
}
