package term

import (
	"fmt"
	"slices"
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
	if l.rich() && (item.Status == event.Pending || item.Status == event.Done) {
		status = "" // the mark says it
	}
	title := l.inset(len(margin) + 2 + len(status)).cut(oneLine(item.Title))
	return margin + l.paint(color, mark) + " " + title + l.paint(color, status)
}

// progress draws a list in so many rows, around the first item that is at hand.
func (l look) progress(items []event.Item, rows int) []string {
	if len(items) > rows {
		rows-- // for the line that counts the rest
	}
	if rows < 1 {
		return nil
	}
	from, to := window(len(items), focus(items), rows)
	var lines []string
	for _, item := range items[from:to] {
		lines = append(lines, l.item(item))
	}
	var above, below string
	if from > 0 {
		above = fmt.Sprintf("%d above", from)
	}
	if to < len(items) {
		below = fmt.Sprintf("%d below", len(items)-to)
	}
	if rest := dotted(above, below); rest != "" {
		lines = append(lines, l.paint(faint, "  … "+rest))
	}
	return lines
}

// focus returns the index of the item that a person most wants to see.
func focus(items []event.Item) int {
	for _, status := range []event.Status{event.AwaitingApproval, event.InProgress, event.NeedsReview, event.Failed, event.Blocked, event.Pending} {
		if i := slices.IndexFunc(items, func(item event.Item) bool { return item.Status == status }); i >= 0 {
			return i
		}
	}
	return len(items) - 1
}

// window picks a run of at most size out of n things, with one of them near its top.
func window(n, focus, size int) (from, to int) {
	from = max(min(focus-size/3, n-size), 0)
	return from, min(from+size, n)
}

// tally counts the finished items of a list's top level.
func tally(items []event.Item) string {
	var done, all int
	for _, item := range items {
		if item.Depth == 0 {
			all++
			if item.Status == event.Done || item.Status == event.Approved {
				done++
			}
		}
	}
	if all == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d done", done, all)
}
