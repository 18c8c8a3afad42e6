package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	titlePrefix = regexp.MustCompile(`(?i)^(implementation plan|plan|progress|tasks):\s*`)
	// bookkeeping matches the sections that only restate the tasks or their state.
	bookkeeping = regexp.MustCompile(`(?i)^\W*(status|progress( log| tracking)?|log|task dependency graph|dependencies (&|and) execution order|parallel examples?(:.*)?)\W*$`)
	decoration  = regexp.MustCompile(`<!--.*?(-->|$)|\s#+\s*$`)
	emphasis    = regexp.MustCompile(`(^|\s)\*\*([^*/\s][^*]*)\*\*`)
)

// readMarkdown reads a plan whose tasks are sections or, if it has none, boxes.
func readMarkdown(f file) (*reading, error) {
	lines, native, err := classify(f)
	if err != nil {
		return nil, err
	}
	found := &reading{Plan: Plan{Native: native, Commands: takeCommands(lines)}}
	outline(lines)
	if found.entries = findTasks(lines, native, newlineOf(f.text)); found.entries == nil {
		for _, l := range lines { // The file has nothing else, so its checklist is the plan.
			l.aside = false
		}
		found.entries = findTasks(lines, native, newlineOf(f.text))
	}
	takeOwnSections(found.entries, lines)
	found.Doubts = doubtsAbout(lines)
	orderWaves(found.entries, lines)
	if at := slices.IndexFunc(lines, func(l *line) bool { return l.level == 1 }); at >= 0 {
		title := titlePrefix.ReplaceAllString(lines[at].heading, "")
		if found.Title = oneLine(title); !native {
			found.Title = plain(title)
		}
		lines[at].taken = true
	}
	found.Title = cmp.Or(frontText(lines, "title"), found.Title)
	found.Context = join(context(lines), native)
	place(found.entries, lines, len(found.Context) > contextLimit)
	orderPhases(found.entries)
	return found, nil
}

// context returns the lines that are left, without headings that have nothing left under them.
func context(lines []*line) []*line {
	for at, l := range lines {
		if l.level > 1 && !l.taken && bookkeeping.MatchString(l.heading) {
			hide(lines[at:sectionEnd(lines, at)])
		}
	}
	var kept, headings []*line
	for _, l := range lines {
		switch {
		case l.taken || l.kind == hidden || l.kind == prose && ruler.MatchString(l.text):
		case l.level > 0:
			headings = append(slices.DeleteFunc(headings, func(h *line) bool { return h.level >= l.level }), l)
		case l.blank():
			kept = append(kept, l)
		default:
			for _, heading := range headings {
				kept = append(kept, &line{}, heading, &line{})
			}
			kept, headings = append(kept, l), nil
		}
	}
	return kept
}

// plain returns a title without comments and bold type.
func plain(title string) string {
	if strings.ContainsAny(title, "<#") && !strings.Contains(title, "`") {
		title = decoration.ReplaceAllString(title, "")
	}
	if strings.Contains(title, "**") {
		title = emphasis.ReplaceAllString(title, "$1$2")
	}
	return oneLine(title)
}

// afterLabel returns the title that follows a label such as "**Task 1:". Bold
// type that the label opened closes either at once or at the title's end.
func afterLabel(label, title string) string {
	if strings.Count(label, "**")%2 == 1 {
		title = strings.Replace(title, "**", "", 1)
	}
	return plain(title)
}
