package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/workflow/sprint"
)

// openGate is a gate with all that a person needs to answer it.
type openGate struct {
	store.Gate
	Of       store.Run
	Context  []entry       // what the run showed just before it asked
	Warnings []entry       // those of it that must not be missed
	Document *document     // the gate's file as it is now
	Tests    []changedTest // the changes that wait for the answer
	Unshown  []string      // the names of those that are left out
}

// Changed reports whether the gate's file is no longer what the run showed.
func (g openGate) Changed() bool { return g.Version != "" && g.Version != g.Document.Version }

// Approves returns the answer that approves one of the waiting changes to tests, and no other.
func (g openGate) Approves(t changedTest) event.Answer {
	if len(g.Unlocks) == 1 {
		return event.Answer{Choice: event.Unlock}
	}
	return event.Answer{Choice: event.UnlockOne, Text: t.Unlock}
}

// AboutTests reports whether the gate asks for leave to change tests.
func (g openGate) AboutTests() bool { return slices.Contains(g.Names(), event.Unlock) }

// Refuses returns the answer that keeps the tests as they are. A task that is only
// asking for leave has no work to take back, so it is told to go on without.
func (g openGate) Refuses() event.Answer {
	if slices.Contains(g.Names(), event.Refuse) {
		return event.Answer{Choice: event.Refuse}
	}
	return event.Answer{Choice: "guide", Text: "The existing tests must stay as they are."}
}

// OtherChoices leaves out those that the buttons for changed tests stand for.
func (g openGate) OtherChoices() []event.Choice {
	return slices.DeleteFunc(slices.Clone(g.Choices), func(c event.Choice) bool {
		return g.AboutTests() && slices.Contains([]string{event.Unlock, event.UnlockOne, event.Refuse}, c.Name)
	})
}

// waits reports whether a run's open gate is for the board to answer. While a
// run is running, it has yet to settle whether it waits or answers for itself.
func (b *Board) waits(ctx context.Context, run store.Run) bool {
	overtaken, _ := sprint.Overtaken(ctx, b.store, run) // A store that fails here fails the page's other reads.
	return run.Resumable() && run.Status != store.Running && !overtaken
}

// waitingRuns lists the runs that wait at a gate, newest first.
func (b *Board) waitingRuns(ctx context.Context) ([]store.Run, error) {
	gates, err := b.store.AllWaiting(ctx)
	if len(gates) == 0 {
		return nil, err
	}
	runs, err := b.store.Runs(ctx)
	return slices.DeleteFunc(runs, func(run store.Run) bool { return gates[run.ID].ID == 0 || !b.waits(ctx, run) }), err
}

func (b *Board) openGates(ctx context.Context) ([]*openGate, error) {
	runs, err := b.waitingRuns(ctx)
	var gates []*openGate
	for _, run := range runs {
		if gate, err := b.openGate(ctx, run); err != nil {
			return nil, err
		} else if gate != nil {
			gates = append(gates, gate)
		}
	}
	return gates, err
}

// openGate returns the gate at which a run waits, or nil.
func (b *Board) openGate(ctx context.Context, run store.Run) (*openGate, error) {
	asked, err := b.store.Gates(ctx, run.ID)
	i := slices.IndexFunc(asked, store.Gate.Open)
	if i < 0 || !b.waits(ctx, run) {
		return nil, err
	}
	gate := &openGate{Gate: asked[i], Of: run}
	var lastAnswer time.Time
	if i > 0 {
		lastAnswer = asked[i-1].Answered
	}
	entries, err := b.transcript(run.ID)
	if err != nil {
		return nil, err
	}
	gate.Context, gate.Warnings = withoutWarnings(b.forPerson(latest(entries, lastAnswer)))
	gate.Context = news(gate.Context)
	if gate.File != "" {
		gate.Document = b.readDocument(gate.File)
	}
	gate.Tests, gate.Unshown, err = b.waitingTests(ctx, gate.Gate)
	return gate, err
}

func (b *Board) answerGate(r *http.Request) (string, error) {
	ctx := context.WithoutCancel(r.Context())
	run, err := b.store.Run(ctx, r.PathValue("run"))
	if err != nil {
		return "", err
	}
	gate, err := b.store.Waiting(ctx, run.ID)
	switch {
	case err != nil:
		return "", err
	case gate == nil || run.Status == store.Running || !run.Resumable() || fmt.Sprint(gate.ID) != r.PathValue("gate"):
		return "", fault.New(fault.Input, "that gate has been answered already").Hint("The run's page shows where it stands now.")
	case !b.waits(ctx, run):
		return "", fault.New(fault.Input, "the sprint's stories have changed since that gate was put").Hint("The board shows what comes next.")
	}
	answer := event.Answer{Choice: field(r, "choice"), Text: strings.TrimSpace(field(r, "text"))}
	if err := gate.Check(answer); err != nil {
		return "", err
	}
	switch shown := field(r, "version"); {
	case gate.Choices[slices.Index(gate.Names(), answer.Choice)].Edit && r.PostForm.Has("contents"):
		err = b.saveEdit(gate.File, shown, field(r, "contents"))
	case shown != "" && gate.File != "" && shown != b.readDocument(gate.File).Version:
		err = fault.New(fault.Input, "%s has changed since this page showed it", b.ws.Display(gate.File)).Hint("Nothing was answered. Read it again first.")
	}
	if err != nil {
		return "", err
	}
	if err := b.store.Answer(ctx, *gate, answer, b.ws.Who(ctx)); err != nil {
		return "", err
	}
	if err := b.carryOn(ctx, run); err != nil {
		return withNotice(b.link("runs", run.ID), fmt.Sprintf("Your answer is stored, but the run could not go on: %v. %s", err, fault.HintOf(err))), nil
	}
	return "", nil
}

// carryOn sees that an answer is taken up. The process that holds the run may
// be waiting for it, or be on its way out; if none takes it, the board resumes the run.
func (b *Board) carryOn(ctx context.Context, answered store.Run) error {
	for range 100 {
		live := b.store.Live(answered)
		run, err := b.store.Run(ctx, answered.ID)
		if err != nil || run.Status != answered.Status || !run.Updated.Equal(answered.Updated) {
			return err
		}
		if !live {
			_, err := b.launcher.start(ctx, []string{"resume"}, run.ID)
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nil // Its terminal is suspended, and will find the answer.
}
