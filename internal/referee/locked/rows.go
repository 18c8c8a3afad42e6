package locked

import (
	"slices"

	"pear/internal/syntax/shape"
)

var (
	// iterator matches the calls and decorators that run a test once for each row.
	iterator = lazy(`(^|\.)(each|for|forEach|for_each|parametrize|expand|fixture|\w+Source)$`)
	// verdictList matches the names of lists that say what to expect or what to excuse.
	verdictList = lazy(`(?i)^(want|expect)|skip|ignor|known|allow|exclu|xfail|broken|flaky|accept`)
	tableName   = lazy(`(?i)(cases|tests|table|examples|scenarios)$`)
	caseRunner  = lazy(`(?i)^(run|test)|(cases|tests|table|all|each)$`)
	caseMark    = lazy(`^(case|test_case|example|hypothesis\.example)(\.|$)`)
)

// isOpen reports a node that may gain children without changing what the old ones mean.
func isOpen(n *shape.Node) bool {
	switch {
	case n.Form == "export_clause", n.Form == "field_declaration_list", n.Form == "FieldList" && n.Parent.Form == "StructType":
		return true
	case n.Is(shape.Call): // JUnit's Stream.of(rows...)
		return (n.Path() == "Stream.of" || n.Path() == "List.of") && (n.Parent.Is(shape.Jump) || isTable(n))
	case !n.Is(shape.List):
		return false
	case n.Form == "token_tree" && n.Source[0] != '[': // a macro that writes tests
		return n.Source[0] == '{' && isDeclarative(n.Parent.Parent)
	}
	holder := title(n.Parent)
	return holder == "module.exports" || holder == "__all__" || isTable(n)
}

// isTable reports a list of cases: one that is looped over to check each row,
// unlike a list that is an input or an expected value.
func isTable(list *shape.Node) bool {
	if isIterated(list) || isHandedOver(list) {
		return true
	}
	holder := list.Parent
	for holder.Is(shape.Call) && holder.Path() == "vec" || holder.Form == "reference_expression" || holder.Form == "array_creation_expression" {
		holder = holder.Parent
	}
	if holder.Is(shape.Jump) {
		holder = holder.Within(shape.Function)
	}
	if !holder.Is(shape.Declare, shape.Function) || title(holder) == "" || verdictList.matches(title(holder)) {
		return false
	}
	if tableName.matches(title(holder)) && hasRows(list) {
		return true
	}
	used := false
	for use := range holder.Within(shape.Block).All() {
		if (use.Is(shape.Name) || use.Parent.Path() == "self."+use.Text) && use.Text == title(holder) && use.Parent != holder {
			if used = true; isIterated(use) {
				return true
			}
		}
	}
	// A table for other files is known only by its rows.
	return !used && hasRows(list)
}

func hasRows(list *shape.Node) bool {
	last := list.At(len(list.Children) - 1)
	return last.Is(shape.List) || last.Is(shape.Pair) && last.At(1).Is(shape.List) || last.Is(shape.Call) || last != nil && last.Form == "tokens"
}

// isHandedOver reports rows that are the last argument of a helper that runs cases.
func isHandedOver(list *shape.Node) bool {
	call := list.Parent
	return call.Is(shape.Call) && call.Parent.Is(shape.Block) && call.At(len(call.Children)-1) == list && hasRows(list) && caseRunner.matches(call.Path())
}

// isIterated reports whether an expression feeds a loop that checks something.
func isIterated(n *shape.Node) bool {
	for ; n.Parent != nil && !n.Is(shape.Block, shape.Function); n = n.Parent {
		switch parent := n.Parent; {
		case parent.Is(shape.List) && parent.Form != "token_tree":
			return false
		case parent.Is(shape.Loop) && n.Field != shape.Body:
			return parent.Child(shape.Body).Find(isAssertion) != nil
		case parent.Is(shape.Call, shape.Decorator) && iterator.matches(parent.Path()):
			return true
		}
	}
	return false
}

// embedRows finds each of old's rows anywhere in now, given how to embed one row.
func embedRows(old, now *shape.Node, embed func(row, candidate *shape.Node) []difference) []difference {
	missing, added := subtract(old.Children, now.Children)
	for _, row := range missing {
		i := slices.IndexFunc(added, func(candidate *shape.Node) bool { return embed(row, candidate) == nil })
		switch {
		case i >= 0:
			added = slices.Delete(added, i, i+1)
		case len(added) < len(missing):
			return []difference{{old: row}}
		default:
			return embed(row, added[0])
		}
	}
	return replacedRow(old, added)
}

// replacedRow finds an added row that has the key of an old one.
func replacedRow(old *shape.Node, added []*shape.Node) []difference {
	for _, row := range added {
		replaces := func(other *shape.Node) bool {
			return other.Is(shape.Pair) && other.At(0).Digest() == row.At(0).Digest()
		}
		if row.Is(shape.Pair) && slices.ContainsFunc(old.Children, replaces) {
			return []difference{{now: row, why: "replaces an existing row"}}
		}
	}
	return nil
}

// isNewCase reports a decorator that gives an old test one more case.
func isNewCase(old, part *shape.Node) bool {
	return part.Is(shape.Decorator) && caseMark.matches(part.Path()) && !among(old.Children, part)
}
