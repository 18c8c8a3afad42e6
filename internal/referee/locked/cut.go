package locked

import (
	"bytes"
	"go/format"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"pear/internal/syntax"
	"pear/internal/syntax/shape"
	"pear/internal/testrun"
)

// CutNewTests returns a test file without some of the tests that it has gained since an older version.
// It is not ok if one of them cannot be found, is older, or shares its code with a test that is to stay.
func CutNewTests(path, older, source string, unwanted, wanted []testrun.Test) (_ string, ok bool) {
	if family(path) == "" {
		return source, len(unwanted) == 0
	}
	c := &code{file: &file{}, followed: older, runsAt: path, located: map[place]*unit{}}
	c.Path = path
	if c.read(source); len(c.nowUnits) == 0 {
		return source, len(unwanted) == 0
	}
	var cut []*unit
	for _, test := range unwanted {
		u := locate(c.nowUnits, test, 0)
		if u == nil || slices.ContainsFunc(c.oldUnits, func(old *unit) bool { return old.fullName() == u.fullName() }) {
			return source, false
		}
		cut = append(cut, u)
	}
	if slices.ContainsFunc(wanted, func(test testrun.Test) bool { return slices.Contains(cut, locate(c.nowUnits, test, 0)) }) {
		return source, false
	}
	shorter := source
	for _, node := range slices.Backward(piecesToCut(c.nowUnits, cut)) {
		shorter = withoutNode(shorter, node)
	}
	if family(path) == syntax.Go {
		return withoutIdleImports(source, shorter)
	}
	return shorter, true
}

// piecesToCut lists the code to take out, in order. A suite goes with its last test.
func piecesToCut(all, cut []*unit) (pieces []*shape.Node) {
	emptied := func(s suite) bool {
		return !slices.ContainsFunc(all, func(u *unit) bool { return slices.Contains(u.suites, s) && !slices.Contains(cut, u) })
	}
	for _, u := range all {
		if !slices.Contains(cut, u) {
			continue
		}
		piece := u.Node
		if i := slices.IndexFunc(u.suites, emptied); i >= 0 {
			piece = u.suites[i].node
		}
		pieces = append(pieces, piece)
	}
	return slices.Compact(pieces)
}

// withoutNode takes out a statement with its decorators, and its lines if it has them to itself.
func withoutNode(source string, node *shape.Node) string {
	start := node.Start
	for _, child := range node.Children {
		if child.Is(shape.Decorator) {
			start = min(start, child.Start)
		}
	}
	before := strings.TrimRight(source[:start], " \t")
	after := strings.TrimLeft(source[node.End:], "; \t\r")
	if !strings.HasPrefix(after, "\n") {
		return source[:start] + after
	}
	return strings.TrimRight(before, "\r\n") + after
}

// withoutIdleImports drops the imports that only the cut code used, which Go would refuse.
func withoutIdleImports(whole, shorter string) (string, bool) {
	positions := token.NewFileSet()
	before, err := parser.ParseFile(positions, "", whole, 0)
	if err != nil {
		return whole, false
	}
	after, err := parser.ParseFile(positions, "", shorter, parser.ParseComments)
	if err != nil {
		return whole, false
	}
	for _, spec := range before.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // It has been parsed.
		if !astutil.UsesImport(before, path) || astutil.UsesImport(after, path) {
			continue
		}
		name := ""
		if spec.Name != nil {
			name = spec.Name.Name
		}
		astutil.DeleteNamedImport(positions, after, name, path)
	}
	var formatted bytes.Buffer
	err = format.Node(&formatted, positions, after)
	return formatted.String(), err == nil
}
