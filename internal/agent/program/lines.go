package program

import (
	"bytes"
	"unicode/utf8"
)

const (
	maxLine    = 8 << 20  // a line that is still longer once its strings are cut is dropped
	stringHead = 1 << 20  // bytes kept from the start of a long string
	stringTail = 32 << 10 // bytes kept from its end, at least
	gap        = `\n[… left out …]\n`
)

// Lines is a writer that splits a stream of JSON into lines, in bounded memory.
// An agent can print a whole file as one string, so long strings lose their
// middle; the line stays valid JSON.
type Lines struct {
	Each func(line []byte) // must not keep the line

	line     []byte
	dropping bool
	inString bool
	escaped  bool // the last byte opened an escape
	digits   int  // left of a \u escape
	start    int  // of the string
	head     int  // the end of the string's kept start; zero while it is short
	mark     int  // the start of its newest piece
}

func (l *Lines) Write(p []byte) (int, error) {
	for _, b := range p {
		if b == '\n' {
			l.Flush()
		} else if !l.dropping {
			l.add(b)
		}
	}
	return len(p), nil
}

// Flush ends the current line, as a last line may lack its newline.
func (l *Lines) Flush() {
	if line := bytes.TrimSpace(l.line); len(line) > 0 && !l.dropping {
		l.Each(line)
	}
	*l = Lines{Each: l.Each, line: l.line[:0]}
}

func (l *Lines) add(b byte) {
	switch {
	case l.escaped:
		l.escaped = false
		if b == 'u' {
			l.digits = 4
		}
	case l.digits > 0:
		l.digits--
	case b == '"':
		l.inString, l.start, l.head = !l.inString, len(l.line), 0
	case l.inString:
		if len(l.line)-l.start > stringHead && utf8.RuneStart(b) {
			l.shorten()
		}
		l.escaped = b == '\\'
	}
	l.line = append(l.line, b)
	l.dropping = len(l.line) > maxLine
}

// shorten is called between two characters of a long string. Whenever a piece
// is complete, it takes the place of the piece before.
func (l *Lines) shorten() {
	switch {
	case l.head == 0:
		l.head, l.mark = len(l.line), len(l.line)
	case len(l.line)-l.mark < stringTail:
	case l.mark == l.head:
		l.mark = len(l.line)
	default:
		l.line = append(append(l.line[:l.head], gap...), l.line[l.mark:]...)
		l.mark = len(l.line)
	}
}
