package plan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// line is one line of a Markdown plan.
type line struct {
	number, start int    // start is its offset in the file
	raw           string // as saved
	text          string // character for character the same, but with plain spaces and no colours
	indent        int

	kind    kind
	fence   *fence // the code block that it belongs to, if that is fenced
	level   int    // of a heading
	heading string
	taken   bool  // it is part of a task
	above   *line // the heading that it stands under
	aside   bool  // it is in notes or a closing checklist, which hold no task
}

// kind says what a line is to Markdown.
type kind int

const (
	prose  kind = iota
	code        // shown, but holds no task
	hidden      // a comment, front matter or a log
)

var (
	listMarker = regexp.MustCompile(`^\s*(?:[-*+•–]|\d+[.)])\s`)
	ruler      = regexp.MustCompile(`^\s*(?:[-*_]\s*){3,}$`)
	colours    = regexp.MustCompile(`(?:\x1b\[[\d;]*[mK])+`) // come with what is pasted from a terminal
)

func splitLines(source string) []*line {
	all := make([]line, 0, strings.Count(source, "\n")+1)
	for start := 0; start <= len(source); start++ {
		l := line{number: len(all) + 1, start: start, raw: source[start:]}
		if end := strings.IndexAny(l.raw, "\r\n"); end >= 0 {
			l.raw = l.raw[:end]
		}
		if l.text = plainSpaces(l.raw); strings.Contains(l.text, "\x1b") {
			l.text = colours.ReplaceAllString(l.text, "")
		}
		for _, r := range l.text[:len(l.text)-len(strings.TrimLeft(l.text, " \t"))] {
			if l.indent++; r == '\t' {
				l.indent += 3 - (l.indent-1)%4
			}
		}
		if all, start = append(all, l), start+len(l.raw); strings.HasPrefix(source[start:], "\r\n") {
			start++
		}
	}
	lines := make([]*line, len(all))
	for i := range all {
		lines[i] = &all[i]
	}
	return lines
}

// plainSpaces turns each kind of space but the tab into the plain one.
func plainSpaces(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' {
			return ' '
		}
		return r
	}, s)
}

func (l *line) blank() bool { return strings.TrimSpace(l.text) == "" }

// replace returns the edit of the file that replaces l.text[from:to].
func (l *line) replace(from, to int, with string) edit {
	offset := func(index int) int {
		at, skipped := 0, colours.FindAllStringIndex(l.raw, -1)
		for range l.text[:index] {
			if len(skipped) > 0 && skipped[0][0] == at {
				at, skipped = skipped[0][1], skipped[1:]
			}
			_, size := utf8.DecodeRuneInString(l.raw[at:])
			at += size
		}
		return l.start + at
	}
	return edit{offset(from), offset(to), with}
}

// item returns what follows a list item's marker and box.
func (l *line) item() (string, bool) {
	if box := l.box(); box != nil {
		return box.label, true
	}
	if marker := listMarker.FindString(l.text); marker != "" && l.kind == prose && !ruler.MatchString(l.text) {
		return strings.TrimSpace(l.text[len(marker):]), true
	}
	return "", false
}

// sectionEnd returns the index at which the section of the heading lines[at] ends.
func sectionEnd(lines []*line, at int) int {
	for end := at + 1; end < len(lines); end++ {
		if 0 < lines[end].level && lines[end].level <= lines[at].level {
			return end
		}
	}
	return len(lines)
}

// join returns the lines that show, without the indentation that they share.
func join(lines []*line, native bool) string {
	margin := -1
	for _, l := range lines {
		if width := len(l.raw) - len(strings.TrimLeft(l.raw, " \t")); l.kind != hidden && !l.blank() && (margin < 0 || width < margin) {
			margin = width
		}
	}
	out := make([]string, 0, len(lines))
	for _, l := range lines {
		switch {
		case l.kind == hidden:
		case l.blank():
			if l.kind == code || len(out) > 0 && out[len(out)-1] != "" {
				out = append(out, "")
			}
		case native && l.fence == nil && strings.HasPrefix(l.raw, ">"):
			out = append(out, strings.TrimPrefix(l.raw[1:], " "))
		default:
			out = append(out, l.raw[margin:])
		}
	}
	return strings.Trim(strings.Join(out, "\n"), "\n")
}

func oneLine(s string) string { return strings.Join(strings.Fields(plainSpaces(s)), " ") }

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), "\n\n")
}
