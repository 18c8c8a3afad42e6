package locked

import (
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/syntax/shape"
)

var (
	testBuild     = lazy(`^#\[\s*cfg\s*\(\s*(all\s*\(([^()]*,)?\s*)?test\b`)
	assertMacro   = lazy(`^((debug_)?assert(_eq|_ne)?|panic|unreachable|matches)$`)
	assertingName = lazy(`^_?(assert|expect)([A-Z_]|$)`)
	testingType   = lazy(`\btesting\.(T|TB)\b`)
)

// findFalseAssertions looks for a new macro that is named like an assertion.
func (c *code) findFalseAssertions(old, now string) {
	if !strings.Contains(now, "macro_rules") {
		return
	}
	for macro := range shape.Of(c.Path, now).All(shape.Function) {
		if macro.Form == "macro_definition" && assertMacro.matches(title(macro)) && !strings.Contains(old, macro.Source) {
			c.note(Governs, macro.Line, "the macro "+title(macro)+"! takes the place of the one that the tests use")
		}
	}
}

// testItems picks out of a block what is there for tests.
func testItems(block *shape.Node) []*shape.Node {
	if slices.ContainsFunc(block.Children, func(item *shape.Node) bool { return item.Text == "#![cfg(test)]" }) {
		return block.Children
	}
	var items []*shape.Node
	for _, item := range block.Children {
		switch {
		case isForTests(item):
			items = append(items, item)
		case item.Form == "mod_item" && item.Child(shape.Body) != nil:
			items = append(items, testItems(item.Child(shape.Body))...)
		}
	}
	return items
}

func isForTests(item *shape.Node) bool {
	switch item.Form {
	case "FuncDecl":
		return testingType.matches(item.Child(shape.Parameters).Source)
	case "function_definition", "function_declaration", "variable_declarator":
		return assertingName.matches(title(item)) || marked(item, fixtureMark)
	}
	return isInSource(item) || item.Is(shape.Function) && marked(item, testMark) ||
		slices.ContainsFunc(item.Children, func(mark *shape.Node) bool { return mark.Is(shape.Decorator) && testBuild.matches(mark.Source) })
}

// isInSource reports the block in which Vitest finds a source file's own tests.
func isInSource(n *shape.Node) bool {
	return n.Form == "if_statement" && strings.Contains(n.Child("condition").Source, "import.meta.vitest")
}

// withoutTests returns a source file without the tests in it.
func withoutTests(name, src string) string {
	if !strings.Contains(src, "#[") && !strings.Contains(src, "import.meta.vitest") {
		return src
	}
	rest, from := "", 0
	for _, item := range testItems(shape.Of(name, src)) { // Several imports may be one declaration.
		rest, from = rest+src[from:max(from, item.Start)], max(from, item.End)
	}
	return rest + src[from:]
}

// withTests returns one version of a source file with the tests of another in
// place of its own. It is empty if that changes nothing.
func withTests(name, from string, tests *shape.Node, into string) string {
	if into == "" || family(name) != syntax.Rust && !holdsTests(tests) {
		return ""
	}
	src, end, own := into, len(into), testItems(shape.Of(name, into))
	wanted := without(tests.Children, own)
	for _, item := range slices.Backward(without(own, tests.Children)) {
		if item.End > end || item.End == 0 || item.Is(shape.Import) { // An import may share its declaration with another.
			continue
		}
		other := ""
		if i := counterpart(item, wanted); i >= 0 {
			other, wanted = from[wanted[i].Start:wanted[i].End], slices.Delete(wanted, i, i+1)
		}
		src, end = src[:item.Start]+other+src[item.End:], item.Start
	}
	for _, item := range wanted {
		src += "\n" + from[item.Start:item.End] + "\n"
	}
	if src == into {
		return ""
	}
	return src
}
