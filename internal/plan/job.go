package plan

import (
	"strings"

	"pear/internal/text"
)

// longestTitle is what fits on the first line of a commit's message.
const longestTitle = 72

// Job makes one task of a request. Its Unlock and Untestable lines count only if the user wrote it.
func Job(request string, own bool) Task {
	lines := splitLines(strings.TrimSpace(request))
	first := oneLine(strings.TrimLeft(lines[0].text, "# "))
	e := &entry{Task: Task{ID: "1", Title: text.Shorten(first, longestTitle), Text: join(lines[1:], false), DependsOn: []string{}}}
	for _, f := range fieldsOf(lines[1:]) {
		if own {
			e.takePermission(f)
		}
		if f.name == "acceptance" {
			e.Criteria = append(e.Criteria, f.values()...)
		}
	}
	if e.Title != first {
		e.Text = paragraphs(first, e.Text)
	}
	if e.Criteria == nil && e.Title != first {
		e.Criteria = []string{text.Line(first, 1000)}
	}
	return e.Task
}
