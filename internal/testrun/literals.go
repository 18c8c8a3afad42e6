package testrun

import (
	"slices"
	"strings"
)

var quotes = []string{`"`, `'`, "`"}

// literals finds the titles of tests in their file. It reads the file once, however many tests that holds.
type literals struct {
	source string
	starts map[string][]int // by the text from one quote to the next of its kind, with both
	lines  []int            // the offset of each line's end
}

func (l *literals) index() {
	l.starts = map[string][]int{}
	open := map[byte]int{}
	for i := 0; i < len(l.source); i++ {
		switch c := l.source[i]; {
		case c == '\n':
			l.lines = append(l.lines, i)
		case c != '"' && c != '\'' && c != '`', i > 0 && l.source[i-1] == '\\':
		default:
			if start, opened := open[c]; opened {
				l.starts[l.source[start:i+1]] = append(l.starts[l.source[start:i+1]], start)
			}
			open[c] = i
		}
	}
}

// locate finds the line of the innermost title that the source spells out, and
// reports whether it spells out all of them.
func (l *literals) locate(titles []string) (line int, literal bool) {
	if l.starts == nil {
		l.index()
	}
	literal = true
	at := 0
	for _, title := range titles {
		var found []int
		for _, quote := range quotes {
			starts := l.starts[quote+strings.ReplaceAll(title, quote, `\`+quote)+quote]
			if i, _ := slices.BinarySearch(starts, at); i < len(starts) {
				found = append(found, starts[i])
			}
		}
		if len(found) == 0 {
			literal = false
			continue
		}
		at = slices.Min(found) + 1
		before, _ := slices.BinarySearch(l.lines, at)
		line = before + 1
	}
	return line, literal
}
