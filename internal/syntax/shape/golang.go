package shape

import (
	"go/build/constraint"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pear/internal/syntax"
)

var (
	goDirective = regexp.MustCompile(`^//go:(embed|debug|linkname)\b`)
	goOutput    = regexp.MustCompile(`(?i)^/[/*]\s*(unordered )?output:`)
	goReport    = regexp.MustCompile(`^(t|tb|b|f)\.(Error|Fatal|Log)f?$`)
	goFailed    = regexp.MustCompile(`^(t|tb|b|f)\.(Error|Fatal)f?\(`)
	goStop      = regexp.MustCompile(`^(t|tb|b|f)\.Fail(Now)?\(\)$`)
	goDiscard   = regexp.MustCompile(`^_(, _)* = [\w.]+\(`)
	goPackage   = regexp.MustCompile(`(\w+)(?:[./]v\d+)?$`)
)

func (r reducer) golang(from *syntax.Node) ([]*Node, bool) {
	var node *Node
	switch {
	case from.Is("Comment") && (constraint.IsGoBuild(from.Text) || constraint.IsPlusBuild(from.Text)):
		return buildCondition(from), true
	case from.Is("ExprStmt") && goStop.MatchString(from.Text) && goFailed.MatchString(from.Parent.Children[max(0, slices.Index(from.Parent.Children, from)-1)].Text):
		return nil, true
	case from.Is("Comment"):
		if !goDirective.MatchString(from.Text) {
			return nil, true
		}
		node = leaf(from, Directive, strings.Join(strings.Fields(from.Text), " "))
	case from.Is("Ident") && from.Parent.Is("File"):
		node = leaf(from, Directive, "package "+from.Text)
	case from.Is("BasicLit") && strings.ContainsAny(from.Text[:1], "\"`"):
		node = r.text(from)
	case from.Is("BasicLit") && from.Text[0] != '\'':
		node = leaf(from, Number, number(from.Text))
	case from.Is("InterfaceType") && len(from.Child("Methods").Children) == 0:
		node = leaf(from, Name, "any")
	case from.Is("Ident") && from.Parent.Is("Field") && from.Field == "Names" && from.Parent.Parent.Parent.Is("StructType"):
		node = leaf(from, Property, from.Text)
	case from.Is("Ident") && from.Field == "Key" && from.Parent.Is("KeyValueExpr") && !from.Parent.Parent.Child("Type").Is("MapType", "ArrayType"):
		node = leaf(from, Property, from.Text)
	case from.Is("AssignStmt") && goDiscard.MatchString(from.Text) && from.Children[len(from.Children)-1] == from.Child("Rhs"):
		node = r.one(from.Child("Rhs"))
	case from.Is("ImportSpec"):
		node = goImport(from)
	case from.Is("GenDecl") && !countsOn(from):
		return slices.DeleteFunc(r.children(from), func(spec *Node) bool { return spec.Field == "Tok" }), true
	case from.Field == "Type" && from.Parent.Is("CompositeLit") && isImplied(from):
		return nil, true
	case from.Is("CallExpr") && goReport.MatchString(from.Child("Fun").Source()):
		node = r.goReport(from)
	case from.Is("FuncDecl") && strings.HasPrefix(from.Child("Name").Source(), "Example"):
		node = branch(from, Function, append(r.children(from), exampleOutput(from))...)
	default:
		return nil, false
	}
	return []*Node{node}, true
}

// buildCondition spells a file's build lines one way, in place of the first. Go reads
// the old form only where the new one is missing, and then all its lines must hold.
func buildCondition(comment *syntax.Node) []*Node {
	inForm := func(is func(string) bool) []*syntax.Node {
		return slices.DeleteFunc(slices.Clone(comment.Parent.Children), func(n *syntax.Node) bool { return !is(n.Text) })
	}
	lines := inForm(constraint.IsGoBuild)
	if len(lines) == 0 {
		lines = inForm(constraint.IsPlusBuild)
	}
	if comment != lines[0] {
		return nil
	}
	var all constraint.Expr
	for _, line := range lines {
		condition, err := constraint.Parse(line.Text)
		if err != nil {
			return []*Node{leaf(line, Directive, line.Text)}
		} else if all != nil {
			condition = &constraint.AndExpr{X: all, Y: condition}
		}
		all = condition
	}
	return []*Node{leaf(comment, Directive, "//go:build "+all.String())}
}

func goImport(spec *syntax.Node) *Node {
	source, _ := strconv.Unquote(spec.Child("Path").Source())
	switch name := spec.Child("Name").Source(); name {
	case "":
		if match := goPackage.FindStringSubmatch(source); match != nil {
			name = match[1]
		}
		return imported(spec, name, source)
	case ".":
		return imported(spec, "*", source)
	case "_":
		return imported(spec, "", source)
	default:
		return imported(spec, name, source)
	}
}

// countsOn reports a group of constants whose values come from their order.
func countsOn(group *syntax.Node) bool {
	return group.Child("Tok").Is("const") && strings.Contains(group.Text, "iota")
}

// isImplied reports a type that the literal around it already gives, as in []T{T{}}.
func isImplied(typ *syntax.Node) bool {
	outer := typ.Parent.Parent
	if outer.Is("KeyValueExpr") {
		outer = outer.Parent
	}
	container := outer.Child("Type")
	return outer.Is("CompositeLit") && (container.Child("Elt").Source() == typ.Text || container.Child("Value").Source() == typ.Text)
}

// goReport drops the wording of a failure and whether the test goes on after
// it, which decide nothing. Calls in the wording still run, so they stay.
func (r reducer) goReport(call *syntax.Node) *Node {
	parts := r.children(call)
	method := parts[0].At(1)
	method.Text = strings.Replace(strings.TrimSuffix(method.Text, "f"), "Fatal", "Error", 1)
	return branch(call, Call, append(parts[:1], callsIn(parts[1:])...)...)
}

func callsIn(nodes []*Node) []*Node {
	var calls []*Node
	for node := range Group(nodes...).All(Call) {
		if node.Is(Call) {
			calls = append(calls, node)
		}
	}
	return calls
}

// exampleOutput returns the comment that says what an example must print.
func exampleOutput(example *syntax.Node) *Node {
	var lines []string
	for _, comment := range example.Parent.Children {
		inside := comment.Is("Comment") && comment.Start > example.Start && comment.End < example.End
		if inside && (lines != nil || goOutput.MatchString(comment.Text)) {
			lines = append(lines, strings.TrimSpace(comment.Text[2:]))
		}
	}
	output := leaf(example, Directive, strings.Join(lines, "\n"))
	output.Source = output.Text
	return output
}
