// Package faults finds the faults that can be planted in code, and says which a test is likeliest to catch.
package faults

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"pear/internal/syntax"
)

// Patch replaces the bytes of a file between two offsets.
type Patch struct {
	Path  string `json:"path"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

// Apply returns a file with those of some patches that are for it.
func Apply(patches []Patch, name string, source []byte) ([]byte, error) {
	var patched []byte
	done := 0
	for _, patch := range slices.SortedFunc(slices.Values(patches), func(a, b Patch) int { return cmp.Compare(a.Start, b.Start) }) {
		if patch.Path != name {
			continue
		}
		if patch.Start < done || patch.End > len(source) {
			return nil, fmt.Errorf("a planted fault does not fit %s", name)
		}
		patched, done = slices.Concat(patched, source[done:patch.Start], []byte(patch.Text)), patch.End
	}
	return append(patched, source[done:]...), nil
}

// Fault is a small error that good tests notice.
type Fault struct {
	Patch Patch `json:"patch"`
	// InOriginal is the same in the file as it is with the base's tests, which differs if it holds tests.
	InOriginal  Patch  `json:"in_original,omitzero"`
	Line        int    `json:"line"`
	Description string `json:"description"`
	Crash       bool   `json:"crash,omitempty"`       // see syntax.Mutant
	Probe       int    `json:"probe,omitempty"`       // of the statement that it lies in; 0 if none
	Declaration int    `json:"declaration,omitempty"` // is equal for the faults of one function
}

// Of returns a mutant of a file as a fault.
func Of(name string, m syntax.Mutant) Fault {
	return Fault{Patch: patchOf(name, m), Line: m.Line, Description: m.Description, Crash: m.Crash}
}

func patchOf(name string, m syntax.Mutant) Patch {
	start, end, text := m.Replacement()
	return Patch{Path: name, Start: start, End: end, Text: text}
}

func (f Fault) String() string { return fmt.Sprintf("%s:%d: %s", f.Patch.Path, f.Line, f.Description) }

// Subject returns what a file is about: "cart" for cart.go and test_cart.py alike.
func Subject(file string) string {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(file)), ".")
	return strings.Trim(strings.TrimSuffix(strings.TrimPrefix(name, "test"), "test"), "_-")
}
