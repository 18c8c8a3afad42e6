package locked

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

// This file picks out the additions that may affect old tests. New code that only declares
// new names and checks things does not. What any other does to them is for a run to say.

// The ways in which an addition keeps old checks from running.
const (
	endsEarly   = "can end a test before it fails"
	skipsChecks = "skips the checks after it"
)

const takesPlace = "takes the place of the one that the existing tests use"

var (
	// stopping matches the ways to end a test before it has failed.
	stopping = lazy(`^(t|tb|b|f|ctx|context|this|self|pytest|unittest|\w+\.T)\.(mark\.)?(?i:skip|xfail|exit|importorskip|todo|expectedFailure)` +
		`|^(skip|xfail|exit|quit|recover|SkipTest|assume\w+)$|^Assumptions\.|(^|\.)(os|sys|process|syscall|System|runtime)\.(_?[eE]xit|Goexit|abort)$`)
	// patching matches the calls that put one thing in the place of another, even while they yield a value.
	patching        = lazy(`(^|\.)(setattr|patch|spyOn|sinon\.(stub|replace)|mockStatic|mock\.(method|module))(\.|$)|^(globals|exec|eval|Object\.(assign|defineProperty))(\.|$)`)
	ownMember       = lazy(`^(self|cls|this|(module\.)?exports)\.\w+$`)
	moduleMock      = lazy(`^(vi|vitest|jest)\.(mock|doMock|setMock|unstable_mockModule|enableAutomock)$`)
	focusing        = lazy(`^((describe|suite|context|it|test)(\.\w+)*\.only(\.|$)|f(it|describe)$)`)
	failing         = lazy(`^(t|tb|b|f)\.(Error|Fail)`)
	failureExpected = lazy(`(?i)raises|throws|panics|should_panic|^expect\.(rejects|toThrow)|^assert\.rejects`)
)

func because(added *shape.Node, why string) []difference { return []difference{{now: added, why: why}} }

// disturbsDeclarations says how a new declaration, test or statement may affect an old block of them.
func disturbsDeclarations(added, old *shape.Node) []difference {
	switch {
	case added.Is(shape.Import) && among(old.Children, added), added.Form == "mod_item" && isForTests(added):
		return nil
	case slices.ContainsFunc(shape.Declares(added), func(name string) bool { return reliesOn(old, name) }):
		return because(added, takesPlace)
	case added.Is(shape.Directive) && !strings.HasPrefix(added.Text, "//go:embed"), added.Is(shape.Import) && len(shape.Declares(added)) == 0:
		return because(added, "changes how the existing tests run")
	case !runsByItself(added):
		return reachesOut(added)
	case added.Is(shape.Function), added.Is(shape.Call) && !isLogging(added):
		return ends(added, "runs along with the existing tests")
	}
	return disturbs(added, old)
}

// disturbsSteps says how a statement that was put into an old block may affect it. The rest are the old statements that follow.
func disturbsSteps(added, old *shape.Node, rest []*shape.Node) []difference {
	last := len(rest) == 0 || len(rest) == 1 && rest[0].Source == "Ok(())"
	switch {
	case added.Is(shape.Function, shape.Class) && mentions(old, title(added)): // it may be hoisted
		return because(added, takesPlace)
	case expectsFailure(old):
		return because(added, "can stand in for the failure that the test expects")
	case added.Form == "yield", added.Form == "CaseClause" && rest != nil:
		return because(added, skipsChecks)
	case last && old.Parent.Is(shape.Function) && (isTest(old.Parent) || isTest(old.Parent.Parent)):
		return ends(added, "")
	case added.Find(isTest, shape.Block) != nil:
		return reachesOut(added)
	}
	return disturbs(added, cmp.Or(old.Within(shape.Function), old))
}

