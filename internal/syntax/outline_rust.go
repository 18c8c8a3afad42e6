package syntax

import (
	"cmp"
	"strings"
)

func outlineRust(o *Outline, root *Node) {
	for n := range root.All() {
		d := Declaration{Name: n.Child("name").Source()}
		switch n.Kind {
		case "function_item", "function_signature_item":
			d.Sort, d.Signature, d.Async = Function, spell(n, n.Child("body")), n.Child("function_modifiers").Child("async") != nil
			d.Receiver, d.Parameters = rustParameters(n)
		case "struct_item", "enum_item", "union_item", "type_item":
			d.Sort, d.Signature = Type, spell(n)
		case "trait_item":
			d.Sort, d.Signature = Type, spell(n, n.Child("body"))
			for _, bound := range n.Child("bounds").parts() {
				d.Bases = append(d.Bases, bareType(bound.Text))
			}
		case "impl_item":
			d.Sort, d.Name, d.Bases = Implementation, rustName(n), strings.Fields(bareType(n.Child("trait").Source()))
		case "const_item", "static_item":
			d.Sort, d.Signature = Value, spell(n, n.Child("="), n.Child("value"))
		case "field_declaration", "enum_variant", "mod_item":
			d.Sort = Value
		case "extern_crate_declaration":
			o.addImport(d.Name)
		case "use_declaration":
			o.rustUse(n.Child("argument"), "", rustExported(n))
		}
		if d.Sort == 0 {
			continue
		}
		d.Local = n.within("function_item") != nil
		d.Owner = rustName(n.within("impl_item", "trait_item", "struct_item", "enum_item", "union_item", "mod_item"))
		if o.declare(d); rustExported(n) {
			o.Exports = append(o.Exports, d.Name)
		}
	}
}

// rustExported counts pub(crate), with which other files can use an item too.
func rustExported(n *Node) bool {
	visibility := n.Child("visibility_modifier")
	return visibility != nil && visibility.Child("self") == nil && n.Parent.Is("source_file")
}

func rustName(item *Node) string {
	name := bareType(cmp.Or(item.Child("name"), item.Child("type")).Source())
	return name[strings.LastIndex(name, ":")+1:]
}

func rustParameters(function *Node) (receiver string, names []string) {
	for _, parameter := range function.Child("parameters").parts() {
		switch pattern := parameter.Child("pattern"); {
		case parameter.Is("self_parameter") || pattern.Is("self"):
			receiver = "self"
		case pattern != nil:
			names = append(names, strings.NewReplacer("mut ", "", "&", "", " ", "").Replace(spell(pattern)))
		}
	}
	return receiver, names
}

// rustUse flattens a use tree. Each leaf a::b::C is both the name C from a::b
// and the module a::b::C, as only the compiler knows which it is.
func (o *Outline) rustUse(tree *Node, prefix string, exported bool) {
	if tree.Is("scoped_use_list") {
		o.rustUse(tree.Child("list"), prefix+spell(tree.Child("path"))+"::", exported)
		return
	}
	if tree.Is("use_list") {
		for _, branch := range tree.parts() {
			o.rustUse(branch, prefix, exported)
		}
		return
	}
	alias := tree.Child("alias")
	if alias != nil {
		tree = tree.Child("path")
	}
	name := strings.TrimPrefix(strings.TrimSuffix(prefix+spell(tree), "::self"), "::")
	o.addImport(name)
	if at := strings.LastIndex(name, "::"); at >= 0 {
		o.addImport(name[:at], name[at+2:])
		name = name[at+2:]
	}
	if exported && name != "*" {
		o.Exports = append(o.Exports, cmp.Or(alias.Source(), name))
	}
}
