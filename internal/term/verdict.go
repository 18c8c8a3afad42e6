package term

import (
	"fmt"
	"strings"

	"pear/internal/event"
	"pear/internal/text"
)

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
	if r.Reason != "" {
		details = body.note(l.paint(color, "why: "), normal, oneLine(r.Reason))
	}
	for _, finding := range r.Findings {
		details = append(details, body.finding(color, finding)...)
	}
	for _, name := range r.Turned[:min(len(r.Turned), mostTurned)] {
		details = append(details, body.note(l.paint(color, "now "+turn+": "), normal, oneLine(name))...)
	}
	if more := len(r.Turned) - mostTurned; more > 0 {
		details = append(details, l.paint(faint, fmt.Sprintf("… and %d more", more)))
	}
	if r.Passed+r.Failed+r.Skipped > 0 {
		failed := "failed"
		if l.rich() && r.Verdict == "verified" && r.Failed > 0 {
			failed = "still red" // They wait for later work.
		}
		details = append(details, body.wrap(faint, fmt.Sprintf("%d passed, %d %s, %d skipped", r.Passed, r.Failed, failed, r.Skipped))...)
	}
	margin := "  "
	if l.rich() {
		margin = l.paint(color, "┃") + " "
	}
	return apart(append(lines, indent(margin, details)...))
}

// finding draws a summary and the lines beneath it, each of which wraps under
// its own indent, or behind the bar that marks a test's output.
func (l look) finding(color style, finding string) []string {
	summary, more, _ := strings.Cut(strings.TrimSpace(finding), "\n")
	lines := l.note(l.paint(color, "• "), bold, summary)
	for line := range strings.Lines(text.Clip(more, 2000)) {
		words := strings.TrimLeft(line, " ")
		margin := strings.Repeat(" ", min(max(len(line)-len(words), 2), 8))
		if output, ok := strings.CutPrefix(words, "| "); ok {
			margin, words = margin+"| ", output
		}
		lines = append(lines, indent(margin, l.inset(len(margin)).wrap(normal, words))...)
	}
	return lines
}
