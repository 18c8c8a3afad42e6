// Package rewrite compares the statements that an edited test lost with those that it gained.
//
// A test's other checks catch most faults in the code, and so hide that one check was loosened.
// This package finds where a fault can be planted that only the rewritten statement sees.
package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"pear/internal/referee/locked"
	"pear/internal/syntax/shape"
)

const (
	mostOperands     = 3 // taken from one statement, the longest first
	mostCounterparts = 8 // new statements that a pattern is made from
)

// Test is how the checks of one test were rewritten. It is empty if it kept them all.
type Test struct {
	Statements []Statement `json:"statements,omitempty"`
	Dropped    []Span      `json:"dropped,omitempty"` // the checks that nothing takes the place of
}

// Statement is one that the test lost.
type Statement struct {
	// Pattern is equal for statements that lost and gained the same words.
	Pattern string `json:"pattern"`
	// Operands are its expressions that new statements have too.
	Operands []Operand `json:"operands"`
}

// Operand is where an expression stands in the base's version of a test, and in the new one.
type Operand struct {
	Old []Span `json:"old"`
	New []Span `json:"new"`
}

// Of compares the two versions of an edited test.
func Of(e locked.Edit, oldFiles, newFiles Files) (test Test) {
	oldCode, newCode := e.Code()
	old, now := statementsIn(oldCode), statementsIn(newCode)
	lost, gained := old.without(now), now.without(old)
	if !slices.ContainsFunc(lost, Place.checks) {
		return test
	}
	oldParts, newParts := lost.expressions(gained), gained.expressions(lost)
	counters := lost.countersApartFrom(gained)
	for i := range lost {
		oldParts[i] = slices.DeleteFunc(oldParts[i], func(part Place) bool { return part.Is(shape.Name) && slices.Contains(counters, part.Text) })
	}
	for i := range lost {
		if s := compare(i, side{lost, oldParts, oldFiles}, side{gained, newParts, newFiles}); len(s.Operands) > 0 {
			test.Statements = append(test.Statements, s)
		}
	}
	for _, check := range dropped(lost, gained, oldCode, newCode) {
		test.Dropped = append(test.Dropped, check.span(oldFiles))
	}
	return test
}

// side is the statements that only one version of a test has.
type side struct {
	statements Places
	parts      []Places // the expressions of each
	files      Files
}

// occurrences returns where an expression stands in some of the statements.
func (s side) occurrences(expression Place, statements []int) []Span {
	var places Places
	for _, i := range statements {
		places = append(places, s.parts[i].like(expression)...)
	}
	return places.spans(s.files)
}

// compare finds the operands of one lost statement. An expression that as many statements lost
// as gained is paired by their order, since it may have another value in each. Any other is taken in them all.
func compare(at int, lost, gained side) (s Statement) {
	var taken Places
	counterparts := map[int]bool{}
	for _, part := range lost.parts[at] {
		if slices.ContainsFunc(taken, func(other Place) bool { return other.is(part) || other.holds(part) }) {
			continue
		}
		was, is := having(lost.parts, part), having(gained.parts, part)
		if len(was) == len(is) {
			was, is = []int{at}, is[slices.Index(was, at):][:1]
		}
		if len(is) == 0 {
			continue
		}
		for _, i := range is {
			counterparts[i] = true
		}
		taken = append(taken, part)
		s.Operands = append(s.Operands, Operand{Old: lost.occurrences(part, was), New: gained.occurrences(part, is)})
	}
	slices.SortStableFunc(s.Operands, func(a, b Operand) int { return cmp.Compare(len(b.Old[0].Source), len(a.Old[0].Source)) })
	s.Operands = s.Operands[:min(len(s.Operands), mostOperands)]

	difference := leaves(lost.statements[at].Node)
	if len(counterparts) > mostCounterparts {
		clear(counterparts) // It then stands for itself alone.
	}
	for i := range counterparts {
		for word, n := range leaves(gained.statements[i].Node) {
			difference[word] -= n
		}
	}
	maps.DeleteFunc(difference, func(_ string, n int) bool { return n == 0 })
	s.Pattern = fmt.Sprint(difference)
	return s
}

// countersApartFrom lists the variables of the loops that go another way than any of the others. Their names now mean something else.
func (p Places) countersApartFrom(others Places) (names []string) {
	header := func(loop Place) *shape.Node {
		return shape.Group(slices.DeleteFunc(slices.Clone(loop.Children), func(n *shape.Node) bool { return n.Field == shape.Body })...)
	}
	for _, loop := range p {
		if !loop.Is(shape.Loop) || slices.ContainsFunc(others, func(other Place) bool { return other.Is(shape.Loop) && header(other).Digest() == header(loop).Digest() }) {
			continue
		}
		for n := range header(loop).All() {
			if shape.Binds(n) {
				names = append(names, shape.Variables(n)...)
			}
		}
	}
	return names
}

// having lists the statements that have an expression.
func having(parts []Places, expression Place) (statements []int) {
	for i, each := range parts {
		if slices.ContainsFunc(each, expression.is) {
			statements = append(statements, i)
		}
	}
	return statements
}

func statementsIn(code []locked.Piece) (statements Places) {
	for _, piece := range code {
		for n := range piece.All() {
			if n != piece.Node && !n.Is(shape.Block) && (isBody(n.Parent) || n.Field == shape.Body && n.Parent.Is(shape.Function)) {
				statements = append(statements, Place{n, piece})
			}
		}
	}
	return statements
}

// isBody reports a block whose statements are compared one by one. A branch stays with its condition.
func isBody(n *shape.Node) bool {
	return n.Is(shape.Block) && !slices.Contains([]string{"IfStmt", "if_statement", "if_expression", "elif_clause", "else_clause"}, n.Parent.Form)
}

// expressions lists those of each statement, the outer ones first. It enters
// a body only if the others have it too, as when a test expects it to throw.
func (p Places) expressions(others Places) []Places {
	shared := map[shape.Digest]bool{}
	for _, other := range others {
		for n := range other.All() {
			shared[n.Digest()] = true
		}
	}
	parts := make([]Places, len(p))
	for i, statement := range p {
		walk(statement.Node, false, func(body *shape.Node) bool { return shared[body.Digest()] }, func(n *shape.Node) {
			if n.Is(shape.Name, shape.Member, shape.Index, shape.Call, shape.Function) || n.Is(shape.Assign, shape.Declare) && n.Parent.Is(shape.Block) {
				parts[i] = append(parts[i], Place{n, statement.in})
			}
		})
	}
	return parts
}

// walk visits what a statement works with. That leaves out what it declares or assigns, and the
// words that make an assertion, such as all but a and b in expect(a).not.toBe(b) or a.should.equal(b).
func walk(n *shape.Node, inAssertion bool, enters func(body *shape.Node) bool, visit func(*shape.Node)) {
	if isBody(n) && !enters(n) || n.Field == shape.Parameters || n.Field == shape.Title || n.Field == shape.Target && n.Parent.Is(shape.Declare, shape.Assign, shape.Loop) {
		return
	}
	n = n.Parsed()
	if !inAssertion && n.Text != "t" && n.Text != "self" && (!locked.IsCheck(n) || !n.Parent.Is(shape.Block)) {
		visit(n)
	}
	for i, child := range n.Children {
		isSubject := i == 0 && n.Is(shape.Member) && n.At(1).Text == "should"
		walk(child, n.Is(shape.Member) && inAssertion && !isSubject || i == 0 && n.Is(shape.Call) && (inAssertion || locked.IsCheck(n)), enters, visit)
	}
}
