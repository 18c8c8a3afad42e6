package shape

import (
	"regexp"
	"slices"
)

var (
	// runnersFunction matches an import, by its name, of a runner's function for tests or suites.
	runnersFunction = regexp.MustCompile(`^(?:test|bun:test|vitest|mocha|@jest/globals|@playwright/test)::(test|it|describe|suite)$`)
	// testModule matches a runner whose module is itself the function for tests.
	testModule = regexp.MustCompile(`^(?:test|ava|tape)(?:::default)?$`)
)

// resolveTestAliases gives the calls of a runner's function its usual name, where a script imports it under another.
// Everything that looks for tests, suites and skips can then go by the usual names.
func resolveTestAliases(root *Node) {
	for _, item := range root.Children {
		if !item.Is(Import) {
			continue
		}
		usual := usualName(item.At(1).Text)
		if usual == "" || item.At(0).Text == "" {
			continue
		}
		uses := usesOf(root, item.At(0).Text)
		if slices.ContainsFunc(uses, isNotCalled) { // The name may be given another meaning.
			continue
		}
		for _, use := range uses {
			use.Text = usual
		}
	}
}

func usualName(imported string) string {
	if match := runnersFunction.FindStringSubmatch(imported); match != nil {
		return match[1]
	}
	if testModule.MatchString(imported) {
		return "test"
	}
	return ""
}

// usesOf lists where a name stands, outside imports and the functions that have a parameter of that name.
func usesOf(n *Node, name string) (uses []*Node) {
	isName := func(n *Node) bool { return n.Is(Name) && n.Text == name }
	switch {
	case isName(n):
		return []*Node{n}
	case n.Is(Import) && n.Parent.Parent == nil:
		return nil
	case n.Is(Function) && n.Child(Parameters).Find(isName) != nil:
		return nil
	}
	for _, child := range n.Children {
		uses = append(uses, usesOf(child, name)...)
	}
	return uses
}

// isNotCalled reports a name that is not the start of a call, as it is in t() and t.skip().
func isNotCalled(n *Node) bool {
	for n.Parent.Is(Member) && n.Parent.At(0) == n {
		n = n.Parent
	}
	return !n.Parent.Is(Call) || n.Parent.At(0) != n
}
