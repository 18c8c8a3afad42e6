package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Show sends an event to the view and the log.
func (r *Run) Show(e event.Event) {
	e.Time, e.Lane, e.Title, e.Text = time.Now(), r.lane, r.keys.Safe(e.Title), r.keys.Safe(e.Text)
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

// Warn tells the person something that they should not miss.
func (r *Run) Warn(format string, args ...any) {
	r.Show(event.Event{Kind: event.Warning, Text: fmt.Sprintf(format, args...)})
}

// Busy says what Pear is doing at the moment.
func (r *Run) Busy(what string) { r.Show(event.Event{Kind: event.Busy, Text: what}) }

// Present shows a Markdown document.
func (r *Run) Present(markdown string) { r.Show(event.Event{Kind: event.Markdown, Text: markdown}) }

// Progress replaces the progress list.
func (r *Run) Progress(items []event.Item) { r.Show(event.Event{Kind: event.Progress, Items: items}) }

// ShowDiff shows what changed between a snapshot and the tree as it is.
func (r *Run) ShowDiff(ctx context.Context, title string, from workspace.Tree, paths ...string) error {
	diff, err := r.Workspace.Diff(ctx, from, r.Tree(), paths...)
	if diff != "" {
		r.Show(event.Event{Kind: event.Diff, Title: title, Text: text.Clip(diff, 256<<10)})
	}
	return err
}

// Display shortens an absolute path in the work tree to one from its root.
func (r *Run) Display(path string) string {
	if rel, inside := r.Workspace.Rel(path); inside {
		return rel
	}
	return path
}

// some names the first few of a list.
func some(names []string) string {
	const few = 5
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
