package plan

import (
	"cmp"
	"regexp"
	"strings"
)

// box is a checkbox: a task, or one of a task's steps.
type box struct {
	line           *line
	done, optional bool
	label          string // what follows the box
	listNumber     string // of "4. [ ]"
	tick           edit
}

var (
	boxLine   = regexp.MustCompile(`^\s*(#+\s+|[-*+•–]\s*|(\d+)[.)]\s*)?\[(\s*[^\]\s]?\x{FE0F}?\s*)\](\\?\*(?:\s|$))?`)
	boxNumber = regexp.MustCompile(`^[*\[]*(?:(?i:task)\s+#?(\d+(?:\.\d+)*)|(` + codedID + `)|([A-Z]+-\d+)(?:[:\]]|\*\*)|(\d+(?:\.\d+)+)|(\d+)[.):])[-*\].:)]*(?:\s+[-–—]\s|\s|$)`)
	// specKitTags mark a task as parallel, or as part of a user story.
	specKitTags = regexp.MustCompile(`^(\[(P|US\d+)\]\s*)+`)
)

func (l *line) box() *box {
	if l.kind != prose || !strings.Contains(l.text, "[") {
		return nil
	}
	at := boxLine.FindStringSubmatchIndex(l.text)
	if at == nil {
		return nil
	}
	mark, rest := strings.TrimSpace(l.text[at[6]:at[7]]), l.text[at[1]:]
	done, optional := mark == "x" || mark == "X", at[8] >= 0
	link := !optional && (strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "[") && mark != "" && !done)
	// Spec-kit's legend explains [P] in a list, and [1] is a footnote.
	if link || strings.ContainsAny(mark, "P0123456789") || at[2] < 0 && (mark != "" && !done || at[6] == at[7] || !strings.HasPrefix(rest, " ")) {
		return nil
	}
	b := &box{line: l, done: done, optional: optional, label: strings.TrimSpace(rest), tick: l.replace(at[6], at[7], "x")}
	if at[4] >= 0 {
		b.listNumber = l.text[at[4]:at[5]]
	}
	return b
}

func (b *box) untick() edit { return edit{b.tick.start, b.tick.end, " "} }

// number splits a box's label into the plan's id for it, if any, and its title.
func (b *box) number() (id, title string) {
	match := boxNumber.FindStringSubmatch(b.label)
	if match == nil {
		return "", plain(b.label)
	}
	id, title = cmp.Or(match[1:]...), afterLabel(match[0], b.label[len(match[0]):])
	if match[4]+" " == match[0] && title != "" && 'a' <= title[0] && title[0] <= 'z' {
		return id, plain(b.label) // It may be "1.5 second timeout".
	}
	return id, specKitTags.ReplaceAllString(title, "")
}

// boxesOf returns the boxes among lines. Those under an optional one are optional too.
func boxesOf(lines []*line) []*box {
	var boxes []*box
	var optional *box
	for _, l := range lines {
		b := l.box()
		if b == nil {
			continue
		}
		if optional != nil && nested(l, optional.line) {
			b.optional = true
		} else if optional = nil; b.optional {
			optional = b
		}
		boxes = append(boxes, b)
	}
	return boxes
}

// nested allows for one stray space, as Markdown does.
func nested(l, under *line) bool { return l.indent >= under.indent+2 }

// boxTask is a top-level box with the lines that belong to it.
type boxTask struct {
	*box
	id, title, under string // under is the nearest heading
	body             []*line
}

// takeBoxes reads the tasks that are top-level boxes.
func takeBoxes(lines []*line) []*entry {
	var tasks []*boxTask
	var last *boxTask
	heading, open := "", false
	for at, l := range lines {
		b := l.box()
		switch {
		case l.kind == hidden:
			continue
		case open && last.continuesAt(l, lines[at-1]), b != nil && last != nil && last.numbers(b):
			last.body, open = append(last.body, l), true
		case b != nil && !l.aside:
			last, open = &boxTask{box: b, under: heading}, true
			last.id, last.title = b.number()
			tasks = append(tasks, last)
		default:
			heading, open = cmp.Or(l.heading, heading), false
		}
		l.taken = open
	}
	var entries []*entry
	for _, task := range tasks {
		entries = append(entries, task.entry())
	}
	return entries
}

// continuesAt reports whether a line still belongs to the task above it.
func (t *boxTask) continuesAt(l, previous *line) bool {
	if l.blank() || l.kind == code || nested(l, t.line) || l.field() != nil {
		return true
	}
	if t.line.level > 0 {
		return l.level == 0 || l.level > t.line.level
	}
	_, isItem := l.item()
	return !isItem && l.level == 0 && !previous.blank() && !ruler.MatchString(l.text)
}

// numbers reports whether a box is numbered under the task, as 4.1 is under 4.
func (t *boxTask) numbers(b *box) bool {
	id, _ := b.number()
	return strings.HasPrefix(id, cmp.Or(t.id, t.listNumber)+".")
}

func (t *boxTask) entry() *entry {
	e := &entry{Task: Task{ID: t.id, Title: t.title}, line: t.line.number}
	e.needs = inlineReferences(e.Title, e.line)
	e.takeSteps(boxesOf(t.body), t.under)
	if !t.done {
		e.tick = append(e.tick, t.tick)
	}
	e.untick = append(e.untick, t.untick())
	e.Done = len(e.tick) == 0
	e.takeBody(t.body, fieldsOf(t.body), false)
	return e
}

// takeSteps notes the boxes that a tick must mark, and what they say about the task.
func (e *entry) takeSteps(steps []*box, under string) {
	var titles []string
	for _, step := range steps {
		id, title := step.number()
		if titles = append(titles, title); id != "" {
			e.stepIDs = append(e.stepIDs, id)
		}
		if step.line.number != e.line && title != "" {
			e.Steps = append(e.Steps, Criterion{Text: oneLine(title), Optional: step.done || step.optional, Firm: true})
		}
		if step.done && !step.optional {
			e.untick = append(e.untick, step.untick())
		}
		if !step.done && !step.optional {
			e.tick = append(e.tick, step.tick)
		}
	}
	e.TestsOnly = onlyTests(e.Title, under, titles)
}
