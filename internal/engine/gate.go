package engine

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// The choices that most gates have. Ask acts on Quit itself.
var (
	Approve = event.Choice{Name: "approve", Help: "go on"}
	Modify  = event.Choice{Name: "modify", Help: "tell the agent what to change", Asks: "What should change"}
	Edit    = event.Choice{Name: "edit", Help: "change it yourself, in $EDITOR", Edit: true}
	Quit    = event.Choice{Name: "quit", Help: "stop here; `pear resume` comes back to this"}
)

// Attended reports whether a person is there to decide things as they come up.
func (r *Run) Attended() bool { return r.engine.Asker != nil && !r.Options.Yes && r.lane == "" }

// Ask puts a gate to the person, wherever they are, and takes in what they
// edited meanwhile. Under --yes the answer is the choice named ifYes; a gate
// that names none waits even so. With nobody to ask, the run stops as waiting.
func (r *Run) Ask(ctx context.Context, gate event.Gate, ifYes string) (event.Answer, error) {
	if r.lane != "" {
		return event.Answer{Choice: ifYes}, nil
	}
	gate.Question = r.keys.Safe(gate.Question)
	stored, err := r.openGate(ctx, gate)
	if err != nil {
		return event.Answer{}, err
	}
	if stored.Open() {
		if stored, err = r.await(ctx, stored, ifYes); err != nil {
			return event.Answer{}, err
		}
	}
	if stored.Answer.Choice == Quit.Name {
		return event.Answer{}, cmp.Or(r.store.Withdraw(ctx, r.ID, stored.ID), context.Canceled)
	}
	r.gatesUsed++
	return stored.Answer, r.sync(ctx)
}

// Confirm puts a gate at which the person can only go on or quit. --yes goes on.
func (r *Run) Confirm(ctx context.Context, question string) error {
	_, err := r.Ask(ctx, event.Gate{Question: question, Choices: []event.Choice{Approve, Quit}}, Approve.Name)
	return err
}

// openGate finds the gate among those that this phase asked before it was
// stopped, or else stores it.
func (r *Run) openGate(ctx context.Context, gate event.Gate) (store.Gate, error) {
	asked, err := r.store.PhaseGates(ctx, r.ID)
	if err != nil {
		return store.Gate{}, err
	}
	if r.gatesUsed < len(asked) {
		earlier := asked[r.gatesUsed]
		if earlier.Question == gate.Question && slices.Equal(earlier.Names(), gate.Names()) {
			return earlier, nil
		}
		if err := r.store.Withdraw(ctx, r.ID, earlier.ID); err != nil {
			return store.Gate{}, err
		}
	}
	return r.store.OpenGate(ctx, r.ID, gate)
}

func (r *Run) await(ctx context.Context, gate store.Gate, ifYes string) (store.Gate, error) {
	switch {
	case r.Options.Yes && ifYes != "":
		gate.Answer = event.Answer{Choice: ifYes}
		r.Say("%s → %s (--yes)", text.Line(gate.Question, 200), ifYes)
		return gate, r.store.Answer(ctx, gate, gate.Answer, "--yes")
	case r.engine.Asker == nil:
		return gate, fault.New(fault.Waiting, "run %s waits at a gate: %s", r.ID, gate.Question).Hint("%s", howToAnswer(r.ID, gate.Gate))
	}
	if err := r.setStatus(ctx, store.Waiting); err != nil {
		return gate, err
	}
	if summary, err := Summarize(ctx, r.store, r.record); err == nil {
		r.notify(ctx, summary)
	}
	asking, answered := context.WithCancel(ctx)
	defer answered()
	go r.watch(asking, answered)
	answer, err := r.engine.Asker.Ask(asking, gate.Gate)
	if err == nil {
		err = r.store.Answer(ctx, gate, answer, Who(ctx, r.Workspace))
	}
	// Whoever answered first, the store has it.
	asked, readErr := r.store.PhaseGates(ctx, r.ID)
	if readErr != nil || len(asked) <= r.gatesUsed || asked[r.gatesUsed].Open() {
		return gate, cmp.Or(readErr, err)
	}
	if gate = asked[r.gatesUsed]; gate.Answer != answer {
		r.Say("Answered by %s: %s %s", gate.Who, gate.Answer.Choice, gate.Answer.Text)
	}
	return gate, r.setStatus(ctx, store.Running)
}

// watch calls answered when the board or `pear answer` closes the open gate.
func (r *Run) watch(ctx context.Context, answered func()) {
	for ticks := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if open, err := r.store.Waiting(ctx, r.ID); err == nil && open == nil {
				answered()
			}
		}
	}
}

func (r *Run) setStatus(ctx context.Context, status store.Status) error {
	r.record.Status = status
	return r.store.Update(ctx, r.record)
}

// Who names the person at the keyboard.
func Who(ctx context.Context, ws *workspace.Workspace) string {
	name, _ := ws.Identity(ctx) // Without one, the login name serves.
	return cmp.Or(name, os.Getenv("USER"), "unknown")
}

// LastAnswer returns the record of the gate that this phase asked last: who answered, and when.
func (r *Run) LastAnswer(ctx context.Context) (store.Gate, error) {
	asked, err := r.store.PhaseGates(ctx, r.ID)
	if err != nil {
		return store.Gate{}, err
	}
	return asked[r.gatesUsed-1], nil
}

func howToAnswer(run string, gate event.Gate) string {
	lines := []string{"Answer it with one of:"}
	for _, choice := range gate.Choices {
		line := "  pear answer " + run + " " + choice.Name
		if choice.Asks != "" {
			line += ` "…"`
		}
		if choice.Edit {
			choice.Help = "after you have edited " + gate.File
		}
		if choice.Help != "" {
			line += "  # " + choice.Help
		}
		lines = append(lines, line)
		for _, suggestion := range choice.Suggestions {
			lines = append(lines, "      for example: "+suggestion)
		}
	}
	return strings.Join(lines, "\n")
}
