package plan

import (
	"regexp"
	"slices"
	"strings"
)

var (
	commandsHeading = regexp.MustCompile(`(?i)^[^\pL]*validation\s+commands?[^\pL]*$`)
	onlySpans       = regexp.MustCompile("^(`[^`]+`(,|and|then|\\s)*)+$")
)

// script, in a fence's info string, makes the whole block one command.
const script = "script"

// takeCommands reads the validation commands, and hides them from the other readers.
func takeCommands(lines []*line) (commands []string) {
	for at, l := range lines {
		if l.level == 0 || !commandsHeading.MatchString(l.heading) {
			continue
		}
		// In ralphex's plans the tasks follow at a deeper level, so any heading ends the list.
		section := lines[at+1:]
		if end := slices.IndexFunc(section, func(l *line) bool { return l.level > 0 }); end >= 0 {
			section = section[:end]
		}
		for _, part := range section {
			commands = append(commands, commandsAt(part, lines)...)
		}
		hide(lines[at : at+1+len(section)])
	}
	return slices.DeleteFunc(commands, func(command string) bool { return command == "" })
}

func commandsAt(l *line, lines []*line) []string {
	item, isItem := l.item()
	switch {
	case l.fence != nil && l == l.fence.first && l.kind == code:
		block := lines[l.number : l.fence.last.number-1]
		if slices.Contains(strings.Fields(l.fence.info), script) {
			return []string{join(block, false)}
		}
		return shellLines(join(block, false))
	case l.kind == code && l.fence == nil:
		return shellLines(l.text)
	case !isItem && l.kind == prose && onlySpans.MatchString(strings.TrimSpace(l.text)):
		return codeSpans(l.text)
	case onlySpans.MatchString(item):
		return codeSpans(item)
	case codeSpans(item) != nil:
		return codeSpans(item)[:1] // The rest explains it.
	case isItem && !denies(item):
		return []string{item}
	}
	return nil
}

func shellLines(block string) (commands []string) {
	for command := range strings.SplitSeq(strings.ReplaceAll(block, "\\\n", ""), "\n") {
		if command = strings.TrimSpace(plainSpaces(command)); !strings.HasPrefix(command, "#") {
			commands = append(commands, strings.TrimPrefix(command, "$ "))
		}
	}
	return commands
}

// codeSpans returns what stands between matching runs of backticks.
func codeSpans(s string) (spans []string) {
	runs := backticks.FindAllStringIndex(s, -1)
	for len(runs) > 1 {
		open := runs[0]
		runs = runs[1:]
		if at := slices.IndexFunc(runs, func(run []int) bool { return run[1]-run[0] == open[1]-open[0] }); at >= 0 {
			spans, runs = append(spans, strings.TrimSpace(s[open[1]:runs[at][0]])), runs[at+1:]
		}
	}
	return spans
}

var backticks = regexp.MustCompile("`+")
