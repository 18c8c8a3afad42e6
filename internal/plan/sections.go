package plan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A task's heading opens with one of these words and a number. Steps are tasks only in a plan that has no others.
var (
	taskHeading = numberedHeading(`task|iteration|tarea|tarefa|tâche|aufgabe|attività|compito|taak|zadanie|úkol|görev|tugas|задача|завдання|任务|任務|タスク|작업|태스크`)
	stepHeading = numberedHeading(`step|paso|passo|étape|schritt|stap|krok|шаг|步骤|步驟|ステップ|단계`)
	// doneMark is how a heading says that its task is done.
	doneMark = regexp.MustCompile(`\s*[-–—]?\s*[✅✔✓☑]\x{FE0F}?(\s*[*(\[]*(DONE|COMPLETED?|Done|Completed?)[*)\]]*\s*$)?|\s*\**[(\[](?i:done|completed?)[)\]]\**|\s+[-–—]\s+\**(DONE|COMPLETED?)\**\s*$`)
)

func numberedHeading(words string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:\[[^\]]?\]|\d+\.\s|[^\pL\d])*(?i:` + words + `)\s*[#-]?\s*((?:[A-Z]{1,4}-?)?\d+(?:\.\d+)*[a-z]?)\b[*_\s]*[-:.)–—：]*(?:\*\*\s)?\s*`)
}

// takeSections reads the tasks that are sections under numbered headings.
func takeSections(lines []*line, numbered *regexp.Regexp, native bool, newline string) []*entry {
	var entries []*entry
	for at, l := range lines {
		if l.level == 0 || l.aside {
			continue
		}
		match := numbered.FindStringSubmatch(l.heading)
		if match == nil {
			continue
		}
		body := lines[at+1 : sectionEnd(lines, at)]
		inner := slices.IndexFunc(body, func(l *line) bool { return l.level > 0 && !l.aside && numbered.MatchString(l.heading) })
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

// sectionEntry reads a section whose heading gave this match of numberedHeading.
func sectionEntry(section []*line, match []string, native bool) *entry {
	heading, body := section[0], section[1:]
	e := &entry{line: heading.number}
	e.ID = match[1]
	if title, labelled := strings.CutPrefix(heading.heading, "Task "+e.ID+":"); native && labelled {
		e.Title = oneLine(title)
	} else {
		e.Title = doneMark.ReplaceAllString(afterLabel(match[0], heading.heading[len(match[0]):]), "")
		e.Title = strings.TrimLeft(e.Title, ": ")
		e.needs = inlineReferences(e.Title, e.line)
	}
	boxes := boxesOf(section)
	e.takeSteps(boxes, "")
	e.Done = len(e.tick) == 0 && slices.ContainsFunc(boxes, func(b *box) bool { return !b.optional })
	fields := fieldsOf(body)
	for _, field := range fields {
		if done, tick, ok := field.status(); ok {
			e.Done, e.tick = done, append(e.tick, tick)
			e.untick = append(e.untick, reopening(tick))
			field.line.kind = hidden
			break
		}
	}
	if mark := doneMark.FindString(heading.heading); mark != "" && !native { // A bare tick over open boxes is only an ornament.
		e.Done = e.Done || len(e.tick) == 0 || strings.ContainsFunc(mark, unicode.IsLetter)
	}
	e.takeBody(body, fields, native)
	return e
}
