package term

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/text"
)

// transcript turns events into the lines that stay on the screen.
type transcript struct {
	look
	streams map[string]*stream // by lane
	items   []event.Item
	waits   map[string]time.Time // by lane, the countdown that was last announced
	spaced  bool                 // the last line was blank
}

func newTranscript(l look) *transcript {
	return &transcript{look: l, streams: map[string]*stream{}, waits: map[string]time.Time{}, spaced: true}
}

// add returns the lines that an event adds.
func (t *transcript) add(e event.Event) []string {
	if e.Kind == event.Progress {
		changed := changes(t.items, e.Items)
		t.items = slices.Clone(e.Items)
		return t.place("", t.changedItems(changed))
	}
	if e.Kind == event.Text {
		if t.streams[e.Lane] == nil {
			t.streams[e.Lane] = &stream{}
		}
		return t.place(e.Lane, indent("  ", t.streams[e.Lane].add(e.Text)))
	}
	lines := t.endStream(e.Lane)
	if e.Kind == event.Wait {
		if last, ok := t.waits[e.Lane]; ok && e.Until.Sub(last).Abs() < time.Second {
			return lines
		}
		t.waits[e.Lane] = e.Until
	}
	return append(lines, t.place(e.Lane, t.draw(e))...)
}

// flush returns the text that is still held back.
func (t *transcript) flush() []string {
	var lines []string
	for _, lane := range slices.Sorted(maps.Keys(t.streams)) {
		lines = append(lines, t.endStream(lane)...)
	}
	return lines
}

func (t *transcript) endStream(lane string) []string {
	s := t.streams[lane]
	if s == nil {
		return nil
	}
	delete(t.streams, lane)
	return t.place(lane, indent("  ", s.end()))
}

// place puts a lane's name before its lines, and keeps the blank lines around
// blocks from doubling.
func (t *transcript) place(lane string, lines []string) []string {
	if t.spaced && len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	if len(lines) == 0 {
		return nil
	}
	t.spaced = lines[len(lines)-1] == ""
	tag := t.tag(lane)
	for i, line := range lines {
		if line != "" {
			lines[i] = tag + line
		}
	}
	return lines
}

func (l look) tag(lane string) string {
	if lane == "" {
		return ""
	}
	return l.paint(magenta, "["+oneLine(lane)+"]") + " "
}

// draw returns the lines of an event that stands by itself.
func (l look) draw(e event.Event) []string {
	switch e.Kind {
	case event.Heading:
		return apart(l.heading(e.Title))
	case event.Warning:
		return l.note(l.paint(bold.and(yellow), "warning: "), normal, e.Text)
	case event.Busy:
		if e.Text == "" {
			return nil
		}
		return l.wrap(faint, e.Text)
	case event.Step:
		return append([]string{""}, l.note(l.paint(cyan, "● "), bold, oneLine(dotted(e.Role, e.Title, e.Text)))...)
	case event.Tool:
		return []string{"  " + l.paint(cyan, "→ ") + l.paint(faint, text.Line(e.Text, 200))}
	case event.StepEnd:
		return l.note("  ", faint, stepSummary(e))
	case event.Verdict:
		return l.verdict(e.Title, e.Ruling)
	case event.Markdown:
		return apart(l.wrap(normal, e.Text))
	case event.Diff:
		return apart(l.diff(e.Title, e.Text))
	case event.Wait:
		return l.note(l.paint(yellow, "waiting: "), normal, countdown(e))
	default:
		return l.wrap(normal, e.Text)
	}
}

// apart sets a block off with blank lines.
func apart(lines []string) []string { return slices.Concat([]string{""}, lines, []string{""}) }

func (l look) heading(title string) []string {
	return l.wrap(bold.and(green), "== "+oneLine(title)+" ==")
}

func (l look) diff(title, diff string) []string {
	if title == "" {
		return l.wrap(normal, diff)
	}
	return append(l.wrap(bold, title), l.wrap(normal, diff)...)
}

func stepSummary(e event.Event) string {
	summary := dotted(e.Role+" took "+clock(e.Elapsed), spent(e.Usage))
	if total := spent(e.Total); total != "" && e.Total != e.Usage {
		summary += " (run: " + total + ")"
	}
	return summary
}

func countdown(e event.Event) string {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	return fmt.Sprintf("%s (%s, until %s)", e.Text, clock(e.Until.Sub(e.Time)), e.Until.Format(time.TimeOnly))
}

// mostTurned is how many of the tests that turned a verdict names.
const mostTurned = 12

func (l look) verdict(title string, r *event.Ruling) []string {
	if r == nil {
		return nil
	}
	mark, color, turn := "?", yellow, "green"
	switch r.Verdict {
	case "verified":
		mark, color = "✓", green
	case "rejected":
		mark, color = "✗", red
	case "red":
		mark, color, turn = "◆", magenta, "red"
	}
	badge := l.paint(bold.and(color), mark+" "+oneLine(r.Verdict))
	if title != "" {
		badge += ": "
	}
	lines := l.note(badge, bold, oneLine(title))
	body := l.inset(2)
	var details []string
	for _, finding := range r.Findings {
		summary, more, _ := strings.Cut(strings.TrimSpace(finding), "\n")
		details = append(details, body.note(l.paint(color, "• "), bold, summary)...)
		if more != "" {
			details = append(details, body.note("  ", normal, text.Clip(more, 2000))...)
		}
	}
	for _, name := range r.Turned[:min(len(r.Turned), mostTurned)] {
		details = append(details, body.note(l.paint(color, "now "+turn+": "), normal, oneLine(name))...)
	}
	if more := len(r.Turned) - mostTurned; more > 0 {
		details = append(details, l.paint(faint, fmt.Sprintf("… and %d more", more)))
	}
	if r.Passed+r.Failed+r.Skipped > 0 {
		details = append(details, body.wrap(faint, fmt.Sprintf("%d passed, %d failed, %d skipped", r.Passed, r.Failed, r.Skipped))...)
	}
	return apart(append(lines, indent("  ", details)...))
}
