package locked

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

// unit is one test as its author sees it: a declaration or statement that holds
// tests, and is not a suite. A runner may report many cases for it.
type unit struct {
	*shape.Node
	code    *code
	suites  []suite       // around it, the outermost first
	beside  []*shape.Node // what else is declared where it can see it
	tests   []*shape.Node // in it
	signs   []sign        // of those
	context []*shape.Node // see needs

	copies map[bool]*shape.Node // see untitled
}

// suite is a class, module or call that holds units in its block.
type suite struct{ node, block *shape.Node }

func (c *code) units(block *shape.Node, suites []suite, outer []*shape.Node) (units []*unit) {
	beside := slices.Concat(outer, slices.DeleteFunc(slices.Clone(block.Children), holdsTests))
	for _, item := range block.Children {
		tests, inner := testsIn(item), item.Find(isDeclarative)
		switch {
		case len(tests) == 0:
		case len(testsIn(inner)) == len(tests):
			units = append(units, c.units(inner, append(slices.Clone(suites), suite{item, inner}), beside)...)
		default:
			units = append(units, &unit{Node: item, code: c, suites: suites, beside: beside, tests: tests, signs: signsOf(tests)})
		}
	}
	return units
}

func testsIn(n *shape.Node) []*shape.Node {
	return slices.DeleteFunc(slices.Collect(n.All()), func(n *shape.Node) bool { return !isTest(n) })
}

// name is a unit's title, or else the code that makes its title.
func (u *unit) name() string {
	if name := cmp.Or(title(u.Node), title(u.tests[0])); name != "" {
		return name
	}
	return strings.Join(strings.Fields(strings.Trim(cmp.Or(u.tests[0].At(1), u.Node).Source, "`")), " ")
}

// fullName is the name after those of its suites.
func (u *unit) fullName() string { return u.suiteNames() + u.name() }

func (u *unit) suiteNames() (names string) {
	for _, s := range u.suites {
		names += heading(s.node) + " > "
	}
	return names
}

// holds reports whether a piece of code is in the unit, or around it.
func (u *unit) holds(n *shape.Node) bool { return encloses(u.Node, n) || encloses(n, u.Node) }

// standsIn reports whether some code is one of the suites around the unit, or a copy of one.
func (u *unit) standsIn(n *shape.Node) bool {
	return n != nil && slices.ContainsFunc(u.suites, func(s suite) bool { return s.node.Source == n.Source })
}

func encloses(outer, n *shape.Node) bool {
	for n != nil && n != outer {
		n = n.Parent
	}
	return n != nil
}

// needs returns what a unit relies on in its file: what runs unasked, and what it names, directly or not.
func (u *unit) needs() []*shape.Node {
	if u.context == nil {
		u.context = u.code.outlines.closure(append(u.headers(false), u.Node), u.beside, func(item *shape.Node) bool {
			return item.Is(shape.Directive) || item.Is(shape.Import) && shape.Declares(item) == nil || !item.Is(shape.Import, shape.Declare) && runsByItself(item)
		})
	}
	return u.context
}

// headers returns what the suites around a unit say apart from their blocks, such as a table or a base class.
func (u *unit) headers(awake bool) (headers []*shape.Node) {
	for _, s := range u.suites {
		children := s.block.Children
		s.block.Children = nil
		header := untitled(s.node, awake)
		s.block.Children = children
		plain := isSuite(header) && len(header.Children) == 3 && header.At(0).Is(shape.Name) && !skipping.matches(header.Path()) || header.Form == "mod_item"
		if !plain {
			headers = append(headers, header)
		}
	}
	return headers
}

// untitled keeps the unit's copies, as each edited test is compared with every test of the changed files.
func (u *unit) untitled(awake bool) *shape.Node {
	if u.copies == nil {
		u.copies = map[bool]*shape.Node{}
	}
	if u.copies[awake] == nil {
		u.copies[awake] = untitled(u.Node, awake)
	}
	return u.copies[awake]
}

