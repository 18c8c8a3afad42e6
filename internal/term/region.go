package term

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"pear/internal/text"
)

// The most rows that each part of the region takes.
const (
	streamRows   = 5
	progressRows = 9
	laneRows     = 8
	promptRows   = 18
)

// View draws the region. From the top: the text that is streaming, the progress
// list, the lanes, and a prompt or the status line. Lower parts get room first.
func (m *model) View() tea.View {
	if m.closed {
		return tea.NewView("")
	}
	room := max(m.height-batch-1, 1)
	foot, cursor := m.foot(min(room, promptRows))
	var work []string
	if left := room - len(foot) - 2; left > 0 {
		work = m.activities(m.lanes, m.now, min(left, laneRows))
	}
	spare := max(min(room, m.height*2/3)-len(foot)-len(work)-2, 0)
	tail := m.tail(min(spare/2, streamRows))
	list := m.progress(m.items, min(spare-len(tail), progressRows))
	if len(list) > 0 && m.dialog != nil {
		list = append(list, "")
	}
	if len(tail) > 0 || !m.spaced {
		tail = append(tail, "")
	}
	lines := slices.Concat(tail, list, work, foot)
	lines = lines[max(len(lines)-room, 0):]
	for i, line := range lines {
		lines[i] = m.cut(line)
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	if cursor != nil {
		cursor.Y = max(cursor.Y+len(lines)-len(foot), 0)
		view.Cursor = cursor
	}
	return view
}

// tail draws the last of the text that is streaming, when there are no lanes.
func (m *model) tail(rows int) []string {
	pending := strings.Trim(m.lanes[""].pending, "\n")
	if pending == "" {
		return nil
	}
	lines := m.note("  ", normal, pending)
	return lines[max(len(lines)-rows, 0):]
}

// foot draws what has the keyboard, and places the cursor within it.
func (m *model) foot(rows int) ([]string, *tea.Cursor) {
	switch {
	case m.guidance != nil:
		title := []string{m.paint(bold, "Guidance for the next step")}
		field, cursor := m.guidance.view(m.look, len(title), rows-2)
		return slices.Concat(title, field, []string{m.hint("enter send", "esc cancel", "ctrl+j new line")}), cursor
	case m.dialog != nil:
		return m.dialog.view(m.look, rows)
	}
	return m.status(), nil
}

func (m *model) status() []string {
	var state, pause, guide, stop string
	if m.controls != nil {
		pause, guide = "p pause", "g guide"
	}
	if m.stop != nil {
		stop = "q stop"
	}
	if m.stopping {
		state = "stopping…"
	} else if m.paused {
		state, pause = "paused before the next step", "p resume"
	}
	figures := "  " + dotted(m.paint(bold.and(yellow), state), m.paint(faint, dotted(tally(m.items), text.Clock(m.now.Sub(m.start)), spent(m.total))))
	if !m.hasKeys || m.stopping || dotted(pause, stop) == "" {
		return []string{figures}
	}
	keys := m.hint(pause, guide, stop)
	if ansi.StringWidth(figures+keys)+2 > m.width {
		return []string{figures, keys}
	}
	return []string{figures + "  " + keys}
}

// hint draws a line of keys, each followed by what it does.
func (l look) hint(keys ...string) string { return "  " + l.paint(faint, dotted(keys...)) }
