package plan

import (
	"cmp"
	"regexp"
	"strings"

	"pear/internal/text"
)

// GSD's plans look like XML, but hold code that no XML parser takes.
var (
	gsdTask = regexp.MustCompile(`(?ms)(?:^|\r)[ \t]*<task(\s[^>]*)?>(.*?)</task>`)
	gsdDone = regexp.MustCompile(`\sstatus="([^"]*)"`)
)

func isGSD(f file) bool {
	return regexp.MustCompile(`(?m)(^|\r)<tasks>`).MatchString(f.text) && gsdTask.MatchString(f.text)
}

// readGSD reads a plan's <task> elements. They have no state, so a tick adds status="done".
func readGSD(f file) (*reading, error) {
	objective := element(f.text, "objective")
	title, _, _ := strings.Cut(text.Newlines(objective), "\n")
	found := &reading{Plan: Plan{Title: oneLine(title), Context: paragraphs(objective, element(f.text, "context"))}}
	for _, at := range gsdTask.FindAllStringSubmatchIndex(f.text, -1) {
		body, tagEnd := f.text[at[4]:at[5]], at[4]-len(">")
		e := &entry{line: f.lineOf(at[0]), tick: []edit{{tagEnd, tagEnd, ` status="done"`}}}
		if status := gsdDone.FindStringSubmatchIndex(f.text[at[0]:tagEnd]); status != nil {
			e.tick = []edit{{at[0] + status[2], at[0] + status[3], "done"}}
			e.untick = []edit{{at[0] + status[0], at[0] + status[1], ""}}
			e.Done = strings.HasPrefix(f.text[at[0]+status[2]:], "done") || strings.HasPrefix(f.text[at[0]+status[2]:], "complete")
		}
		e.Title, e.Text = oneLine(element(body, "name")), join(splitLines(body), false)
		if e.Untestable = strings.Contains(f.text[at[0]:tagEnd], `"checkpoint:`); e.Untestable {
			e.Title = "For a person: " + oneLine(cmp.Or(element(body, "decision"), element(body, "what-built"), e.Title))
		} else if match := taskHeading.FindStringSubmatch(e.Title); match != nil {
			e.ID, e.Title = match[1], e.Title[len(match[0]):]
		}
		e.Criteria = items(cmp.Or(element(body, "acceptance_criteria"), element(body, "done")))
		if n := len(found.entries); n > 0 {
			e.after = found.entries[n-1 : n]
		}
		found.entries = append(found.entries, e)
	}
	return found, nil
}

func element(source, name string) string {
	_, rest, _ := strings.Cut(source, "<"+name+">")
	contents, _, _ := strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(contents)
}

// items returns the items of a list, or else the whole text as one.
func items(source string) (list []string) {
	for _, l := range splitLines(source) {
		if item, ok := l.item(); ok {
			list = append(list, oneLine(item))
		}
	}
	if list == nil && source != "" {
		return []string{oneLine(source)}
	}
	return list
}
