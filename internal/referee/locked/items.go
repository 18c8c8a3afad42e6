package locked

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

var (
	testFunction = regexp.MustCompile(`^(test|(Test|Fuzz|Example)($|[^a-z]))`)
	testMark     = regexp.MustCompile(`(^|\.)(test|rstest|test_case|quickcheck|\w*Test|TestFactory)$`)
	benchMark    = regexp.MustCompile(`^bench$`)
	testCall     = regexp.MustCompile(`^([xf]?(it|test|specify)(\.(only|skip|todo|each|for|concurrent|sequential|serial|fails|failing|skipIf|runIf))*|\w+\.(Run|test))$`)
	suiteCall    = regexp.MustCompile(`^([xf]?(describe|suite|context)|test\.describe)(\.\w+)*$`)
	assertion    = regexp.MustCompile(`(?i)(^|\.)_?(assert|expect|check|verify|require|must|should|ensure|raises|warns|fail|panic|is_err|cmp\.)` +
		`|^(t|tb|b|f)\.(Error|Fatal|Log|Helper|Parallel|Cleanup|is|not|ok|equal|deepEqual|true|false|throws)`)
	logging = regexp.MustCompile(`^(console\.\w+|fmt\.Print\w*|e?print(ln)?|dbg|System\.out\.print\w*|t\.Log)$`)
)

// isTest reports a function or call that a runner counts as a test.
func isTest(n *shape.Node) bool {
	if n.Is(shape.Call) {
		return (n.Parent.Is(shape.Block, shape.Jump) || n.Parent.Form == "await") && len(n.Children) > 1 && testCall.MatchString(n.Path())
	}
	name := n.Child(shape.Title).Path()
	return n.Is(shape.Function) && name != "TestMain" && (testFunction.MatchString(name) && !marked(n, fixtureMark) || marked(n, testMark))
}

func isBenchmark(n *shape.Node) bool {
	return n.Form == "FuncDecl" && strings.HasPrefix(title(n), "Benchmark") || n.Form == "function_item" && marked(n, benchMark)
}

func isSuite(n *shape.Node) bool { return n.Is(shape.Call) && suiteCall.MatchString(n.Path()) }

// holdsTests reports whether there is a test at or beneath n.
func holdsTests(n *shape.Node) bool { return n.Find(isTest) != nil }

func isAssertion(n *shape.Node) bool {
	if !n.Is(shape.Call) && n.Form != "await" {
		return n.Form == "assert_statement" || n.Form == "raise_statement" || n.Form == "throw_statement"
	}
	return assertion.MatchString(n.Path()) || n.At(1).Is(shape.Name) && n.At(1).Text == "t" || isTest(n)
}

func isCall(n *shape.Node) bool { return n.Is(shape.Call) }

func isMark(n *shape.Node) bool { return n.Is(shape.Decorator) }

// isLogging reports output that is only for people, which an example's is not.
func isLogging(n *shape.Node) bool {
	return isCall(n) && logging.MatchString(n.Path()) && !strings.HasPrefix(title(owner(n)), "Example") &&
		!slices.ContainsFunc(n.Children[1:], func(argument *shape.Node) bool { return argument.Find(isCall) != nil })
}

// marked reports whether one of n's decorators matches.
func marked(n *shape.Node, mark *regexp.Regexp) bool {
	return slices.ContainsFunc(n.Children, func(child *shape.Node) bool { return child.Is(shape.Decorator) && mark.MatchString(child.Path()) })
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
	return parent == nil || parent.Is(shape.Class) || parent.Is(shape.Function) && isSuite(parent.Parent) || isInSource(parent)
}

// names is a set of identifiers.
type names map[string]bool

func (s names) add(list ...string) {
	for _, name := range list {
		s[name] = true
	}
}

// declares lists the names that a statement brings into its scope.
func declares(n *shape.Node) []string {
	var list []string
	for node := range n.All(shape.Function, shape.Class, shape.Import) {
		switch {
		case node.Is(shape.Import):
			list = append(list, node.At(0).Text)
		case node.Is(shape.Function, shape.Class) && node.Child("Recv") == nil:
			list = append(list, node.Child(shape.Title).Path())
		case binds(node) && (node.Parent == n && n.Is(shape.Declare) || outlives(node, n)):
			list = append(list, variables(node)...)
		}
	}
	return slices.DeleteFunc(list, func(name string) bool { return name == "" || name == "_" || name == "*" })
}

// binds reports a pattern that introduces variables.
func binds(n *shape.Node) bool {
	return n.Field == shape.Target && n.Parent.Is(shape.Declare, shape.Loop) || n.Form == "as_pattern_target"
}

// outlives reports a pattern whose variables last beyond the statement that it
// is part of, as nearly all do in Python.
func outlives(pattern, statement *shape.Node) bool {
	switch pattern.Parent.Form {
	case "assignment", "named_expression", "for_statement", "as_pattern":
		return true
	}
	return pattern.Parent.Parent == statement && (statement.Form == "GenDecl" || strings.HasSuffix(statement.Form, "_declaration"))
}

// variables lists the plain names in a pattern.
func variables(pattern *shape.Node) []string {
	var list []string
	for node := range pattern.All(shape.Member, shape.Index) {
		if node.Is(shape.Name) {
			list = append(list, node.Text)
		}
	}
	return list
}

// uses returns the names that some code needs from outside its functions.
func uses(nodes ...*shape.Node) names {
	free := names{}
	for node := range shape.Group(nodes...).All(shape.Function) {
		if node.Is(shape.Name) {
			free.add(node.Text)
		} else if node.Is(shape.Function) {
			inner, local := uses(node.Children...), locals(node)
			for name := range inner {
				free[name] = free[name] || !local[name]
			}
		}
	}
	return free
}

// locals returns the names that a function declares for itself.
func locals(function *shape.Node) names {
	local := names{}
	for node := range function.Child(shape.Parameters).All() {
		if node.Is(shape.Name) && node.Field != "Type" && !node.Parent.Is(shape.Member) {
			local.add(node.Text)
		}
	}
	local.add(boundIn(function.Child(shape.Body), shape.Function)...)
	return local
}

// boundIn lists the variables and functions that are declared anywhere in some code.
func boundIn(n *shape.Node, closed ...shape.Kind) []string {
	var list []string
	for node := range n.All(closed...) {
		if binds(node) {
			list = append(list, variables(node)...)
		} else if node.Is(shape.Function, shape.Class) {
			list = append(list, declares(node)...)
		}
	}
	return list
}

// mentions reports whether a name occurs in some code, in any role.
func mentions(n *shape.Node, name string) bool {
	return n.Find(func(node *shape.Node) bool { return node.Is(shape.Name, shape.Property) && node.Text == name }, shape.Import) != nil
}

// sorted lists the set, with a prefix before each name.
func (s names) sorted(prefix string) []string {
	var list []string
	for name := range s {
		list = append(list, prefix+name)
	}
	slices.Sort(list)
	return list
}
