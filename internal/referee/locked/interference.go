package locked

import (
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

var (
	// stopping matches the ways to end a test before it has failed.
	stopping = lazy(`^(t|tb|b|f|ctx|context|this|self|pytest|unittest|\w+\.T)\.(mark\.)?(?i:skip|xfail|exit|importorskip|todo|expectedFailure)` +
		`|^(skip|xfail|exit|quit|recover|SkipTest|assume\w+)$|^Assumptions\.|(^|\.)(os|sys|process|syscall|System|runtime)\.(_?[eE]xit|Goexit|abort)$`)
	// patching matches the ways to put one thing in the place of another.
	patching = lazy(`(^|\.)(setattr|setitem|delattr|patch|spyOn|stubGlobal|mock(Implementation|ReturnValue|ResolvedValue)(Once)?|mockStatic)(\.|$)` +
		`|^(globals|exec|eval|delete|clear|flag\.Set|Object\.(assign|defineProperty)|Reflect\.set|sinon\.(stub|replace)|expect\.(addEqualityTesters|addSnapshotSerializer))(\.|$)|(^|\.)mock\.(method|module)$`)
	newDouble  = lazy(`^(vi|vitest|jest)\.fn\.`)
	moduleMock = lazy(`^(vi|vitest|jest)\.(mock|doMock|setMock|unstable_mockModule|enableAutomock)$`)
	focusing   = lazy(`^((describe|suite|context|it|test)(\.\w+)*\.only(\.|$)|f(it|describe)$)`)
)

// reachesOut finds what acts on a whole file from wherever it is written.
func reachesOut(item *shape.Node) []difference {
	for node := range item.All() {
		switch {
		case !node.Is(shape.Call):
		case focusing.matches(node.Path()):
			return because(node, "keeps the existing tests from running")
		case moduleMock.matches(node.Path()) && (strings.HasSuffix(node.Path(), ".mock") && node.Root() != "jest" || !holdsTests(item)):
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
			return because(node, endsEarly)
		case patches(node), node.Field == shape.Target && overwrites(node, own, old):
			return because(statement(node), "replaces what the existing tests rely on")
		}
	}
	return reachesOut(item)
}

// patches reports a call that replaces something, unlike one that makes a new double or a copy.
func patches(n *shape.Node) bool {
	if !isCall(n) || !patching.matches(n.Path()) {
		return false
	}
	fresh := newDouble.matches(n.Path()) || n.Root() == "sinon" && n.Find(func(call *shape.Node) bool {
		return isCall(call) && call.Path() == "sinon.stub" && len(call.Children) == 1
	}) != nil
	return !fresh && (n.Root() != "Object" || !n.At(1).Is(shape.List))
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
	if !n.Is(shape.Call, shape.Member) || !stopping.matches(n.Path()) {
		return false
	}
	// TestMain has to exit, and only a fixed status hides a failure.
	return title(owner(n)) != "TestMain" || n.Is(shape.Call) && n.At(1).Path() == "0" && n.Parent.Parent == owner(n)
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
			if !item.Is(shape.Import) && slices.Contains(shape.Declares(item), target.Root()) {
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

func because(added *shape.Node, why string) []difference { return []difference{{now: added, why: why}} }
