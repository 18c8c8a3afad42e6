package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/text"
)

// Show sends an event to the view and the log.
func (r *Run) Show(e event.Event) {
	e.Time, e.Lane, e.Title, e.Text = time.Now(), r.lane, r.keys.Safe(e.Title), r.keys.Safe(e.Text)
	if e.Kind == event.Markdown {
		e.Text = text.Unmarked(e.Text)
	}
	if e.Ruling != nil {
		for i, finding := range e.Ruling.Findings {
			e.Ruling.Findings[i] = r.keys.Safe(finding)
		}
	}
	r.engine.View.Show(e)
	if r.log != nil {
		r.log.Show(e)
	}
}

// Heading announces a new part of the workflow.
func (r *Run) Heading(format string, args ...any) {
	r.Show(event.Event{Kind: event.Heading, Title: fmt.Sprintf(format, args...)})
}

// Say tells the person something.
func (r *Run) Say(format string, args ...any) {
	r.Show(event.Event{Kind: event.Info, Text: fmt.Sprintf(format, args...)})
}

// Busy says what Pear is doing at the moment.
func (r *Run) Busy(what string) { r.Show(event.Event{Kind: event.Busy, Text: what}) }

// Present shows a Markdown document.
func (r *Run) Present(markdown string) { r.Show(event.Event{Kind: event.Markdown, Text: markdown}) }

// Progress replaces the progress list.
func (r *Run) Progress(items []event.Item) { r.Show(event.Event{Kind: event.Progress, Items: items}) }

// Preface shows the document that the next gate is about. A replay that has the
// gate's answer already shows nothing: the person has read it.
func (r *Run) Preface(ctx context.Context, markdown string) {
	r.BeforeGate(ctx, func() { r.Present(strings.TrimSpace(markdown)) })
}

// BeforeGate shows what leads up to the next gate, if a person has yet to answer that.
// One whose stored answer turns out to be to another question is asked afresh, and is then shown after all.
func (r *Run) BeforeGate(ctx context.Context, show func()) {
	if r.Answered(ctx) {
		r.unshown = append(r.unshown, show)
	} else {
		show()
	}
}
