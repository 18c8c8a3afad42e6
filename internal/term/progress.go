package term

import (
	"fmt"
	"strings"

	"pear/internal/event"
)

// mostChanges is how many changed items are listed at once, so that the first
// sight of a long plan does not bury all else.
const mostChanges = 40

// changes returns the items of a list that were not in the one before it.
func changes(before, after []event.Item) []event.Item {
	known := make(map[event.Item]int, len(before))
	for _, item := range before {
		known[item]++
	}
	var changed []event.Item
	for _, item := range after {
		if known[item]--; known[item] < 0 {
			changed = append(changed, item)
		}
	}
	return changed
}

func (l look) changedItems(items []event.Item) []string {
	var lines []string
	for _, item := range items[:min(len(items), mostChanges)] {
		lines = append(lines, l.item(item))
	}
	if more := len(items) - mostChanges; more > 0 {
		lines = append(lines, l.paint(faint, fmt.Sprintf("  … and %d more", more)))
	}
	return lines
}

// item draws a line of a progress list, with its status as a mark and in words.
func (l look) item(item event.Item) string {
	mark, color := "○", faint
	switch item.Status {
	case event.InProgress:
		mark, color = "▸", cyan
	case event.AwaitingApproval:
		mark, color = "?", yellow
	case event.NeedsReview:
		mark, color = "!", yellow
	case event.Approved, event.Done:
		mark, color = "✓", green
	case event.Blocked, event.Failed:
		mark, color = "✗", red
	case event.Skipped:
		mark = "–"
	}
	margin := strings.Repeat("  ", 1+min(max(item.Depth, 0), 6))
	status := " (" + oneLine(string(item.Status)) + ")"
	return margin + l.paint(color, mark) + " " + oneLine(item.Title) + l.paint(color, status)
}
