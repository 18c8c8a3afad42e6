package locked

import (
	"pear/internal/syntax/shape"
)

// names is a set of identifiers.
type names map[string]bool

func (s names) add(list ...string) {
	for _, name := range list {
		s[name] = true
	}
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
		if shape.Binds(node) {
			list = append(list, shape.Variables(node)...)
		} else if node.Is(shape.Function, shape.Class) {
			list = append(list, shape.Declares(node)...)
		}
	}
	return list
}

// mentions reports whether a name occurs in some code, in any role.
func mentions(n *shape.Node, name string) bool {
	return n.Find(func(node *shape.Node) bool { return node.Is(shape.Name, shape.Property) && node.Text == name }, shape.Import) != nil
}
