package shape

import (
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax"
)

var rustLint = regexp.MustCompile(`^#!?\[\s*(allow|expect|warn|deny|forbid|doc|inline|must_use|track_caller|rustfmt)\b`)

// claimLength says how many of an assertion's arguments come before its message.
var claimLength = map[string]int{"assert": 1, "assert_eq": 2, "assert_ne": 2}

func (r reducer) rust(from *syntax.Node) ([]*Node, bool) {
	var node *Node
	switch {
	case from.Is("attribute_item", "inner_attribute_item") && rustLint.MatchString(from.Text), from.Is("visibility_modifier"), isPlainCrate(from):
		return nil, true
	case from.Is("attribute_item"):
		node = branch(from, Decorator, r.one(from.Child("attribute")))
	case from.Is("attribute"):
		node = branch(from, Call, r.children(from)...)
	case from.Is("inner_attribute_item"), from.Is("extern_crate_declaration") && from.Child("alias") != nil:
		node = leaf(from, Directive, strings.Join(strings.Fields(from.Text), ""))
	case from.Is("use_declaration"):
		return uses(from, from.Child("argument"), ""), true
	case from.Is("macro_invocation") && writesOneTest(from):
		node = r.writtenTest(from)
	case from.Is("token_tree"):
		node = r.tokens(from)
		if claim, ok := claimLength[from.Parent.Child("macro").Source()]; ok { // the wording of a failure decides nothing
			node.Children = node.Children[:min(claim, len(node.Children))]
		}
	case from.Is("block") && from.Parent.Is("closure_expression", "match_arm") && len(from.Children) == 3 && !strings.Contains(from.Text, ";"):
		return r.children(from), true
	default:
		return nil, false
	}
	return []*Node{node}, true
}

// isPlainCrate reports an `extern crate` with no alias and no attribute. It gives only a name that Cargo gives too.
func isPlainCrate(n *syntax.Node) bool {
	if !n.Is("extern_crate_declaration") || n.Child("alias") != nil {
		return false
	}
	before := slices.DeleteFunc(slices.Clone(n.Parent.Children[:slices.Index(n.Parent.Children, n)]), isNoise)
	return len(before) == 0 || !before[len(before)-1].Is("attribute_item")
}

var (
	oneTestRule = regexp.MustCompile(`=>\s*[{(]\s*(#\[.*\]\s*)*(#\[(\w+::)?test\]\s*(#\[.*\]\s*)*(async )?fn|mod) \$`)
	namedFirst  = regexp.MustCompile(`^\(\s*[a-z]\w*\s*[,:]`)
)

// writesOneTest reports a use of a macro that writes a test, or a module of them, under the name that it is given first.
// A macro from another file is known by its own name.
func writesOneTest(call *syntax.Node) bool {
	block, name := call.Parent, call.Child("macro").Source()
	if block.Is("expression_statement") {
		block = block.Parent
	}
	if !block.Is("source_file", "declaration_list") || !namedFirst.MatchString(call.Child("token_tree").Source()) {
		return false
	}
	for ; block != nil; block = block.Parent {
		for _, item := range block.Children {
			if item.Is("macro_definition") && item.Child("name").Source() == name {
				return oneTestRule.MatchString(item.Text) && strings.Contains(item.Text, "test]")
			}
		}
	}
	return strings.Contains(name, "test")
}

// writtenTest reduces such a use to a test function that calls the macro with its other arguments.
func (r reducer) writtenTest(from *syntax.Node) *Node {
	call := branch(from, Call, r.children(from)...)
	tidy(call)
	first := call.At(1).At(0)
	title, body := first.At(0), branch(from, Block, call)
	first.Children, title.Field, body.Field = first.Children[1:], Title, Body
	if from.Parent.Is("expression_statement") {
		from = from.Parent
	}
	test := branch(from, Function, title, body, branch(from, Decorator, leaf(from, Name, "test")))
	test.Form = "function_item"
	return test
}

// uses returns an Import for each name in a use declaration's tree.
func uses(from, tree *syntax.Node, prefix string) []*Node {
	switch {
	case tree == nil || !tree.Named || isNoise(tree):
		return nil
	case tree.Is("scoped_use_list"):
		return uses(from, tree.Child("list"), prefix+tree.Child("path").Source()+"::")
	case tree.Is("use_list"):
		var imports []*Node
		for _, item := range tree.Children {
			imports = append(imports, uses(from, item, prefix)...)
		}
		return imports
	case tree.Is("use_as_clause"):
		return []*Node{imported(from, tree.Child("alias").Source(), prefix+tree.Child("path").Source())}
	}
	source := strings.TrimSuffix(prefix+tree.Text, "::self")
	return []*Node{imported(from, source[strings.LastIndexByte(source, ':')+1:], source)}
}

// Parsed returns a macro's argument as the expression that it is, and any other node as it is.
func (n *Node) Parsed() *Node {
	const before = "fn f() { "
	if n.Form != "tokens" {
		return n
	}
	file := syntax.Parse("argument.rs", []byte(before+n.Source+"; }"))
	body := reduceFile("argument.rs", file).At(0).Child(Body)
	if file.Broken || body == nil || len(body.Children) != 1 {
		return n
	}
	for part := range body.All() {
		part.Start, part.End, part.Line = part.Start+n.Start-len(before), part.End+n.Start-len(before), part.Line+n.Line-1
	}
	body.At(0).Parent = n.Parent
	return body.At(0)
}

// tokens reduces the unparsed arguments of a macro to a List of what its commas separate.
func (r reducer) tokens(from *syntax.Node) *Node {
	list := branch(from, List)
	var item *Node
	for i, token := range from.Children {
		switch {
		case i == 0 || i == len(from.Children)-1 || token.Named && isNoise(token):
			continue
		case token.Is(","):
			item = nil
			continue
		case item == nil:
			item = branch(token, Other)
			item.Form = "tokens"
			list.Children = append(list.Children, item)
		}
		item.End, item.Source = token.End, from.Text[item.Start-from.Start:token.End-from.Start]
		node := leaf(token, Other, token.Text)
		if token.Named {
			node = r.one(token)
		}
		if node.Is(Name) && from.Children[i-1].Is(".", "::") {
			node.Kind = Property
		}
		if item.Children = append(item.Children, node); token.Is(";") && from.Text[0] == '{' {
			item = nil
		}
	}
	return list
}
