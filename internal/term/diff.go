package term

import "strings"

// diff draws a unified diff. The rich look puts a file's name in place of git's header.
func (l look) diff(diff string) []string {
	var lines []string
	inHeader := false
	for _, line := range l.split(diff) {
		s := normal
		switch {
		case strings.HasPrefix(line, "diff --git "):
			inHeader, s = true, bold
			if at := strings.LastIndex(line, " b/"); at >= 0 && l.rich() {
				line = line[at+len(" b/"):]
				if len(lines) > 0 {
					lines = append(lines, "")
				}
			}
		case strings.HasPrefix(line, "@@"):
			inHeader, s = false, cyan
		case inHeader:
			if word, _, _ := strings.Cut(line, " "); l.rich() && (word == "index" || word == "---" || word == "+++") {
				continue
			}
			if s = faint; l.rich() { // An ordinary file's mode says nothing.
				line = strings.TrimSuffix(line, " mode 100644")
			}
		case strings.HasPrefix(line, "+"):
			s = green
		case strings.HasPrefix(line, "-"):
			s = red
		}
		lines = append(lines, l.diffLine(s, line)...)
	}
	return lines
}

// diffLine marks where a long line goes on, lest that be read as a sign.
func (l look) diffLine(s style, line string) []string {
	if !l.rich() {
		return []string{l.paint(s, line)}
	}
	return hang("", l.paint(faint, "↪"), l.inset(1).chop(l.paint(s, line)))
}
