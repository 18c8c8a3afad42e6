package shape

import (
	"slices"
	"strings"

	"pear/internal/syntax"
)

func (r reducer) java(from *syntax.Node) ([]*Node, bool) {
	switch {
	case from.Is("public", "final"):
		return nil, true
	case from.Is("import_declaration"):
		source := strings.Join(slices.DeleteFunc(strings.Fields(strings.TrimSuffix(from.Text, ";")), func(word string) bool {
			return word == "import" || word == "static"
		}), "")
		dot := strings.LastIndexByte(source, '.')
		return []*Node{imported(from, source[dot+1:], source[:max(dot, 0)]+"::"+source[dot+1:])}, true
	case from.Is("method_invocation") && from.Child("arguments") != nil:
		callee := r.one(from.Child("name"))
		if object := from.Child("object"); object != nil {
			callee = branch(from, Member, r.one(object), callee)
			tidy(callee)
		}
		return []*Node{branch(from, Call, append([]*Node{callee}, r.children(from.Child("arguments"))...)...)}, true
	}
	return nil, false
}
