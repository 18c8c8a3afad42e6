package locked

import (
	"cmp"
	"slices"

	"pear/internal/syntax/shape"
)

// The ways in which an addition keeps old checks from running.
const (
	endsEarly   = "can end a test before it fails"
	skipsChecks = "skips the checks after it"
)

var (
	failing         = lazy(`^(t|tb|b|f)\.(Error|Fail)`)
	failureExpected = lazy(`(?i)raises|throws|panics|should_panic|^expect\.(rejects|toThrow)|^assert\.rejects`)
)

// disturbsSteps says how a statement that was put into an old block affects it.
// The rest are the old statements that follow.
func disturbsSteps(added, old *shape.Node, rest []*shape.Node) []difference {
	ended := endedBy(old, rest)
	switch {
	case added.Is(shape.Function, shape.Class) && mentions(old, title(added)): // it may be hoisted
		return because(added, "takes the place of the one that the test uses")
	case expectsFailure(old):
		return because(added, "can stand in for the failure that the test expects")
	case added.Form == "yield":
		return because(added, "keeps the function from running when it is called")
	case added.Form == "CaseClause" && rest != nil:
		return because(added, skipsChecks)
	case ended != nil && (isTest(ended) || isTest(ended.Parent)):
		if stop := added.Find(stops, shape.Function); stop != nil {
			return because(stop, endsEarly)
		}
		return reachesOut(added)
	case added.Find(isTest, shape.Block) != nil:
		return reachesOut(added)
	}
	if differences := interference(added, outerNames(old)); differences != nil || ended != nil {
		return differences
	}
	return disturbsRest(added, old, rest)
}

// endedBy returns the function that a block ends, if no old code runs after the rest.
func endedBy(block *shape.Node, rest []*shape.Node) *shape.Node {
	if len(rest) > 1 || len(rest) == 1 && rest[0].Source != "Ok(())" {
		return nil
	}
	switch holder := block.Parent; {
	case holder == nil:
	case holder.Is(shape.Function):
		return holder
	case holder.Form == "with_statement" && holder == holder.Parent.At(len(holder.Parent.Children)-1):
		return endedBy(holder.Parent, nil)
	}
	return nil
}

// disturbsRest finds how a statement keeps the old ones after it from running, or changes what they see.
func disturbsRest(added, old *shape.Node, rest []*shape.Node) []difference {
	for node := range added.All(shape.Function) {
		switch {
		case node.Is(shape.Jump) && leaves(node, added):
			return because(statement(node), skipsChecks)
		case node.Field == shape.Target && node.Parent.Is(shape.Assign, shape.Declare) && isLive(node, old, rest):
			return because(statement(node), "changes a value that the old checks use")
		case node.Parent.Is(shape.Block) && acts(node, old) && !expectsFailure(node.Parent):
			return because(node, "changes what the old checks see")
		}
	}
	return nil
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

// outerNames returns the names that the function around a block takes from outside.
func outerNames(block *shape.Node) names {
	if function := block.Within(shape.Function); function != nil {
		return uses(function)
	}
	return uses(block)
}

// leaves reports a jump out of the added code, other than after a reported failure.
func leaves(jump, added *shape.Node) bool {
	if loop := jump.Within(shape.Loop); loop != nil && loop.Start >= added.Start && (jump.Source == "break" || jump.Source == "continue") {
		return false
	}
	block := jump.Within(shape.Block)
	return block == added.Parent || !failing.matches(block.At(0).Path())
}

// isLive reports a target that old code may go on to read.
func isLive(target, old *shape.Node, rest []*shape.Node) bool {
	readers := shape.Group(rest...)
	if target.Is(shape.Member, shape.Index) || !old.Parent.Is(shape.Function) {
		readers = cmp.Or(old.Within(shape.Function), old)
	}
	local := target.Parent.Is(shape.Declare) && target.Parent.Field == "Init"
	return !local && slices.ContainsFunc(append(shape.Variables(target), target.Root()), func(name string) bool { return name != "_" && mentions(readers, name) })
}

// acts reports a statement that is there for its effect, unless that is a check
// or concerns only a variable of the new code.
func acts(step, old *shape.Node) bool {
	if !step.Is(shape.Call) && step.Form != "await" && step.Form != "delete_statement" || isAssertion(step) || logging.matches(step.Path()) {
		return false
	}
	return mentions(old, step.Root()) || !declaredBeside(step) || step.Root() == step.Path()
}
