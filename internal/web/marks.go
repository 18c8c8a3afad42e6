package web

import (
	"regexp"
	"slices"
	"strconv"

	"pear/internal/report"
	"pear/internal/store"
)

// marks are all that is shown in place in a run's diff.
type marks struct {
	remarks
	untested []untested
}

// untested is a function that no test runs.
type untested struct {
	path        string
	first, last int
}

// unreached reads an entry of the report's list of such functions, which older runs have too.
var unreached = regexp.MustCompile(`^(.+?): (no test runs .* \(lines? (\d+)(?: to (\d+))?\).*)$`)

func marksOf(h runHead) marks {
	m := marks{remarks: remarks{Notes: slices.Clone(h.Report.LookAt), Comments: h.Comments}}
	for _, place := range h.Report.Unreached {
		match := unreached.FindStringSubmatch(place)
		if match == nil {
			continue
		}
		first, _ := strconv.Atoi(match[3]) // They are digits, and the last may be missing.
		last, _ := strconv.Atoi(match[4])
		m.untested = append(m.untested, untested{match[1], first, max(first, last)})
		if !slices.ContainsFunc(m.Notes, func(note report.Item) bool { return note.Path == match[1] && note.Line == first }) {
			m.Notes = append(m.Notes, report.Item{Kind: "untested code", Path: match[1], Line: first, Text: match[2]})
		}
	}
	return m
}

// concern reports whether any mark is in a file.
func (m marks) concern(f *fileDiff) bool {
	return m.on(f).Remarks() > 0
}

// on returns the remarks about one file.
func (m marks) on(f *fileDiff) remarks {
	return m.where(func(path string) bool { return slices.Contains(f.paths(), path) })
}

// apartFrom returns the remarks about none of some files.
func (m marks) apartFrom(files []*fileDiff) remarks {
	shown := map[string]bool{}
	for _, f := range files {
		for _, path := range f.paths() {
			shown[path] = true
		}
	}
	return m.where(func(path string) bool { return !shown[path] })
}

func (r remarks) where(wanted func(path string) bool) remarks {
	return remarks{
		Notes:    slices.DeleteFunc(slices.Clone(r.Notes), func(item report.Item) bool { return !wanted(item.Path) }),
		Comments: slices.DeleteFunc(slices.Clone(r.Comments), func(c store.Comment) bool { return !wanted(c.Path) }),
	}
}

// placeIn puts a file's marks at their lines, or at its top if it does not show the line.
func (m marks) placeIn(f *fileDiff) {
	own := m.on(f)
	for _, note := range own.Notes {
		at := f.remarksAt(note.Line, note.InBase)
		at.Notes = append(at.Notes, note)
	}
	for _, comment := range own.Comments {
		at := f.remarksAt(comment.Line, comment.InBase)
		at.Comments = append(at.Comments, comment)
	}
	for _, u := range m.untested {
		if u.path != f.Path {
			continue
		}
		for i, line := range f.Lines {
			if u.first <= line.New && line.New <= u.last {
				f.Lines[i].Untested = true
			}
		}
	}
}

func (f *fileDiff) remarksAt(number int, inBase bool) *remarks {
	if line := f.line(number, inBase); line != nil {
		return &line.remarks
	}
	return &f.remarks
}

// line finds a line by its number after the change, or before it.
func (f *fileDiff) line(number int, inBase bool) *diffLine {
	if number <= 0 {
		return nil
	}
	for i, line := range f.Lines {
		if inBase && line.Old == number || !inBase && line.New == number {
			return &f.Lines[i]
		}
	}
	return nil
}
