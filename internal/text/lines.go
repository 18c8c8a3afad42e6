package text

import "strings"

// NumberedLine is a line without the space around it, and its number from 1.
type NumberedLine struct {
	Number int
	Text   string
}

// NewLines lists the lines that one version of a text has beyond another's.
// A line that is blank, or that has only moved or been indented, is not new.
func NewLines(from, to string) (lines []NumberedLine) {
	before, after := trimmedLines(from), trimmedLines(to)
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] { // So the right one of two alike is new.
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	had := map[string]int{}
	for _, line := range before {
		had[line]++
	}
	for i, line := range after {
		had[line]--
		if line != "" && had[line] < 0 {
			lines = append(lines, NumberedLine{i + 1, line})
		}
	}
	return lines
}

func trimmedLines(s string) (lines []string) {
	for line := range strings.Lines(s) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// LineAt returns the number of the line that holds an offset.
func LineAt(s string, offset int) int { return strings.Count(s[:offset], "\n") + 1 }
