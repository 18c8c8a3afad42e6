package engine

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pear/internal/text"
	"pear/internal/workspace"
)

// Reply is what came of a step.
type Reply struct {
	Step          int            `json:"step"`
	Role          string         `json:"role"`
	Text          string         `json:"text"`
	Before, After workspace.Tree // the run's tree around it
	Left          workspace.Tree `json:"left,omitempty"`       // the work of a step that is kept apart from the run's tree
	Failure       string         `json:"failure,omitempty"`    // why the agent gave no usable result
	Restored      []string       `json:"restored,omitempty"`   // files that it may not change, and did
	Refused       []string       `json:"refused,omitempty"`    // a blind step's changes to files that it could not see whole
	Submodules    []string       `json:"submodules,omitempty"` // those in which it changed files
}

// MaxNotes bounds what is kept of an answer in prose.
const MaxNotes = 4000

// Notes returns what the agent said, short enough for a record or a prompt.
func (r Reply) Notes() string { return text.Clip(strings.TrimSpace(r.Text), MaxNotes) }

// Record is Notes, with any remark for the user that a long answer had in the part which is left out.
func (r Reply) Record() string {
	record := r.Notes()
	kept := linesForPear(record)
	var lost string
	for _, line := range linesForPear(r.Text) {
		isKept := slices.ContainsFunc(kept, func(other Line) bool { return other.Text == line.Text })
		if !isKept && slices.Contains([]string{"NOTE", "ASSUMED"}, line.word) {
			lost += "\n" + line.word + ": " + line.Text
		}
	}
	return record + text.Clip(lost, 10*MaxNotes)
}

// Line is a line of a reply that is meant for Pear, such as "COVERS 2: adds up".
type Line struct {
	Numbers []int // of the criteria that it is about
	Text    string

	word    string
	closing bool // no prose follows it
}

var (
	lineForPear = regexp.MustCompile("^[\\s>#•+*-]*(?:\\d+[.)]\\s+)?[*_]*(`?)(NOT[ _]DONE|[A-Z]{4,10})((?:[\\s,&#]|and|[Cc]riteri(?:on|a)|\\d{1,3}(?:[-–]\\d{1,3})?)*)([*_`]*):[*_]*(.*)$")
	// withoutColon is the one line that needs none.
	withoutColon = regexp.MustCompile("^(\\W*CONTEXT(?:[\\s,&#–-]|and|\\d)*\\d)([*_`]*)\\.?(?:\\s+\\(.*\\))?$")
	numberRange  = regexp.MustCompile(`(\d+)(?:[-–](\d+))?`)
	// denial is how a model fills in a line that does not apply.
	denial = regexp.MustCompile(`(?i)^(\W*(none|nothing( (is )?(left|missing|remains|remaining))?|n/a)(\W*$|\. | [(—–-])|[-—–]$)`)
)

// Lines returns the reply's lines that start with a word and a colon.
func (r Reply) Lines(word string) []Line {
	if r.Failure != "" {
		return nil
	}
	return slices.DeleteFunc(linesForPear(r.Text), func(l Line) bool { return l.word != word })
}

// Prose returns what the agent said, without its lines for Pear.
func (r Reply) Prose() string {
	lines := slices.DeleteFunc(strings.Split(r.Text, "\n"), func(line string) bool { return len(linesForPear(line)) > 0 })
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Signal returns the rest of a line with which the reply closes, if that is about the task as a whole.
func (r Reply) Signal(word string) (string, bool) {
	for _, line := range slices.Backward(r.Lines(word)) {
		if line.closing && len(line.Numbers) == 0 {
			return cmp.Or(line.Text, "no reason given"), true
		}
	}
	return "", false
}

// linesForPear passes over a code block that holds anything else, as that is a quotation.
func linesForPear(answer string) (lines []Line) {
	var closingFrom, blockFrom int
	var inBlock, quoted bool
	for raw := range strings.Lines(text.Newlines(answer)) {
		raw = strings.TrimSpace(raw)
		line, ok := readLine(raw)
		switch {
		case strings.HasPrefix(raw, "```"):
			if inBlock && quoted {
				lines, closingFrom = lines[:blockFrom], blockFrom
			}
			inBlock, quoted, blockFrom = !inBlock, false, len(lines)
		case ok && !denial.MatchString(line.Text):
			lines = append(lines, line)
		case !ok && raw != "":
			closingFrom, quoted = len(lines), true
		}
	}
	for i := closingFrom; i < len(lines); i++ {
		lines[i].closing = true
	}
	return lines
}

func readLine(raw string) (line Line, ok bool) {
	match := lineForPear.FindStringSubmatch(withoutColon.ReplaceAllString(raw, "$1:$2"))
	if match == nil {
		return line, false
	}
	rest := strings.Trim(match[5], " \t*")
	if match[1] != "" && !strings.Contains(match[4], "`") {
		if rest, ok = strings.CutSuffix(strings.TrimSuffix(rest, "."), "`"); !ok && !strings.HasPrefix(match[5], "`") {
			return line, false // A sentence mentions such a line.
		}
		rest = strings.TrimSpace(strings.TrimPrefix(rest, "`"))
	}
	for _, numbers := range numberRange.FindAllStringSubmatch(match[3], -1) {
		first, _ := strconv.Atoi(numbers[1]) // They are digits.
		last, _ := strconv.Atoi(cmp.Or(numbers[2], numbers[1]))
		for n := first; n <= min(last, first+100); n++ {
			line.Numbers = append(line.Numbers, n)
		}
	}
	line.word, line.Text = strings.ReplaceAll(match[2], "_", " "), text.Clip(rest, MaxNotes)
	return line, true
}
