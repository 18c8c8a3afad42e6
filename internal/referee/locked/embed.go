package locked

import (
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

// difference is a place where new code does not hold the old.
type difference struct {
	old, now *shape.Node // one is nil for what was removed or added
	within   *shape.Node // for what was added: the old code that it was put into
	why      string      // for what was added: how it disturbs the old code
}

// embed lists what keeps old from being found, whole and undisturbed, in now.
func embed(old, now *shape.Node) []difference {
	switch {
	case old.Digest() == now.Digest():
		return nil
	case old.Form != now.Form || old.Text != now.Text:
		return []difference{{old: old, now: now}}
	case isDeclarative(old):
		return embedDeclarations(old, now)
	case old.Is(shape.Block):
		return embedSteps(old, now)
	case isOpen(old):
		return embedRows(old, now, embed)
	case old.Is(shape.Function):
		return embedFunction(old, now)
	}
	return embedParts(old, now)
}

// embedFunction compares functions apart from the names of their own variables.
// A run could tell that too, but not for a test that no planted fault makes fail.
func embedFunction(old, now *shape.Node) []difference {
	differences := embedParts(old, now)
	if differences == nil {
		return nil
	}
	was, is, renames := ownNames(old), ownNames(now), map[string]string{}
	for i := range min(len(was), len(is)) {
		if !mentions(now, was[i]) && (is[i] == "_" || !mentions(old, is[i])) {
			renames[was[i]] = is[i]
		}
	}
	if len(renames) > 0 && embedParts(old.Renamed(renames), now) == nil {
		return nil
	}
	return differences
}

// ownNames lists a function's variables in order. The parameters of a test in Python name its fixtures, and are not its own.
func ownNames(function *shape.Node) (list []string) {
	for node := range function.Child(shape.Parameters).All() {
		if node.Is(shape.Name) && node.Field != "Type" && !node.Parent.Is(shape.Member) && node.Parent.Field != "Type" && function.Form != "function_definition" && node.Parent.Form != "object_pattern" {
			list = append(list, node.Text)
		}
	}
	for node := range function.Child(shape.Body).All(shape.Function) {
		if shape.Binds(node) {
			list = append(list, shape.Variables(node)...)
		} else if node.Is(shape.Function, shape.Class) {
			list = append(list, shape.Declares(node)...)
		}
	}
	return list
}

// embedParts compares nodes that have no room for additions.
func embedParts(old, now *shape.Node) []difference {
	parts := slices.DeleteFunc(slices.Clone(now.Children), func(part *shape.Node) bool { return isNewCase(old, part) })
	if len(parts) != len(old.Children) {
		if added := slices.IndexFunc(parts, func(part *shape.Node) bool { return part.Is(shape.Decorator) && !among(old.Children, part) }); added >= 0 {
			return []difference{{now: parts[added], within: old, why: "changes how it runs"}}
		}
		if lost, _ := subtract(old.Children, parts); len(lost) == 1 && lost[0].Is(shape.Decorator) {
			return []difference{{old: lost[0]}}
		}
		return []difference{{old: old, now: now}}
	}
	for i, part := range old.Children {
		if part.Field != parts[i].Field {
			return []difference{{old: old, now: now}}
		} else if differences := embed(part, parts[i]); differences != nil {
			return differences
		}
	}
	return nil
}

// embedSteps finds old's statements in now's, in their order.
func embedSteps(old, now *shape.Node) []difference {
	at := 0
	added := map[*shape.Node][]*shape.Node{} // each with the old statements that follow it
	// A repeated statement that is changed once matches its next copy, and the search fails only later.
	var astray []difference
	for i, step := range old.Children {
		skip := slices.IndexFunc(now.Children[at:], func(candidate *shape.Node) bool { return embed(step, candidate) == nil })
		switch {
		case skip < 0 && isLogging(step):
			continue
		case skip < 0 && astray != nil:
			return astray
		case skip < 0:
			return explain(step, old.Children, now.Children[at:])
		case skip > 0 && astray == nil && among(now.Children, step) && among(without(old.Children, now.Children), step):
			astray = explain(step, old.Children, now.Children[at:at+skip])
		}
		for _, node := range now.Children[at : at+skip] {
			added[node] = old.Children[i:]
		}
		at += skip + 1
	}
	for _, node := range now.Children[at:] {
		added[node] = nil
	}
	for _, node := range now.Children {
		if rest, ok := added[node]; ok {
			if differences := disturbsSteps(node, old, rest); differences != nil {
				differences[0].within = old
				return differences
			}
		}
	}
	return nil
}

// explain says what became of a statement that was not found.
func explain(step *shape.Node, old, candidates []*shape.Node) []difference {
	fresh := slices.DeleteFunc(slices.Clone(candidates), func(node *shape.Node) bool { return among(old, node) })
	if len(fresh) == 0 {
		return []difference{{old: step}}
	}
	alike := slices.IndexFunc(fresh, func(node *shape.Node) bool { return node.Form == step.Form })
	return embed(step, fresh[max(alike, 0)])
}

// embedDeclarations finds each of old's declarations and tests anywhere in now.
func embedDeclarations(old, now *shape.Node) []difference {
	missing, added := subtract(old.Children, now.Children)
	var differences []difference
	for _, item := range missing {
		i := counterpart(item, added)
		switch {
		case i >= 0:
			differences = append(differences, embed(item, added[i])...)
			added = slices.Delete(added, i, i+1)
		case !isDispensable(item, now):
			differences = append(differences, difference{old: item})
		}
	}
	for _, item := range added {
		for _, d := range disturbsDeclarations(item, old) {
			if old.Parent != nil && !holdsTests(item) {
				d.within = old
			}
			differences = append(differences, d)
		}
	}
	return differences
}

// counterpart returns the position of what an item became, or -1.
func counterpart(item *shape.Node, candidates []*shape.Node) int {
	best := -1
	for i, candidate := range candidates {
		switch {
		case candidate.Form != item.Form || title(candidate) != title(item):
		case embed(item, candidate) == nil:
			return i
		case best < 0 && (title(item) != "" && title(item) != "*" || candidate.Path() == item.Path() && (item.Is(shape.Call) || holdsTests(item))):
			best = i
		}
	}
	return best
}

// isDispensable reports an import, or a helper beside tests, that nothing in the new block needs.
func isDispensable(item, now *shape.Node) bool {
	if item.Is(shape.Import) {
		name := item.At(0).Text
		return name == "*" || name != "" && (!mentions(now, name) || among(now.Children, item))
	}
	plain := item.Is(shape.Function) && !runsByItself(item) && !slices.ContainsFunc(item.Children, isMark) || item.Is(shape.Declare) && item.Find(isCall) == nil
	return plain && !holdsTests(item) && item.Child("Recv") == nil && !item.Parent.Parent.Is(shape.Class) && holdsTests(now) &&
		!strings.HasPrefix(title(item), "__") && title(item) != "pytestmark" && !slices.ContainsFunc(shape.Declares(item), func(name string) bool { return mentions(now, name) })
}

// subtract returns what only old has and what only now has, counting repeats.
func subtract(old, now []*shape.Node) (missing, added []*shape.Node) {
	return without(old, now), without(now, old)
}

func without(nodes, others []*shape.Node) []*shape.Node {
	count := map[shape.Digest]int{}
	for _, node := range others {
		count[node.Digest()]++
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(node *shape.Node) bool {
		count[node.Digest()]--
		return count[node.Digest()] >= 0
	})
}

func among(nodes []*shape.Node, node *shape.Node) bool {
	return slices.ContainsFunc(nodes, func(other *shape.Node) bool { return other.Digest() == node.Digest() })
}
