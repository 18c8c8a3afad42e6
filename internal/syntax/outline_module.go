package syntax

import (
	"cmp"
	"strings"
)

// scriptModule reads the imports, exports and calls of an ES or CommonJS module.
func (o *Outline) scriptModule(root *Node) {
	constants := scriptConstants(root)
	for n := range root.All() {
		switch n.Kind {
		case "import_statement":
			o.scriptImport(n)
		case "export_statement":
			if n.Parent == root || n.Parent.Is("ERROR") {
				o.scriptExport(n)
			}
		case "assignment_expression":
			o.commonExport(n.Child("left"), n.Child("right"))
		case "call_expression":
			first := n.Child("arguments").firstPart()
			if argument := cmp.Or(scriptString(first), constants[first.Source()]); argument != "" {
				o.scriptCall(n, argument)
			}
		}
	}
}

func (o *Outline) scriptImport(statement *Node) {
	var names []string
	for n := range statement.All() {
		switch {
		case n.Is("import_specifier", "export_specifier"):
			names = append(names, unquoted(n.Child("name")))
		case n.Is("identifier") && n.Parent.Is("import_clause", "import_require_clause"):
			names = append(names, "default", n.Text)
		case n.Is("identifier") && n.Parent.Is("namespace_import"):
			names = append(names, "*", n.Text)
		}
	}
	o.addImport(unquoted(cmp.Or(statement.Child("source"), statement.Child("import_require_clause").Child("string"))), names...)
}

func (o *Outline) scriptExport(statement *Node) {
	if statement.Child("source") != nil {
		o.scriptImport(statement)
	}
	declaration := statement.Child("declaration")
	if declaration.Is("ambient_declaration") {
		declaration = declaration.firstPart()
	}
	if statement.Child("default") != nil || statement.Child("=") != nil {
		o.export("default", statement.Child("identifier").Source())
	}
	o.export(declaration.Child("name").Source(), statement.Child("namespace_export").firstPart().Source())
	for _, specifier := range statement.Child("export_clause").parts() {
		o.export(unquoted(cmp.Or(specifier.Child("alias"), specifier.Child("name"))))
	}
	for _, declarator := range declaration.parts() {
		if declarator.Is("variable_declarator") {
			o.exportPattern(declarator.Child("name"))
		}
	}
}

func (o *Outline) exportPattern(n *Node) {
	if n.Is("identifier", "shorthand_property_identifier_pattern") {
		o.export(n.Text)
	}
	for _, part := range n.parts() {
		if part.Field != "right" && part.Field != "key" {
			o.exportPattern(part)
		}
	}
}

func (o *Outline) commonExport(target, value *Node) {
	if object := target.Child("object").Source(); object == "exports" || object == "module.exports" {
		o.export(target.Child("property").Source(), scriptString(target.Child("index")))
	}
	switch {
	case target.Source() != "module.exports":
	case value.Is("object"):
		for _, member := range value.parts() {
			if !member.Is("spread_element") {
				o.export(unquoted(cmp.Or(member.Child("key"), member.Child("name"), member)))
			}
		}
	case value.Is("identifier"):
		o.export("default", value.Text)
	default:
		o.export("default", value.Child("name").Source())
	}
}

func (o *Outline) export(names ...string) {
	for _, name := range names {
		if name != "" {
			o.Exports = append(o.Exports, name)
		}
	}
}

func (o *Outline) scriptCall(call *Node, argument string) {
	callee := call.Child("function")
	if name := callee.Source(); name != "require" && name != "import" {
		if callee.Is("identifier") || callee.Child("object").Is("identifier", "member_expression", "this") {
			o.Calls = append(o.Calls, Call{strings.ReplaceAll(strings.Join(strings.Fields(name), ""), "?.", "."), argument})
		}
		return
	}
	user := call.Parent
	for user.Is("await_expression", "parenthesized_expression") {
		user = user.Parent
	}
	switch bound := user.Child("name"); {
	case user.Is("member_expression"):
		o.addImport(argument, user.Child("property").Source())
	case bound.Is("object_pattern"):
		o.addImport(argument, strings.Split(strings.Trim(scriptPattern(bound), "{}"), ",")...)
	case bound.Is("identifier"):
		o.addImport(argument, "default", bound.Text)
	default:
		o.addImport(argument)
	}
}

// scriptString returns the value of a string literal, or "" for any other node.
func scriptString(n *Node) string {
	if n.Is("as_expression") {
		n = n.firstPart()
	}
	if n.Is("string", "template_string") && n.Child("template_substitution") == nil {
		return unquoted(n)
	}
	return ""
}

// scriptConstants maps NAME and Group.NAME to the strings that the file gives them.
func scriptConstants(root *Node) map[string]string {
	constants := map[string]string{}
	for n := range root.All() {
		if !n.Is("variable_declarator", "pair", "enum_assignment") {
			continue
		}
		name := unquoted(cmp.Or(n.Child("name"), n.Child("key")))
		if !n.Is("variable_declarator") {
			name = n.within("variable_declarator", "enum_declaration").Child("name").Source() + "." + name
		}
		constants[name] = cmp.Or(constants[name], scriptString(n.Child("value")))
	}
	return constants
}
