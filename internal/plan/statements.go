package plan

import (
	"regexp"
	"slices"
	"strings"

	"pear/internal/text"
)

// This file numbers all that a request says, so that no part of it can be passed over in silence.

const (
	mostSentences    = 60 // past these, paragraphs stand in for them
	longestStatement = 1000
	longestQuotation = 160 // of the code or log that stays with a statement
)

var (
	// label is a line that serves as a heading: a few bold words, or one word and a colon.
	label     = regexp.MustCompile(`^\s*(?:(?:\*\*|__)[^*_.!?]{1,60}(?:\*\*|__):?|\pL+:)\s*$`)
	tableRule = regexp.MustCompile(`^\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)+\|?\s*$`)
	htmlTags  = regexp.MustCompile(`(?i)^\s*(?:</?(?:details|br|p|div|img)\b[^>]*>\s*|<summary>.*</summary>\s*)+$`)
	logLine   = regexp.MustCompile(`^(?:Traceback \(most|\s+File "|\s+at \S.*[:(]|\$ |>>> |[\w.]*(?:Error|Exception): |panic: |goroutine \d|\[?\d{4}-\d\d-\d\d[ T]\d\d:)`)
)

// passage is a paragraph, a list item or a table's row.
type passage struct {
	words     string
	quotation string // the code, logs and quotations that follow it
	whole     bool   // it is not split into sentences
	accepting bool   // it stands among the acceptance criteria
	Criterion        // without its text
}

// statements lists what some Markdown says, its acceptance criteria first.
// The title, which may be empty, counts only if there are none.
func statements(title string, lines []*line) []Criterion {
	passages := passagesOf(lines)
	accepting := slices.DeleteFunc(slices.Clone(passages), func(p passage) bool { return !p.accepting })
	others := slices.DeleteFunc(passages, func(p passage) bool { return p.accepting })
	if len(accepting) == 0 && title != "" {
		others = slices.Insert(others, 0, passage{words: title})
	}
	passages = keepQuotations(slices.Concat(accepting, others))
	if criteria := criteriaIn(passages, sentences); len(criteria) <= mostSentences {
		return criteria
	}
	return criteriaIn(passages, func(words string) []string { return []string{words} })
}

// keepQuotations gives a quotation that opens the text to the title, or else makes it a statement.
func keepQuotations(passages []passage) (kept []passage) {
	for _, p := range passages {
		if last := len(kept) - 1; p.words == "" && last >= 0 {
			kept[last].quotation += " " + p.quotation
		} else {
			kept = append(kept, p)
		}
	}
	return kept
}

func criteriaIn(passages []passage, split func(string) []string) (criteria []Criterion) {
	seen := map[string]bool{}
	for _, p := range passages {
		parts := []string{oneLine(p.words)}
		if !p.whole && p.words != "" {
			parts = split(parts[0])
		}
		parts[len(parts)-1] += " " + text.Shorten(oneLine(p.quotation), longestQuotation)
		for _, part := range parts {
			c := p.Criterion
			if c.Text = text.Line(strings.TrimSpace(part), longestStatement); c.Text != "" && !seen[c.Text] {
				seen[c.Text], criteria = true, append(criteria, c)
			}
		}
	}
	return criteria
}

// requestLines is classify for text that cannot be refused: what never closes hides nothing.
func requestLines(source string) []*line {
	lines := splitLines(source)
	hide(frontMatter(lines))
	if !slices.ContainsFunc(lines, (*line).tooDeep) {
		markBlocks(lines)
	}
	for _, l := range lines {
		if l.fence != nil && l.fence.last == nil && l != l.fence.first {
			l.kind = prose
		}
	}
	hideComments(lines, false)
	markHeadings(lines)
	return lines
}

// passageReader goes through a text line by line.
type passageReader struct {
	passages   []passage
	open       bool  // the next line may continue the last passage
	inLog      bool  // the last line was of a log
	acceptance *line // the heading or label of the acceptance criteria that are being read
}

func passagesOf(lines []*line) []passage {
	for _, f := range fieldsOf(lines) {
		if _, _, isStatus := f.status(); isStatus || f.name != "acceptance" && f.name != "status" { // These speak to Pear.
			hide(append(f.itemLines, f.line))
		}
	}
	var r passageReader
	for at, l := range lines {
		headsTable := at+1 < len(lines) && tableRule.MatchString(lines[at+1].text)
		if headsTable && l.kind == prose {
			r.open = false
			continue
		}
		r.read(l)
	}
	return slices.DeleteFunc(r.passages, func(p passage) bool { return p.Optional && !p.accepting })
}

func (r *passageReader) read(l *line) {
	words := strings.TrimSpace(l.text)
	_, isItem := l.item()
	r.inLog = logLine.MatchString(l.text) || r.inLog && l.indent > 0 && !isItem
	field := l.field()
	switch {
	case l.kind == hidden:
	case l.kind == code, r.inLog, strings.HasPrefix(words, ">"):
		r.quote(l)
	case field != nil && field.name == "acceptance":
		r.acceptance, r.open = l, false
		if value := strings.TrimSpace(field.value); value != "" {
			r.begin(passage{words: value, whole: true})
		}
	case l.level > 0, label.MatchString(l.text):
		r.passHeading(l)
	case words == "", ruler.MatchString(words), tableRule.MatchString(words), htmlTags.MatchString(words):
		r.open = false
	case isItem:
		r.beginItem(l)
	case strings.HasPrefix(words, "|"):
		r.begin(passage{words: words, whole: true})
	case r.open:
		r.passages[len(r.passages)-1].words += " " + words
	default:
		if r.acceptance != nil && r.acceptance.level == 0 && r.hasAccepted() {
			r.acceptance = nil // Without a heading, the criteria end with their list.
		}
		r.begin(passage{words: words})
	}
}

func (r *passageReader) hasAccepted() bool {
	return len(r.passages) > 0 && r.passages[len(r.passages)-1].accepting
}

// passHeading ends the acceptance criteria, unless the heading is of a group of them.
func (r *passageReader) passHeading(l *line) {
	r.open = false
	if r.acceptance == nil {
		return
	}
	isGroup := r.acceptance.level > 0 && (l.level == 0 || l.level > r.acceptance.level)
	if !isGroup {
		r.acceptance = nil
	}
}

func (r *passageReader) beginItem(l *line) {
	words, _ := l.item()
	item := passage{words: words, whole: true}
	if box := l.box(); box != nil {
		item.Optional, item.Firm = box.done || box.optional, true
	}
	r.begin(item)
}

func (r *passageReader) begin(p passage) {
	p.accepting = r.acceptance != nil
	p.Firm = p.Firm || p.accepting && p.whole
	r.passages, r.open = append(r.passages, p), true
}

func (r *passageReader) quote(l *line) {
	r.open = false
	if l.fence != nil && (l == l.fence.first || l == l.fence.last) {
		return
	}
	if len(r.passages) == 0 {
		r.passages = append(r.passages, passage{})
	}
	if last := &r.passages[len(r.passages)-1]; len(last.quotation) < 2*longestQuotation {
		last.quotation += " " + strings.TrimSpace(l.text)
	}
}
