// Package text reads what people save and makes what programs print safe to show.
package text

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Newlines returns s with every line ending as "\n".
func Newlines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// IsControl reports whether a terminal would obey a character rather than show it.
func IsControl(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Clean removes everything that a terminal would obey rather than show.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		if IsControl(r) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

// Line puts s on one clean line of at most width columns.
func Line(s string, width int) string {
	return ansi.Truncate(strings.Join(strings.Fields(Clean(s)), " "), width, "…")
}

// Clip shortens s to about limit bytes by leaving out its middle, and says so.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := strings.ToValidUTF8(s[:limit/2], ""), strings.ToValidUTF8(s[len(s)-limit/2:], "")
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", head, len(s)-len(head)-len(tail), tail)
}

// Count writes a number with its noun: "1 test", "3 tests", "2 stories".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok && strings.TrimRight(stem, "aeou") == stem {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some names the first few of a list.
func Some(names []string) string {
	const few = 5
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

// Shorten cuts one line to a number of characters, at the end of a word if it can.
func Shorten(s string, limit int) string {
	runes := []rune(s)
	if len(runes) <= limit {
		return s
	}
	head := string(runes[:limit])
	if end := strings.LastIndexByte(head, ' '); end > 0 {
		return strings.TrimRight(head[:end], " ,;:.") + "…"
	}
	return string(runes[:limit-1]) + "…"
}

// Wrap breaks each line of s at spaces, so that it fits a width where it can. An item of a list goes on indented.
func Wrap(s string, width int) string {
	var lines []string
	for line := range strings.SplitSeq(s, "\n") {
		indent := map[bool]string{true: "  "}[strings.HasPrefix(line, "- ")]
		for len(line) > width {
			end := strings.LastIndexByte(line[:width+1], ' ')
			if end <= len(indent) {
				break
			}
			lines, line = append(lines, line[:end]), indent+line[end+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
