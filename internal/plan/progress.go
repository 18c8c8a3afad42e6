package plan

import (
	"slices"
	"strings"

	"pear/internal/text"
)

// WithProgress returns a plan with its progress section replaced, or added at
// the end. A plan that Pear did not write is returned as it is.
func WithProgress(data []byte, markdown string) []byte {
	source := text.Decode(data)
	lines := splitLines(source)
	if !isNative(lines) {
		return data
	}
	newline := newlineOf(source)
	body := strings.ReplaceAll(tidy(markdown), "<!--", "&lt;!--") // so that it cannot hold a mark
	section := strings.ReplaceAll(paragraphs(progressStart, text.Unformatted(body), progressEnd), "\n", newline)
	if old := progressSection(lines); old != nil {
		last := old[len(old)-1]
		return apply(data, edit{old[0].start, last.start + len(last.raw), section})
	}
	if !strings.HasSuffix(source, "\n") {
		section = newline + section
	}
	return apply(data, edit{len(source), len(source), newline + section + newline})
}

func isNative(lines []*line) bool {
	return slices.ContainsFunc(lines, func(l *line) bool { return l.is(nativeMark) })
}

// progressSection returns the lines from one mark to the other. A start whose
// end has been deleted does not count, or what a person wrote after it would be lost.
func progressSection(lines []*line) []*line {
	start := -1
	for at, l := range lines {
		if l.is(progressStart) {
			start = at
		} else if l.is(progressEnd) && start >= 0 {
			return lines[start : at+1]
		}
	}
	return nil
}

func (l *line) is(mark string) bool { return strings.TrimRight(l.text, " \t") == mark }
