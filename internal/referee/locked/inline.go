package locked

import (
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/syntax/shape"
	"pear/internal/workspace"
)

var (
	testBuild     = lazy(`^#\[\s*cfg\s*\(\s*(all\s*\(([^()]*,)?\s*)?test\b`)
	assertMacro   = lazy(`^((debug_)?assert(_eq|_ne)?|panic|unreachable|matches)$`)
	assertingName = lazy(`^_?(assert|expect)([A-Z_]|$)`)
	testingType   = lazy(`\btesting\.(T|TB)\b`)
)

// inlineCode returns the test code of a file that holds other code too.
func (c *comparison) inlineCode(f *file) *code {
	whole := c.code(f)
	for macro := range whole.now.All(shape.Function) {
		if macro.Form == "macro_definition" && assertMacro.matches(title(macro)) && !strings.Contains(c.base.text(f.Path), macro.Source) {
			f.violate(macro.Line, "", "the macro "+title(macro)+"! takes the place of the one that the tests use")
		}
	}
	return &code{file: f, old: shape.Group(testItems(whole.old)...), now: shape.Group(testItems(whole.now)...), inline: true}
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

// withOldTests returns head's version of a file with each of its tests as it
// was at the base, and without the new ones. It is nil if that changes nothing.
func (c *comparison) withOldTests(code *code) *workspace.Entry {
	if family(code.Path) != syntax.Rust && !holdsTests(code.now) {
		return nil
	}
	old, src := c.base.text(code.Path), c.head.text(code.Path)
	end := len(src)
	for _, item := range slices.Backward(code.now.Children) {
		if item.End > end || item.End == 0 || among(code.old.Children, item) {
			continue
		}
		was := ""
		if i := counterpart(item, code.old.Children); i >= 0 {
			was = old[code.old.Children[i].Start:code.old.Children[i].End]
		} else if item.Is(shape.Import) { // it may share its declaration with an old one
			continue
		}
		src, end = src[:item.Start]+was+src[item.End:], item.Start
	}
	if src == c.head.text(code.Path) {
		return nil
	}
	return c.repo.store(src)
}
