package syntax

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Definition is a piece of a file that lies outside the bodies of its functions, and so runs or counts when the file is loaded.
type Definition struct {
	// Code is the same for two that differ only in layout, comments, docstrings and the bodies of functions. Its names are words in it.
	Code string
	// Name is set where adding the piece does nothing but bind that name.
	Name string
	// Scope is the Code of what lies around it, such as the head of its class.
	Scope string
	// Passive marks an import or a constant. If nothing in its file uses one, it is there for some other reader.
	Passive bool
	// Replaceable marks a Python function that no decorator registers. Only what runs it or names it can tell its signature.
	Replaceable bool
}

// implicit matches the names that a language or its runners call without a word in the source.
var implicit = regexp.MustCompile(`^(__.*|_|init|main|TestMain|default|constructor|then|valueOf|to[A-Z].*|(pytest|setup|teardown)_.*|(setUp|tearDown).*|load_tests)$`)

// Definitions lists the pieces of a Go, JavaScript, TypeScript or Python file, in order.
func (f *File) Definitions() (all []Definition) {
	for _, n := range f.Root.Children {
		all = append(all, definitionsOf(n)...)
	}
	for i, d := range all {
		if implicit.MatchString(d.Name) {
			all[i].Name, all[i].Replaceable = "", false
		}
	}
	return all
}

var directive = regexp.MustCompile(`^//go:|#cgo|#include|@jsx|coding[:=]`)

func definitionsOf(n *Node) []Definition {
	whole := Definition{Code: declared(n)}
	switch {
	case n.Is("comment", "Comment") && directive.MatchString(n.Text):
		whole.Code = n.Text
	case n.Is("comment", "Comment"), !n.Named, n.IsBareString() && n.Parent.Is("module", "block"):
		return nil
	case n.Is("FuncDecl"):
		name := functionName(n)
		if n.Child("Recv") == nil || unicode.IsLower([]rune(name)[0]) { // Another package's interface may ask for an exported method.
			whole.Name = name
		}
	case n.Is("function_definition", "method_definition", "function_declaration", "generator_function_declaration"):
		whole.Name, whole.Replaceable = functionName(n), n.Is("function_definition")
	case n.Is("decorated_definition") && isOnlyWrapped(n):
		whole.Name, whole.Replaceable = functionName(n.Child("definition")), true
	case n.Is("interface_declaration", "type_alias_declaration"):
		whole.Name = n.Child("name").Source()
	case n.Is("class_definition", "class_declaration"):
		return classDefinitions(n)
	case n.Is("GenDecl"):
		return goDefinitions(n)
	case n.Is("import_statement", "import_from_statement"), n.Is("export_statement") && n.Child("export_clause") != nil:
		return listed(n, importedName, true)
	case n.Is("export_statement") && n.Child("declaration") != nil && n.Child("default") == nil && n.Child("decorator") == nil:
		return within("export", definitionsOf(n.Child("declaration")))
	case n.Is("lexical_declaration", "expression_statement") && len(n.parts()) == 1:
		return assigned(n, n.firstPart())
	}
	return []Definition{whole}
}

// wrapper matches the decorators of Python's own that do nothing but wrap a function. Any other may register it somewhere.
var wrapper = regexp.MustCompile(`^@(functools\.|contextlib\.)?(property|staticmethod|classmethod|cache|cached_property|lru_cache|(async)?contextmanager)(\(|\s|$)`)

func isOnlyWrapped(decorated *Node) bool {
	mayRegister := func(n *Node) bool { return n.Is("decorator") && !wrapper.MatchString(n.Text) }
	return decorated.Child("definition").Is("function_definition") && !slices.ContainsFunc(decorated.Children, mayRegister)
}

// declared writes out a piece of code, without comments, docstrings and the bodies of functions.
func declared(n *Node, without ...*Node) string {
	var code strings.Builder
	var write func(n *Node)
	write = func(n *Node) {
		switch {
		case n.Is("comment", ",", ";"), slices.Contains(without, n), n.IsBareString() && n.Parent.Is("block"):
			return
		case n.Parent != nil && runBody(n.Parent) == n:
			return
		}
		code.WriteString("(" + n.Kind)
		if len(n.Children) == 0 || n.Is("string_content", "template_string") {
			code.WriteString(" " + n.Text)
		}
		for _, child := range n.Children {
			write(child)
		}
		code.WriteString(")")
	}
	write(n)
	return code.String()
}

