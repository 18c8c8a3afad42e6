package syntax

import (
	"regexp"
	"slices"
	"strings"
)

// Keeping says whether what a Go or Python function computes can outlast the call, and so serve a later
// test that never runs the code behind it. In JavaScript, each test file starts afresh.
type Keeping int

// The ways to keep.
const (
	KeepsNothing Keeping = iota
	// KeepsForCallers is lazy state, which later callers of the same function get.
	KeepsForCallers
	// KeepsForAll is a cache that answers without the function, or state that any code can read.
	KeepsForAll
)

var (
	cachingDecorator = regexp.MustCompile(`(?i)^@[\w.]*(cache|memo|once|singleton|lazy)`)
	storingMethods   = []string{"add", "append", "extend", "insert", "setdefault", "update", "set", "put", "register"}
)

// globals returns the names that a Python file binds outside its functions.
func (f *File) globals() map[string]bool {
	if f.Language != Python {
		return nil
	}
	return boundIn(f.Root)
}

// boundIn returns the names that a module's or a function's own statements bind.
func boundIn(scope *Node) map[string]bool {
	names := map[string]bool{}
	for n := range scope.own() {
		var targets *Node
		switch {
		case n.Is("assignment", "for_statement", "for_in_clause") && !n.Child("left").Is("attribute", "subscript"):
			targets = n.Child("left")
		case n.Is("class_definition", "function_definition", "named_expression") && n != scope:
			targets = n.Child("name")
		case n.Is("parameters", "as_pattern_target", "import_from_statement"):
			targets = n
		}
		for name := range targets.All() {
			if name.Is("identifier") {
				names[name.Text] = true
			}
		}
	}
	return names
}

func keeping(function *Node, globals map[string]bool) Keeping {
	if function.Is("FuncDecl", "FuncLit") {
		return goKeeping(function)
	}
	if !function.Is("function_definition") {
		return KeepsNothing
	}
	caches := func(n *Node) bool { return n.Is("decorator") && cachingDecorator.MatchString(n.Text) }
	if slices.ContainsFunc(function.Parent.Children, caches) {
		return KeepsForAll
	}
	locals, keeps := boundIn(function), KeepsNothing
	for n := range function.own() {
		if n.Is("global_statement") {
			return KeepsForAll
		}
		store := storedIn(n)
		if store == nil {
			continue
		}
		owner := ownerOf(store)
		switch {
		case owner == "cls", globals[owner] && !locals[owner]:
			return KeepsForAll
		case locals[owner] && owner != "self":
		case store != n.Child("left") && !returnsValue(function): // It fills a container, and is no getter.
		case isLookedAtFirst(function, store):
			keeps = KeepsForCallers
		}
	}
	return keeps
}

// storedIn returns the attribute or the container in which a statement or a call stores something, if it does.
func storedIn(n *Node) *Node {
	left, called := n.Child("left"), n.Child("function")
	switch {
	case n.Is("assignment") && left.Is("subscript"):
		return left.Child("value")
	case n.Is("assignment") && left.Is("attribute"):
		return left
	case n.Is("call") && called.Is("attribute") && slices.Contains(storingMethods, called.Child("attribute").Source()):
		return called.Child("object")
	}
	return nil
}

// ownerOf returns the name with which a chain of attributes and subscripts begins.
func ownerOf(n *Node) string {
	for n.Is("attribute", "subscript", "SelectorExpr", "IndexExpr", "StarExpr", "ParenExpr") {
		n = n.firstPart()
	}
	return n.Source()
}

func returnsValue(function *Node) bool {
	for n := range function.own() {
		if n.Is("return_statement") && len(n.parts()) > 0 {
			return true
		}
	}
	return false
}

// isLookedAtFirst reports whether a function asks what a store holds, as it would to compute that only once.
func isLookedAtFirst(function, store *Node) bool {
	name := store.Text[strings.LastIndexByte(store.Text, '.')+1:]
	names := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
	for n := range function.own() {
		asking := n.Child("condition")
		if n.Is("try_statement") {
			asking = n.Child("body")
		}
		if n.Is("call") && n.Child("function").Source() == store.Text+".get" {
			return true
		}
		if asking != nil && asking.End <= store.Start && names.MatchString(asking.Text) {
			return true
		}
	}
	return false
}
