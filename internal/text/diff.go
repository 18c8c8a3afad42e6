package text

import (
	"fmt"
	"slices"
	"strings"
)

// DiffOmission is the line with which ClipDiff ends a file that it has shortened. It counts the added and removed lines that are missing.
const DiffOmission = "[… the rest of this file is left out: +%d −%d …]"

// ClipDiff shortens git's unified diff to about limit bytes. Every file keeps its
// header, and the longest lose their last lines.
func ClipDiff(diff string, limit int) string {
	if len(diff) <= limit {
		return diff
	}
	files := splitDiff(diff)
	sizes := make([]int, len(files))
	for i, file := range files {
		sizes[i] = len(file)
	}
	slices.Sort(sizes)
	share := 0 // what each file may keep, once the short ones have all that they need
	for i, size := range sizes {
		if share = limit / (len(sizes) - i); size > share {
			break
		}
		limit -= size
	}
	var clipped strings.Builder
	for _, file := range files {
		clipped.WriteString(clipFile(file, share))
	}
	return clipped.String()
}

func splitDiff(diff string) (files []string) {
	for {
		end := strings.Index(diff, "\ndiff --git ") + 1
		if end == 0 {
			return append(files, diff)
		}
		files, diff = append(files, diff[:end]), diff[end:]
	}
}

func clipFile(file string, limit int) string {
	header := strings.Index(file, "\n@@")
	if len(file) <= limit || header < 0 {
		return file
	}
	end := max(header, strings.LastIndexByte(file[:limit], '\n'))
	return file[:end+1] + fmt.Sprintf(DiffOmission, strings.Count(file[end:], "\n+"), strings.Count(file[end:], "\n-")) + "\n"
}

// SplitDiff cuts git's unified diff into parts of about limit bytes. A file stays
// in one part unless it is too large for one, and its first line then opens each piece.
func SplitDiff(diff string, limit int) (parts []string) {
	var part strings.Builder
	next := func() {
		parts = append(parts, part.String())
		part.Reset()
	}
	for _, file := range splitDiff(diff) {
		if part.Len() > 0 && part.Len()+len(file) > limit {
			next()
		}
		header, _, _ := strings.Cut(file, "\n")
		for line := range strings.Lines(file) {
			if len(line) > limit/2 {
				line = Clip(line, limit/2) + "\n"
			}
			if part.Len()+len(line) > limit {
				next()
				part.WriteString(header + "\n")
			}
			part.WriteString(line)
		}
	}
	next()
	return parts
}
