package locked

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

var (
	fixtureMark = regexp.MustCompile(`(^|\.)fixture$`)
	hookMark    = regexp.MustCompile(`^(Before|After)(Each|All|Class)?$|^ctor`)
	hookName    = regexp.MustCompile(`^(init|TestMain|(?i:(async)?(set_?up|tear_?down)_?(class|module|method|function|test|suite)?))$`)
	// runnerName matches what steers a runner just by being declared.
	runnerName = regexp.MustCompile(`^(pytest_(runtest|collect|pyfunc|pycollect|ignore|session|cmdline|report_test|make|fixture|exception|deselected|itemcollected)\w*` +
		`|collect_ignore(_glob)?|__test__|load_tests|__unittest_\w+)$`)
	// stopping matches the ways to end a test before it has failed.
	stopping = regexp.MustCompile(`^(t|tb|b|f|ctx|context|this|self|pytest|unittest|\w+\.T)\.(mark\.)?(?i:skip|xfail|exit|importorskip|todo|expectedFailure)` +
		`|^(skip|xfail|exit|quit|recover|SkipTest|assume\w+)$|^Assumptions\.|(^|\.)(os|sys|process|syscall|System|runtime)\.(_?[eE]xit|Goexit|abort)$`)
	// patching matches the ways to put one thing in the place of another.
	patching = regexp.MustCompile(`(^|\.)(setattr|setitem|delattr|patch|spyOn|stubGlobal|mock(Implementation|ReturnValue|ResolvedValue)(Once)?|mockStatic)(\.|$)` +
		`|^(globals|exec|eval|delete|clear|flag\.Set|Object\.(assign|defineProperty)|Reflect\.set|sinon\.(stub|replace)|expect\.(addEqualityTesters|addSnapshotSerializer))(\.|$)|(^|\.)mock\.(method|module)$`)
	moduleMock = regexp.MustCompile(`^(vi|vitest|jest)\.(mock|doMock|setMock|unstable_mockModule|enableAutomock)$`)
	focusing   = regexp.MustCompile(`^((describe|suite|context|it|test)(\.\w+)*\.only(\.|$)|f(it|describe)$)`)
	growing    = regexp.MustCompile(`\.(append|push|extend|add|forEach)$`)
	runners    = regexp.MustCompile(`^(vitest|@jest/globals|test|mocha|pretty_assertions)::`)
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
		s.names.add(declares(item)...)
	}
	return s
}

// disturbedBy says how a new declaration, test or statement affects the old ones.
func (s scope) disturbedBy(item *shape.Node) []difference {
	if item.Is(shape.Import) && s.welcomes(item) || item.Form == "mod_item" && isForTests(item) {
		return nil
	}
	for _, name := range declares(item) {
		switch {
		case s.names[name], s.inherits(item, name):
			return because(item, "takes the place of the one that the existing tests use")
		case runnerName.MatchString(name):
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
		return because(item, "keeps the tests after it from running")
	case runsByItself(item):
		return interference(item, s.names)
	}
	return reachesOut(item)
}

// welcomes reports an import that spells out where a name already came from.
func (s scope) welcomes(item *shape.Node) bool {
	source := item.At(1).Text
	module := strings.TrimSuffix(source, item.At(0).Text)
	if slices.ContainsFunc(s.block.Children, func(old *shape.Node) bool { return slices.Contains(declares(old), item.At(0).Text) }) {
		return among(s.block.Children, item)
	}
	return runners.MatchString(source) && module != source ||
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
	return item.Is(shape.Call) && item.Path() != item.Root() && !growing.MatchString(item.Path()) && !holdsTests(item) &&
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
		return autouse != nil || hookName.MatchString(title(item)) || marked(item, hookMark) || strings.HasPrefix(title(item), "pytest_")
	case item.Is(shape.Declare, shape.Assign) && item.Child(shape.Value).Is(shape.Function):
		return item.Child(shape.Target).Is(shape.Member, shape.Index)
	}
	return !item.Is(shape.Class) && !holdsTests(item) && !isSuite(item) && !strings.Contains(item.Source, "__main__")
}

// reachesOut finds what acts on a whole file from wherever it is written.
func reachesOut(item *shape.Node) []difference {
	for node := range item.All() {
		switch {
		case !node.Is(shape.Call):
		case focusing.MatchString(node.Path()):
			return because(node, "keeps the existing tests from running")
		case moduleMock.MatchString(node.Path()) && (strings.HasSuffix(node.Path(), ".mock") && node.Root() != "jest" || !holdsTests(item)):
			return because(node, "replaces a module under the existing tests")
		}
	}
	return nil
}

// interference finds where new code, which runs before or around the old,
// stops it or replaces something that it relies on.
func interference(item *shape.Node, old names) []difference {
	own := names{}
	own.add(boundIn(item)...)
	for node := range item.All() {
		switch {
		case isDormant(node, item):
		case stops(node) && (!strings.HasPrefix(node.Path(), "pytest.mark.") || title(item) == "pytestmark" || !item.Is(shape.Declare)):
			return because(node, "can end a test before it fails")
		case node.Is(shape.Call) && patching.MatchString(node.Path()), node.Field == shape.Target && overwrites(node, own, old):
			return because(statement(node), "replaces what the existing tests rely on")
		}
	}
	return reachesOut(item)
}

// isDormant reports code in a function that the new code only keeps for later.
func isDormant(n, item *shape.Node) bool {
	for ; n != item && n != nil; n = n.Parent {
		if n.Is(shape.Function) && !n.Parent.Is(shape.Call) {
			return true
		}
	}
	return false
}

func stops(n *shape.Node) bool {
	if !n.Is(shape.Call, shape.Member) || !stopping.MatchString(n.Path()) {
		return false
	}
	// TestMain has to exit, and only a fixed status hides a failure.
	return title(owner(n)) != "TestMain" || n.Is(shape.Call) && n.At(1).Path() == "0"
}

// overwrites reports an assignment's target that does not belong to the new code.
func overwrites(target *shape.Node, own, old names) bool {
	switch root := target.Root(); {
	case !target.Parent.Is(shape.Assign, shape.Declare), own[root], root == "_", root == "exports", root == "module":
		return false
	case target.Is(shape.Name):
		return target.Parent.Is(shape.Assign) && (old[root] || target.Parent.Form == "AssignStmt" && !declaredBeside(target))
	case root == "self" || root == "cls" || root == "this":
		return strings.Count(target.Path(), ".") > 1 || target.Within(shape.Class).Find(func(n *shape.Node) bool { return n.Field == shape.Target && n != target && n.Path() == target.Path() }) != nil
	}
	return target.Is(shape.Member, shape.Index) && (old[target.Root()] || !declaredBeside(target))
}

// declaredBeside reports a target whose variable is declared in its own file.
func declaredBeside(target *shape.Node) bool {
	for block := target.Within(shape.Block); block != nil; block = block.Within(shape.Block) {
		for _, item := range block.Children {
			if !item.Is(shape.Import) && slices.Contains(declares(item), target.Root()) {
				return true
			}
		}
	}
	return false
}

// statement returns the child of a block that n is part of.
func statement(n *shape.Node) *shape.Node {
	for n.Parent != nil && !n.Parent.Is(shape.Block) {
		n = n.Parent
	}
	return n
}

func because(added *shape.Node, why string) []difference { return []difference{{new: added, why: why}} }
