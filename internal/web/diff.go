package web

import (
	"fmt"
	"strings"

	"pear/internal/text"
)

// fileDiff is one file of a unified diff.
type fileDiff struct {
	Path           string
	Added, Removed int
	Lines          []diffLine
}

// diffLine is a line with its numbers before and after; 0 is none.
type diffLine struct {
	Kind     string // add, del, same or note
	Old, New int
	Text     string
}

// parseDiff splits git's unified diff by file, and numbers its lines.
func parseDiff(unified string) []*fileDiff {
	var all []*fileDiff
	var before, after int
	inHunk := false
	for line := range strings.Lines(text.ClipDiff(unified, maxDocument)) {
		line = text.Clean(strings.TrimSuffix(line, "\n"))
		names, starts := strings.CutPrefix(line, "diff --git ")
		if starts || all == nil {
			// Both names are there, and alike unless a later line says otherwise.
			all, inHunk = append(all, &fileDiff{Path: diffPath(names[len(names)/2:])}), false
		}
		f := all[len(all)-1]
		if strings.HasPrefix(line, "[… ") {
			var added, removed int
			if _, err := fmt.Sscanf(line, text.DiffOmission, &added, &removed); err != nil { // An older log lacks a diff's middle.
				f = &fileDiff{Path: "(a file whose name was left out)"}
				all = append(all, f)
			}
			f.Added, f.Removed = f.Added+added, f.Removed+removed
		}
		mark, rest := line[:min(1, len(line))], line[min(1, len(line)):]
		switch {
		case starts, !inHunk && (strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "--- ") || line == "+++ /dev/null"):
		case !inHunk && strings.HasPrefix(line, "+++ "):
			f.Path = diffPath(line[len("+++ "):])
		case !inHunk && strings.HasPrefix(line, "rename to "):
			f.Path = strings.Trim(line[len("rename to "):], `"`)
		case mark == "@":
			ranges := append(strings.Fields(line), "", "")
			_, _ = fmt.Sscanf(ranges[1], "-%d", &before) // A header cut short only misnumbers lines.
			_, _ = fmt.Sscanf(ranges[2], "+%d", &after)
			f.Lines, inHunk = append(f.Lines, diffLine{Kind: "note", Text: line}), true
		case inHunk && mark == "+":
			f.Lines = append(f.Lines, diffLine{"add", 0, after, rest})
			f.Added, after = f.Added+1, after+1
		case inHunk && mark == "-":
			f.Lines = append(f.Lines, diffLine{"del", before, 0, rest})
			f.Removed, before = f.Removed+1, before+1
		case inHunk && mark == " ":
			f.Lines = append(f.Lines, diffLine{"same", before, after, rest})
			before, after = before+1, after+1
		case line != "new file mode 100644":
			f.Lines = append(f.Lines, diffLine{Kind: "note", Text: line})
		}
	}
	return all
}

func diffPath(name string) string { return strings.TrimPrefix(strings.Trim(name, " \t\""), "b/") }
