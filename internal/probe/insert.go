package probe

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/syntax"
)

// This file says where a call can stand. No line moves for it, so that failures name the
// lines that people see. The exception is a Python block that begins with a class or a decorator.

// Insertion is text to add at a byte offset.
type Insertion struct {
	At   int
	Text string
}

// Insert returns a source with some insertions. Those at one offset keep their order.
func Insert(source []byte, insertions []Insertion) (planted []byte) {
	slices.SortStableFunc(insertions, func(a, b Insertion) int { return cmp.Compare(a.At, b.At) })
	size := len(source)
	for _, each := range insertions {
		size += len(each.Text)
	}
	planted = make([]byte, 0, size)
	from := 0
	for _, each := range insertions {
		planted = append(planted, source[from:each.At]...)
		planted = append(planted, each.Text...)
		from = each.At
	}
	return append(planted, source[from:]...)
}

// enter makes a call the first thing that a body or a statement does.
func enter(language syntax.Language, source []byte, body *syntax.Node, call string) []Insertion {
	for outer := body; outer != nil; outer = outer.Parent {
		if outer.Is("mod_item") {
			call = "super::" + call
		}
	}
	switch {
	case language == syntax.Python && body.IsStep():
		return precede(source, body, call)
	case language == syntax.Python:
		return openBlock(source, body, call)
	case body.IsStep():
		return []Insertion{{body.Start, call + ";"}}
	case !body.Is("BlockStmt", "statement_block", "block"):
		return []Insertion{{body.Start, "(" + call + ", "}, {body.End, ")"}}
	}
	if last, _ := preamble(body); last != nil {
		return []Insertion{{last.End, ";" + call + ";"}}
	}
	return []Insertion{{body.Start + len("{"), call + ";"}}
}

// openBlock makes a call, whose result is false, the first of a Python block or module.
func openBlock(source []byte, block *syntax.Node, call string) []Insertion {
	last, rest := preamble(block)
	if last != nil {
		return []Insertion{{last.End, "; " + call}}
	}
	at := slices.IndexFunc(rest, runsCode)
	switch {
	case at >= 0:
		return precede(source, rest[at], call)
	case block.Is("module"):
		return []Insertion{{len(source), "\n" + call + "\n"}}
	}
	return precede(source, rest[0], call)
}

// runsCode reports any Python statement but the definition of a function that calls nothing in its signature.
func runsCode(statement *syntax.Node) bool {
	if !statement.Is("function_definition") {
		return true
	}
	for n := range statement.All() {
		if n.Is("call") && n.Start < statement.Child("body").Start {
			return true
		}
	}
	return false
}

// precede puts such a call before a Python statement.
func precede(source []byte, next *syntax.Node, call string) []Insertion {
	if next.Is("try_statement") {
		return openBlock(source, next.Child("body"), call)
	}
	if first := firstEvaluated(next); first != nil {
		return []Insertion{{first.Start, "(" + call + " or ("}, {first.End, "))"}}
	}
	if next.Is("decorated_definition", "match_statement") || next.Child("block") != nil {
		before := string(source[:next.Start])
		indent := strings.TrimPrefix(before[strings.LastIndexByte(before, '\n')+1:], "\ufeff")
		return []Insertion{{next.Start, call + "\n" + indent}}
	}
	return []Insertion{{next.Start, call + "; "}}
}

// firstEvaluated returns the expression with which a Python statement that has a block begins, or nil.
func firstEvaluated(statement *syntax.Node) *syntax.Node {
	switch {
	case statement.Is("if_statement", "while_statement"):
		return statement.Child("condition")
	case statement.Is("for_statement"):
		return statement.Child("right")
	case !statement.Is("with_statement"):
		return nil
	}
	value := statement.Child("with_clause").Child("with_item").Child("value")
	if value.Is("as_pattern") {
		return value.Children[0]
	}
	if value.Is("parenthesized_expression", "tuple") { // It may be a list of items.
		return nil
	}
	return value
}

// preamble returns the last of the statements that must stay first in a block, and those after it.
func preamble(block *syntax.Node) (last *syntax.Node, rest []*syntax.Node) {
	for _, statement := range block.Children {
		switch {
		case !statement.Named, statement.Is("comment"):
		case len(rest) == 0 && (statement.IsBareString() || statement.Is("future_import_statement")):
			last = statement
		default:
			rest = append(rest, statement)
		}
	}
	return last, rest
}
