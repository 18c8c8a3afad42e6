// Package probe finds out which functions or statements a test run reaches. It adds a call
// at the start of each, in a copy of the source, and that call writes to a log.
//
// A probed file needs no library, flag or setting, so its probes work under any
// version of a runner, and in programs that the tests build and start.
package probe

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"pear/internal/syntax"
)

// Loaded is the number of the probe that fires when a probed file is loaded, which shows that probes work.
const Loaded = 0

// Each helper logs a probe's number and the test that is running. After mostCalls it logs the
// number without a test, and from then on costs next to nothing. Rust's needs no such limit.
//
//go:embed helpers
var helpers embed.FS

const mostCalls = "2000"

// Planter adds probes to source files.
type Planter struct {
	Secret string // a lower-case word that no source holds
	Log    string // an absolute path
}

// Plant returns a file's source with the insertions for some places.
func (p Planter) Plant(name string, source []byte, places map[int]*syntax.Node) []byte {
	return Insert(source, p.Insertions(name, source, places))
}

// Insertions puts a probe at the start of some statements and bodies of functions, by the probe's number.
func (p Planter) Insertions(name string, source []byte, places map[int]*syntax.Node) (insertions []Insertion) {
	mark, size := fmt.Sprintf("_%s%.3x", p.Secret, sha256.Sum256([]byte(name))), Loaded+1
	var root *syntax.Node
	language := syntax.LanguageOf(name)
	if language == syntax.Python { // Tests of what a module holds pass over such names.
		mark = "_" + mark + "__"
	}
	for _, number := range slices.Sorted(maps.Keys(places)) {
		insertions = append(insertions, enter(language, source, places[number], fmt.Sprintf("%s(%d)", mark, number))...)
		size = max(size, number+1)
		for root = places[number]; root.Parent != nil; {
			root = root.Parent
		}
	}
	helper := func(file string) string {
		return fill(file, "MARK", mark, "LOG", strconv.Quote(p.Log), "SIZE", strconv.Itoa(size), "MOST", mostCalls)
	}
	switch language {
	case syntax.Go:
		imports, code, _ := strings.Cut(helper("probe.go.txt"), "\n")
		return append(insertions, Insertion{syntax.Parse(name, source).Root.Child("Name").End, imports}, Insertion{len(source), code})
	case syntax.Rust:
		return append(insertions, Insertion{len(source), helper("probe.rs")})
	case syntax.Python:
		define := "exec(" + strconv.Quote(helper("probe.py")) + ")"
		if root == nil {
			return append(insertions, Insertion{len(source), "\n" + define + "\n"})
		}
		return append(openBlock(source, root, define), insertions...)
	}
	return append(insertions, Insertion{len(source), scriptHelper(helper("probe.js"))})
}

// fill returns a helper with its words in capitals replaced.
func fill(file string, pairs ...string) string {
	code, _ := helpers.ReadFile("helpers/" + file) // It is embedded.
	return strings.NewReplacer(pairs...).Replace(string(code))
}

// scriptHelper puts JavaScript on one line, which one comment then hides from a type checker.
func scriptHelper(code string) string {
	return "\n// @ts-ignore\n;" + strings.ReplaceAll(code, "\n", " ") + "\n"
}

// Read returns the places from which each probe in a log fired. A place is the
// name of a test in Go, Python and Rust, and a test file's absolute path in JavaScript.
// Any other place, the empty one included, could be any test.
func Read(log string) map[int][]string {
	places := map[int][]string{}
	for line := range strings.Lines(log) {
		digits, place, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if number, err := strconv.Atoi(digits); err == nil {
			places[number] = append(places[number], place)
		}
	}
	return places
}
