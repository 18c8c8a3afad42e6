package term

import (
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pear/internal/text"
)

// style is a list of SGR parameters. Only the terminal's own palette is used,
// which suits light and dark themes without asking which is in use.
type style string

const (
	normal    style = ""
	bold      style = "1"
	faint     style = "2"
	italic    style = "3"
	underline style = "4"
	struck    style = "9"
	red       style = "31"
	green     style = "32"
	yellow    style = "33"
	blue      style = "34"
	magenta   style = "35"
	cyan      style = "36"
)

func (s style) and(t style) style {
	if slices.Contains(strings.Split(string(s), ";"), string(t)) {
		return s
	}
	return style(strings.Trim(string(s+";"+t), ";"))
}

// look is how lines are drawn.
type look struct {
	width int // 0 leaves lines unwrapped and Markdown as it is
	color bool
}

func (l look) rich() bool { return l.width > 0 }

// inset returns the look of a block that has lost some columns to a margin.
func (l look) inset(columns int) look {
	if l.rich() {
		l.width = max(l.width-columns, 2)
	}
	return l
}

// paint styles clean text.
func (l look) paint(s style, words string) string {
	if !l.color || s == normal || words == "" {
		return words
	}
	return "\x1b[" + string(s) + "m" + words + ansi.ResetStyle
}

// wrap cleans, paints and wraps text from outside.
func (l look) wrap(s style, words string) []string {
	var lines []string
	for _, line := range l.split(words) {
		lines = append(lines, l.fold(l.paint(s, line))...)
	}
	return lines
}

// The most of one text that is laid out. The plain view prints all of it.
const (
	mostLines = 5000
	mostBytes = 1 << 20
)

// split returns the clean lines of a text. Each is cleaned by itself, so that a
// control sequence that never ends cannot hide the lines after it.
func (l look) split(words string) []string {
	words = strings.TrimRight(words, "\r\n")
	if l.rich() {
		words = text.Clip(words, mostBytes)
	}
	var lines []string
	for line := range strings.SplitSeq(words, "\n") {
		if line = text.Clean(line); l.rich() {
			line = untab(line)
		}
		if l.rich() && len(lines) == mostLines {
			return append(lines, "[… "+text.Count(strings.Count(words, "\n")+1-mostLines, "more line")+" …]")
		}
		lines = append(lines, line)
	}
	return lines
}

// fold breaks a painted line between words.
func (l look) fold(line string) []string {
	if !l.rich() {
		return []string{line}
	}
	return l.chop(ansi.Wrap(line, l.width, ""))
}

// chop breaks painted text at the last column. A style that spans a break is
// closed and opened again, which keeps it out of the margins.
func (l look) chop(painted string) []string {
	lines := strings.Split(ansi.Hardwrap(painted, l.width, true), "\n")
	open := ""
	for i, line := range lines {
		line, open = open+line, ""
		if at := strings.LastIndexByte(line, ansi.ESC); at >= 0 && !strings.HasPrefix(line[at:], ansi.ResetStyle) {
			open = line[at : at+strings.IndexByte(line[at:], 'm')+1]
			line += ansi.ResetStyle
		}
		lines[i] = line
	}
	return lines
}

// note wraps text behind a mark, which may be painted.
func (l look) note(mark string, s style, words string) []string {
	columns := ansi.StringWidth(mark)
	return hang(mark, strings.Repeat(" ", columns), l.inset(columns).wrap(s, words))
}

// hang puts first before the first of the lines, and rest before the others.
func hang(first, rest string, lines []string) []string {
	for i, line := range lines {
		if line == "" {
			first = strings.TrimRight(first, " ")
		}
		lines[i], first = first+line, rest
	}
	return lines
}

func indent(margin string, lines []string) []string { return hang(margin, margin, lines) }

func oneLine(s string) string { return text.Line(s, math.MaxInt) }

func untab(s string) string { return strings.ReplaceAll(s, "\t", "    ") }

func pad(s string, width int) string {
	return s + strings.Repeat(" ", max(width-ansi.StringWidth(s), 0))
}
