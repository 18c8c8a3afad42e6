package term

import (
	"strings"
	"unicode/utf8"

	"pear/internal/text"
)

const (
	longestPart = 16 << 10 // held back for want of the end of a line, or of a block
	longestTail = 1 << 10  // shown of what is held back
)

// stream gathers the pieces of an agent's text into parts that can be drawn:
// lines, or whole Markdown blocks. A line is cleaned only once it is complete,
// since a control sequence may span pieces.
type stream struct {
	blocks bool

	line  []byte
	block []byte
	fence string // the line that opened the code block that is still open
	ready []string
}

// add returns the parts that a piece completes.
func (s *stream) add(piece string) []string {
	for part := range strings.Lines(piece) {
		if s.beginsBlock(part) {
			s.endBlock()
		}
		s.line = append(s.line, part...)
		for len(s.line) > longestPart {
			cut := longestPart
			for cut > longestPart-utf8.UTFMax && !utf8.RuneStart(s.line[cut]) {
				cut--
			}
			s.endLine(cut)
		}
		if strings.HasSuffix(part, "\n") {
			s.endLine(len(s.line))
		}
	}
	return s.take()
}

// end returns all that was held back.
func (s *stream) end() []string {
	if len(s.line) > 0 {
		s.endLine(len(s.line))
	}
	s.endBlock()
	return s.take()
}

// tail returns the end of what is held back, cleaned.
func (s *stream) tail() string {
	held := string(s.block[max(len(s.block)-longestTail, 0):]) + text.Clean(string(s.line))
	return strings.ToValidUTF8(held[max(len(held)-longestTail, 0):], "")
}

// beginsBlock reports whether part stands at the margin after a blank line.
func (s *stream) beginsBlock(part string) bool {
	return len(s.line) == 0 && s.fence == "" && strings.HasSuffix(string(s.block[max(len(s.block)-2, 0):]), "\n\n") &&
		!strings.ContainsAny(part[:1], " \t\r\n")
}

func (s *stream) endLine(length int) {
	line := text.Clean(strings.TrimSuffix(string(s.line[:length]), "\n"))
	s.line = s.line[length:]
	if !s.blocks {
		s.ready = append(s.ready, line)
		return
	}
	if len(s.block) > longestPart {
		s.endBlock()
		if s.fence != "" {
			s.block = append(s.block, s.fence+"\n"...)
		}
	}
	s.block = append(s.block, line+"\n"...)
	switch marks, rest := fenceOf(line); {
	case marks == "":
	case s.fence == "" && !strings.Contains(rest, "`"):
		s.fence = text.Line(line, 80)
	case rest == "":
		if opening, _ := fenceOf(s.fence); strings.HasPrefix(marks, opening) {
			s.fence = ""
		}
	}
}

func (s *stream) endBlock() {
	if strings.TrimSpace(string(s.block)) != "" {
		s.ready = append(s.ready, string(s.block))
	}
	s.block = nil
}

func (s *stream) take() []string {
	ready := s.ready
	s.ready = nil
	return ready
}

// fenceOf splits a code fence into its marks and what follows them.
func fenceOf(line string) (marks, rest string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	rest = strings.TrimLeft(line, line[:1])
	return strings.TrimSuffix(line, rest), rest
}
