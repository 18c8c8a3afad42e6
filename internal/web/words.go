package web

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// extent is a part of a line, by byte offsets.
type extent struct{ start, end int }

// word is what changes as a whole: a name or a number, a run of blanks, or one sign.
var word = regexp.MustCompile(`[\pL\pN_]+|\s+|.`)

// changedWords pairs each removed line with the added line that it became, if there is one,
// and returns for every line the parts that the other lacks.
func changedWords(lines []diffLine) [][]extent {
	const lookAhead = 6
	changed := make([][]extent, len(lines))
	next := 0 // the first line that no removed line has taken or passed
	for i, old := range lines {
		if old.Kind != removed {
			continue
		}
		next = max(next, i)
		for next < len(lines) && isRemovedOrAside(lines[next]) {
			next++
		}
		best, mostAlike := -1, 0.4
		var gone, come []extent
		for k := next; k < min(len(lines), next+lookAhead) && lines[k].Kind == added; k++ {
			if from, to, alike := compareWords(old.Text, lines[k].Text); alike > mostAlike {
				best, mostAlike, gone, come = k, alike, from, to
			}
		}
		if best >= 0 {
			changed[i], changed[best], next = gone, come, best+1
		}
	}
	return changed
}

// isRemovedOrAside passes over git's remark that a file has no last line end, which stands between two lines that belong together.
func isRemovedOrAside(line diffLine) bool {
	return line.Kind == removed || line.Kind == gitsNote && strings.HasPrefix(line.Text, `\`)
}

// compareWords returns what each of two lines has alone, and the share of their code that they have in common.
func compareWords(before, after string) (gone, come []extent, alike float64) {
	const longest = 1000
	size := visible(before) + visible(after)
	if size == 0 || max(len(before), len(after)) > longest {
		return nil, nil, 0
	}
	old, now := word.FindAllString(before, -1), word.FindAllString(after, -1)
	different := 0
	for _, d := range lcs.DiffLines(old, now) {
		gone = extend(gone, before, extentOf(old, d.Start, d.End))
		come = extend(come, after, extentOf(now, d.ReplStart, d.ReplEnd))
		different += visible(strings.Join(old[d.Start:d.End], "")) + visible(strings.Join(now[d.ReplStart:d.ReplEnd], ""))
	}
	return gone, come, 1 - float64(different)/float64(size)
}

func visible(code string) int {
	return len(code) - strings.Count(code, " ") - strings.Count(code, "\t")
}

func extentOf(words []string, first, end int) extent {
	start := len(strings.Join(words[:first], ""))
	return extent{start, start + len(strings.Join(words[first:end], ""))}
}

// extend adds a part to a line's list. Two that only blanks keep apart read better as one.
func extend(parts []extent, line string, part extent) []extent {
	if part.start == part.end {
		return parts
	}
	if last := len(parts) - 1; last >= 0 && strings.TrimSpace(line[parts[last].end:part.start]) == "" {
		parts[last].end = part.end
		return parts
	}
	return append(parts, part)
}
