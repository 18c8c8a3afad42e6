package shape

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/syntax"
)

// Of returns the shape of a file as a Block, or nil if its language is unknown.
// The name is a path from the root, against which relative imports are resolved.
// What a grammar cannot read is kept word for word.
func Of(name, src string) *Node { return Versions(name, src)[0] }

// JSON returns the shape of a JSON value, which may have comments and trailing commas.
func JSON(src string) *Node { return Of("data.js", "("+src+"\n)").At(0) }

// Versions is Of for several versions of one file. It reads them all in the
// same way, so that they compare even if only one is beyond the grammar.
func Versions(name string, sources ...string) []*Node {
	shapes := make([]*Node, len(sources))
	if syntax.LanguageOf(name) == "" {
		return shapes
	}
	broken := false
	for i, src := range sources {
		if shapes[i] = Group(); src != "" {
			file := syntax.Parse(name, []byte(src))
			shapes[i], broken = reduceFile(name, file), broken || file.Broken
		}
	}
	if broken && syntax.LanguageOf(name).Script() {
		for i, src := range sources {
			shapes[i] = cmp.Or(withoutTypes(name, src), shapes[i])
		}
	}
	return shapes
}

func reduceFile(name string, file *syntax.File) *Node {
	r := reducer{name: name, language: file.Language}
	root := Group(r.children(file.Root)...)
	for node := range root.All() {
		for _, child := range node.Children {
			child.Parent = node
		}
	}
	if file.Language.Script() {
		resolveTestAliases(root)
	}
	return root
}

// reducer turns one file's syntax into shapes.
type reducer struct {
	name     string
	language syntax.Language
}

// reduce returns what stands for a piece of syntax: nothing, one node or several.
func (r reducer) reduce(from *syntax.Node) []*Node {
	if nodes, ok := r.special(from); ok {
		return nodes
	}
	switch {
	case isNoise(from):
		return nil
	case isWrapper(from):
		return r.children(from)
	case kindOf(from) == String:
		return []*Node{r.text(from)}
	case kindOf(from) == Number:
		return []*Node{leaf(from, Number, number(from.Text))}
	case isWord(from):
		return []*Node{leaf(from, kindOf(from), from.Text)}
	}
	node := branch(from, kindOf(from), r.children(from)...)
	tidy(node)
	return []*Node{node}
}

// special applies the rules of one language, and reports whether any applied.
func (r reducer) special(from *syntax.Node) ([]*Node, bool) {
	switch r.language {
	case syntax.Go:
		return r.golang(from)
	case syntax.Python:
		return r.python(from)
	case syntax.Rust:
		return r.rust(from)
	case syntax.Java:
		return r.java(from)
	default:
		return r.script(from)
	}
}

// children reduces a node's children, and makes each decorator part of what it marks.
func (r reducer) children(from *syntax.Node) []*Node {
	var nodes, marks []*Node
	at := from.Start
	for _, child := range from.Children {
		if gap := r.gap(from, at, child.Start); gap != nil {
			nodes = append(nodes, gap)
		}
		at = child.End
		parts := r.reduce(child)
		if len(parts) > 1 && !slices.ContainsFunc(parts, func(part *Node) bool { return !part.Is(Import) }) {
			slices.SortStableFunc(parts, func(a, b *Node) int { return cmp.Compare(a.At(0).Text, b.At(0).Text) })
		}
		for _, node := range parts {
			node.Field = fieldOf(child, node)
			if node.Is(Decorator) && !child.Is("modifiers") {
				marks = append(marks, node)
				continue
			}
			if len(marks) > 0 {
				node.Children, node.Start, marks = append(node.Children, marks...), marks[0].Start, nil
			}
			nodes = append(nodes, node)
		}
	}
	if gap := r.gap(from, at, from.End); gap != nil {
		nodes = append(nodes, gap)
	}
	return append(nodes, marks...)
}

// gap returns the text between two children, for which a grammar has no node.
func (r reducer) gap(parent *syntax.Node, start, end int) *Node {
	if r.language == syntax.Go || start >= end {
		return nil
	}
	if text := strings.Trim(parent.Text[start-parent.Start:end-parent.Start], " \t\r\n\f\\;"); text != "" {
		return leaf(parent, Other, text)
	}
	return nil
}

// one reduces a piece of syntax that stands for a single node.
func (r reducer) one(from *syntax.Node) *Node {
	if from == nil {
		return Group()
	}
	nodes := r.reduce(from)
	if len(nodes) == 1 {
		return nodes[0]
	}
	return Group(nodes...)
}

func branch(from *syntax.Node, kind Kind, children ...*Node) *Node {
	return &Node{
		Kind: kind, Form: formOf(from, kind), Children: children,
		Source: from.Text, Start: from.Start, End: from.End, Line: from.Line,
	}
}

func leaf(from *syntax.Node, kind Kind, text string) *Node {
	node := branch(from, kind)
	node.Text = text
	if kind == Other {
		node.Form = "word"
	}
	return node
}

func imported(from *syntax.Node, name, source string) *Node {
	return branch(from, Import, leaf(from, Name, name), leaf(from, String, source))
}

// tidy gives a node the layout that its Kind promises.
func tidy(node *Node) {
	switch {
	case node.Is(Member) && len(node.Children) > 1:
		if last := node.Children[len(node.Children)-1]; last.Is(Name) {
			last.Kind = Property
		}
	case node.Is(Pair):
		if key := node.At(0); key.Is(Name) && node.Form != "pair" {
			key.Kind = Property
		}
		fallthrough
	case node.Is(Call, Declare):
		node.Children = slices.DeleteFunc(node.Children, func(child *Node) bool {
			return child.Form == "word" && (child.Text == ":" || child.Text == "=" || child.Text == "!")
		})
	}
}
