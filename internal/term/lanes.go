package term

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/text"
)

const (
	spinner     = "⠋⠙⠸⢰⣠⣄⡆⠇"
	spinnerStep = 200 * time.Millisecond
)

// lanes holds what is going on, by lane. An idle lane has no entry.
type lanes map[string]activity

type activity struct {
	step      string // the agent's step that is under way
	busy      string // what Pear does or waits for, until the lane's next event
	stepSince time.Time
	busySince time.Time
	until     time.Time // the end of a wait
	pending   string    // the agent's text that is not printed yet
}

func (ls lanes) record(e shown, now time.Time) {
	if e.Kind == event.Progress {
		return
	}
	a := ls[e.Lane]
	a.pending = e.pending
	if e.Kind != event.Info && e.Kind != event.Warning || !a.until.After(now) {
		a.busy, a.until = "", time.Time{}
	}
	switch e.Kind {
	case event.Step:
		a.step, a.stepSince = text.Line(dotted(e.Role, e.Title), widest), now
	case event.StepEnd, event.Verdict, event.Heading:
		a.step = ""
	case event.Busy, event.Wait:
		a.busy, a.busySince, a.until = text.Line(e.Text, widest), now, e.Until
	}
	if ls[e.Lane] = a; a.step == "" && a.busy == "" && a.pending == "" {
		delete(ls, e.Lane)
	}
}

// working reports whether any lane does more than wait.
func (ls lanes) working(now time.Time) bool {
	for _, a := range ls {
		if !a.until.After(now) {
			return true
		}
	}
	return false
}

// activities draws a line for each lane, in at most so many rows.
func (l look) activities(ls lanes, now time.Time, rows int) []string {
	var lines []string
	for i, lane := range slices.Sorted(maps.Keys(ls)) {
		if i == rows-1 && len(ls) > rows {
			return append(lines, l.paint(faint, fmt.Sprintf("  … and %d more", len(ls)-i)))
		}
		lines = append(lines, l.activity(lane, ls[lane], now))
	}
	return lines
}

func (l look) activity(lane string, a activity, now time.Time) string {
	frames := []rune(spinner)
	mark := l.paint(cyan, string(frames[now.UnixMilli()/spinnerStep.Milliseconds()%int64(len(frames))]))
	var timer string
	switch {
	case a.until.After(now):
		mark, timer = l.paint(yellow, "◷"), text.Clock(a.until.Sub(now))+" left"
	case a.busy != "":
		timer = text.Clock(now.Sub(a.busySince))
	case a.step != "":
		timer = text.Clock(now.Sub(a.stepSince))
	}
	label := l.beside(lane).inset(len(timer) + 3).cut(cmp.Or(a.busy, a.step, "writing"))
	line := mark + " " + l.tag(lane) + label + " " + l.paint(faint, timer)
	if words := strings.TrimSpace(a.pending); lane != "" && words != "" {
		line += l.paint(faint, "  "+oneLine(words[strings.LastIndexByte(words, '\n')+1:]))
	}
	return line
}