// disturbs finds where new code that runs before some old code does more than declare new names and check things.
func disturbs(added, old *shape.Node) []difference {
	why := ""
	for n := range added.All(shape.Function) {
		switch {
		case n.Is(shape.Jump) && leaves(n, added):
			return because(statement(n), skipsChecks)
		case n.Field == shape.Target && overwrites(n, old), n.Form == "delete_statement", isCall(n) && patching.matches(n.Path()),
			n.Parent.Is(shape.Block) && (isCall(n) || n.Form == "await") && !isAssertion(n) && !logging.matches(n.Path()):
			why = "can change what the old checks see"
		}
	}
	return ends(added, why)
}

// ends finds where new code can end a test or reach its whole file. Failing that, it disturbs for the reason given, if any.
func ends(added *shape.Node, why string) []difference {
	stop := added.Find(func(n *shape.Node) bool { return stops(n) && !isDormant(n, added) })
	if differences := reachesOut(added); differences != nil {
		return differences
	} else if stop != nil && (!added.Is(shape.Declare) || title(added) == "pytestmark" || !strings.HasPrefix(stop.Path(), "pytest.mark.")) {
		return because(stop, endsEarly)
	} else if why != "" {
		return because(added, why)
	}
	return nil
}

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

// stops reports a way to end a test. TestMain has to exit, but not with a fixed 0: Pear
// would still see each failure, so no run shows that every other user of the tests would not.
func stops(n *shape.Node) bool {
	return n.Is(shape.Call, shape.Member) && stopping.matches(n.Path()) && (title(owner(n)) != "TestMain" || n.At(1).Is(shape.Number) && n.At(1).Source == "0")
}

// isDormant reports code in a function that the new code only keeps for later.
func isDormant(n, added *shape.Node) bool {
	for ; n != added && n != nil; n = n.Parent {
		if n.Is(shape.Function) && !n.Parent.Is(shape.Call) {
			return true
		}
	}
	return false
}

// overwrites reports a target that is no new variable, export or attribute of a test's own.
func overwrites(target, old *shape.Node) bool {
	switch {
	case !target.Parent.Is(shape.Assign, shape.Declare), target.Parent.Is(shape.Declare) && target.Parent.Field == "Init":
		return false
	case target.Is(shape.Index) && target.Root() == "exports": // a snapshot
		return slices.ContainsFunc(old.Children, func(item *shape.Node) bool { return title(item) == title(target.Parent) })
	case ownMember.matches(target.Path()):
		return mentions(cmp.Or(old.Within(shape.Class), old), target.At(1).Text)
	}
	return target.Is(shape.Member, shape.Index) || slices.ContainsFunc(shape.Variables(target), func(name string) bool { return name != "_" && reliesOn(old, name) })
}

// reliesOn reports a name that some code declares or uses, other than for a variable of a function in it.
func reliesOn(code *shape.Node, name string) bool {
	return slices.ContainsFunc(code.Children, func(item *shape.Node) bool { return slices.Contains(shape.Declares(item), name) }) ||
		code.Find(func(n *shape.Node) bool {
			used := n.Is(shape.Name) && n.Text == name || n.Is(shape.Member) && n.Path() == "self."+name
			for ; used && n != nil && n != code; n = n.Parent {
				used = !n.Is(shape.Function) || !slices.Contains(ownNames(n), name)
			}
			return used
		}, shape.Import) != nil
}

// expectsFailure reports a block that passes by failing.
func expectsFailure(block *shape.Node) bool {
	holder := block.Parent
	switch {
	case holder.Form == "with_statement":
		return holder.Find(func(n *shape.Node) bool { return failureExpected.matches(n.Path()) }, shape.Block) != nil
	case holder.Is(shape.Function) && holder.Parent.Is(shape.Call):
		return failureExpected.matches(statement(holder).Path())
	}
	return holder.Is(shape.Function) && marked(holder, failureExpected)
}

// leaves reports a jump out of the added code, other than after a reported failure.
func leaves(jump, added *shape.Node) bool {
	if loop := jump.Within(shape.Loop); loop != nil && loop.Start >= added.Start && (jump.Source == "break" || jump.Source == "continue") {
		return false
	}
	block := jump.Within(shape.Block)
	return block == added.Parent || !failing.matches(block.At(0).Path())
}
