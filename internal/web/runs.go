package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workflow/spiral"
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
}

// Answered reports whether the run has its gate's answer, and no process to take that up.
func (c runCard) Answered() bool { return c.Status == store.Waiting && !c.Asking && !c.Live }

func (b *Board) runCard(ctx context.Context, run store.Run) (runCard, error) {
	card := runCard{Run: run, Progress: b.store.Progress(run.ID), Live: b.store.Live(run)}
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

func (b *Board) runPage(r *http.Request) (p page, err error) {
	var data struct {
		Run         runCard
		Gate        *openGate
		Report      string // in Markdown, once the run has stopped
		Pictures    []report.Picture
		Answer      *spiral.Answer
		Changed     []changedTest
		MoreChanged int
		Latest      []entry
		Steps       []store.Step
		Answers     []store.Gate
		Tests       *event.Ruling // the last that ran any
		Charts      []*chart
	}
	ctx := r.Context()
	if data.Run, err = b.findRun(r); err != nil {
		return p, err
	}
	if data.Gate, err = b.openGate(ctx, data.Run.Run); err != nil {
		return p, err
	}
	if r, err := engine.Report(ctx, b.store, data.Run.Run); err == nil && !data.Run.Live && !data.Run.Overtaken && len(r.Tasks) > 0 { // The steps show even if the checkpoint is unreadable.
		data.Report = r.Body(report.Page)
		data.Pictures = stillKept(r.Pictures)
	}
	if data.Steps, err = b.store.Steps(ctx, data.Run.ID); err != nil {
		return p, err
	}
	if !data.Run.Undone {
		data.Answer = spiral.AnswerOf(ctx, b.ws, b.store, data.Run.Run)
		data.Changed, data.MoreChanged = b.acceptedTests(ctx, data.Run.ID, data.Steps)
	}
	if data.Answers, err = b.store.Gates(ctx, data.Run.ID); err != nil {
		return p, err
	}
	entries, err := b.transcript(data.Run.ID)
	data.Tests, data.Latest = lastTests(data.Steps, entries), latest(entries, time.Time{})
	data.Answers = slices.DeleteFunc(data.Answers, store.Gate.Open)
	data.Charts = stepCharts(data.Steps)
	return page{Template: "run", Section: "runs", Title: data.Run.Title, Data: data}, err
}

// lastTests returns the latest ruling for which tests ran, other than those on undone steps.
func lastTests(steps []store.Step, entries []entry) (last *event.Ruling) {
	for _, e := range entries {
		if e.Ruling == nil || e.Ruling.Passed+e.Ruling.Failed == 0 {
			continue
		}
		after := slices.IndexFunc(steps, func(step store.Step) bool { return step.Started.After(e.Time) })
		if after < 0 {
			after = len(steps)
		}
		if after == 0 || !steps[after-1].Undone {
			last = e.Ruling
		}
	}
	return last
}

// stepCharts draws what each step used, and what came of it.
func stepCharts(steps []store.Step) []*chart {
	var spent, times, tests []column
	for _, step := range steps {
		add := func(to *[]column, values ...float64) {
			*to = append(*to, column{fmt.Sprint(step.N), fmt.Sprintf("Step %d, %s", step.N, step.Role), values})
		}
		var ruling event.Ruling
		if step.Ruling != nil {
			ruling = *step.Ruling
		}
		add(&spent, tokenValues(step.Usage)...)
		add(&times, step.Elapsed.Seconds())
		add(&tests, float64(ruling.Passed), float64(ruling.Failed), float64(ruling.Skipped))
	}
	usage := newChart("Tokens by step", tokenSeries(), spent, tokens)
	if usage == nil {
		usage = newChart("Time by step", []series{{"The agent at work", "busy"}}, times, text.Seconds)
	}
	results := newChart("Tests by step", []series{{"Passed", "good"}, {"Failed", "bad"}, {"Skipped", "plain"}}, tests, text.Number)
	return drawn(usage, results)
}

func (b *Board) activityPage(r *http.Request) (p page, err error) {
	var data struct {
		Run     runCard
		Entries []entry
		Clipped bool
		Gate    *openGate
	}
	if data.Run, err = b.findRun(r); err != nil {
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
	data.Files, data.Lost = parseDiff(diff), err != nil
	if data.Dropped != "" {
		diff, err = b.ws.Diff(r.Context(), workspace.Tree(data.Before), workspace.Tree(data.Dropped))
		data.DroppedFiles, data.Lost = parseDiff(diff), data.Lost || err != nil
	}
	return page{Template: "step", Section: "runs", Title: fmt.Sprintf("Step %d of %s", data.N, data.Run.Title), Data: data, Still: !data.Run.Live}, nil
}
