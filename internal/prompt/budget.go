package prompt

import (
	"fmt"
	"strings"

	"pear/internal/text"
)

// bytesPerToken is a cautious estimate for prose mixed with code.
const bytesPerToken = 3

// Room returns how many bytes a number of tokens holds.
func Room(tokens int) int { return tokens * bytesPerToken }

// Rank says what gives way when a prompt is over budget.
type Rank int

// The ranks, from the last to give way to the first. Old conversation goes before all of them.
const (
	Essential  Rank = iota // never cut: the design, the task, a person's guidance
	Important              // types, the current unit, failing tests
	Background             // the rest of the plan, the map of the code
)

// Section is a titled piece of context. One with no body is left out.
type Section struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Rank  Rank   `json:"rank,omitempty"`
}

// List writes items as a Markdown list, for a section's body.
func List(items []string) string {
	var b strings.Builder
	for _, item := range items {
		b.WriteString("- " + strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  ") + "\n")
	}
	return b.String()
}

// Addendum returns a section of notes that are known only once the rest of a prompt is written. Without notes it is empty.
func Addendum(title string, notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	return "\n## " + title + "\n\n" + List(notes)
}

// fit hands out room rank by rank, and keeps the sections in their order.
func fit(p Prompt, room int) string {
	bodies := make([]string, len(p.Sections))
	for rank := Essential; rank <= Background; rank++ {
		for i, section := range p.Sections {
			if section.Rank != rank {
				continue
			}
			if bodies[i] = strings.TrimSpace(section.Body); rank != Essential {
				bodies[i] = strings.TrimSpace(text.Clip(bodies[i], max(room, 0)))
			}
			room -= len(bodies[i])
		}
	}
	var b strings.Builder
	for i, section := range p.Sections {
		if bodies[i] != "" {
			fmt.Fprintf(&b, "## %s\n\n%s\n\n", section.Title, nest(bodies[i]))
		}
	}
	return strings.TrimSpace(b.String()+conversation(p.Conversation, room)) + "\n"
}

// nest moves the headings of a Markdown body below its section's own, so that a
// plan's parts cannot be taken for the prompt's. Other text stays as it is.
func nest(body string) string {
	lines := strings.Split(body, "\n")
	var headings []int
	var fence string
	top, markdown := 3, false
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		level := len(line) - len(strings.TrimLeft(line, "#"))
		switch {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(trimmed, "```"), strings.HasPrefix(trimmed, "~~~"):
			fence = strings.TrimSuffix(trimmed, strings.TrimLeft(trimmed, trimmed[:1]))
		case level > 0 && strings.HasPrefix(line[level:], " "):
			headings, top = append(headings, i), min(top, level)
			markdown = markdown || level == 2 // A lone # also starts comments, and lines of a compiler's.
		}
	}
	if !markdown {
		return body
	}
	for _, i := range headings {
		lines[i] = strings.Repeat("#", 3-top) + lines[i]
	}
	return strings.Join(lines, "\n")
}

func conversation(turns []string, room int) string {
	if len(turns) == 0 {
		return ""
	}
	first := len(turns)
	for first > 0 && len(turns[first-1]) <= room {
		first--
		room -= len(turns[first])
	}
	note := ""
	if first > 0 {
		note = fmt.Sprintf("[%s (%d bytes) left out for lack of room.]\n\n", text.Count(first, "earlier exchange"), len(strings.Join(turns[:first], "")))
	}
	return "## Conversation so far\n\n" + note + strings.Join(turns[first:], "\n\n")
}
