package shape

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"pear/internal/syntax"
)

var (
	scriptDirective = regexp.MustCompile(`@(jest|vitest)-environment[^\n*]*`)
	zeroFraction    = regexp.MustCompile(`\.0*$`)
	// promised matches the assertions that count only if they are returned or awaited.
	promised = regexp.MustCompile(`\.(resolves|rejects|poll|eventually)\b|^expect\w`)
)

func (r reducer) script(from *syntax.Node) ([]*Node, bool) {
	var node *Node
	switch {
	case from.Is("comment") && scriptDirective.MatchString(from.Text):
		node = leaf(from, Directive, strings.Join(strings.Fields(scriptDirective.FindString(from.Text)), " "))
	case isTypeOnly(from), from.Is("const", "let", "var"), from.Is("string") && from.Parent.Is("expression_statement"):
		return nil, true
	case from.Is("union_type") && from.Children[0].Is("|"):
		return r.children(from)[1:], true
	case from.Is("as_expression", "satisfies_expression", "non_null_expression"):
		return r.reduce(from.Children[0]), true
	case from.Is("required_parameter", "optional_parameter") && from.Child("value") == nil:
		node = r.one(from.Child("pattern"))
	case from.Is("lexical_declaration", "variable_declaration"):
		return r.children(from), true
	case from.Is("export_statement") && from.Child("declaration") != nil && from.Child("default") == nil:
		return r.reduce(from.Child("declaration")), true
	case from.Is("import_statement") && from.Child("source") != nil:
		return r.bindings(from, from.Child("import_clause"), from.Child("source")), true
	case from.Is("variable_declarator") && isRequire(from.Child("value")):
		return r.bindings(from, from.Child("name"), from.Child("value").Child("arguments").Child("string")), true
	case from.Is("variable_declarator") && from.Child("name").Is("identifier") && from.Child("value").Is("member_expression") && isRequire(from.Child("value").Child("object")):
		member := from.Child("value")
		node = imported(from, from.Child("name").Text, r.module(member.Child("object").Child("arguments").Child("string"))+"::"+member.Child("property").Source())
	case isRequire(from) && from.Parent.Is("expression_statement"):
		return r.bindings(from, nil, from.Child("arguments").Child("string")), true
	case from.Field == "parameter" && from.Parent.Is("arrow_function"):
		node = branch(from, Other, leaf(from, Name, from.Text))
		node.Form = "formal_parameters"
	case from.Is("function") && !from.Named && from.Parent.Is("function_expression"):
		return nil, true
	case from.Field == "key" && from.Is("string", "number"):
		node = leaf(from, Property, strings.Trim(from.Text, `"'`))
	case from.Is("call_expression") && from.Child("function").Source() == "String.raw" && from.Child("template_string") != nil && !strings.Contains(from.Text, "${"):
		node = leaf(from, String, strings.Trim(from.Child("template_string").Text, "`"))
	case from.Is("template_string") && from.Field == "arguments" && strings.HasSuffix(from.Parent.Child("function").Source(), ".each"):
		node = r.taggedTable(from)
	case from.Is("shorthand_property_identifier"):
		key, value := leaf(from, Property, from.Text), leaf(from, Name, from.Text)
		key.Field, value.Field, node = "key", "value", branch(from, Pair, key, value)
		node.Form = "pair"
	case from.Is("jsx_text"):
		return words(from), true
	case from.Is("number"):
		node = leaf(from, Number, number(zeroFraction.ReplaceAllString(from.Text, "")))
	case isBranch(from) && !from.Is("statement_block"):
		node = branch(from, Block, r.bare(from)...)
	default:
		return nil, false
	}
	return []*Node{node}, true
}

func isTypeOnly(n *syntax.Node) bool {
	return n.Is("type_annotation", "interface_declaration", "type_alias_declaration", "ambient_declaration") ||
		n.Is("import_statement", "import_specifier") && n.Child("type") != nil
}

func isRequire(n *syntax.Node) bool {
	return n.Is("call_expression") && n.Child("function").Source() == "require" && n.Child("arguments").Child("string") != nil
}

// isBranch reports a statement that may be written with braces or without.
func isBranch(n *syntax.Node) bool {
	return n.Field == "consequence" && n.Parent.Is("if_statement") ||
		n.Field == "body" && n.Parent.Is("for_statement", "for_in_statement", "while_statement", "arrow_function") ||
		n.Parent.Is("else_clause") && n.Named && !n.Is("comment")
}

