package plan

import (
	"regexp"
	"slices"
	"strings"
)

var (
	taskHeading   = regexp.MustCompile(`^(?:\[[^\]]?\]|\d+\.\s|[^\pL\d])*(?i:task|iteration)\s*[#-]?\s*((?:[A-Z]{1,4}-?)?\d+(?:\.\d+)*[a-z]?)\b[*_\s]*[-:.)–—：]*(?:\*\*\s)?\s*`)
	nativeHeading = regexp.MustCompile(`^Task \d+:`)
)

// takeSections reads the tasks that are sections under "Task N" or "Iteration N".
func takeSections(lines []*line, native bool, newline string) []*entry {
	var entries []*entry
	for at, l := range lines {
		if !isTaskHeading(l) {
			continue
		}
		body := lines[at+1 : sectionEnd(lines, at)]
		inner := slices.IndexFunc(body, isTaskHeading)
		if inner >= 0 {
			body = body[:inner]
		}
		e := sectionEntry(l, body, native)
		if !e.Done && e.tick == nil {
			if inner >= 0 {
				continue // It only groups the tasks beneath it.
			}
			last := l
			if !atxHeading.MatchString(l.text) {
				last = lines[at+1] // the underline
			}
			e.tick = []edit{last.replace(len(last.text), len(last.text), newline+"- Status: done")}
		}
		for _, part := range lines[at : at+1+len(body)] {
			part.taken = true
		}
		entries = append(entries, e)
	}
	return entries
}

func isTaskHeading(l *line) bool { return l.level > 0 && taskHeading.MatchString(l.heading) }

func sectionEntry(heading *line, body []*line, native bool) *entry {
	match := taskHeading.FindStringSubmatch(heading.heading)
	e := &entry{line: heading.number}
	e.ID, e.Title = match[1], afterLabel(match[0], heading.heading[len(match[0]):])
	if label := nativeHeading.FindString(heading.heading); native && label != "" {
		e.Title = oneLine(strings.TrimPrefix(heading.heading, label))
	} else {
		e.needs = inlineReferences(e.Title, e.line)
	}
	boxes := boxesOf(append([]*line{heading}, body...))
	e.takeSteps(boxes, "")
	e.Done = len(e.tick) == 0 && slices.ContainsFunc(boxes, func(b *box) bool { return !b.optional })
	fields := fieldsOf(body)
	for _, field := range fields {
		if done, tick, ok := field.status(); ok {
			e.Done, e.tick = done, append(e.tick, tick)
			field.line.kind = hidden
			break
		}
	}
	e.takeBody(body, fields, native)
	return e
}
