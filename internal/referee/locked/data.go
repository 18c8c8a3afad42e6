package locked

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"pear/internal/project"
	"pear/internal/syntax/shape"
	"pear/internal/text"
)

// expectation matches data that is one expected result, in which a new line is not a new case.
var expectation = lazy(`(?i)golden|expect|want|snap|\.(out|stdout|stderr)$`)

// compareData lets test data gain rows. An expected result may gain them only
// when the tests grew too.
func (c *comparison) compareData(f *file, grown bool) {
	f.undo, f.redo = &f.Old, &f.New
	if !f.Old.Exists() {
		return
	} else if !f.New.Exists() {
		if !c.wasMoved(f) {
			f.note(Gone, 0, "the test data was removed")
		}
		return
	}
	old, now := c.base.text(f.Path), c.head.text(f.Path)
	open := grown || !expectation.matches(f.Path)
	switch {
	case !encodedAlike(c.base.bytes(f.Path), c.head.bytes(f.Path)):
		f.note(Differs, 0, "the test data was changed, in bytes that its text does not show")
	case old == now:
		f.undo, f.redo = nil, nil
	case isBinary(old) || isBinary(now):
		f.note(Differs, 0, "the test data was changed")
	case c.tooLarge(f):
		f.compareLines(old, now, open)
	case strings.HasPrefix(path.Ext(f.Path), ".snap") && strings.Contains(old, "exports[`"):
		for _, d := range embed(shape.Of("snapshot.js", old), shape.Of("snapshot.js", now)) {
			f.note(d.reading(len(now) >= len(old)), cmp.Or(d.now, d.old).Line, d.describe())
		}
	case path.Ext(f.Path) == ".json" && isJSON(old) && isJSON(now):
		for _, d := range embedJSON(shape.JSON(old), shape.JSON(now), open) {
			f.note(dataReading(d.now == nil, old, now), cmp.Or(d.now, d.old).Line, "the test data was changed: "+d.String())
		}
	default:
		f.compareLines(old, now, open)
	}
}

// encodedAlike reports whether the texts of two files show every difference between
// them. A test may be about its data's encoding, and binary data may start like UTF-16.
func encodedAlike(old, now []byte) bool {
	return bytes.Equal(text.Rewrite(old, text.Verbatim(now)), now) && bytes.Equal(text.Rewrite(now, text.Verbatim(old)), old)
}

// isJSON demands UTF-8, since a JSON decoder reads all other bytes as one character.
func isJSON(src string) bool { return utf8.ValidString(src) && json.Valid([]byte(src)) }

// dataReading takes data that lost a row, and is shorter for it, to check less.
func dataReading(lost bool, old, now string) Reading {
	if lost && len(now) < len(old) {
		return Reduced
	}
	return Differs
}

// wasMoved reports data that is now, unchanged, in another folder of the tests.
func (c *comparison) wasMoved(f *file) bool {
	return slices.ContainsFunc(c.files, func(other *file) bool {
		sameName := path.Base(other.Path) == path.Base(f.Path) || slices.ContainsFunc(c.codes, func(code *code) bool { return !code.New.Exists() })
		return other.New.Blob == f.Old.Blob && !other.Old.Exists() && project.IsTest(other.Path) && sameName
	})
}

func (f *file) compareLines(old, now string, open bool) {
	was, is := strings.Split(strings.TrimSuffix(old, "\n"), "\n"), strings.Split(strings.TrimSuffix(now, "\n"), "\n")
	at := 0
	for i, line := range was {
		skip := slices.Index(is[at:], line)
		switch {
		case skip < 0 && at < len(is) && !slices.Contains(was, is[at]):
			f.note(Differs, at+1, "the test data was changed: "+became(line, is[at]))
			return
		case skip < 0:
			lost := !slices.Equal(strings.Fields(old), strings.Fields(now)) // A blank line is no row.
			f.note(dataReading(lost, old, now), i+1, "the test data was changed: "+excerpt(line)+" was removed")
			return
		case skip > 0 && !open:
			f.note(Differs, at+1, "the expected result was changed: "+excerpt(is[at])+" was added")
			return
		}
		at += skip + 1
	}
	if at < len(is) && !open {
		f.note(Differs, at+1, "the expected result was changed: "+excerpt(is[at])+" was added")
	}
}

// embedJSON lets the outermost object and the outermost arrays of rows grow.
func embedJSON(old, now *shape.Node, open bool) []difference {
	if !old.Is(shape.List) || old.Form != now.Form || !open {
		if old.Is(shape.Pair) && now.Is(shape.Pair) && old.At(0).Text == now.At(0).Text {
			return embedJSON(old.At(1), now.At(1), open && isRows(old.At(1)))
		}
		if sameJSON(old, now) {
			return nil
		}
		return embed(old, now)
	}
	return embedRows(old, now, func(row, candidate *shape.Node) []difference { return embedJSON(row, candidate, row.Is(shape.Pair)) })
}

func isRows(n *shape.Node) bool { return n.Form == "array" && n.At(0).Is(shape.List) }

// sameJSON reports values that differ at most in the order of their keys.
func sameJSON(old, now *shape.Node) bool {
	return canonical(old.Source) != "" && canonical(old.Source) == canonical(now.Source)
}

// canonical spells a JSON value one way, or returns nothing if it is not JSON.
func canonical(src string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(src))
	decoder.UseNumber()
	if !isJSON(src) || decoder.Decode(&value) != nil {
		return ""
	}
	spelled, _ := json.Marshal(value) // It was just decoded.
	return string(spelled)
}
