package locked

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

var (
	testFunction = lazy(`^(Test|Fuzz|Example)($|[^a-z])`)
	testMark     = lazy(`(^|\.)(test|rstest|test_case|quickcheck|\w*Test|TestFactory)$`)
	benchMark    = lazy(`^bench$`)
	testCall     = lazy(`^(([xf]?(it|test|specify)|test\.it)(\.(only|skip|todo|each|for|concurrent|sequential|serial|fails|failing|skipIf|runIf))*|\w+\.(Run|test))$`)
	suiteCall    = lazy(`^([xf]?(describe|suite|context)|test\.describe)(\.\w+)*$`)
	assertion    = lazy(`(?i)(^|\.)_?(assert|expect|check|verify|require|must|should|ensure|raises|warns|fail|panic|is_err|cmp\.)` +
		`|^(t|tb|b|f)\.(Error|Fatal|Log|Helper|Parallel|Cleanup|is|not|ok|equal|deepEqual|true|false|throws)` +
		`|(^|\.)((not|Not|deep|Deep|strict|Strict)*[eE]qual(s|Values)?|NoError|ErrorIs|subTest)$|^(ok|throws|rejects|doesNotThrow|match)$`)
	fixtureMark = lazy(`(^|\.)fixture$`)
	hookMark    = lazy(`^(Before|After)(Each|All|Class)?$|^ctor`)
	hookName    = lazy(`^(init|TestMain|(?i:(async)?(set_?up|tear_?down)_?(class|module|method|function|test|suite)?))$`)
	logging     = lazy(`^(console\.\w+|fmt\.Print\w*|e?print(ln)?|dbg|System\.out\.print\w*|t\.Log)$`)
)

// isTest reports a function or call that a runner counts as a test.
func isTest(n *shape.Node) bool {
	if n.Is(shape.Call) {
		return (n.Parent.Is(shape.Block, shape.Jump) || n.Parent.Form == "await") && len(n.Children) > 1 && testCall.matches(n.Path())
	}
	name := n.Child(shape.Title).Path()
	if !n.Is(shape.Function) || name == "TestMain" {
		return false
	}
	byPrefix := strings.HasPrefix(name, "test") && (n.Form == "function_definition" || n.Form == "method_declaration")
	return (byPrefix || testFunction.matches(name)) && !marked(n, fixtureMark) || marked(n, testMark)
}

func isBenchmark(n *shape.Node) bool {
	return n.Form == "FuncDecl" && mentions(n.Child(shape.Parameters), "B") && mentions(n.Child(shape.Parameters), "testing") && !mentions(n.Child(shape.Parameters), "T") || n.Form == "function_item" && marked(n, benchMark) ||
		n.Is(shape.Call) && n.Root() == "bench" && n.Parent.Is(shape.Block)
}

func isSuite(n *shape.Node) bool { return n.Is(shape.Call) && suiteCall.matches(n.Path()) }

// holdsTests reports whether there is a test at or beneath n.
func holdsTests(n *shape.Node) bool { return n.Find(isTest) != nil }

// isAssertion reports a check, or a call of a helper in the same file that makes one.
func isAssertion(n *shape.Node) bool {
	if direct := IsCheck(n); direct || !isCall(n) {
		return direct
	}
	for block := n.Within(shape.Block); block != nil; block = block.Within(shape.Block) {
		for _, helper := range declaring(block, strings.TrimPrefix(n.Path(), "self.")) {
			if body := helper.Find(func(n *shape.Node) bool { return n.Is(shape.Function) }).Child(shape.Body); body != nil {
				return body.At(len(body.Children)-1).Find(IsCheck) != nil
			}
		}
	}
	return false
}

// IsCheck reports an assertion, a failure, or a test within a test.
func IsCheck(n *shape.Node) bool {
	if !n.Is(shape.Call) && n.Form != "await" {
		return n.Form == "assert_statement" || n.Form == "raise_statement" || n.Form == "throw_statement"
	}
	return assertion.matches(n.Path()) || n.At(1).Is(shape.Name) && n.At(1).Text == "t" || isTest(n)
}

// checksIn lists the statements of functions and loops that make a check, each with the conditions that it is under.
func checksIn(nodes ...*shape.Node) (checks []*shape.Node) {
	for n := range shape.Group(nodes...).All() {
		if !IsCheck(n) || isTest(n) {
			continue
		}
		for n.Parent != nil && (!n.Parent.Is(shape.Block) || n.Parent.Parent != nil && !n.Parent.Parent.Is(shape.Function, shape.Loop)) {
			n = n.Parent
		}
		if !slices.Contains(checks, n) {
			checks = append(checks, n)
		}
	}
	return checks
}

