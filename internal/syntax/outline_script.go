package syntax

import (
	"cmp"
	"slices"
	"strings"
)

var (
	scriptLiterals  = []string{"arrow_function", "function_expression", "generator_function"}
	scriptFunctions = append([]string{"function_declaration", "generator_function_declaration", "method_definition"}, scriptLiterals...)
	scriptClasses   = []string{"class_declaration", "abstract_class_declaration", "class"}
)

func outlineScript(o *Outline, root *Node) {
	for n := range root.All() {
		if d := scriptDeclaration(n); d.Sort != 0 && d.Name != "" {
			d.Local = n.within(scriptFunctions...) != nil
			o.declare(d)
		}
	}
	o.scriptModule(root)
}

// scriptDeclaration returns what n declares, which is the zero Declaration for most nodes.
func scriptDeclaration(n *Node) Declaration {
	if !n.Named {
		return Declaration{}
	}
	switch name := unquoted(cmp.Or(n.Child("name"), n.Child("property"), n.Child("key"))); n.Kind {
	case "function_declaration", "generator_function_declaration", "function_signature":
		return scriptFunction(name, "", n)
	case "method_definition", "method_signature", "abstract_method_signature":
		d := scriptFunction(name, scriptOwner(n), n)
		if n.Child("get") != nil || n.Child("set") != nil {
			d.Sort = Value
		}
		if n.Parent.Is("object_type", "interface_body") {
			d.Signature = "" // The type's own has it.
		}
		return d
	case "class_declaration", "abstract_class_declaration", "class":
		return Declaration{Sort: Type, Name: scriptName(n), Signature: spell(n, n.Child("body")), Bases: scriptBases(n.Child("class_heritage"))}
	case "interface_declaration", "type_alias_declaration", "enum_declaration":
		return Declaration{Sort: Type, Name: name, Signature: spell(n), Bases: scriptBases(n.Child("extends_type_clause"))}
	case "property_signature":
		d := Declaration{Sort: Value, Name: name, Owner: scriptOwner(n)}
		if function := n.Child("type").Child("function_type"); function != nil && d.Owner != "" {
			d.Sort, d.Parameters = Function, scriptFunction(name, "", function).Parameters
		}
		return d
	case "variable_declarator":
		if n.Child("name").Is("identifier") {
			return scriptBinding(name, "", spell(n.Parent.Children[0])+" "+spell(n, n.Child("="), n.Child("value")), n.Child("value"))
		}
	case "public_field_definition", "field_definition":
		return scriptBinding(name, scriptOwner(n), spell(n, n.Child("="), n.Child("value")), n.Child("value"))
	case "pair":
		if d := scriptBinding(name, scriptOwner(n), name, n.Child("value")); d.Sort == Function {
			return d
		}
	case "required_parameter", "optional_parameter":
		if n.Child("accessibility_modifier") != nil || n.Child("readonly") != nil {
			return Declaration{Sort: Value, Name: n.Child("pattern").Source(), Owner: scriptName(n.within(scriptClasses...))}
		}
	case "assignment_expression":
		return scriptAssignment(n)
	case "export_statement":
		if value := n.Child("value"); value.Is(scriptLiterals...) {
			return scriptFunction("default", "", value)
		}
	}
	return Declaration{}
}

// scriptBinding declares a name with a value, which may be a function, perhaps
// in parentheses, with a type assertion, or in one of React's wrappers.
func scriptBinding(name, owner, head string, value *Node) Declaration {
	for value != nil && !value.Is(scriptLiterals...) {
		wrapper := strings.TrimPrefix(value.Child("function").Source(), "React.")
		switch {
		case value.Is("parenthesized_expression", "as_expression", "satisfies_expression"):
			value = value.firstPart()
		case slices.Contains([]string{"memo", "forwardRef", "useCallback"}, wrapper):
			value = value.Child("arguments").firstPart()
		case value.Is("class"):
			return Declaration{}
		default:
			value = nil
		}
	}
	if value == nil {
		return Declaration{Sort: Value, Name: name, Owner: owner, Signature: head}
	}
	d := scriptFunction(name, owner, value)
	d.Signature = head + " = " + d.Signature
	return d
}

// scriptAssignment reads this.a = … in a constructor, exports.a = … and A.prototype.a = ….
func scriptAssignment(n *Node) Declaration {
	target, value := n.Child("left"), n.Child("right")
	object, name := target.Child("object").Source(), target.Child("property").Source()
	if class, ok := strings.CutSuffix(object, ".prototype"); ok {
		return scriptBinding(name, class, name, value)
	}
	switch {
	case object == "this" && n.within("method_definition").Child("name").Source() == "constructor":
		return scriptBinding(name, scriptName(n.within(scriptClasses...)), "", value)
	case object == "exports" || object == "module.exports":
		return scriptBinding(name, "", "exports."+name, value)
	case target.Source() == "module.exports" && value.Is(scriptLiterals...):
		return scriptFunction(cmp.Or(value.Child("name").Source(), "default"), "", value)
	}
	return Declaration{}
}

func scriptFunction(name, owner string, n *Node) Declaration {
	d := Declaration{Sort: Function, Name: name, Owner: owner, Async: n.Child("async") != nil, Signature: spell(n, n.Child("body"), n.Child("=>"))}
	if lone := n.Child("parameter"); lone != nil {
		d.Parameters = []string{lone.Text}
	}
	for _, parameter := range n.Child("parameters").parts() {
		if name := scriptPattern(parameter); name == "this" {
			d.Receiver = name
		} else {
			d.Parameters = append(d.Parameters, name)
		}
	}
	return d
}

// scriptPattern names a parameter, without its type, default or dots.
func scriptPattern(n *Node) string {
	switch {
	case n.Is("rest_pattern"):
		return scriptPattern(n.firstPart())
	case n.Is("required_parameter", "optional_parameter", "assignment_pattern", "object_assignment_pattern", "pair_pattern"):
		return scriptPattern(cmp.Or(n.Child("pattern"), n.Child("left"), n.Child("key")))
	case n.Is("object_pattern", "array_pattern"):
		var names []string
		for _, part := range n.parts() {
			names = append(names, scriptPattern(part))
		}
		return n.Text[:1] + strings.Join(names, ",") + n.Text[len(n.Text)-1:]
	}
	return n.Source()
}

// scriptOwner names the class, interface or object that a member stands in.
func scriptOwner(member *Node) string {
	holder := member.Parent
	if !holder.Is("object") {
		holder = holder.Parent
	}
	return cmp.Or(scriptName(holder), "(anonymous)")
}

// scriptName returns the name that a node is given, or else its own.
func scriptName(n *Node) string {
	if n == nil || n.Parent == nil {
		return ""
	}
	own := n.Child("name").Source()
	if n.Parent.Is("export_statement") {
		return cmp.Or(own, "default")
	}
	if n.Field == "value" || n.Field == "right" {
		return cmp.Or(n.Parent.Child("name").Source(), own, n.Parent.Child("left").Child("property").Source())
	}
	return own
}

func scriptBases(heritage *Node) (bases []string) {
	for _, part := range heritage.parts() {
		if part.Is("extends_clause", "implements_clause") {
			bases = append(bases, scriptBases(part)...)
		} else if !part.Is("type_arguments") {
			bases = append(bases, bareType(part.Text))
		}
	}
	return bases
}
