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
	// Around lists the declarations that it lies in, the innermost first.
	Around []*Node
	// Step is the innermost statement that it lies in, or else the body of its function. It is nil outside functions, and in Java.
	Step *Node
	// Slight marks a result that is nearly right, which only an exact test notices.
	Slight bool
	// Crash marks a function that fails as soon as it is called, which any test that calls it notices.
	Crash bool

	start, end int
	text       string
}

// Replacement returns the offsets of the code that the fault replaces, and what takes its place.
func (m Mutant) Replacement() (start, end int, with string) { return m.start, m.end, m.text }

// Mutants lists the faults that could be made in some lines of a file, in the order
// of the source. Each leaves the code well formed, though it may no longer type-check.
func Mutants(name string, src []byte, lines func(int) bool) []Mutant {
	mutants, _ := Parse(name, src).Mutants(src)
	return slices.DeleteFunc(mutants, func(mutant Mutant) bool { return mutant.Slight || mutant.Crash || !lines(mutant.Line) })
}

// Mutants lists every fault that could be made in the file, the slight ones and the crashes too.
// It also lists the file's declarations, those with no fault too, each as Mutant.Around does.
func (f *File) Mutants(src []byte) (mutants []Mutant, declarations [][]*Node) {
	if f == nil {
		return nil, nil
	}
	m := mutator{faults: f.Language.definition().faults, src: string(src)}
	m.visit(f.Root)
	slices.SortStableFunc(m.mutants, func(a, b Mutant) int { return cmp.Compare(a.start, b.start) })
	at, line := 0, 1
	for i, mutant := range m.mutants {
		at, line = mutant.start, line+strings.Count(m.src[at:mutant.start], "\n")
		m.mutants[i].Line = line
	}
	return m.mutants, m.declarations
}

