package shape

import (
	"slices"
	"strings"
)

// Declares lists the names that a statement brings into its scope.
func Declares(n *Node) []string {
	var list []string
	for node := range n.All(Function, Class, Import) {
		switch {
		case node.Is(Import):
			list = append(list, node.At(0).Text)
		case node.Is(Function, Class) && node.Child("Recv") == nil:
			list = append(list, node.Child(Title).Path())
		case Binds(node) && (node.Parent == n && n.Is(Declare) || outlives(node, n)):
			list = append(list, Variables(node)...)
		}
	}
	return slices.DeleteFunc(list, func(name string) bool { return name == "" || name == "_" || name == "*" })
}

// Binds reports a pattern that introduces variables.
func Binds(n *Node) bool {
	return n.Field == Target && n.Parent.Is(Declare, Loop) || n.Form == "as_pattern_target"
}

// outlives reports a pattern whose variables last beyond the statement that it
// is part of, as nearly all do in Python.
func outlives(pattern, statement *Node) bool {
	switch pattern.Parent.Form {
	case "assignment", "named_expression", "for_statement", "as_pattern":
		return true
	}
	return pattern.Parent.Parent == statement && (statement.Form == "GenDecl" || strings.HasSuffix(statement.Form, "_declaration"))
}

// Variables lists the plain names in a pattern.
func Variables(pattern *Node) []string {
	var list []string
	for node := range pattern.All(Member, Index) {
		if node.Is(Name) {
			list = append(list, node.Text)
		}
	}
	return list
}