// untitled copies code without the titles of its tests and suites. If it is to be awake, it loses its skips too.
func untitled(n *shape.Node, awake bool) *shape.Node {
	n = n.Renamed(nil)
	for node := range n.All() {
		switch {
		case node.Is(shape.Class) && node == n, node.Is(shape.Function) && isTest(node):
			if name := node.Child(shape.Title); name != nil {
				name.Text = "Test"
			}
		case node.Is(shape.Call) && (isTest(node) || isSuite(node)):
			if awake && node.At(0).Is(shape.Member) && isSkip(node.At(0)) {
				node.At(0).At(0).Field, node.Children[0] = node.At(0).Field, node.At(0).At(0)
			} else if awake && node.At(0).Is(shape.Name) {
				node.At(0).Text = strings.TrimPrefix(node.At(0).Text, "x")
			}
			if node.At(0).Text == "it" {
				node.At(0).Text = "test"
			}
			if node.At(1).Is(shape.String) {
				node.At(1).Text = "title"
			}
		}
		if awake {
			node.Children = slices.DeleteFunc(node.Children, onlySkips)
		}
	}
	return n
}

// onlySkips reports a mark, a statement or a list of options that does nothing but skip.
func onlySkips(n *shape.Node) bool {
	switch {
	case n.Is(shape.Decorator):
		return n.Find(isSkip) != nil || n.Path() == "cfg" && isTest(n.Parent)
	case n.Is(shape.List):
		return len(n.Children) == 1 && isSkip(n.At(0))
	}
	return n.Is(shape.Call) && n.Parent.Is(shape.Block) && !isTest(n) && !isSuite(n) && n.At(0) != nil && isSkip(n.At(0))
}

// differences compares two units and what is around them, apart from titles.
// The others are declarations that the new one can see from other files.
func (u *unit) differences(now *unit, others []*shape.Node, awake bool) []difference {
	if own := embed(u.untitled(awake), now.untitled(false)); own != nil {
		return own
	}
	headers, nowHeaders := u.headers(awake), now.headers(false)
	if len(nowHeaders) > len(headers) {
		return because(nowHeaders[0], "changes how it runs")
	}
	old := slices.Concat(headers, without(u.needs(), without(others, now.needs())), []*shape.Node{now.Node})
	if others != nil && u.code != now.code { // It saw all that its new file had.
		old = append(old, without(without(now.needs(), without(now.needs(), now.code.old.Children)), old)...)
	}
	return embedDeclarations(shape.Group(old...), shape.Group(slices.Concat(nowHeaders, now.needs(), []*shape.Node{now.Node})...))
}

// leaves counts the words and values in a unit and in what it needs.
func (u *unit) leaves() map[string]int {
	return leavesOf(slices.Concat(u.needs(), u.headers(false), []*shape.Node{u.untitled(false)})...)
}

// leavesOf spells a value with a leading quote, to tell it from a word.
func leavesOf(nodes ...*shape.Node) map[string]int {
	count := map[string]int{}
	for n := range shape.Group(nodes...).All() {
		switch {
		case n.Text == "0" && n.Parent.Is(shape.Declare) && n.Parent.Parent.Is(shape.Loop): // Where a counter starts is no input.
		case n.Is(shape.String) && n.Parent.Is(shape.Import):
			count["from "+strings.TrimSuffix(n.Text, "::"+n.Parent.At(0).Text)]++
		case n.Is(shape.String, shape.Number):
			count[`"`+n.Text]++
		case n.Text != "":
			count[n.Text]++
		}
	}
	return count
}

func isValue(leaf string) bool { return leaf[0] == '"' && leaf != `"title` }

// outlines remembers the names that each declaration gives and takes.
type outlines map[*shape.Node]struct {
	gives []string
	takes map[string]int
}

// closure returns the candidates that are always wanted, and those that declare
// a name which the items mention, directly or through one another.
func (o outlines) closure(items, candidates []*shape.Node, always func(*shape.Node) bool) []*shape.Node {
	wanted, found := leavesOf(items...), map[*shape.Node]bool{}
	for more := true; more; {
		more = false
		for _, candidate := range candidates {
			names, known := o[candidate]
			if !known {
				names.gives, names.takes = append(shape.Declares(candidate), title(candidate)), leavesOf(candidate)
				o[candidate] = names
			}
			if found[candidate] || !slices.ContainsFunc(names.gives, func(name string) bool { return wanted[name] > 0 }) && !always(candidate) {
				continue
			}
			found[candidate], more = true, true
			for name := range names.takes {
				wanted[name]++
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(n *shape.Node) bool { return !found[n] })
}
