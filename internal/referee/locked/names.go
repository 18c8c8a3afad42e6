package locked

import (
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

// names is a set of identifiers.
type names map[string]bool

func (s names) add(list ...string) {
	for _, name := range list {
		s[name] = true
	}
}

// declares lists the names that a statement brings into its scope.
func declares(n *shape.Node) []string {
	var list []string
	for node := range n.All(shape.Function, shape.Class, shape.Import) {
		switch {
		case node.Is(shape.Import):
			list = append(list, node.At(0).Text)
		case node.Is(shape.Function, shape.Class) && node.Child("Recv") == nil:
			list = append(list, node.Child(shape.Title).Path())
		case binds(node) && (node.Parent == n && n.Is(shape.Declare) || outlives(node, n)):
			list = append(list, variables(node)...)
		}
	}
	return slices.DeleteFunc(list, func(name string) bool { return name == "" || name == "_" || name == "*" })
}

// binds reports a pattern that introduces variables.
func binds(n *shape.Node) bool {
	return n.Field == shape.Target && n.Parent.Is(shape.Declare, shape.Loop) || n.Form == "as_pattern_target"
}

// outlives reports a pattern whose variables last beyond the statement that it
// is part of, as nearly all do in Python.
func outlives(pattern, statement *shape.Node) bool {
	switch pattern.Parent.Form {
	case "assignment", "named_expression", "for_statement", "as_pattern":
		return true
	}
	return pattern.Parent.Parent == statement && (statement.Form == "GenDecl" || strings.HasSuffix(statement.Form, "_declaration"))
}

// variables lists the plain names in a pattern.
func variables(pattern *shape.Node) []string {
	var list []string
	for node := range pattern.All(shape.Member, shape.Index) {
		if node.Is(shape.Name) {
			list = append(list, node.Text)
		}
	}
	return list
}

// uses returns the names that some code needs from outside its functions.
func uses(nodes ...*shape.Node) names {
	free := names{}
	for node := range shape.Group(nodes...).All(shape.Function) {
		if node.Is(shape.Name) {
			free.add(node.Text)
		} else if node.Is(shape.Function) {
			inner, local := uses(node.Children...), locals(node)
			for name := range inner {
				free[name] = free[name] || !local[name]
			}
		}
	}
	return free
}

// locals returns the names that a function declares for itself.
func locals(function *shape.Node) names {
	local := names{}
	for node := range function.Child(shape.Parameters).All() {
		if node.Is(shape.Name) && node.Field != "Type" && !node.Parent.Is(shape.Member) {
			local.add(node.Text)
		}
	}
	local.add(boundIn(function.Child(shape.Body), shape.Function)...)
	return local
}

// boundIn lists the variables and functions that are declared anywhere in some code.
func boundIn(n *shape.Node, closed ...shape.Kind) []string {
	var list []string
	for node := range n.All(closed...) {
		if binds(node) {
			list = append(list, variables(node)...)
		} else if node.Is(shape.Function, shape.Class) {
			list = append(list, declares(node)...)
		}
	}
	return list
}

// mentions reports whether a name occurs in some code, in any role.
func mentions(n *shape.Node, name string) bool {
	return n.Find(func(node *shape.Node) bool { return node.Is(shape.Name, shape.Property) && node.Text == name }, shape.Import) != nil
}
