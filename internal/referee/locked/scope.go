package locked

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

var (
	fixtureMark = lazy(`(^|\.)fixture$`)
	hookMark    = lazy(`^(Before|After)(Each|All|Class)?$|^ctor`)
	hookName    = lazy(`^(init|TestMain|(?i:(async)?(set_?up|tear_?down)_?(class|module|method|function|test|suite)?))$`)
	// runnerName matches what steers a runner just by being declared.
	runnerName = lazy(`^(pytest_(runtest|collect|pyfunc|pycollect|ignore|session|cmdline|report_test|make|fixture|exception|deselected|itemcollected)\w*` +
		`|collect_ignore(_glob)?|__test__|load_tests|__unittest_\w+)$`)
	growing = lazy(`\.(append|push|extend|add|forEach)$`)
	runners = lazy(`^(vitest|@jest/globals|test|mocha|pretty_assertions)::`)
)

// scope is a declarative block of the old code, which additions must leave alone.
type scope struct {
	block *shape.Node
	names names
}

func newScope(block *shape.Node) scope {
	s := scope{block, names{}}
	if block.Parent == nil || block.Parent.Form != "class_definition" { // Python's methods do not see each other by name
		s.names = uses(block.Children...)
	}
	for _, item := range block.Children {
		s.names.add(shape.Declares(item)...)
	}
	return s
}

// disturbedBy says how a new declaration, test or statement affects the old ones.
func (s scope) disturbedBy(item *shape.Node) []difference {
	if item.Is(shape.Import) && s.welcomes(item) || item.Form == "mod_item" && isForTests(item) {
		return nil
	}
	for _, name := range shape.Declares(item) {
		switch {
		case s.names[name], s.inherits(item, name):
			return because(item, "takes the place of the one that the existing tests use")
		case runnerName.matches(name):
			return because(item, "changes how the existing tests run")
		}
	}
	switch {
	case item.Is(shape.Directive) && !strings.HasPrefix(item.Text, "//go:embed"):
		return because(item, "changes how the existing tests run")
	case item.Is(shape.Import):
		return disturbingImport(item)
	case s.redefines(item):
		return because(item, "replaces an existing one")
	case s.alters(item):
		return because(item, "changes what the existing tests rely on")
	case !holdsTests(item) && item.Find(func(n *shape.Node) bool { return n.Is(shape.Jump) && n.Within(shape.Loop) == nil }, shape.Function) != nil:
		return because(item, skipsChecks)
	case runsByItself(item):
		return interference(item, s.names)
	}
	return reachesOut(item)
}

// welcomes reports an import that spells out where a name already came from.
func (s scope) welcomes(item *shape.Node) bool {
	source := item.At(1).Text
	module := strings.TrimSuffix(source, item.At(0).Text)
	if slices.ContainsFunc(s.block.Children, func(old *shape.Node) bool { return slices.Contains(shape.Declares(old), item.At(0).Text) }) {
		return among(s.block.Children, item)
	}
	return runners.matches(source) && module != source ||
		slices.ContainsFunc(s.block.Children, func(old *shape.Node) bool { return old.Is(shape.Import) && old.At(1).Text == module+"*" })
}

// inherits reports a name that old code gets without declaring it: a method of
// its base class, or a fixture from elsewhere.
func (s scope) inherits(item *shape.Node, name string) bool {
	if item.Form != "function_definition" && item.Form != "assignment" {
		return false
	}
	return s.block.Find(func(n *shape.Node) bool {
		return n.Is(shape.Member) && n.Path() == "self."+name && item.Parent.Parent.Is(shape.Class) ||
			n.Field == shape.Parameters && mentions(n, name) && marked(item, fixtureMark)
	}) != nil
}

// redefines reports a snapshot, export or matcher with the name of an old one.
func (s scope) redefines(item *shape.Node) bool {
	switch name := title(item); {
	case item.Path() == "expect.extend" && item.At(1) != nil:
		return slices.ContainsFunc(item.At(1).Children, func(matcher *shape.Node) bool { return mentions(s.block, cmp.Or(matcher.At(0), matcher).Path()) })
	case !item.Is(shape.Assign):
		return false
	case strings.Contains(name, "exports."):
		return mentions(s.block, name[strings.LastIndexByte(name, '.')+1:]) && item.Child(shape.Value).Path() != name[strings.LastIndexByte(name, '.')+1:]
	default:
		return slices.ContainsFunc(s.block.Children, func(old *shape.Node) bool { return old.Is(shape.Assign) && title(old) == name })
	}
}

// alters reports a statement that acts on an old declaration, other than to add rows to it.
func (s scope) alters(item *shape.Node) bool {
	if item.Form == "delete_statement" {
		return true
	}
	return item.Is(shape.Call) && item.Path() != item.Root() && !growing.matches(item.Path()) && !holdsTests(item) &&
		slices.ContainsFunc(s.block.Children, func(old *shape.Node) bool {
			return old.Is(shape.Declare) && title(old) == item.Root() && old.Child(shape.Value).Is(shape.List)
		})
}

func disturbingImport(item *shape.Node) []difference {
	name, source := item.At(0).Text, item.At(1).Text
	switch {
	case name == "" && strings.HasPrefix(source, "./"):
		return because(item, "runs other code before the existing tests")
	case name == "*" && strings.HasPrefix(item.Source, "from"):
		return because(item, "can replace any name that the existing tests use")
	}
	return nil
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
