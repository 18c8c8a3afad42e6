// Package probe finds out which functions or statements a test run reaches. It adds a call
// at the start of each, in a copy of the source, and that call writes to a log.
//
// A probed file needs no library, flag or setting, so its probes work under any
// version of a runner, and in programs that the tests build and start.
package probe

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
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

// insertion is text to add at a byte offset.
type insertion struct {
	at   int
	text string
}

// Plant returns a file's source with a probe at the start of some statements and bodies of
// functions, by the probe's number. No line moves, except below a probed Python statement that has a block.
func (p Planter) Plant(name string, source []byte, places map[int]*syntax.Node) []byte {
	mark, size := fmt.Sprintf("_%s%.3x", p.Secret, sha256.Sum256([]byte(name))), Loaded+1
	var insertions []insertion
	var root *syntax.Node
	language := syntax.LanguageOf(name)
	if language == syntax.Python { // Tests of what a module holds pass over such names.
		mark = "_" + mark + "__"
	}
	for number, place := range places {
		insertions, size = append(insertions, enter(language, source, place, fmt.Sprintf("%s(%d)", mark, number))...), max(size, number+1)
		for root = place; root.Parent != nil; {
			root = root.Parent
		}
	}
	helper := func(file string) string {
		code, _ := helpers.ReadFile("helpers/" + file) // It is embedded.
		return strings.NewReplacer("MARK", mark, "LOG", strconv.Quote(p.Log), "SIZE", strconv.Itoa(size), "MOST", mostCalls).Replace(string(code))
	}
	switch language {
	case syntax.Go:
		imports, code, _ := strings.Cut(helper("probe.go.txt"), "\n")
		insertions = append(insertions, insertion{syntax.Parse(name, source).Root.Child("Name").End, imports}, insertion{len(source), code})
	case syntax.Rust:
		insertions = append(insertions, insertion{len(source), helper("probe.rs")})
	case syntax.Python:
		define := "exec(" + strconv.Quote(helper("probe.py")) + ")"
		if root == nil {
			insertions = append(insertions, insertion{len(source), "\n" + define + "\n"})
		} else {
			insertions = append(insertions, openBlock(source, root, define))
		}
	default: // One comment hides one line from a type checker.
		insertions = append(insertions, insertion{len(source), "\n// @ts-ignore\n;" + strings.ReplaceAll(helper("probe.js"), "\n", " ") + "\n"})
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	var planted []byte
	from := 0
	for _, each := range insertions {
		planted, from = append(append(planted, source[from:each.at]...), each.text...), each.at
	}
	return append(planted, source[from:]...)
}

// enter makes a call the first thing that a body or a statement does.
func enter(language syntax.Language, source []byte, body *syntax.Node, call string) []insertion {
	for outer := body; outer != nil; outer = outer.Parent {
		if outer.Is("mod_item") {
			call = "super::" + call
		}
	}
	switch {
	case language == syntax.Python && body.IsStep():
		return []insertion{precede(source, body, call)}
	case language == syntax.Python:
		return []insertion{openBlock(source, body, call)}
	case body.IsStep():
		return []insertion{{body.Start, call + ";"}}
	case !body.Is("BlockStmt", "statement_block", "block"):
		return []insertion{{body.Start, "(" + call + ", "}, {body.End, ")"}}
	}
	if last, _ := preamble(body); last != nil {
		return []insertion{{last.End, ";" + call + ";"}}
	}
	return []insertion{{body.Start + len("{"), call + ";"}}
}

// openBlock makes a statement the first of a Python block or module.
func openBlock(source []byte, block *syntax.Node, statement string) insertion {
	last, next := preamble(block)
	if last != nil {
		return insertion{last.End, "; " + statement}
	}
	return precede(source, cmp.Or(next, block), statement)
}

// precede puts one Python statement before another.
func precede(source []byte, next *syntax.Node, statement string) insertion {
	if next.Is("decorated_definition", "match_statement") || next.Child("block") != nil {
		before := string(source[:next.Start])
		return insertion{next.Start, statement + "\n" + strings.TrimPrefix(before[strings.LastIndexByte(before, '\n')+1:], "\ufeff")}
	}
	return insertion{next.Start, statement + "; "}
}

// preamble returns the last of the statements that must stay first in a block, and the one after those.
func preamble(block *syntax.Node) (last, next *syntax.Node) {
	for _, statement := range block.Children {
		if statement.IsBareString() || statement.Is("future_import_statement") {
			last = statement
		} else if statement.Named && !statement.Is("comment") {
			return last, statement
		}
	}
	return last, nil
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
