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
			e.tick = []edit{addStatus(lines[at:], newline)}
		}
		for _, part := range lines[at : at+1+len(body)] {
			part.taken = true
		}
		entries = append(entries, e)
	}
	return entries
}

// addStatus returns the edit that puts a status beneath the heading lines[0],
// and leaves the lines after it meaning what they did.
func addStatus(lines []*line, newline string) edit {
	at := 0
	if !atxHeading.MatchString(lines[0].text) {
		at = 1 // the underline
	}
	if opens := strings.LastIndex(lines[0].text, "<!--"); opens > strings.LastIndex(lines[0].text, "-->") && len(lines) > at+1 && lines[at+1].kind == hidden {
		at = max(at, slices.IndexFunc(lines, func(l *line) bool { return l != lines[0] && strings.Contains(l.text, "-->") }))
	}
	last, status := lines[at], newline+"- Status: done"
	if wouldJoinAnItem(lines[at+1:]) {
		status += newline + "<!-- -->" // Markdown's way to end a list
	}
	return last.replace(len(last.text), len(last.text), status)
}

// wouldJoinAnItem reports whether a list item put above some lines would take
// in one that is indented, or a heading that is underlined.
func wouldJoinAnItem(lines []*line) bool {
	for at, l := range lines {
		switch {
		case l.blank():
		case l.indent > 1:
			return true
		case at > 0 && lines[at-1].blank(), listMarker.MatchString(l.text), atxHeading.MatchString(l.text):
			return false
		case l.level > 0:
			return true
		}
	}
	return false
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
