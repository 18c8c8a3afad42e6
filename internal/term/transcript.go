package term

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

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
	switch {
	case t.rich() && (e.Kind == event.Progress || e.Kind == event.Busy):
		return nil // the live region shows these
	case e.Kind == event.Progress:
		changed := changes(t.items, e.Items)
		t.items = slices.Clone(e.Items)
		return t.place("", t.changedItems(changed))
	case e.Kind == event.Text:
		if t.streams[e.Lane] == nil {
			t.streams[e.Lane] = &stream{blocks: t.rich()}
		}
		return t.prose(e.Lane, t.streams[e.Lane].add(e.Text))
	}
	lines := t.endStream(e.Lane)
	if e.Kind == event.Wait {
		if last, ok := t.waits[e.Lane]; ok && e.Until.Sub(last).Abs() < time.Second {
			return lines
		}
		t.waits[e.Lane] = e.Until
	}
	return append(lines, t.place(e.Lane, t.beside(e.Lane).draw(e))...)
}

// prose draws finished parts of an agent's text.
func (t *transcript) prose(lane string, parts []string) []string {
	var lines []string
	for _, part := range parts {
		block := t.beside(lane).inset(2).markdown(part)
		if t.rich() && strings.HasSuffix(part, "\n\n") {
			block = append(block, "")
		}
		lines = append(lines, t.place(lane, indent("  ", block))...)
	}
	return lines
}

// pending returns the end of a lane's text that has not been drawn yet.
func (t *transcript) pending(lane string) string {
	if s := t.streams[lane]; s != nil {
		return s.tail()
	}
	return ""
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
	return t.prose(lane, s.end())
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
	return l.paint(magenta, "["+l.inset(l.width*3/4).cut(oneLine(lane))+"]") + " "
}

// beside returns the look of what stands beside a lane's tag.
func (l look) beside(lane string) look { return l.inset(ansi.StringWidth(l.tag(lane))) }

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
		return []string{"  " + l.paint(cyan, "→ ") + l.paint(faint, l.inset(4).cut(text.Line(e.Text, 200)))}
	case event.StepEnd:
		if e.Elapsed < time.Second/2 && spent(e.Usage) == "" {
			return nil
		}
		return l.note("  ", faint, stepSummary(e))
	case event.Verdict:
		return l.verdict(e.Title, e.Ruling)
	case event.Markdown:
		return apart(l.document(e.Text))
	case event.Diff:
		if e.Title == "" {
			return apart(l.diff(e.Text))
		}
		return apart(append(l.wrap(bold, e.Title), l.diff(e.Text)...))
	case event.Wait:
		return l.note(l.paint(yellow, "waiting: "), normal, countdown(e))
	default:
		return l.wrap(normal, e.Text)
	}
}

// apart sets a block off with blank lines.
func apart(lines []string) []string { return slices.Concat([]string{""}, lines, []string{""}) }

func (l look) heading(title string) []string {
	if !l.rich() {
		return l.wrap(bold.and(green), "== "+oneLine(title)+" ==")
	}
	title = "━━ " + oneLine(title) + " "
	return l.wrap(bold.and(green), title+strings.Repeat("━", max(min(l.width, 72)-ansi.StringWidth(title), 0)))
}

func stepSummary(e event.Event) string {
	summary := dotted(e.Role+" took "+text.Duration(e.Elapsed), spent(e.Usage))
	if total := spent(e.Total); total != "" && e.Total != e.Usage {
		summary += " (run: " + total + ")"
	}
	return summary
}

func countdown(e event.Event) string {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	return fmt.Sprintf("%s (%s, until %s)", e.Text, text.Clock(e.Until.Sub(e.Time)), e.Until.Local().Format(time.TimeOnly))
}
