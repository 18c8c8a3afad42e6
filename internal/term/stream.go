package term

import (
	"strings"
	"unicode/utf8"

	"pear/internal/text"
)

// longestLine is the most that is held back for want of a line break.
const longestLine = 32 << 10

// stream gathers the pieces of an agent's text into lines. A line is cleaned
// as a whole, since a control sequence may span pieces.
type stream struct {
	partial []byte
}

// add returns the lines that a piece completes.
func (s *stream) add(piece string) []string {
	var lines []string
	for part := range strings.Lines(piece) {
		s.partial = append(s.partial, part...)
		for len(s.partial) > longestLine {
			cut := longestLine
			for cut > longestLine-utf8.UTFMax && !utf8.RuneStart(s.partial[cut]) {
				cut--
			}
			lines = append(lines, text.Clean(string(s.partial[:cut])))
			s.partial = s.partial[cut:]
		}
		if strings.HasSuffix(part, "\n") {
			lines = append(lines, s.end()...)
		}
	}
	return lines
}

// end returns the unfinished line, if there is one.
func (s *stream) end() []string {
	if len(s.partial) == 0 {
		return nil
	}
	line := text.Clean(strings.TrimSuffix(string(s.partial), "\n"))
	s.partial = nil
	return []string{line}
}
