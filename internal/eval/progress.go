package eval

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"pear/internal/event"
	"pear/internal/text"
)

// progress shows a batch as a list of its evals, with a lane for each trial under way.
type progress struct {
	view   event.Viewer
	alone  bool // there is one trial, so all that it does is shown
	trials int

	mu    sync.Mutex
	names []string
	rows  map[string]*row
}

// row counts one eval's trials.
type row struct{ all, running, ended, scored, passed int }

func newProgress(view event.Viewer, b Batch) *progress {
	slots, lacking := b.slots(), b.lacking()
	p := &progress{view: view, alone: len(slots) == 1, trials: b.Trials, rows: map[string]*row{}}
	for _, s := range slots {
		if p.rows[s.name] == nil {
			p.names, p.rows[s.name] = append(p.names, s.name), &row{}
		}
		p.rows[s.name].all++
	}
	for _, result := range b.Results {
		if result.Outcome != Errored {
			p.rows[result.Name].count(result)
		}
	}
	title := fmt.Sprintf("Batch %s: %s with %s", b.ID, text.Count(len(slots), "trial"), b.Setup)
	view.Show(event.Event{Kind: event.Heading, Time: time.Now(), Title: text.Clean(title)})
	if done := len(slots) - len(lacking); done > 0 {
		view.Show(event.Event{Kind: event.Info, Text: fmt.Sprintf("Going on after %s. --fresh starts anew.", text.Count(done, "finished trial"))})
	}
	return p
}

func (r *row) count(result Result) {
	if r.ended++; result.Scored() {
		r.scored++
	}
	if result.Passed {
		r.passed++
	}
}

func (r *row) item(name string) event.Item {
	item := event.Item{Title: text.Clean(name), Status: event.Pending}
	if r.all > 1 && r.scored > 0 {
		item.Title += fmt.Sprintf(": %d of %d passed", r.passed, r.scored)
	}
	switch {
	case r.ended+r.running == 0:
	case r.ended < r.all:
		item.Status = event.InProgress
	case r.scored == 0:
		item.Status = event.Skipped
	case r.passed == r.scored:
		item.Status = event.Done
	default:
		item.Status = event.Failed
	}
	return item
}

// begin returns the view for a trial.
func (p *progress) begin(s slot) event.Viewer {
	p.change(s.name, func(r *row) { r.running++ })
	return p.lane(s)
}

func (p *progress) end(result Result) {
	p.lane(slot{result.Name, result.Trial}).Show(event.Event{Kind: event.Busy})
	p.change(result.Name, func(r *row) {
		r.running--
		r.count(result)
	})
}

func (p *progress) change(name string, change func(*row)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(p.rows[name])
	if p.alone {
		return
	}
	items := make([]event.Item, len(p.names))
	for i, name := range p.names {
		items[i] = p.rows[name].item(name)
	}
	p.view.Show(event.Event{Kind: event.Progress, Time: time.Now(), Items: items})
}

func (p *progress) lane(s slot) event.Viewer {
	switch {
	case p.alone:
		return p.view
	case p.trials > 1:
		return lane{p.view, fmt.Sprintf("%s #%d", text.Clean(s.name), s.trial)}
	}
	return lane{p.view, text.Clean(s.name)}
}

// lane reduces a trial's events to what it is doing at the moment.
type lane struct {
	view event.Viewer
	name string
}

func (l lane) Show(e event.Event) {
	if e.Kind == event.Step {
		e = event.Event{Kind: event.Busy, Text: strings.TrimSuffix(e.Role+": "+e.Title, ": ")}
	}
	if e.Lane, e.Time = l.name, time.Now(); e.Kind == event.Busy || e.Kind == event.Wait {
		l.view.Show(e)
	}
}
