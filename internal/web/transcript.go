package web

import (
	"html/template"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"pear/internal/event"
	"pear/internal/text"
)

// What the board keeps in memory of the logs; `pear log --full` has the rest.
const (
	maxEntries     = 400
	maxTools       = 200
	maxTranscripts = 16
)

// entry is an event as a page shows it. A step's entry gathers all that the agent said and did.
type entry struct {
	event.Event
	N     int // its number in the run, by which a page knows it again
	HTML  template.HTML
	Files []*fileDiff

	Model   string
	Tools   []string
	Working bool

	repeated bool // it took the place of an earlier entry that said the same
}

// heading returns the title of an entry that is a document, or "".
func (e entry) heading() string {
	if e.Kind != event.Markdown || !strings.HasPrefix(e.Text, "# ") {
		return ""
	}
	title, _, _ := strings.Cut(e.Text, "\n")
	return title
}

// transcript is the end of a run's log.
type transcript struct {
	entries  []entry
	position int64
	count    int
}

// transcripts lets open pages follow their runs without reading a log twice.
type transcripts struct {
	mu    sync.Mutex
	byRun map[string]*transcript
}

// transcript returns a run's latest entries.
func (b *Board) transcript(run string) ([]entry, error) {
	all := &b.transcripts
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byRun[run] == nil {
		if all.byRun == nil || len(all.byRun) == maxTranscripts {
			all.byRun = map[string]*transcript{}
		}
		all.byRun[run] = &transcript{}
	}
	t := all.byRun[run]
	events, position, err := b.store.Events(run, t.position)
	t.position = position
	for _, e := range events {
		t.add(e)
	}
	for i := range t.entries {
		switch e := &t.entries[i]; {
		case e.Kind == event.Diff && e.Files == nil:
			e.Files = b.showDiff(e.Text, paintedAtOnce)
		case (e.Kind == event.Step || e.Kind == event.Markdown) && e.HTML == "":
			e.HTML = b.markdown.render(e.Text)
		}
	}
	return slices.Clone(t.entries), err
}

func (t *transcript) add(e event.Event) {
	switch step := t.lastStep(e.Lane); e.Kind {
	case event.Step:
		step.Working = false
		model := e.Text
		e.Text = ""
		t.push(entry{Event: e, Model: model, Working: true})
	case event.Text:
		step.Text, step.HTML = text.Clip(step.Text+e.Text, maxDocument), ""
	case event.Tool:
		step.Tools = append(step.Tools[max(0, len(step.Tools)-maxTools+1):], e.Text)
		step.Text += "\n\n"
	case event.StepEnd:
		step.Working, step.Elapsed, step.Usage = false, e.Elapsed, e.Usage
	default:
		// A phase that is replayed says again what it said since its step.
		before, since := len(t.entries), step.N
		t.entries = slices.DeleteFunc(t.entries, func(old entry) bool {
			old.Time = e.Time
			return old.N > since && reflect.DeepEqual(old.Event, e)
		})
		t.push(entry{Event: e, repeated: len(t.entries) < before})
	}
}

func (t *transcript) push(e entry) {
	t.count++
	e.N = t.count
	t.entries = append(t.entries[max(0, len(t.entries)-maxEntries+1):], e)
}

// lastStep returns a lane's latest step, or a blank one if it is out of memory.
func (t *transcript) lastStep(lane string) *entry {
	for i, e := range slices.Backward(t.entries) {
		if e.Kind == event.Step && e.Lane == lane {
			return &t.entries[i]
		}
	}
	return &entry{}
}

// latest returns the entries from the last step or heading on, but none from before a time.
func latest(entries []entry, since time.Time) []entry {
	for i, e := range slices.Backward(entries) {
		if e.Time.Before(since) {
			return entries[i+1:]
		} else if e.Kind == event.Step || e.Kind == event.Heading {
			return entries[i:]
		}
	}
	return entries
}

// news drops silent steps, earlier versions of a document, and what a replay repeated, unless no document would be left to read.
func news(entries []entry) []entry {
	newest := map[string]int{}
	for _, e := range entries {
		newest[e.heading()] = e.N
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		return e.Kind == event.Step && e.Text == "" || e.heading() != "" && newest[e.heading()] != e.N
	})
	fresh := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.repeated })
	if slices.ContainsFunc(fresh, func(e entry) bool { return e.Kind == event.Markdown || e.Kind == event.Diff }) {
		return fresh
	}
	return entries
}

// withoutWarnings sets the warnings apart from the other entries.
func withoutWarnings(entries []entry) (others, warnings []entry) {
	for _, e := range entries {
		if e.Kind == event.Warning {
			warnings = append(warnings, e)
		} else {
			others = append(others, e)
		}
	}
	return others, warnings
}
