package syntax

import (
	"regexp"
	"slices"
)

var goTestName = regexp.MustCompile(`^(Test|Fuzz|Example)($|\P{Ll})`)

// GoTest says whether a body in a file of tests is that of a test, a fuzz target or an example. If so,
// it returns the name of that, and of its parameter if it has one that can be used.
func (b Body) GoTest() (name, parameter string) {
	function := b.Parent
	name = functionName(function)
	if !function.Is("FuncDecl") || function.Child("Recv") != nil || name == "TestMain" || !goTestName.MatchString(name) {
		return "", ""
	}
	parameter = function.Child("Type").Child("Params").Child("List").Child("Names").Source()
	if parameter == "_" {
		return name, ""
	}
	return name, parameter
}

// goKeeping leaves out the tests themselves, which set a package's variables only to put them back.
func goKeeping(function *Node) Keeping {
	outermost := function
	for outer := function; outer != nil; outer = outer.Parent {
		if outer.Is("FuncDecl", "FuncLit") {
			outermost = outer
		}
	}
	if goTestName.MatchString(functionName(outermost)) {
		return KeepsNothing
	}
	locals, receiver := goLocals(outermost), outermost.Child("Recv").Child("List").Child("Names").Source()
	keeps := KeepsNothing
	for n := range function.own() {
		store := goStoredIn(n)
		if store == nil {
			continue
		}
		switch owner := ownerOf(store); {
		case owner == "_":
		case !locals[owner] && store.Is("Ident", "SelectorExpr"):
			return KeepsForAll
		case owner == receiver && returns(function, store):
			keeps = KeepsForCallers
		}
	}
	return keeps
}

// goLocals returns the names that a function declares, however deep.
func goLocals(function *Node) map[string]bool {
	names := map[string]bool{}
	for n := range function.All() {
		declares := n.Field == "Names" || n.Parent.Child("Tok").Is(":=") && slices.Contains([]string{"Lhs", "Key", "Value"}, n.Field)
		if n.Is("Ident") && declares {
			names[n.Text] = true
		}
	}
	return names
}

// goStoredIn is storedIn for Go.
func goStoredIn(n *Node) *Node {
	switch {
	case n.Field == "Lhs" && n.Parent.Child("Tok").Is("=") && n.Is("IndexExpr"):
		return n.Child("X")
	case n.Field == "Lhs" && n.Parent.Child("Tok").Is("="):
		return n
	case n.Field == "Fun" && slices.Contains([]string{"Store", "LoadOrStore"}, n.Child("Sel").Source()):
		return n.Child("X")
	}
	return nil
}

// returns reports whether a Go function hands out what it has stored earlier, or looks that up.
func returns(function, store *Node) bool {
	for n := range function.own() {
		if n.Text != store.Text || n == store {
			continue
		}
		lookedUp := n.Field == "X" && n.Start < store.Start && (n.Parent.Field == "Rhs" || n.Parent.Child("Sel").Source() == "Load")
		if lookedUp || n.Field == "Results" || n.Field == "X" && n.Parent.Field == "Results" {
			return true
		}
	}
	return false
}
