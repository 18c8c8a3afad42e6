package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
)

// The choices that most gates have. Ask acts on Quit itself.
var (
	Approve = event.Choice{Name: "approve", Help: "go on"}
	Modify  = event.Choice{Name: "modify", Help: "tell the agent what to change", Asks: "What should change"}
	Edit    = event.Choice{Name: "edit", Help: "change it yourself, in $EDITOR", Edit: true}
	Quit    = event.Choice{Name: "quit", Help: "stop here; `pear resume` asks this question again"}
)

// byYes stands for who answered a gate under --yes.
const byYes = "--yes"

// Attended reports whether a person is there to decide things as they come up.
func (r *Run) Attended() bool { return r.engine.Asker != nil && !r.Options.Yes && r.lane == "" }

// Ask puts a gate to the person, wherever they are. They have the run's work in
// their tree meanwhile, and what they edit is taken in. Under --yes the answer is
// the choice named ifYes; a gate that names none waits even so. With nobody to
// ask, the run stops as waiting.
func (r *Run) Ask(ctx context.Context, gate event.Gate, ifYes string) (answer event.Answer, err error) {
	if r.Options.Yes && ifYes != "" || r.answers(ctx, gate) {
		return r.ask(ctx, gate, ifYes)
	}
	r.Referee.lab.ForgetFailures()
	err = r.Work.handOver(ctx, func() error {
		answer, err = r.ask(ctx, gate, ifYes)
		return err
	})
	return answer, err
}

// Answered reports whether the next gate of this phase has its answer already,
// as it has when the phase is replayed. What leads up to it need not be shown again.
func (r *Run) Answered(ctx context.Context) bool {
	next, asked := r.nextGate(ctx)
	return asked && !next.Open()
}

// answers is Answered, if the gate that has its answer is this one.
func (r *Run) answers(ctx context.Context, gate event.Gate) bool {
	next, asked := r.nextGate(ctx)
	return asked && !next.Open() && next.Question == r.keys.Safe(gate.Question)
}

func (r *Run) nextGate(ctx context.Context) (store.Gate, bool) {
	asked, _ := r.Store.PhaseGates(ctx, r.ID) // A store that fails here fails again in Ask.
	if r.lane != "" || r.gatesUsed >= len(asked) {
		return store.Gate{}, false
	}
	return asked[r.gatesUsed], true
}

func (r *Run) ask(ctx context.Context, gate event.Gate, ifYes string) (event.Answer, error) {
	if r.lane != "" {
		return event.Answer{Choice: ifYes}, nil
	}
	gate.Question = r.keys.Safe(gate.Question)
	if gate.File != "" {
		contents, _ := text.ReadBytes(gate.File) // One that is missing has the version of an empty one.
		gate.Version = event.FileVersion(contents)
	}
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
		return event.Answer{}, cmp.Or(r.Store.Withdraw(ctx, r.ID, stored.ID), context.Canceled)
	}
	r.gatesUsed++
	if r.Options.Yes != r.state.Options.Yes && !r.Answered(ctx) {
		r.Options.Yes = r.state.Options.Yes
	}
	return stored.Answer, nil
}

// Confirm puts a gate at which the person can only go on or quit. --yes goes on.
func (r *Run) Confirm(ctx context.Context, question string) error {
	_, err := r.Ask(ctx, event.Gate{Question: question, Choices: []event.Choice{Approve, Quit}}, Approve.Name)
	return err
}

// openGate finds the gate among those that this phase asked before it was
// stopped, or else stores it.
func (r *Run) openGate(ctx context.Context, gate event.Gate) (store.Gate, error) {
	asked, err := r.Store.PhaseGates(ctx, r.ID)
	if err != nil {
		return store.Gate{}, err
	}
	unshown := r.unshown
	r.unshown = nil
	if r.gatesUsed < len(asked) {
		earlier := asked[r.gatesUsed]
		if earlier.Question == gate.Question && slices.Equal(earlier.Names(), gate.Names()) && (!earlier.Open() || earlier.Version == gate.Version) {
			return earlier, nil
		}
		if err := r.Store.Withdraw(ctx, r.ID, earlier.ID); err != nil {
			return store.Gate{}, err
		}
	}
	for _, show := range unshown {
		show()
	}
	return r.Store.OpenGate(ctx, r.ID, gate)
}

func (r *Run) await(ctx context.Context, gate store.Gate, ifYes string) (store.Gate, error) {
	switch {
	case r.Options.Yes && ifYes != "":
		gate.Answer = event.Answer{Choice: ifYes}
		r.Say("%s → %s (--yes)", text.Line(gate.Question, 200), ifYes)
		return gate, r.Store.Answer(ctx, gate, gate.Answer, byYes)
	case r.engine.Asker == nil:
		return gate, fault.New(fault.Waiting, "run %s waits at a gate: %s", r.ID, gate.Question).Hint("%s", howToAnswer(r.ID, gate.Gate))
	}
	if err := r.setStatus(ctx, store.Waiting); err != nil {
		return gate, err
	}
	r.notify(ctx)
	asking, answered := context.WithCancel(ctx)
	defer answered()
	go r.watch(asking, answered)
	answer, err := r.engine.Asker.Ask(asking, gate.Gate)
	if err == nil {
		err = r.Store.Answer(ctx, gate, answer, r.Workspace.Who(ctx))
	}
	// Whoever answered first, the store has it.
	asked, readErr := r.Store.PhaseGates(ctx, r.ID)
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
			if open, err := r.Store.Waiting(ctx, r.ID); err == nil && open == nil {
				answered()
			}
		}
	}
}

func (r *Run) setStatus(ctx context.Context, status store.Status) error {
	r.record.Status = status
	return r.Store.Update(ctx, r.record)
}

// LastAnswer returns the record of the gate that this phase asked last: who answered, and when.
func (r *Run) LastAnswer(ctx context.Context) (store.Gate, error) {
	asked, err := r.Store.PhaseGates(ctx, r.ID)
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
