package syntax

import (
	"cmp"
	"crypto/sha256"
	"hash"
	"io"
	"slices"
	"strings"
)

// Callable is a function, method or closure that has a body.
type Callable struct {
	Name        string // empty if it has none
	First, Last int    // its lines
	Body        *Node
	// Code is the same for two functions that differ only in layout, comments and the functions inside them.
	Code [sha256.Size]byte
}

// Functions lists the functions of a Go, JavaScript, TypeScript or Python file,
// outer ones first. It is not ok for another language, or a file that cannot be read whole.
func (f *File) Functions() (functions []Callable, ok bool) {
	if f == nil || f.Broken || !f.Language.Traits().Probed {
		return nil, false
	}
	for n := range f.Root.All() {
		if body := bodyOf(n); body != nil && !onlyDeclares(n, body) {
			function := Callable{Name: functionName(n), First: n.Line, Last: n.Line + strings.Count(n.Text, "\n"), Body: body}
			sum := sha256.New()
			_, _ = io.WriteString(sum, function.Name) // A hash takes everything.
			writeTokens(sum, n)
			sum.Sum(function.Code[:0])
			functions = append(functions, function)
		}
	}
	return functions, true
}

func bodyOf(n *Node) *Node {
	if !n.Named || !n.Is("FuncDecl", "FuncLit", "function_definition", "function_item") && !n.Is(scriptFunctions...) {
		return nil
	} else if strings.Contains(n.Child("function_modifiers").Source(), "const") { // The compiler runs it.
		return nil
	}
	return cmp.Or(n.Child("body"), n.Child("Body"))
}

// IsStep reports a statement in a block or a case, before which another may stand.
func (n *Node) IsStep() bool {
	if n.Parent.Is("CaseClause", "CommClause", "switch_case", "switch_default") {
		return strings.EqualFold(n.Field, "body")
	}
	if !n.Named || !n.Parent.Is("BlockStmt", "statement_block", "block") || n.Is("CaseClause", "CommClause", "case_clause") {
		return false
	}
	at := slices.Index(n.Parent.Children, n)
	return at == 0 || !n.Parent.Children[at-1].Is("attribute_item")
}

// onlyDeclares reports a Python function that is there for its signature, and is never meant to run.
func onlyDeclares(function, body *Node) bool {
	decorates := func(n *Node) bool {
		return n.Is("decorator") && (strings.HasSuffix(n.Text, "overload") || strings.HasSuffix(n.Text, "abstractmethod"))
	}
	return function.Is("function_definition") && (slices.ContainsFunc(function.Parent.Children, decorates) ||
		strings.HasSuffix(body.Text, "...") && strings.Contains(function.within("class_definition").Child("superclasses").Source(), "Protocol"))
}

func functionName(n *Node) string {
	name := cmp.Or(n.Child("name"), n.Child("Name"))
	if name == nil && n.Parent.Is("variable_declarator", "assignment_expression", "pair", "public_field_definition", "field_definition") {
		name = n.Parent.firstPart()
	}
	return name.Source()
}

func writeTokens(sum hash.Hash, n *Node) {
	_, _ = io.WriteString(sum, "("+n.Kind)
	if len(n.Children) == 0 || n.Is("string_content", "template_string") {
		_, _ = io.WriteString(sum, n.Text)
	}
	for _, child := range n.Children {
		if !child.Is("comment", ",", ";") && !child.IsBareString() && bodyOf(child) == nil {
			writeTokens(sum, child)
		}
	}
	_, _ = io.WriteString(sum, ")")
}

// IsBareString reports a statement that is only a string, such as a docstring or "use strict".
func (n *Node) IsBareString() bool {
	return n.Is("expression_statement") && len(n.parts()) == 1 && n.firstPart().Is("string", "concatenated_string")
}
