package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/text"
)

// Limits says how much of a report a view shows at once.
type Limits struct {
	ofOneKind int // items
	ofProof   int // lines
	width     int // of one text
	brief     bool
	// public puts long lists behind a click, as a forge can, and leaves out what is only about this machine.
	public bool
}

const unlimited = math.MaxInt / 2

// The sizes of a report.
var (
	Screen = Limits{ofOneKind: 3, ofProof: 16, width: 500, brief: true}
	Page   = Limits{ofOneKind: unlimited, ofProof: unlimited, width: unlimited}
	Pull   = Limits{ofOneKind: unlimited, ofProof: unlimited, width: unlimited, public: true}
)

// Markdown writes the report with its heading and the next command.
func (r Report) Markdown(limits Limits) string {
	markdown := fmt.Sprintf("# %s: %s\n", text.Prose(r.Title), r.Standing()) + r.Body(limits) + r.pictures(limits.ofOneKind)
	if r.Next != "" {
		markdown += "\nNext: " + text.Span(r.Next) + "\n"
	}
	return markdown
}

// Body is the report's parts, and what the run ran and spent.
func (r Report) Body(limits Limits) string {
	w := writer{Limits: limits, namesTasks: len(r.Tasks) != 1}
	body := w.parts(r.Parts())
	if w.cut {
		body += "\n" + text.Span("pear report "+r.ID+" --full") + " leaves nothing out.\n"
	}
	return body + "\n" + r.Facts() + "\n"
}

// Facts says in Markdown what the run ran and spent.
func (r Report) Facts() string {
	facts := fmt.Sprintf("Run %s on %s: %s.", text.Span(r.ID), text.Prose(cmp.Or(r.Branch, "a detached HEAD")), Spending(r.Totals))
	if r.Verdict == "" {
		return facts
	}
	return fmt.Sprintf("Pear ran the tests: %d passed, %d failed, %d skipped. %s", r.Counts.Passed, r.Counts.Failed, r.Counts.Skipped, facts)
}

// Markdown writes Do and Look at alone, and reports whether it left anything out.
func (n Notices) Markdown(limits Limits) (markdown string, cut bool) {
	w := writer{Limits: limits}
	markdown = w.parts(n.Parts())
	return markdown, w.cut
}

// writer draws parts in Markdown, and notes whether it leaves anything out.
type writer struct {
	Limits
	namesTasks bool
	cut        bool
}

func (w *writer) parts(parts []Part) (markdown string) {
	for _, part := range parts {
		var lines []string
		switch part.Title {
		case Proof:
			lines = w.proof(part.Items)
		case LookAt:
			lines = w.byRule(part.Items)
		default:
			lines = w.list(part.Items)
		}
		markdown += text.Section(part.Title, w.fold(lines))
	}
	return markdown
}

// fold keeps a pull request's description short, with all of it a click away.
func (w *writer) fold(lines []string) string {
	const shown = 16
	if !w.public || len(lines) <= shown {
		return strings.Join(lines, "\n")
	}
	end := shown
	for end > 0 && strings.HasPrefix(lines[end], " ") { // A nested list stays whole.
		end--
	}
	if end == 0 { // The first item is long itself, so what is under it goes.
		end = 1
	}
	const details = "%s\n\n<details><summary>%s</summary>\n\n%s\n\n</details>"
	return fmt.Sprintf(details, strings.Join(lines[:end], "\n"), text.Count(len(lines)-end, "more line"), strings.Join(lines[end:], "\n"))
}

