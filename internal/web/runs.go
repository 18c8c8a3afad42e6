package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/workflow/sprint"
	"pear/internal/workspace"
)

const runsPerPage = 50

// runCard is a run at a glance.
type runCard struct {
	store.Run
	store.Totals
	Progress        []event.Item
	Finished, Parts int // of the progress list
	Live, Stoppable bool
	Asking          bool // a gate is open
	Overtaken       bool // see sprint.Overtaken
	Verdict         referee.Verdict
}

// Answered reports whether the run has its gate's answer, and no process to take that up.
func (c runCard) Answered() bool { return c.Status == store.Waiting && !c.Asking && !c.Live }

// Standing is the run's status, with its verdict once it is done.
func (c runCard) Standing() string {
	if c.Undone {
		return "undone"
	}
	return report.Report{Summary: report.Summary{Run: c.Run}, Outcome: report.Outcome{Verdict: c.Verdict}}.Standing()
}

// Tone is the colour of the run's standing. Only a verdict makes it green.
func (c runCard) Tone() string {
	switch {
	case c.Undone:
		return tone("undone")
	case c.Status == store.Done:
		return tone(c.Verdict)
	}
	return tone(c.Status)
}

func (b *Board) runCard(ctx context.Context, run store.Run) (runCard, error) {
	card := runCard{Run: run, Progress: b.store.Progress(run.ID), Live: b.store.Live(run)}
	card.Verdict = engine.VerdictOf(ctx, b.store, run.ID)
	card.Stoppable = run.Status == store.Running && b.launcher.driving(run.ID) != nil
	for _, item := range card.Progress {
		if card.Parts++; item.Status == event.Done || item.Status == event.Approved {
			card.Finished++
		}
	}
	summary, err := report.Summarize(ctx, b.store, run)
	card.Totals, card.Asking = summary.Totals, summary.Gate != nil
	if err == nil {
		card.Overtaken, err = sprint.Overtaken(ctx, b.store, run)
	}
	if card.Overtaken {
		card.Status, card.Asking, card.Error = store.Interrupted, false, ""
	}
	return card, err
}

func (b *Board) findRun(r *http.Request) (runCard, error) {
	run, err := b.store.Run(r.Context(), r.PathValue("run"))
	if err != nil {
		return runCard{}, err
	}
	return b.runCard(r.Context(), run)
}

func (b *Board) runsPage(r *http.Request) (page, error) {
	data := struct {
		Runs     []runCard
		Gates    []*openGate
		Starters []starter
		Older    int // where the next page starts
	}{Starters: starters()}
	runs, err := b.store.Runs(r.Context())
	if err != nil {
		return page{}, err
	}
	from, _ := strconv.Atoi(r.FormValue("from")) // Anything else is the first page.
	if runs = runs[max(0, min(from, len(runs))):]; len(runs) > runsPerPage {
		runs, data.Older = runs[:runsPerPage], max(0, from)+runsPerPage
	}
	for _, run := range runs {
		card, err := b.runCard(r.Context(), run)
		if err != nil {
			return page{}, err
		}
		data.Runs = append(data.Runs, card)
	}
	data.Gates, err = b.openGates(r.Context())
	return page{Template: "runs", Section: "runs", Title: "Runs", Data: data}, err
}

func (b *Board) activityPage(r *http.Request) (p page, err error) {
	var data struct {
		Run     runHead
		Entries []entry
		Clipped bool
		Gate    *openGate
	}
	if data.Run, err = b.findHead(r, "activity"); err != nil {
		return p, err
	}
	if data.Gate, err = b.openGate(r.Context(), data.Run.Run); err != nil {
		return p, err
	} else if data.Gate != nil {
		data.Gate.Context, data.Gate.Warnings = nil, nil // They are just above.
	}
	data.Entries, err = b.transcript(data.Run.ID)
	data.Clipped = len(data.Entries) == maxEntries
	return page{Template: "activity", Section: "runs", Title: data.Run.Title, Data: data}, err
}

func (b *Board) stepPage(r *http.Request) (p page, err error) {
	var data struct {
		store.Step
		Run                 runCard
		Previous, Next      int
		Files, DroppedFiles []*fileDiff
		Lost                bool // git no longer has its snapshots
	}
	if data.Run, err = b.findRun(r); err != nil {
		return p, err
	}
	steps, err := b.store.Steps(r.Context(), data.Run.ID)
	if err != nil {
		return p, err
	}
	i := slices.IndexFunc(steps, func(step store.Step) bool { return fmt.Sprint(step.N) == r.PathValue("step") })
	if i < 0 {
		return p, fault.New(fault.Input, "run %s has no step %s", data.Run.ID, r.PathValue("step"))
	}
	padded := slices.Concat([]store.Step{{}}, steps, []store.Step{{}})
	data.Previous, data.Step, data.Next = padded[i].N, steps[i], padded[i+2].N
	diff, err := b.ws.Diff(r.Context(), workspace.Tree(data.Before), workspace.Tree(data.After))
	data.Files, data.Lost = b.showDiff(diff, paintedInStep), err != nil
	if data.Dropped != "" {
		diff, err = b.ws.Diff(r.Context(), workspace.Tree(data.Before), workspace.Tree(data.Dropped))
		data.DroppedFiles, data.Lost = b.showDiff(diff, paintedInStep), data.Lost || err != nil
	}
	return page{Template: "step", Section: "runs", Title: fmt.Sprintf("Step %d of %s", data.N, data.Run.Title), Data: data, Still: !data.Run.Live}, nil
}
