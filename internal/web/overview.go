package web

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workflow/spiral"
)

// overview is a run's first tab.
type overview struct {
	Run         runHead
	Gate        *openGate
	Answer      *spiral.Answer
	Parts       []report.Part // of the report, once the run has stopped
	Proof       []proofItem
	Pictures    []report.Picture // those that belong to no criterion
	Changed     []changedTest
	MoreChanged int
	Latest      []entry
	Progress    []event.Item
	Steps       []store.Step
	Answers     []store.Gate
	Tests       *event.Ruling // the last that ran any
	Charts      []*chart
}

func (b *Board) runPage(r *http.Request) (p page, err error) {
	var o overview
	ctx := r.Context()
	if o.Run, err = b.findHead(r, "overview"); err != nil {
		return p, err
	}
	run := o.Run.Run
	if o.Gate, err = b.openGate(ctx, run); err != nil {
		return p, err
	}
	if o.Steps, err = b.store.Steps(ctx, run.ID); err != nil {
		return p, err
	}
	if o.Answers, err = b.store.Gates(ctx, run.ID); err != nil {
		return p, err
	}
	o.Answers = slices.DeleteFunc(o.Answers, store.Gate.Open)
	if run.Status != store.Running && !o.Run.Overtaken {
		b.addReport(r, &o)
	}
	if !run.Undone {
		o.Answer = spiral.AnswerOf(ctx, b.ws, b.store, run)
		o.Changed, o.MoreChanged = b.acceptedTests(ctx, run.ID, o.Steps)
		o.Progress = progressOf(o.Run, o.Steps)
	}
	entries, err := b.transcript(run.ID)
	o.Tests, o.Latest = lastTests(o.Steps, entries), b.forPerson(latest(entries, time.Time{}))
	o.Charts = stepCharts(o.Steps)
	return page{Template: "run", Section: "runs", Title: run.Title, Data: o}, err
}

func (b *Board) addReport(r *http.Request, o *overview) {
	proof := proofView{
		Board: b, head: o.Run, steps: o.Steps, wanted: r.FormValue("open"),
		pictures: stillKept(o.Run.Report.Pictures), shown: map[report.Picture]bool{},
	}
	o.Parts = o.Run.Report.Parts()
	for _, part := range o.Parts {
		if part.Title == report.Proof {
			o.Proof = proof.items(r.Context(), part.Items)
		}
	}
	o.Pictures = proof.otherPictures()
}

// progressOf returns the progress list, in which work that is done has a tick only if it is not unproven.
func progressOf(h runHead, steps []store.Step) []event.Item {
	verdicts := map[string]string{}
	for _, step := range steps {
		if step.Ruling != nil && !step.Undone {
			verdicts[step.Task] = step.Ruling.Verdict
		}
	}
	for _, task := range h.Report.Tasks {
		verdicts[task.Title] = task.Status
	}
	items := slices.Clone(h.Progress)
	for i, item := range items {
		verdict, known := verdicts[item.Title]
		if !known {
			verdict = string(h.Verdict)
		}
		if tone(item.Status) == tone(event.Done) && verdict == string(referee.Unproven) {
			items[i].Status = event.Status(verdict)
		}
	}
	return items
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
	if usage == nil && slices.ContainsFunc(steps, func(step store.Step) bool { return step.Elapsed >= time.Second }) {
		usage = newChart("Time by step", []series{{"The agent at work", "busy"}}, times, text.Seconds)
	}
	results := newChart("Tests by step", []series{{"Passed", "good"}, {"Failed", "bad"}, {"Skipped", "plain"}}, tests, wholeNumber)
	return drawn(usage, results)
}