func within(scope string, definitions []Definition) []Definition {
	for i := range definitions {
		definitions[i].Code = scope + definitions[i].Code
		definitions[i].Scope = scope + definitions[i].Scope
	}
	return definitions
}

// classDefinitions gives each member of a plain class its own. A class that has
// a base or a decorator is one piece, as those may look at its members.
func classDefinitions(class *Node) []Definition {
	body := class.Child("body")
	if cmp.Or(class.Child("superclasses"), class.Child("class_heritage"), class.Child("decorator")) != nil {
		return []Definition{{Code: declared(class)}}
	}
	header := Definition{Code: declared(class, body), Name: class.Child("name").Source()}
	all := []Definition{header}
	for _, member := range body.Children {
		all = append(all, within(header.Code, definitionsOf(member))...)
	}
	return all
}

func goDefinitions(declaration *Node) (all []Definition) {
	for _, spec := range declaration.parts() {
		d := Definition{Code: declaration.Child("Tok").Source() + declared(spec)}
		switch {
		case spec.Is("ImportSpec"):
			imported, _ := strconv.Unquote(spec.Child("Path").Source()) // The parser has accepted it.
			d.Name, d.Passive = cmp.Or(spec.Child("Name").Source(), path.Base(imported)), true
		case spec.Is("TypeSpec"):
			d.Name = spec.Child("Name").Source()
		case strings.Contains(declaration.Text, "iota"): // A new one moves those after it.
		case isPlainValue(spec):
			d.Name = spec.Child("Names").Source()
		}
		all = append(all, d)
	}
	return all
}

// listed gives each named item of a statement a definition of its own.
func listed(statement *Node, nameOf func(*Node) string, passive bool) (all []Definition) {
	var items []*Node
	for n := range statement.All() {
		if nameOf(n) != "" {
			items = append(items, n)
		}
	}
	if len(items) == 0 {
		return []Definition{{Code: declared(statement)}}
	}
	frame := declared(statement, items...)
	for _, item := range items {
		all = append(all, Definition{Code: frame + declared(item), Name: nameOf(item), Passive: passive && !statement.Is("export_statement")})
	}
	return all
}

// importedName returns the name that one item of an import or an export binds, and "" for any other node.
func importedName(n *Node) string {
	switch {
	case n.Is("import_specifier", "export_specifier", "aliased_import"):
		return cmp.Or(n.Child("alias"), n.Child("name")).Source()
	case n.Is("dotted_name") && n.Field == "name" && !n.Parent.Is("aliased_import"):
		return n.firstPart().Source()
	case n.Is("identifier") && n.Parent.Is("import_clause", "namespace_import"):
		return n.Text
	}
	return ""
}

// assigned reads a statement that may give one name a value.
func assigned(statement, assignment *Node) []Definition {
	whole := Definition{Code: declared(statement)}
	if !assignment.Is("variable_declarator", "assignment", "assignment_expression") {
		return []Definition{whole}
	}
	target := assignment.firstPart()
	value := cmp.Or(assignment.Child("value"), assignment.Child("right"))
	name := strings.TrimPrefix(strings.TrimPrefix(target.Text, "module."), "exports.")
	switch {
	case name == "__all__" || target.Text == "module.exports":
		return listed(statement, exportedName, false)
	case strings.ContainsAny(name, ".[{,"), value == nil:
	case value.Is(scriptFunctions...):
		whole.Name = name
	case isPlainValue(value):
		whole.Name, whole.Passive = name, name == target.Text
	}
	return []Definition{whole}
}

func exportedName(n *Node) string {
	switch {
	case n.Is("string") && n.Parent.Is("list", "tuple"):
		return n.Child("string_content").Source()
	case n.Is("shorthand_property_identifier") && n.Parent.Parent.Is("assignment_expression"):
		return n.Text
	}
	return ""
}

// isPlainValue reports an expression that calls nothing.
func isPlainValue(value *Node) bool {
	for n := range value.All() {
		if n.Is("call", "call_expression", "new_expression", "await_expression", "CallExpr") {
			return false
		}
	}
	return true
}
