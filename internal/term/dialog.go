package term

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pear/internal/event"
)

// questionRows is the most of a question that the region shows.
const questionRows = 4

// dialog is an open gate: a chooser, and an input for a choice that asks for text.
// Only Enter answers, so that a slip of the finger approves nothing.
type dialog struct {
	gate     event.Gate
	selected int
	prefix   string // the letters typed at the chooser
	writing  bool
	input    *input
	picked   int // the suggestion in the input, or -1
	notice   string
}

func newDialog(gate event.Gate) *dialog {
	return &dialog{gate: gate, writing: isQuestion(gate), input: newInput(), picked: -1}
}

func (d *dialog) choice() event.Choice { return d.gate.Choices[d.selected] }

// update takes a key or a paste, and reports whether that answered the gate.
func (d *dialog) update(msg tea.Msg) (event.Answer, bool) {
	d.notice = ""
	if d.writing {
		return d.write(msg)
	}
	return d.choose(keyOf(msg))
}

func (d *dialog) choose(key string) (event.Answer, bool) {
	prefix, n := d.prefix, len(d.gate.Choices)
	fits := strings.HasPrefix(d.choice().Name, prefix)
	d.prefix = ""
	switch {
	case key == "up" || key == "left" || key == "shift+tab":
		d.selected = (d.selected + n - 1) % n
	case key == "down" || key == "right" || key == "tab":
		d.selected = (d.selected + 1) % n
	case (key == "enter" || key == "space") && fits && d.choice().Asks != "":
		d.writing = true
	case key == "enter" && fits:
		return event.Answer{Choice: d.choice().Name}, true
	case key == "enter":
		d.notice = fmt.Sprintf("No choice begins with %q.", prefix)
	case key == "space" && prefix != "":
		d.prefix = prefix + " "
	case len([]rune(key)) == 1:
		d.seek(prefix, strings.ToLower(key), fits)
	}
	return event.Answer{}, false
}

// seek selects the choice that the letters so far begin, or else the next one
// that this letter begins or numbers. Letters that fit none are kept, so that
// "no" and Enter is not taken for the selected choice.
func (d *dialog) seek(prefix, letter string, fits bool) {
	names := d.gate.Names()
	d.prefix = prefix + letter
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, d.prefix) }); i >= 0 {
		d.selected = i
		return
	}
	if !fits {
		return
	}
	if number, err := strconv.Atoi(letter); err == nil && number >= 1 && number <= len(names) {
		d.selected, d.prefix = number-1, ""
		return
	}
	for step := 1; step <= len(names) && len(prefix) == 1; step++ {
		if i := (d.selected + step) % len(names); strings.HasPrefix(names[i], letter) {
			d.selected, d.prefix = i, letter
			return
		}
	}
}

func (d *dialog) write(msg tea.Msg) (event.Answer, bool) {
	suggestions := d.choice().Suggestions
	picking := len(suggestions) > 0 && (d.picked >= 0 || d.input.value() == "")
	switch key := keyOf(msg); {
	case key == "esc":
		d.writing, d.picked = false, -1
	case key == "enter":
		answer := event.Answer{Choice: d.choice().Name, Text: d.input.value()}
		if d.gate.Check(answer) == nil {
			return answer, true
		}
		if d.notice = "Type an answer, or press Esc for the choices."; picking {
			d.notice = "Type an answer, pick one with ↓, or press Esc for the choices."
		}
	case picking && (key == "down" || key == "tab"):
		d.pick((d.picked + 1) % len(suggestions))
	case picking && (key == "up" || key == "shift+tab"):
		d.pick((max(d.picked, 0) + len(suggestions) - 1) % len(suggestions))
	default:
		d.picked = -1
		d.input.update(msg)
	}
	return event.Answer{}, false
}

// pick puts a suggestion in the input, where it can be sent or changed.
func (d *dialog) pick(i int) {
	d.picked = i
	d.input.area.Reset()
	d.input.update(tea.PasteMsg{Content: d.choice().Suggestions[i]})
}

// view draws the dialog in at most so many rows, if there are at least three.
func (d *dialog) view(l look, rows int) ([]string, *tea.Cursor) {
	head := l.question(d.gate)
	if len(head) > questionRows {
		head = []string{head[0] + " …"} // it was printed in full
	}
	head = head[:min(len(head), max(rows-2, 1))]
	if !d.writing {
		foot := d.foot(l, "↑↓ or a letter to select", "enter confirm")
		return slices.Concat(head, d.choices(l, rows-len(head)-len(foot)), foot), nil
	}
	choice := d.choice()
	if choice.Asks != d.gate.Question {
		head = append(head, "  "+l.paint(faint, d.label()))
	}
	foot := d.foot(l, d.writingKeys()...)
	field, cursor := d.input.view(l, len(head), rows-len(head)-len(foot))
	from, to := window(len(choice.Suggestions), d.picked, max(rows-len(head)-len(field)-len(foot), 0))
	for i := from; i < to; i++ {
		mark, s := "  ○ ", normal
		if i == d.picked {
			mark, s = "  ● ", cyan
		}
		field = append(field, l.paint(s, mark+oneLine(choice.Suggestions[i])))
	}
	return slices.Concat(head, field, foot), cursor
}

// label says what the input is for, and for which choice.
func (d *dialog) label() string {
	choice := d.choice()
	label := choice.Asks
	if d.selected > 0 {
		label = choice.Name + " · " + label
	}
	if choice.Optional {
		label += " (optional)"
	}
	return oneLine(label)
}

func (d *dialog) choices(l look, rows int) []string {
	var lines []string
	from, to := window(len(d.gate.Choices), d.selected, max(rows, 1))
	for i := from; i < to; i++ {
		mark, s := "  ", normal
		if i == d.selected {
			mark, s = "❯ ", bold.and(cyan)
		}
		choice := d.gate.Choices[i]
		lines = append(lines, l.paint(s, mark+pad(oneLine(choice.Name), longestName(d.gate)))+"  "+l.paint(faint, oneLine(choice.Help)))
	}
	return lines
}

func (d *dialog) writingKeys() []string {
	var pick, others string
	if len(d.choice().Suggestions) > 0 {
		pick = "↑↓ pick"
	}
	if names := slices.Delete(d.gate.Names(), d.selected, d.selected+1); len(names) > 2 {
		others = "esc other choices"
	} else if len(names) > 0 {
		others = "esc " + oneLine(strings.Join(names, " or "))
	}
	return []string{"enter send", pick, others, "ctrl+j new line"}
}

func (d *dialog) foot(l look, keys ...string) []string {
	if d.notice != "" {
		return l.note("  ", yellow, d.notice)
	}
	return []string{l.hint(keys...)}
}
