package plan

import (
	"regexp"
	"slices"
	"strings"
)

var taskHeading = regexp.MustCompile(`^(?:\[[^\]]?\]|\d+\.\s|[^\pL\d])*(?i:task|iteration)\s*[#-]?\s*((?:[A-Z]{1,4}-?)?\d+(?:\.\d+)*[a-z]?)\b[*_\s]*[-:.)–—：]*(?:\*\*\s)?\s*`)

// takeSections reads the tasks that are sections under "Task N" or "Iteration N".
func takeSections(lines []*line, native bool, newline string) []*entry {
	var entries []*entry
	for at, l := range lines {
		if l.level == 0 {
			continue
		}
		match := taskHeading.FindStringSubmatch(l.heading)
		if match == nil {
			continue
		}
		body := lines[at+1 : sectionEnd(lines, at)]
		inner := slices.IndexFunc(body, isTaskHeading)
		if inner >= 0 {
			body = body[:inner]
		}
		e := sectionEntry(lines[at:at+1+len(body)], match, native)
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

// sectionEntry reads a section whose heading gave this match of taskHeading.
func sectionEntry(section []*line, match []string, native bool) *entry {
	heading, body := section[0], section[1:]
	e := &entry{line: heading.number}
	e.ID = match[1]
	if title, labelled := strings.CutPrefix(heading.heading, "Task "+e.ID+":"); native && labelled {
		e.Title = oneLine(title)
	} else {
		e.Title = afterLabel(match[0], heading.heading[len(match[0]):])
		e.needs = inlineReferences(e.Title, e.line)
	}
	boxes := boxesOf(section)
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
