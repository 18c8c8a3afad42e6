package plan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"pear/internal/approval"
)

// field is a labelled line in a task, such as "**Status:** TODO", with the list beneath it.
type field struct {
	line        *line
	name, value string
	valueAt     int        // in the line's text
	items       [][]string // each as its lines
	itemLines   []*line
}

var (
	fieldLine = regexp.MustCompile(`(?i)^\s*(#+\s+|[-*+•]\s+)?([*_]*)(status|dependenc(?:y|ies)|depends(?: on)?|blocked by|unlock|untestable|acceptance(?: criteria)?)([*_]*)\s*([:：]|$)`)
	codeSpan  = regexp.MustCompile("`+ .*? `+|`[^`]+`")
	aside     = regexp.MustCompile(`(^|\s)\([^)]*\)`)

	knownStatus = regexp.MustCompile(`(?i)^[^\pL\d]*(done|completed?|finished|to[ _-]?do|pending|open|blocked|in[ _-](?:progress|review)|not[ _-](?:started|done))(?:\b|_\W*$)`)
	otherStatus = regexp.MustCompile(`^[^\pL\d]*(\pL+(?:[ _-]\pL+){0,2})[^\pL\d]*$`)
)

func (l *line) field() *field {
	// Most lines are ruled out by their first letter, which spares them the pattern.
	if word := strings.TrimLeft(l.text, " \t#-*+•_"); l.kind != prose || word == "" || !strings.ContainsAny(word[:1], "abdsuABDSU") {
		return nil
	}
	match := fieldLine.FindStringSubmatch(l.text)
	if match == nil {
		return nil
	}
	f := &field{line: l, name: fieldName(match[3]), valueAt: len(match[0])}
	if match[5] == "" && f.name != "acceptance" && match[2] == "" && !strings.HasPrefix(match[1], "#") {
		return nil // a lone word in a paragraph or list
	}
	f.value = strings.TrimRight(l.text[f.valueAt:], " \t")
	if bold := match[2]; match[4] == "" && strings.HasPrefix(f.value, bold) {
		f.value, f.valueAt = f.value[len(bold):], f.valueAt+len(bold)
	} else if match[4] == "" {
		f.value = strings.TrimSuffix(f.value, bold)
	}
	return f
}

func fieldName(label string) string {
	word, _, _ := strings.Cut(strings.ToLower(label), " ")
	if strings.HasPrefix(word, "depend") || word == "blocked" {
		return "depends"
	}
	return word
}

func fieldsOf(lines []*line) []*field {
	var fields []*field
	for at, l := range lines {
		if f := l.field(); f != nil {
			if strings.TrimSpace(f.value) == "" {
				f.takeList(lines[at+1:])
			}
			fields = append(fields, f)
		}
	}
	return fields
}

// takeList reads the list that stands in for a field's value.
func (f *field) takeList(following []*line) {
	_, bulleted := f.line.item()
	for at, l := range following {
		item, isItem := l.item()
		switch {
		case l.blank(), l.kind == hidden:
			continue
		case f.name == "acceptance" && f.line.level > 0 && l.field() == nil && headsGroup(l):
			continue
		case l.kind != prose || l.level > 0 || l.field() != nil || bulleted && !nested(l, f.line):
			return
		case isItem && (f.name == "acceptance" || l.box() == nil):
			f.items = append(f.items, []string{item})
		case !isItem && f.items != nil && l.indent > f.line.indent && !following[at-1].blank():
			last := &f.items[len(f.items)-1]
			*last = append(*last, strings.TrimSpace(l.text))
		default:
			return
		}
		f.itemLines = append(f.itemLines, l)
	}
}

// headsGroup reports a line that introduces some of a list's items.
func headsGroup(l *line) bool {
	_, isItem := l.item()
	return l.kind == prose && l.level == 0 && !isItem && (label.MatchString(l.text) || strings.HasSuffix(strings.TrimSpace(l.text), ":"))
}

func (f *field) values() (values []string) {
	if value := strings.TrimSpace(f.value); value != "" {
		return []string{value}
	}
	for _, item := range f.items {
		values = append(values, strings.Join(item, " "))
	}
	return values
}

// status reads a Status field. One such as "Status: 404 if it is missing" is not the task's.
func (f *field) status() (done bool, tick edit, ok bool) {
	if f.name != "status" {
		return false, edit{}, false
	}
	at := knownStatus.FindStringSubmatchIndex(f.value)
	if at == nil {
		at = otherStatus.FindStringSubmatchIndex(f.value)
	}
	if at == nil {
		return false, edit{}, false
	}
	word, ticked := f.value[at[2]:at[3]], "done"
	if word == strings.ToUpper(word) {
		ticked = "DONE"
	} else if unicode.IsUpper(rune(word[0])) {
		ticked = "Done"
	}
	done = slices.Contains([]string{"done", "complete", "completed", "finished"}, strings.ToLower(word))
	return done, f.line.replace(f.valueAt+at[2], f.valueAt+at[3], ticked), true
}

// takeBody reads a task's fields and its text.
func (e *entry) takeBody(body []*line, fields []*field, native bool) {
	for _, f := range fields {
		e.takePermission(f)
		for _, value := range f.values() {
			switch f.name {
			case "depends":
				e.needs = append(e.needs, references(value, f.line.number)...)
			case "acceptance":
				e.Criteria = append(e.Criteria, oneLine(value))
			}
		}
		if f.values() != nil && (f.name == "acceptance" || native && f.name != "status") {
			hide(append(f.itemLines, f.line))
		}
	}
	for len(body) > 0 && (body[len(body)-1].blank() || body[len(body)-1].kind == prose && ruler.MatchString(body[len(body)-1].text)) {
		body = body[:len(body)-1]
	}
	e.Text = join(body, native)
}

// takePermission reads the fields that loosen the referee's rules for a task.
func (e *entry) takePermission(f *field) {
	for _, value := range f.values() {
		switch f.name {
		case "unlock":
			set, err := approval.ParseLine(value)
			e.takeUnlock(value, set, err)
		case "untestable":
			e.Untestable = e.Untestable || !denies(value)
		}
	}
}

// denies reports whether a field's whole value is a way of saying no.
func denies(value string) bool {
	return slices.Contains([]string{"", "no", "none", "false", "n/a"}, strings.ToLower(strings.Trim(value, " .-–—")))
}

// reopening returns the opposite of the edit that marks a Status field as done, in the same case.
func reopening(tick edit) edit {
	tick.with = map[string]string{"done": "pending", "Done": "Pending", "DONE": "PENDING"}[tick.with]
	return tick
}
