// Package shape reduces code to what it means. Formatting, comments and the
// spelling of literals fall away, and every language comes out in one small
// vocabulary of kinds, so that code can be compared without knowing its grammar.
package shape

import (
	"crypto/sha256"
	"iter"
	"slices"
	"strings"
)

// Kind is what a node is, in any language.
type Kind int

// The kinds. Parts are found by position, or by the fields below.
const (
	Other     Kind = iota
	Name           // a variable, function or type
	Property       // a name that belongs to something else: a.property, property=1
	String         // its Text is its value
	Number         // its Text is its value
	Member         // an object, then a Property
	Index          // an object, then a subscript
	Call           // what is called, then the arguments
	List           // a literal list, tuple, set, map or struct
	Pair           // a key, then a value
	Block          // statements or declarations
	Function       // Title, Parameters and Body
	Class          // a type, module or macro: Title and Body
	Declare        // introduces its Target, with a Value
	Assign         // changes its Target
	Loop           // runs its Body with a Target for each of Over
	Jump           // return, break, continue, goto or yield
	Import         // one Name, then a String that says where it comes from
	Decorator      // a decorator, attribute or annotation: a child of what it marks
	Directive      // a comment that a tool obeys
)

// Field is the part that a node plays in its parent.
type Field string

// The fields that all languages share.
const (
	Title      Field = "name"
	Parameters Field = "parameters"
	Body       Field = "body"
	Target     Field = "left"
	Value      Field = "right"
	Over       Field = "over"
)

// Node is a piece of meaning. Its methods accept a nil Node, so that look-ups
// can be chained; only Digest does not.
type Node struct {
	Kind       Kind
	Form       string // tells apart nodes of one Kind, such as a list and a tuple
	Field      Field
	Text       string // the value of a leaf
	Source     string // the code as it was written
	Start, End int    // byte offsets
	Line       int
	Parent     *Node
	Children   []*Node

	digest *Digest
}

// Digest is equal for nodes that mean the same.
type Digest [sha256.Size]byte

// Digest sums up the node and everything beneath it.
func (n *Node) Digest() Digest {
	if n.digest == nil {
		data := []byte(n.Form + "\x00" + n.Text + "\x00")
		for _, child := range n.Children {
			digest := child.Digest()
			data = append(append(data, child.Field...), digest[:]...)
		}
		n.digest = new(Digest(sha256.Sum256(data)))
	}
	return *n.digest
}

// Group returns a Block of some nodes, which keep their parents.
func Group(nodes ...*Node) *Node {
	return &Node{Kind: Block, Form: "block", Line: 1, Children: nodes}
}

// Is reports whether the node is of one of the kinds.
func (n *Node) Is(kinds ...Kind) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Child returns the first child that plays a part.
func (n *Node) Child(field Field) *Node {
	if n == nil {
		return nil
	}
	return n.At(slices.IndexFunc(n.Children, func(child *Node) bool { return child.Field == field }))
}

// At returns the child at a position, if there is one.
func (n *Node) At(i int) *Node {
	if n == nil || i < 0 || i >= len(n.Children) {
		return nil
	}
	return n.Children[i]
}

// Path spells a chain of members and calls without its arguments, so that
// expect(a).not.toBe(b) is "expect.not.toBe". Of a leaf it is the Text.
func (n *Node) Path() string {
	switch {
	case n == nil:
		return ""
	case n.Is(Member):
		return n.At(0).Path() + "." + n.At(len(n.Children)-1).Path()
	case n.Is(Call, Index, Decorator):
		return n.At(0).Path()
	case n.Form == "await":
		return n.At(len(n.Children) - 1).Path()
	}
	return n.Text
}

// Root is the first word of the Path.
func (n *Node) Root() string {
	root, _, _ := strings.Cut(n.Path(), ".")
	return root
}

// All yields the node and everything beneath it, parents first. It yields, but
// does not enter, nodes of the closed kinds.
func (n *Node) All(closed ...Kind) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n != nil {
			n.walk(closed, yield)
		}
	}
}

func (n *Node) walk(closed []Kind, yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	return n.Is(closed...) || !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.walk(closed, yield) })
}

// Find returns the first node of All that passes a test.
func (n *Node) Find(test func(*Node) bool, closed ...Kind) *Node {
	for node := range n.All(closed...) {
		if test(node) {
			return node
		}
	}
	return nil
}

// Within returns the nearest ancestor of one of the kinds.
func (n *Node) Within(kinds ...Kind) *Node {
	for n != nil {
		if n = n.Parent; n.Is(kinds...) {
			break
		}
	}
	return n
}

// Renamed returns a copy of the node in which some Names are spelt otherwise.
func (n *Node) Renamed(names map[string]string) *Node {
	clone := *n
	clone.digest, clone.Children = nil, make([]*Node, len(n.Children))
	if name, ok := names[n.Text]; ok && n.Is(Name) {
		clone.Text = name
	}
	for i, child := range n.Children {
		clone.Children[i] = child.Renamed(names)
		clone.Children[i].Parent = &clone
	}
	return &clone
}
