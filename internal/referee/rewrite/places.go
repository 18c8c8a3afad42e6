package rewrite

import (
	"bytes"
	"slices"

	"pear/internal/referee/locked"
	"pear/internal/syntax/shape"
)

// Place is a statement or an expression in a test's code.
type Place struct {
	*shape.Node
	in locked.Piece
}

// Places are in one version of a test.
type Places []Place

// Span is where a place lies in the file from which it runs.
type Span struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Source string `json:"source"`
	Start  int    `json:"start"` // an offset
	Found  bool   `json:"found"` // the file holds the code there, and no other span overlaps it
}

// Files holds the content of the files in one version of the tests, by path.
type Files map[string][]byte

func (p Place) span(files Files) Span {
	source, piece := files[p.in.Path], []byte(p.in.Source)
	at := p.in.End - len(piece)
	if at > len(source) || !bytes.HasPrefix(source[at:], piece) { // The base's tests were put into a source file that has changed.
		at = bytes.Index(source, piece)
	}
	start := at + len(piece) - (p.in.End - p.End) - len(p.Source)
	found := at >= 0 && start >= 0 && bytes.HasPrefix(source[start:], []byte(p.Source))
	return Span{Path: p.in.Path, Line: p.Line, Source: p.Source, Start: start, Found: found}
}

func (p Places) spans(files Files) (spans []Span) {
	for _, place := range p {
		s := place.span(files)
		s.Found = s.Found && !slices.ContainsFunc(spans, s.overlaps)
		spans = append(spans, s)
	}
	return spans
}

func (s Span) overlaps(other Span) bool {
	return s.Path == other.Path && s.Start < other.Start+len(other.Source) && other.Start < s.Start+len(s.Source)
}

func (p Place) is(other Place) bool { return p.Digest() == other.Digest() }

func (p Place) holds(other Place) bool {
	return p.in == other.in && p.Start <= other.Start && other.End <= p.End
}

// checks reports a statement that makes a check, and does not merely hold others that do.
func (p Place) checks() bool {
	return p.Find(locked.IsCheck) != nil && p.Find(func(n *shape.Node) bool { return isBody(n) && n.Find(locked.IsCheck) != nil }) == nil
}

// like returns the places that mean the same as another.
func (p Places) like(other Place) Places {
	return slices.DeleteFunc(slices.Clone(p), func(place Place) bool { return !place.is(other) })
}

// without takes away one place for each of the others that means the same.
func (p Places) without(others Places) Places {
	count := map[shape.Digest]int{}
	for _, other := range others {
		count[other.Digest()]++
	}
	return slices.DeleteFunc(slices.Clone(p), func(place Place) bool {
		count[place.Digest()]--
		return count[place.Digest()] >= 0
	})
}

// leaves counts the words, values and signs in some code.
func leaves(code *shape.Node) map[string]int {
	count := map[string]int{}
	for n := range code.All() {
		if n.Text != "" {
			count[n.Text]++
		}
	}
	return count
}
