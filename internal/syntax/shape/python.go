package shape

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax"
)

func (r reducer) python(from *syntax.Node) ([]*Node, bool) {
	var node *Node
	switch {
	case isDocstring(from), from.Is("pass_statement", "future_import_statement", "->"), from.Field == "return_type":
		return nil, true
	case from.Field == "superclasses" && (from.Text == "(object)" || from.Text == "()"):
		return nil, true
	case from.Is("typed_parameter"):
		node = r.one(from.Children[0])
	case from.Is("default_parameter", "typed_default_parameter"):
		node = branch(from, Other, r.one(from.Child("name")), r.one(from.Child("value")))
		node.Form = "default_parameter"
	case from.Is("assignment") && from.Child("type") != nil && from.Child("right") != nil:
		node = branch(from, Declare, slices.DeleteFunc(r.children(from), func(part *Node) bool { return part.Field == "type" })...)
		tidy(node)
	case from.Is("import_statement", "import_from_statement"):
		return r.pythonImports(from), true
	case from.Is("concatenated_string"):
		node = joined(from, r.children(from))
	case from.Is("assert_statement"):
		parts := r.children(from)
		claim := min(2, len(parts)) // the keyword and the condition; the wording of a failure decides nothing
		node = branch(from, Other, append(parts[:claim], callsIn(parts[claim:])...)...)
	case from.Is("string", "tuple", "list") && isParameterNames(from):
		node = leaf(from, String, strings.Join(identifier.FindAllString(from.Text, -1), ","))
	case from.Is("tuple_pattern") && !strings.Contains(from.Text, ","):
		return r.children(from), true
	default:
		return nil, false
	}
	return []*Node{node}, true
}

func isDocstring(n *syntax.Node) bool {
	return n.Is("string") && n.Parent.Is("expression_statement") && n.Child("interpolation") == nil && !strings.Contains(n.Text, ">>>")
}

var identifier = regexp.MustCompile(`[\pL\w]+`)

// isParameterNames reports the first argument of parametrize, which has three spellings.
func isParameterNames(n *syntax.Node) bool {
	return n.Parent.Is("argument_list") && n.Parent.Children[1] == n && strings.HasSuffix(n.Parent.Parent.Child("function").Source(), ".parametrize")
}

// joined makes one string of adjacent ones.
func joined(from *syntax.Node, parts []*Node) *Node {
	whole := leaf(from, String, "")
	for _, part := range parts {
		if !part.Is(String) {
			return branch(from, Other, parts...)
		}
		whole.Form, whole.Text = part.Form, whole.Text+part.Text
	}
	return whole
}

func (r reducer) pythonImports(from *syntax.Node) []*Node {
	module := from.Child("module_name").Source()
	if rest := strings.TrimLeft(module, "."); rest != module {
		folder := path.Join(r.name, strings.Repeat("../", len(module)-len(rest)), rest)
		module = strings.ReplaceAll(folder, "/", ".")
	}
	var imports []*Node
	for _, part := range from.Children {
		if part.Field != "name" && !part.Is("wildcard_import") {
			continue
		}
		name, alias := cmp.Or(part.Child("name").Source(), part.Text), part.Child("alias").Source()
		switch {
		case module != "":
			imports = append(imports, imported(from, cmp.Or(alias, name), module+"::"+name))
		case alias != "":
			imports = append(imports, imported(from, alias, name))
		default:
			top, _, _ := strings.Cut(name, ".")
			imports = append(imports, imported(from, top, top))
		}
	}
	return imports
}