func isCall(n *shape.Node) bool { return n.Is(shape.Call) }

func isMark(n *shape.Node) bool { return n.Is(shape.Decorator) }

// isLogging reports output that is only for people, which an example's is not.
func isLogging(n *shape.Node) bool {
	return isCall(n) && logging.matches(n.Path()) && !strings.HasPrefix(title(owner(n)), "Example") &&
		!slices.ContainsFunc(n.Children[1:], func(argument *shape.Node) bool { return argument.Find(isCall) != nil })
}

// marked reports whether one of n's decorators matches.
func marked(n *shape.Node, mark pattern) bool {
	return slices.ContainsFunc(n.Children, func(child *shape.Node) bool { return child.Is(shape.Decorator) && mark.matches(child.Path()) })
}

// title returns the name of a declaration, test or suite, and nothing for other code.
func title(n *shape.Node) string {
	switch {
	case isSuite(n), n.Is(shape.Call) && isTest(n):
		if name := n.At(1); name.Is(shape.String) {
			return name.Text
		}
	case n.Is(shape.Function, shape.Class):
		return cmp.Or(n.Child(shape.Title).Path(), n.Child("type").Path())
	case n.Is(shape.Import):
		return cmp.Or(n.At(0).Text, n.At(1).Text)
	case n.Is(shape.Declare, shape.Assign):
		if target := n.Child(shape.Target); target.Is(shape.Index) {
			return target.At(1).Path() // a snapshot's name
		}
		return n.Child(shape.Target).Path()
	}
	return ""
}

// owner returns the test that n is part of or, failing that, the named thing around it.
func owner(n *shape.Node) *shape.Node {
	var named *shape.Node
	for ; n != nil; n = n.Parent {
		switch {
		case title(n) == "":
		case isTest(n) && !strings.HasSuffix(n.Path(), ".Run"):
			return n
		case named == nil && isDeclarative(n.Parent):
			named = n
		}
	}
	return named
}

// isDeclarative reports a block that lists declarations and tests, whose order
// does not matter, rather than steps.
func isDeclarative(block *shape.Node) bool {
	if !block.Is(shape.Block) {
		return false
	}
	parent := block.Parent
	return parent == nil || parent.Is(shape.Class) || parent.Is(shape.Function) && (isSuite(parent.Parent) || isOwnSuite(parent.Parent, block)) || isInSource(parent)
}

// isOwnSuite reports a call by which a project groups the tests in a block. Its arguments are inputs, unlike a suite's title.
func isOwnSuite(call, block *shape.Node) bool {
	return isCall(call) && call.At(0).Is(shape.Name) && !isTest(call) && isDeclarative(call.Parent) && slices.ContainsFunc(block.Children, isTest)
}

// heading returns what tells a suite of any kind from those beside it.
func heading(suite *shape.Node) string {
	if title(suite) == "" && isCall(suite) && suite.At(1).Is(shape.String) {
		return suite.At(1).Text
	}
	return title(suite)
}

// runsByItself reports code that runs for the old tests though none of them calls it.
func runsByItself(item *shape.Node) bool {
	switch {
	case item.Is(shape.Function):
		autouse := item.Find(func(n *shape.Node) bool { return n.Is(shape.Pair) && n.At(0).Path() == "autouse" }, shape.Block)
		return autouse != nil || hookName.matches(title(item)) || marked(item, hookMark) || strings.HasPrefix(title(item), "pytest_")
	case item.Is(shape.Declare, shape.Assign) && item.Child(shape.Value).Is(shape.Function):
		return item.Child(shape.Target).Is(shape.Member, shape.Index)
	}
	return !item.Is(shape.Class) && !holdsTests(item) && !isSuite(item) && !strings.Contains(item.Source, "__main__")
}

// statement returns the child of a block that n is part of.
func statement(n *shape.Node) *shape.Node {
	for n.Parent != nil && !n.Parent.Is(shape.Block) {
		n = n.Parent
	}
	return n
}

// mentions reports whether a name occurs in some code, in any role.
func mentions(n *shape.Node, name string) bool {
	return n.Find(func(node *shape.Node) bool { return node.Is(shape.Name, shape.Property) && node.Text == name }, shape.Import) != nil
}
