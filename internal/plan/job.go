package plan

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/text"
)

// longestTitle is what fits on the first line of a commit's message.
const longestTitle = 72

// Job makes one task of a request. Its Unlock and Untestable lines count only if the user wrote it.
func Job(request string, own bool) Task {
	request = strings.TrimSpace(request)
	lines := splitLines(request)
	e := &entry{Task: Task{ID: "1", Text: join(lines[1:], false), DependsOn: []string{}}}
	if own {
		for _, f := range fieldsOf(lines[1:]) {
			e.takePermission(f)
		}
	}
	marked := requestLines(request)
	if frontMatter(lines) != nil {
		return ticket(e.Task, lines, marked)
	}
	opensWithProse := marked[0].kind == prose && !logLine.MatchString(marked[0].text)
	e.Statements = statements(splitTitle(marked))
	first := oneLine(strings.TrimLeft(lines[0].text, "# "))
	e.Title = text.Shorten(first, longestTitle)
	if !opensWithProse {
		e.Title = text.Shorten(cmp.Or(firstProse(marked), first), longestTitle)
		e.Text = join(lines, false)
	} else if e.Title != first {
		e.Text = paragraphs(first, e.Text)
	}
	return e.Task
}

// ticket is Job for a request with front matter. Its title is there, and a first heading such as "Description" is none.
func ticket(t Task, lines, marked []*line) Task {
	title, body := frontTitle(lines), marked
	if title == "" && !opensWithSection(marked) {
		title, body = splitTitle(marked)
	}
	t.Statements, t.Text = statements(title, body), join(lines, false)
	if title == "" && len(t.Statements) > 0 {
		title = t.Statements[0].Text
	}
	t.Title = text.Shorten(cmp.Or(title, frontText(lines, "description"), frontText(lines, "id"), "The ticket"), longestTitle)
	return t
}

func opensWithSection(lines []*line) bool {
	at := slices.IndexFunc(lines, func(l *line) bool { return l.kind != hidden && !l.blank() })
	return at >= 0 && lines[at].level > 1
}

// firstProse returns a request's first heading or sentence, or "".
func firstProse(lines []*line) string {
	if title, _ := splitTitle(lines); title != "" {
		return title
	}
	for _, p := range passagesOf(lines) {
		if p.words != "" {
			return sentences(oneLine(p.words))[0]
		}
	}
	return ""
}

// splitTitle takes off a request's first line, if that is a heading or a sentence that stands alone.
func splitTitle(lines []*line) (title string, body []*line) {
	at := slices.IndexFunc(lines, func(l *line) bool { return l.kind != hidden && !l.blank() })
	if at < 0 {
		return "", lines
	}
	first, rest := lines[at], lines[at+1:]
	_, isItem := first.item()
	switch {
	case first.kind == code, isItem, first.field() != nil, logLine.MatchString(first.text):
		return "", lines
	case first.level > 0:
		return oneLine(first.heading), rest
	case len(sentences(oneLine(first.text))) > 1, len(rest) > 0 && continues(rest[0]):
		return "", lines
	}
	return oneLine(first.text), rest
}

// continues reports a line that goes on with the sentence above it.
func continues(l *line) bool {
	words := strings.TrimSpace(l.text)
	return l.kind == prose && l.field() == nil && words != "" && 'a' <= words[0] && words[0] <= 'z'
}
