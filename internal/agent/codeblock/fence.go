package codeblock

import (
	"regexp"
	"strings"
)

// block is a fenced code block. A Markdown parser will not do here: models nest
// fences of the same length, which CommonMark reads as the end of the block.
type block struct {
	caption string // the last line of prose before it
	info    string
	lines   []string
}

type fence struct{ indent, marks, info string }

var fenceLine = regexp.MustCompile("^([ \t]*)(`{3,}|~{3,})([^`]*)$")

func readFence(line string) (fence, bool) {
	match := fenceLine.FindStringSubmatch(line)
	if match == nil {
		return fence{}, false
	}
	return fence{match[1], match[2], strings.TrimSpace(match[3])}, true
}

func blocks(answer string) (found []block) {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(withoutThoughts(answer), "\r\n", "\n"), "\n"), "\n")
	caption := ""
	for i := 0; i < len(lines); i++ {
		open, ok := readFence(lines[i])
		if !ok {
			if line := strings.TrimSpace(lines[i]); line != "" {
				caption = line
			}
			continue
		}
		b := block{caption: caption, info: open.info}
		body := lines[i+1:]
		for _, line := range body[:open.end(body)] {
			b.lines = append(b.lines, strings.TrimPrefix(line, open.indent))
		}
		found, caption = append(found, b), ""
		i += len(b.lines) + 1
	}
	return found
}

// end returns the index of the line that closes the fence.
func (f fence) end(body []string) int {
	language, named := readInfo(f.info)
	markdown := language == "markdown" || language == "md" || strings.HasSuffix(named, ".md")
	depth, lastBare := 0, len(body)
	for i, line := range body {
		inner, ok := readFence(line)
		switch {
		case !ok || !strings.HasPrefix(inner.marks, f.marks) || len(inner.indent) >= len(f.indent)+4:
		case inner.info != "":
			depth++
		case depth > 0:
			depth, lastBare = depth-1, i
		case markdown && introduced(body, i):
			depth, lastBare = 1, i
		default:
			return i
		}
	}
	return lastBare
}

// introduced reports whether a bare fence in Markdown looks like a block's start.
func introduced(lines []string, i int) bool {
	return i > 0 && i+1 < len(lines) && lines[i+1] != "" && (lines[i-1] == "" || strings.HasSuffix(lines[i-1], ":"))
}

// withoutThoughts drops the reasoning that local models print before their answer.
func withoutThoughts(answer string) string {
	if _, rest, found := strings.Cut(answer, "</think>"); found && strings.HasPrefix(strings.TrimSpace(answer), "<think>") {
		return rest
	}
	return answer
}