// byKind gathers the items of each kind, in the order in which the kinds first come.
func byKind(items []Item) (groups [][]Item) {
	for _, item := range items {
		i := slices.IndexFunc(groups, func(group []Item) bool { return group[0].Kind == item.Kind })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// list gives each item a line.
func (w *writer) list(items []Item) (lines []string) {
	for _, group := range byKind(items) {
		shown := w.first(group, w.ofOneKind)
		for _, item := range shown {
			lines = append(lines, w.label(item)+": "+w.statement(item))
		}
		if more := len(group) - len(shown); more > 0 {
			lines = append(lines, fmt.Sprintf("- … and %d more of these", more))
		}
	}
	return lines
}

// byRule gives each rule one line, or a list under that if there is room for many places.
func (w *writer) byRule(items []Item) (lines []string) {
	const inOneLine = 3
	for _, group := range byKind(items) {
		if group[0].Kind == Warning { // They have nothing in common.
			lines = append(lines, w.list(group)...)
			continue
		}
		var places []string
		for _, item := range w.first(group, w.ofOneKind) {
			places = append(places, w.statement(item))
		}
		line := w.label(group[0]) + ":"
		if len(places) > inOneLine {
			lines = append(lines, line+"\n  - "+strings.Join(places, "\n  - "))
			lines = w.foldPlaces(lines, len(places))
			continue
		}
		if more := len(group) - len(places); more > 0 {
			places = append(places, fmt.Sprintf("and %d more", more))
		}
		lines = append(lines, line+" "+strings.Join(places, "; "))
	}
	return lines
}

// foldPlaces folds the list under the last rule, so that a long one pushes no other rule out of sight.
func (w *writer) foldPlaces(lines []string, places int) []string {
	const shown = 8
	if w.public && places > shown {
		label, list, _ := strings.Cut(lines[len(lines)-1], "\n")
		lines[len(lines)-1] = fmt.Sprintf("%s\n  <details><summary>%s</summary>\n\n%s\n\n  </details>\n", label, text.Count(places, "place"), list)
	}
	return lines
}

func (w *writer) first(items []Item, most int) []Item {
	if len(items) <= most {
		return items
	}
	w.cut = true
	return items[:most]
}

func (w *writer) label(item Item) string {
	label := "- **" + Label(item.Kind) + "**"
	if item.Task != "" && w.namesTasks {
		label += " (" + text.Prose(text.Line(item.Task, 50)) + ")"
	}
	return label
}

// Label is a kind as it opens a line.
func Label(kind string) string {
	if kind == "" {
		return ""
	}
	return strings.ToUpper(kind[:1]) + kind[1:]
}

func (w *writer) statement(item Item) string {
	var words []string
	if item.Command != "" && (!item.Local || !w.public) {
		words = append(words, text.Span(text.Line(item.Command, unlimited)))
	} else if item.Path != "" {
		words = append(words, text.Span(text.Line(item.Place(), unlimited)))
	}
	if item.Text != "" {
		words = append(words, w.prose(item.Text))
	}
	return strings.Join(words, " ")
}

func (w *writer) prose(words string) string {
	line := text.Line(words, w.width)
	if line != text.Line(words, unlimited) {
		w.cut = true
	}
	return text.Prose(line)
}

// proof lists the tasks, with as many of their criteria as fit, and then the review.
func (w *writer) proof(items []Item) (lines []string) {
	tasks := slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Kind != OfTask })
	shown := w.first(tasks, w.ofProof)
	room := w.ofProof - len(shown)
	for i, task := range shown {
		details := w.details(task)
		share := room / (len(shown) - i)
		if len(details) > share {
			w.cut = true
			lines = append(lines, w.task(task)+tally(task))
			details = openFirst(details)[:share]
		} else {
			lines = append(lines, w.task(task))
		}
		room -= len(details)
		lines = append(lines, w.nested(details)...)
	}
	if more := len(tasks) - len(shown); more > 0 {
		lines = append(lines, "- … and "+text.Count(more, "more task"))
	}
	for _, item := range items[len(tasks):] {
		lines = append(lines, w.afterTasks(item)...)
	}
	return lines
}

func (w *writer) task(task Item) string {
	return "- " + w.prose(task.Text) + ": **" + task.Status + "**" + w.by(task.Tests)
}

func (w *writer) details(task Item) []Item {
	return slices.DeleteFunc(slices.Clone(task.Items), func(item Item) bool { return w.brief && item.Kind != OfCriterion })
}

func isProven(item Item) bool { return item.Status == string(referee.CriterionProven) }

// openFirst puts the criteria that no test proves before the others.
func openFirst(criteria []Item) []Item {
	open := slices.DeleteFunc(slices.Clone(criteria), isProven)
	return append(open, slices.DeleteFunc(criteria, func(item Item) bool { return !isProven(item) })...)
}

// tally stands for criteria that do not all fit.
func tally(task Item) string {
	var all, proven int
	for _, item := range task.Items {
		if item.Kind == OfCriterion {
			all++
		}
		if isProven(item) {
			proven++
		}
	}
	return fmt.Sprintf("; criteria proven: %d of %d", proven, all)
}

// afterTasks draws the review, or the warnings that no longer hold.
func (w *writer) afterTasks(item Item) []string {
	if item.Kind == OfReview {
		return append([]string{"- " + w.prose(item.Text)}, w.nested(w.first(item.Items, w.ofOneKind+2))...)
	}
	lines := []string{"- " + item.Text}
	if w.brief || w.public {
		w.cut = true
		return lines
	}
	return append(lines, w.nested(item.Items)...)
}

func (w *writer) nested(items []Item) (lines []string) {
	for _, item := range items {
		var line string
		switch item.Kind {
		case OfCriterion:
			line = w.prose(strings.TrimSuffix(item.Text, ".")) + ": " + w.prose(item.Status) + w.by(item.Tests)
		case OfFinding:
			line = "**" + item.Status + "**: " + text.Span(text.Line(item.Tests[0], w.width)) + " " + w.prose(item.Text)
		case OfSummary, OfRejection:
			line = Label(item.Kind) + ": " + w.prose(item.Text)
		default:
			line = w.statement(item)
		}
		lines = append(lines, "  - "+line)
	}
	return lines
}

// by names the tests that prove something.
func (w *writer) by(tests []string) string {
	var names []string
	for _, test := range tests {
		parts := strings.Split(test, "::")
		if name := text.Span(text.Line(parts[len(parts)-1], w.width)); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	most := w.ofOneKind
	if w.public {
		most = 10 // A table can have thousands of cases.
	}
	switch {
	case len(names) == 0:
		return ""
	case len(names) <= most:
		return ", by " + strings.Join(names, ", ")
	}
	w.cut = true
	return fmt.Sprintf(", by %s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