// bare reduces a branch that has no braces to the statements that it stands for.
func (r reducer) bare(from *syntax.Node) []*Node {
	alone := *from
	alone.Field, alone.Parent = "", &syntax.Node{}
	nodes := r.reduce(&alone)
	if from.Parent.Is("arrow_function") && (len(nodes) != 1 || !strings.HasPrefix(nodes[0].Root(), "expect") || promised.MatchString(nodes[0].Path())) {
		result := branch(from, Jump, append([]*Node{leaf(from, Other, "return")}, nodes...)...)
		result.Form = "return_statement"
		return []*Node{result}
	}
	return nodes
}

// taggedTable reduces the table in test.each`…` to a List of its heading and rows.
func (r reducer) taggedTable(from *syntax.Node) *Node {
	heading, _, _ := strings.Cut(from.Text, "${")
	table := branch(from, List, leaf(from, String, strings.Join(strings.Fields(heading), "")))
	row := table.At(0)
	for _, cell := range from.Children {
		if !cell.Is("template_substitution") {
			continue
		}
		if !row.Is(List) || row.Line != cell.Line {
			row = branch(cell, List)
			table.Children = append(table.Children, row)
		}
		row.Children, row.Source = append(row.Children, r.one(cell)), from.Text[row.Start-from.Start:cell.End-from.Start]
	}
	return table
}

func words(from *syntax.Node) []*Node {
	var nodes []*Node
	for word := range strings.FieldsSeq(from.Text) {
		nodes = append(nodes, leaf(from, Other, word))
	}
	return nodes
}

// module spells what is imported the same way from every folder.
func (r reducer) module(specifier *syntax.Node) string {
	source := strings.TrimPrefix(r.text(specifier).Text, "node:")
	if strings.HasPrefix(source, ".") {
		return "./" + path.Join(path.Dir(r.name), source)
	}
	return source
}

// bindings returns an Import for each name in the clause of an import or require.
func (r reducer) bindings(from, clause, specifier *syntax.Node) []*Node {
	source := r.module(specifier)
	if clause == nil {
		return []*Node{imported(from, "", source)}
	}
	var imports []*Node
	for part := range clause.All() {
		switch {
		case part.Is("import_specifier") && !isTypeOnly(part):
			name := part.Child("name").Source()
			imports = append(imports, imported(from, cmp.Or(part.Child("alias").Source(), name), source+"::"+name))
		case part.Is("shorthand_property_identifier_pattern"):
			imports = append(imports, imported(from, part.Text, source+"::"+part.Text))
		case part.Is("identifier") && part.Parent.Is("pair_pattern"):
			imports = append(imports, imported(from, part.Text, source+"::"+part.Parent.Child("key").Source()))
		case part.Is("identifier") && !part.Parent.Is("import_specifier"):
			imports = append(imports, imported(from, part.Text, source))
		}
	}
	return imports
}

// withoutTypes reads a script that is too new for its grammar, by having esbuild
// write it as plain JavaScript. It returns nil if esbuild cannot read it either.
func withoutTypes(name, src string) *Node {
	if syntax.TooLarge(src) {
		return nil
	}
	loader := api.LoaderTSX
	if syntax.LanguageOf(name) == syntax.TypeScript {
		loader = api.LoaderTS
	}
	result := api.Transform(src, api.TransformOptions{Loader: loader, TsconfigRaw: `{"compilerOptions": {"verbatimModuleSyntax": true}}`})
	if len(result.Errors) > 0 {
		return nil
	}
	root := reduceFile(name, syntax.Parse("plain.js", result.Code))
	for _, directive := range scriptDirective.FindAllString(src, -1) {
		root.Children = append(root.Children, &Node{Kind: Directive, Form: "comment", Text: strings.TrimSpace(directive), Source: directive})
	}
	lines := strings.Split(src, "\n")
	at := 0
	for node := range root.All() {
		if node.Is(Name, String) {
			at += max(0, slices.IndexFunc(lines[at:min(at+nearby, len(lines))], func(line string) bool { return strings.Contains(line, node.Text) }))
		}
		node.Line, node.Start, node.End = at+1, 0, 0
	}
	return root
}

// nearby bounds the search for the line on which a word was first written.
const nearby = 40
