package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pear/internal/text"
)

// Mutant is a small fault that could be made in a file. Good tests notice it.
type Mutant struct {
	Line        int
	Description string

	start, end int
	text       string
}

// Apply returns a copy of the source that the mutant was found in, with the fault made.
func (m Mutant) Apply(src []byte) []byte {
	return slices.Concat(src[:m.start], []byte(m.text), src[m.end:])
}

// Mutants lists the faults that could be made in some lines of a Go, TypeScript,
// JavaScript or Python file, in the order of the source. Each leaves the code
// well formed, though it may no longer type-check.
func Mutants(name string, src []byte, lines func(int) bool) []Mutant {
	file := Parse(name, src)
	if file == nil || file.Language == Rust || file.Language == Java {
		return nil
	}
	m := mutator{language: file.Language, src: string(src)}
	m.visit(file.Root)
	slices.SortStableFunc(m.mutants, func(a, b Mutant) int { return cmp.Compare(a.start, b.start) })
	return slices.DeleteFunc(m.mutants, func(mutant Mutant) bool { return !lines(mutant.Line) })
}

// opposites holds what each operator and constant becomes. A comparison moves
// its boundary, which is the fault that tests most often miss.
var opposites = map[string]string{
	"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "===": "!==", "!==": "===",
	"+": "-", "-": "+", "*": "/", "/": "*", "//": "*", "%": "*", "<<": ">>", ">>": "<<",
	"+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "++": "--", "--": "++",
	"&&": "||", "||": "&&", "??": "&&", "and": "or", "or": "and", "in": "not in", "not in": "in", "is": "is not", "is not": "is",
	"true": "false", "false": "true", "True": "False", "False": "True",
}

type mutator struct {
	language Language
	src      string
	mutants  []Mutant
}

func (m *mutator) visit(n *Node) {
	if isBeyondTests(n) {
		return
	}
	switch {
	case n.Is("BinaryExpr", "binary_expression", "binary_operator", "boolean_operator", "comparison_operator",
		"AssignStmt", "IncDecStmt", "augmented_assignment", "augmented_assignment_expression", "update_expression"):
		m.operators(n)
	case n.Is("true", "false"), n.Is("Ident") && (n.Text == "true" || n.Text == "false"):
		m.replace(n.Start, n.End, opposites[n.Text])
	case n.Is("BasicLit", "number", "integer"):
		if value, err := strconv.ParseInt(n.Text, 10, 32); err == nil && (value == 0 || n.Text[0] != '0') {
			m.replace(n.Start, n.End, strconv.FormatInt(value+1, 10))
		}
	case n.Is("UnaryExpr", "unary_expression") && n.Text[0] == '!', n.Is("not_operator"):
		m.replace(n.Start, n.End, n.Children[len(n.Children)-1].Text)
	case n.Is("ExprStmt", "expression_statement") && n.Parent.Is("BlockStmt", "statement_block", "block") && isCall(n.Children[0]):
		m.add(n.Start, n.End, m.nothing(n), "removed "+brief(n.Text))
	case n.Is("return_statement") && len(n.Children) > 1 && n.Children[1].Named:
		m.result(n.Children[1])
	}
	if (n.Field == "Cond" || n.Field == "condition") && n.Parent.Is("IfStmt", "if_statement", "elif_clause", "ternary_expression") {
		m.negate(n)
	}
	for _, child := range n.Children {
		m.visit(child)
	}
}

// isBeyondTests reports code in which a fault would show no gap in the tests:
// types, imports, logging, and what the grammar could not read.
func isBeyondTests(n *Node) bool {
	if isCall(n) {
		first, _, _ := strings.Cut(n.Text, ".")
		return slices.Contains([]string{"log", "slog", "logger", "logging", "console"}, first)
	}
	return n.Is("ERROR", "type", "type_annotation", "type_alias_declaration", "interface_declaration", "type_arguments", "literal_type", "ArrayType", "ImportSpec") ||
		n.Is("ExprStmt", "expression_statement") && isBeyondTests(n.Children[0]) ||
		n.Is("if_statement") && strings.Contains(n.Child("condition").Source(), "__name__") ||
		n.Is("if_statement") && strings.Contains(n.Child("condition").Source(), "import.meta.vitest")
}

func isCall(n *Node) bool {
	return n.Is("CallExpr", "call_expression", "call", "await_expression", "await")
}

func (m *mutator) operators(n *Node) {
	for i, child := range n.Children {
		opposite, ok := opposites[child.Kind]
		if child.Named || !ok || m.language == Go && child.Kind == "+" && strings.ContainsAny(n.Text, "\"`") {
			continue
		}
		start, end := child.Start, child.End
		if m.language == Go { // go/ast says which operator it is, and it lies after the operand
			start = n.Children[i-1].End
			start += strings.Index(m.src[start:], child.Kind)
			end = start + len(child.Kind)
		}
		m.replace(start, end, opposite)
	}
}

// negate turns a condition around, unless another mutant does just that.
func (m *mutator) negate(condition *Node) {
	inner := condition
	for inner.Is("parenthesized_expression") {
		inner = inner.Children[1]
	}
	isEquality := slices.ContainsFunc(inner.Children, func(part *Node) bool {
		return part.Is("==", "!=", "===", "!==", "in", "not in", "is", "is not", "!", "not")
	})
	switch {
	case isEquality || inner.Is("true", "false", "comment"):
	case m.language == Python:
		m.replace(inner.Start, inner.End, "not ("+inner.Text+")")
	default:
		m.replace(inner.Start, inner.End, "!("+inner.Text+")")
	}
}

// result loses what a function returns, in the languages that allow it.
func (m *mutator) result(value *Node) {
	switch {
	case value.Is("true", "false", "none", "null", "undefined", "number", "integer", "comment"):
	case m.language == Python:
		m.replace(value.Start, value.End, "None")
	default:
		m.replace(value.Start, value.End, "undefined")
	}
}

// nothing returns a statement that does nothing in the place of another. In Go
// it keeps the call, unmade, so that no variable or import is left unused.
func (m *mutator) nothing(statement *Node) string {
	switch m.language {
	case Python:
		return "pass"
	case Go:
		return "if false { " + statement.Text + " }"
	}
	return ";"
}

func (m *mutator) replace(start, end int, with string) {
	m.add(start, end, with, fmt.Sprintf("changed %s to %s", brief(m.src[start:end]), brief(with)))
}

func (m *mutator) add(start, end int, with, description string) {
	if end < len(m.src) && strings.ContainsAny(with[len(with)-1:], "+-*/") && strings.ContainsAny(m.src[end:end+1], "+-*/") {
		with += " " // a+-b must not become a--b
	}
	line := 1 + strings.Count(m.src[:start], "\n")
	m.mutants = append(m.mutants, Mutant{line, description, start, end, with})
}

func brief(code string) string { return "`" + text.Line(code, 40) + "`" }
