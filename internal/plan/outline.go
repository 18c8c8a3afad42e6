package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pear/internal/text"
)

// asideHeading matches the sections that speak of the tasks, or of work that is not asked for.
var asideHeading = regexp.MustCompile(`(?i)^[^\pL]*((completion|dev|developer|implementation|review|session) notes( list)?|dev agent record|(change|debug) ?log( references)?|` +
	`definition of done( checklist)?|(success|acceptance|completion|exit|done) criteria|(final|completion|verification|validation|review|pre-merge|quality) checklist|` +
	`optional( (tasks?|steps|items|enhancements|follow-?ups?))?|out of scope|future( (work|enhancements|improvements))?|nice to haves?|post-completion)[^\pL]*(\(.*\))?$`)

// outline gives each line the heading above it, and marks the sections that hold no task.
func outline(lines []*line) {
	var above *line
	for _, l := range lines {
		for l.level > 0 && above != nil && above.level >= l.level {
			above = above.above
		}
		l.above, l.aside = above, above != nil && above.aside
		if l.level > 0 {
			l.aside, above = l.aside || l.level > 1 && asideHeading.MatchString(l.heading), l
		}
	}
}

// findTasks tries the ways to lay out tasks, the most explicit first.
func findTasks(lines []*line, native bool, newline string) []*entry {
	if entries := takeSections(lines, taskHeading, native, newline); entries != nil {
		return entries
	}
	outsideSteps := func(l *line) bool {
		for heading := l.above; heading != nil; heading = heading.above {
			if stepHeading.MatchString(heading.heading) {
				return false
			}
		}
		return !l.aside && l.level == 0 && l.box() != nil
	}
	if !slices.ContainsFunc(lines, outsideSteps) {
		if entries := takeSections(lines, stepHeading, native, newline); entries != nil {
			return entries
		}
	}
	return takeBoxes(lines)
}

// takeOwnSections gives a task that is a box the section whose heading repeats it.
func takeOwnSections(entries []*entry, lines []*line) {
	label := func(title string) string {
		if match := stepHeading.FindStringSubmatch(title); match != nil {
			return "step " + match[1]
		}
		return strings.ToLower(title)
	}
	headings := map[string][]int{}
	for at, l := range lines {
		if l.level > 1 && !l.taken {
			headings[label(plain(l.heading))] = append(headings[label(plain(l.heading))], at)
		}
	}
	for _, e := range entries {
		found := headings[label(e.Title)]
		if len(found) != 1 {
			continue
		}
		section := lines[found[0]:sectionEnd(lines, found[0])]
		if slices.ContainsFunc(section, func(l *line) bool { return l.taken && !l.blank() }) {
			continue
		}
		e.Text = paragraphs(e.Text, join(section[1:], false))
		for _, l := range section {
			l.taken = true
		}
	}
}

// place tells each task the headings above it and, if wanted, the prose under the nearest.
func place(entries []*entry, lines []*line, withProse bool) {
	prose := map[*line][]*line{}
	for _, l := range lines {
		if withProse && !l.taken && l.level == 0 {
			prose[l.above] = append(prose[l.above], l)
		}
	}
	joined := map[*line]string{}
	for _, e := range entries {
		nearest := lines[e.line-1].above
		for heading := nearest; heading != nil && heading.level > 1; heading = heading.above {
			if title := plain(heading.heading); !strings.EqualFold(title, "tasks") {
				e.Headings = slices.Insert(e.Headings, 0, title)
			}
		}
		if _, known := joined[nearest]; !known && e.Headings != nil {
			joined[nearest] = text.Clip(join(prose[nearest], false), contextLimit)
		}
		e.Around = joined[nearest]
	}
}

// doubtsAbout names the open boxes that belong to no task.
func doubtsAbout(lines []*line) []string {
	var places []string
	open := 0
	for _, l := range lines {
		if b := l.box(); b != nil && !b.done && !l.taken {
			where := fmt.Sprintf("line %d", l.number)
			if l.above != nil {
				where = `"` + plain(l.above.heading) + `"`
			}
			if open++; !slices.Contains(places, where) {
				places = append(places, where)
			}
		}
	}
	if open == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Open boxes that were not read as tasks: %d, at %s.", open, text.Some(places))}
}
