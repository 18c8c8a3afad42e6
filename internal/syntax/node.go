package syntax

import (
	"iter"
	"slices"
)

// Node is a piece of syntax. Kinds and fields are named as in the language's
// tree-sitter grammar or, for Go, as the types and fields of go/ast.
//
// Is, Child, All and Source accept a nil Node, so that look-ups can be chained.
type Node struct {
	Kind       string
	Field      string // its role in its parent, such as "name"; may be empty
	Named      bool   // false for a keyword or punctuation, whose Kind is its text
	Text       string // the source that it spans
	Start, End int    // byte offsets
	Line       int    // where it starts, counted from 1
	Parent     *Node
	Children   []*Node
}

// Is reports whether the node is of one of the kinds.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Child returns the first child with the given field name or, failing that, of that kind.
func (n *Node) Child(name string) *Node {
	if n == nil {
		return nil
	}
	var byKind *Node
	for _, child := range n.Children {
		if child.Field == name {
			return child
		} else if child.Kind == name && byKind == nil {
			byKind = child
		}
	}
	return byKind
}

// Source returns the node's text, which is empty for a nil Node.
func (n *Node) Source() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// All yields the node and everything beneath it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n != nil {
			n.walk(yield)
		}
	}
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

func (n *Node) adopt(children ...*Node) {
	for _, child := range children {
		child.Parent = n
	}
	n.Children = append(n.Children, children...)
}