// Name returns what a declaration is called.
func (n *Node) Name() string {
	if n.Is("ValueSpec", "assignment") {
		return cmp.Or(n.Child("Names"), n.Child("left")).Source()
	}
	return cmp.Or(functionName(n), n.Child("type").Source())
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

// faults says how a language spells them. VALUE stands for the code that one is made in.
type faults struct {
	not     string // the opposite of a condition
	removed string // a statement that does nothing in the place of another
	nothing string // a result that any function may return; empty if there is none
	thrown  string // a statement that throws an error which no test expects; empty if there is none
	crash   string // a function's body that fails at once
	typed   bool   // functions declare their results, and texts cannot be subtracted
	slight  []slightFault
	strange []string // results that are nothing like the right one, or that throw an error which no test expects
}

func spelled(fault string, n *Node) string { return strings.Replace(fault, "VALUE", n.Text, 1) }

type mutator struct {
	faults
	src     string
	mutants []Mutant
	around  []*Node
	step    *Node

	declarations [][]*Node
}

func (m *mutator) visit(n *Node) {
	if isBeyondTests(n) {
		return
	}
	if isDeclaration(n) && n.Name() != "" && (len(m.around) == 0 || !n.Is("ValueSpec", "assignment", "variable_declarator")) {
		defer func(outer []*Node) { m.around = outer }(m.around)
		m.around = append([]*Node{n}, m.around...)
		m.declarations = append(m.declarations, m.around)
	}
	defer func(outer *Node) { m.step = outer }(m.step)
	if body := bodyOf(n); body != nil {
		m.step = body
	} else if m.step != nil && n.IsStep() {
		m.step = n
	}
	if body := cmp.Or(n.Child("Body"), n.Child("body")); body != nil && cmp.Or(m.around...) == n && !n.Is("class_definition", "class_declaration", "impl_item") {
		m.add(body.Start, body.End, spelled(m.crash, body), "made "+n.Name()+" crash")
		m.mutants[len(m.mutants)-1].Crash = true
	}
	m.plantSlight(n)
	switch {
	case n.Is("BinaryExpr", "binary_expression", "binary_operator", "boolean_operator", "comparison_operator",
		"AssignStmt", "IncDecStmt", "augmented_assignment", "augmented_assignment_expression", "update_expression",
		"compound_assignment_expr", "assignment_expression"):
		m.operators(n)
	case n.Is("true", "false"), n.Is("Ident") && (n.Text == "true" || n.Text == "false"):
		m.replace(n.Start, n.End, opposites[n.Text])
	case n.Is("BasicLit", "number", "integer", "integer_literal", "decimal_integer_literal"):
		if value, err := strconv.ParseInt(n.Text, 10, 32); err == nil && (value == 0 || n.Text[0] != '0') {
			m.replace(n.Start, n.End, strconv.FormatInt(value+1, 10))
		}
	case n.Is("UnaryExpr", "unary_expression") && n.Text[0] == '!', n.Is("not_operator"):
		m.replace(n.Start, n.End, n.Children[len(n.Children)-1].Text)
	case n.Is("ExprStmt", "expression_statement") && n.Parent.Is("BlockStmt", "statement_block", "block") && isCall(n.Children[0]):
		m.add(n.Start, n.End, spelled(m.removed, n), "removed "+brief(n.Text))
	case n.Is("return_statement") && m.nothing != "" && len(n.Children) > 1 && n.Children[1].Named:
		m.result(n.Children[1])
	}
	if (n.Field == "Cond" || n.Field == "condition") && n.Parent.Is("IfStmt", "if_statement", "if_expression", "elif_clause", "ternary_expression") && !n.Is("let_condition", "let_chain") {
		m.negate(n)
	}
	marks := "" // Rust's attributes stand before what they mark.
	for _, child := range n.Children {
		if child.Is("attribute_item") {
			marks += child.Text
			continue
		} else if !strings.Contains(marks, "test") {
			m.visit(child)
		}
		if !strings.HasSuffix(child.Kind, "comment") {
			marks = ""
		}
	}
}

func isDeclaration(n *Node) bool {
	return n.Named && (n.Is(scriptFunctions...) || n.Is("FuncDecl", "ValueSpec", "function_definition", "class_definition", "assignment", "class_declaration", "variable_declarator",
		"function_item", "impl_item", "const_item", "static_item", "method_declaration", "constructor_declaration"))
}

// isBeyondTests reports code in which a fault would show no gap in the tests:
// types, imports, logging, and what the grammar could not read.
func isBeyondTests(n *Node) bool {
	if isCall(n) {
		first, _, _ := strings.Cut(n.Text, ".")
		return slices.Contains([]string{"log", "slog", "logger", "logging", "console"}, first)
	}
	return n.Is("ERROR", "type", "type_annotation", "type_alias_declaration", "interface_declaration", "type_arguments", "literal_type", "ArrayType", "ImportSpec",
		"import_statement", "annotation", "array_type") ||
		n.Is("ExprStmt", "expression_statement") && isBeyondTests(n.Children[0]) ||
		n.Is("if_statement") && strings.Contains(n.Child("condition").Source(), "__name__") ||
		n.Is("if_statement") && strings.Contains(n.Child("condition").Source(), "import.meta.vitest")
}

func isCall(n *Node) bool {
	return n.Is("CallExpr", "call_expression", "call", "await_expression", "await", "method_invocation")
}

func (m *mutator) operators(n *Node) {
	for i, child := range n.Children {
		opposite, ok := opposites[child.Kind]
		if child.Named || !ok || m.typed && child.Kind == "+" && strings.ContainsAny(n.Text, "\"`") {
			continue
		}
		if child.Is("in") && n.Is("binary_expression") { // JavaScript has no "not in".
			m.replace(n.Start, n.End, spelled(m.not, n))
			continue
		}
		start, end := child.Start, child.End
		if n.Is("BinaryExpr", "AssignStmt", "IncDecStmt") { // go/ast says which operator it is, and it lies after the operand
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
	if !isEquality && !inner.Is("true", "false", "comment") {
		m.replace(inner.Start, inner.End, spelled(m.not, inner))
	}
}

// result loses what a function returns.
func (m *mutator) result(value *Node) {
	if !value.Is("true", "false", "none", "null", "undefined", "number", "integer", "comment") {
		m.replace(value.Start, value.End, m.nothing)
	}
}

func (m *mutator) replace(start, end int, with string) {
	m.add(start, end, with, fmt.Sprintf("changed %s to %s", brief(m.src[start:end]), brief(with)))
}

func (m *mutator) add(start, end int, with, description string) {
	if end < len(m.src) && strings.ContainsAny(with[len(with)-1:], "+-*/") && strings.ContainsAny(m.src[end:end+1], "+-*/") {
		with += " " // a+-b must not become a--b
	}
	m.mutants = append(m.mutants, Mutant{Description: description, Around: m.around, Step: m.step, start: start, end: end, text: with})
}

func brief(code string) string { return "`" + text.Line(code, 40) + "`" }
