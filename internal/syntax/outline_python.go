package syntax

import (
	"cmp"
	"slices"
	"strings"
)

func outlinePython(o *Outline, root *Node) {
	var all []string // stays nil without __all__
	for n := range root.All() {
		switch n.Kind {
		case "function_definition", "class_definition", "type_alias_statement":
			o.declare(pythonDefinition(n))
		case "assignment", "augmented_assignment":
			if n.Child("left").Source() == "__all__" {
				all = append(append([]string{}, all...), pythonStrings(n.Child("right"))...)
			} else if n.Is("assignment") {
				o.pythonAssignment(n, n.Child("left"))
			}
		case "call":
			if callee := n.Child("function").Source(); callee == "__all__.extend" || callee == "__all__.append" {
				all = append(all, pythonStrings(n)...)
			}
		case "import_statement", "import_from_statement", "future_import_statement":
			o.pythonImport(n)
		}
	}
	o.Exports = all
	for _, d := range o.Declarations {
		if all == nil && d.Owner == "" && !d.Local && !strings.HasPrefix(d.Name, "_") {
			o.Exports = append(o.Exports, d.Name)
		}
	}
}

// pythonScope starts a declaration with the place where n stands.
func pythonScope(n *Node) Declaration {
	d := Declaration{Local: n.within("function_definition") != nil}
	if scope := n.within("function_definition", "class_definition"); scope.Is("class_definition") {
		d.Owner = scope.Child("name").Source()
	}
	return d
}

func pythonDefinition(n *Node) Declaration {
	d := pythonScope(n)
	d.Sort, d.Name = Type, bareType(cmp.Or(n.Child("name"), n.firstPart()).Source())
	d.Signature = strings.TrimSuffix(spell(n, n.Child("body")), ":")
	for _, base := range n.Child("superclasses").parts() {
		if !base.Is("keyword_argument") {
			d.Bases = append(d.Bases, bareType(base.Text))
		}
	}
	if !n.Is("function_definition") {
		return d
	}
	d.Sort, d.Async, d.Parameters = Function, n.Child("async") != nil, pythonParameters(n)
	decorated := func(name string) bool {
		return n.Parent.Is("decorated_definition") &&
			slices.ContainsFunc(n.Parent.Children, func(c *Node) bool { return c.Is("decorator") && strings.HasSuffix(c.firstPart().Source(), name) })
	}
	if d.Owner != "" && len(d.Parameters) > 0 && !decorated("staticmethod") {
		d.Receiver, d.Parameters = d.Parameters[0], d.Parameters[1:]
	}
	if decorated("property") {
		d.Sort = Value
	}
	return d
}

func pythonParameters(function *Node) (names []string) {
	for _, parameter := range function.Child("parameters").parts() {
		for n := range parameter.All() {
			if n.Is("identifier") {
				names = append(names, n.Text)
				break
			}
		}
	}
	return names
}

func (o *Outline) pythonAssignment(n, target *Node) {
	d := pythonScope(n)
	d.Sort, d.Name = Value, target.Source()
	switch {
	case target.Is("pattern_list", "tuple_pattern", "list_pattern"):
		for _, part := range target.parts() {
			o.pythonAssignment(n, part)
		}
	case target.Is("attribute") && n.within("function_definition") != nil:
		method := pythonDefinition(n.within("function_definition"))
		if method.Receiver == target.Child("object").Source() && slices.Contains([]string{"__init__", "__post_init__"}, method.Name) {
			o.declare(Declaration{Sort: Value, Name: target.Child("attribute").Source(), Owner: method.Owner, Local: method.Local})
		}
	case target.Is("identifier") && (!d.Local || d.Owner != ""):
		if d.Signature = d.Name; n.Child("type") != nil {
			d.Signature += ": " + spell(n.Child("type"))
		}
		if value := n.Child("right"); value.Is("lambda") {
			d.Sort, d.Parameters = Function, pythonParameters(value)
		}
		o.declare(d)
	}
}

func (o *Outline) pythonImport(n *Node) {
	from := n.Child("module_name").Source()
	if n.Is("future_import_statement") {
		from = "__future__"
	}
	for _, part := range n.parts() {
		switch name := cmp.Or(part.Child("name"), part).Text; {
		case part.Field == "module_name":
		case from == "":
			o.addImport(name)
		default:
			o.addImport(from, name)
		}
	}
}

func pythonStrings(under *Node) (values []string) {
	for n := range under.All() {
		if n.Is("string_content") {
			values = append(values, n.Text)
		}
	}
	return values
}
