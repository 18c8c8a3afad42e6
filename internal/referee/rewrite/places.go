package rewrite

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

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

// Path is that of the file in which the place runs.
func (p Place) Path() string { return p.in.Path }

// Spell returns a file with each place in it written anew, or nil if it does not hold their code.
// In the way to write them, VALUE stands for the code that was there.
func (p Places) Spell(path string, src []byte, way string) []byte {
	var out []byte
	done := 0
	start := func(place Place) int {
		piece := []byte(place.in.Source)
		at := place.in.End - len(piece)
		if at > len(src) || !bytes.HasPrefix(src[at:], piece) { // The base's tests were put into a source file that has changed.
			at = bytes.Index(src, piece)
		}
		return at + len(piece) - (place.in.End - place.End) - len(place.Source)
	}
	for _, place := range slices.SortedFunc(slices.Values(p), func(a, b Place) int { return cmp.Compare(start(a), start(b)) }) {
		if place.Path() != path {
			continue
		}
		from := start(place)
		if from < done || from > len(src) || !bytes.HasPrefix(src[from:], []byte(place.Source)) {
			return nil
		}
		out, done = slices.Concat(out, src[done:from], []byte(strings.Replace(way, "VALUE", place.Source, 1))), from+len(place.Source)
	}
	return append(out, src[done:]...)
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
