package syntax

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"slices"
	"strings"
)

// Body is the code of one function, apart from the functions inside it.
type Body struct {
	*Node
	// Key stays the same for as long as the function keeps its name, its place among its namesakes, and its text.
	Key   [12]byte
	Keeps Keeping
}

// Bodies lists the bodies of the functions that Functions lists, in the same order.
func (f *File) Bodies() (bodies []Body) {
	globals := f.globals()
	namesakes := map[string]int{}
	var visit func(n *Node, scope string)
	visit = func(n *Node, scope string) {
		body := runBody(n)
		if body != nil || n.Is("class_definition") || n.Is(scriptClasses...) {
			scope += "/" + n.Child("Recv").Source() + functionName(n)
			namesakes[scope]++
			scope += fmt.Sprint("#", namesakes[scope])
		}
		if body != nil {
			sum := sha256.New()
			_, _ = io.WriteString(sum, scope) // A hash takes everything.
			writeOwnText(sum, n)
			bodies = append(bodies, Body{Node: body, Key: [12]byte(sum.Sum(nil)), Keeps: keeping(n, globals)})
		}
		for _, child := range n.Children {
			visit(child, scope)
		}
	}
	visit(f.Root, "")
	return bodies
}

// runBody returns the body of a function that is meant to run, and nil for any other node.
func runBody(n *Node) *Node {
	body := bodyOf(n)
	if body == nil || onlyDeclares(n, body) {
		return nil
	}
	return body
}

// writeOwnText writes a function as it is written, with its decorators and without the bodies of the functions inside it.
func writeOwnText(sum hash.Hash, function *Node) {
	if decorated := function.Parent; decorated.Is("decorated_definition") {
		_, _ = io.WriteString(sum, decorated.Text[:function.Start-decorated.Start])
	}
	from := function.Start
	for n := range function.own() {
		body := runBody(n)
		if n == function || body == nil || body.Start < from {
			continue
		}
		_, _ = io.WriteString(sum, function.Text[from-function.Start:body.Start-function.Start])
		from = body.End
	}
	_, _ = io.WriteString(sum, function.Text[from-function.Start:])
}

// own yields a node and what is beneath it, down to the functions inside it but not into them.
func (n *Node) own() func(yield func(*Node) bool) {
	return func(yield func(*Node) bool) {
		var walk func(at *Node) bool
		walk = func(at *Node) bool {
			if !yield(at) {
				return false
			}
			if at != n && runBody(at) != nil {
				return true
			}
			return !slices.ContainsFunc(at.Children, func(child *Node) bool { return !walk(child) })
		}
		walk(n)
	}
}

// Words counts a file's names and short strings. Comments have none.
func (f *File) Words() map[string]int {
	words := map[string]int{}
	for n := range f.Root.All() {
		if strings.HasSuffix(n.Kind, "identifier") || n.Is("Ident", "string_content", "string_fragment", "shorthand_property_identifier_pattern") {
			words[n.Text]++
		}
	}
	return words
}
