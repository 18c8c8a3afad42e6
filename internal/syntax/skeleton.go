package syntax

import (
	"regexp"
	"strings"
)

var (
	rustTestMark = regexp.MustCompile(`^#\[(cfg\(test\)|(\w+::)?test(\(.*\))?)\]$`)
	rustCode     = regexp.MustCompile(`\bfn\b|\|`)
)

// Skeleton returns a file with every function's body emptied, for a test author
// who must not see the code. Rust's inline tests stay whole. It is not ok if
// the language is unknown, or if a body might be left in.
func Skeleton(name string, src []byte) (out []byte, ok bool) {
	file := Parse(name, src)
	if file == nil || file.Broken {
		return nil, false
	}
	from, skipTo := 0, 0
	for n := range file.Root.All() {
		if n.Start < skipTo || !n.Named {
			continue
		}
		if file.Language == Rust && isRustTestItem(n) {
			skipTo = n.End
		} else if n.Is("token_tree") && n.Parent.Is("macro_invocation") && rustCode.MatchString(n.Text) {
			return nil, false // The grammar does not look inside a macro.
		} else if stub := file.Language.definition().hiddenBody(n); stub != "" {
			out = append(append(out, src[from:n.Start]...), stub...)
			from, skipTo = n.End, n.End
		} else if n.Is("comment") && n.Parent.Is("function_definition") {
			// Python's grammar puts a body's first comments before the body.
			out, from = append(out, src[from:n.Start]...), n.End
		}
	}
	return append(out, src[from:]...), true
}

func isRustTestItem(n *Node) bool {
	if !n.Is("mod_item", "function_item") {
		return false
	}
	marked := false
	for _, sibling := range n.Parent.parts() {
		if sibling == n {
			break
		}
		marked = sibling.Is("attribute_item") && (marked || rustTestMark.MatchString(strings.Join(strings.Fields(sibling.Text), "")))
	}
	return marked
}
