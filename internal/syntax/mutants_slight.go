package syntax

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// slightFault alters the results whose declared type matches a pattern. It tells a test
// that checks a result from one that checks only its length, its type or that there is one.
// Its first way keeps a value's size, and its second adds to its end. Results of most other types become empty.
type slightFault struct {
	result string
	ways   []string
}

// scalarFaults are spelled alike in every language that declares its results.
var scalarFaults = []slightFault{
	{`bool(ean)?`, []string{`!(VALUE)`}},
	{`u?int\d*|[iu](\d+|size)|long`, []string{`(VALUE) + 1`, `(VALUE) - 1`}},
	{`float(32|64)|f32|f64|double`, []string{`(VALUE) + 0.00001`, `(VALUE) + 1.0`}},
}

// WrongValues returns the ways to spell a wrong value for an expression in a file, with VALUE for the
// expression. They come in groups, each for one type: if the first does not compile, neither do the others.
func WrongValues(name string) (groups [][]string) {
	f := LanguageOf(name).definition().faults
	all := f.slight
	if f.typed {
		all = slices.Concat(scalarFaults, all)
	}
	for _, fault := range all {
		if ways := slices.DeleteFunc(slices.Clone(fault.ways), func(way string) bool { return strings.Contains(way, "TYPE") }); len(ways) > 0 {
			groups = append(groups, ways)
		}
	}
	for _, way := range f.strange {
		groups = append(groups, []string{way})
	}
	return groups
}

// Crash returns the way to spell a statement of a file, VALUE, so that it fails at once.
func Crash(name string) string { return LanguageOf(name).definition().faults.crash }

// plantSlight plants the faults that leave a text, a result, an object or a failure nearly as it was.
func (m *mutator) plantSlight(n *Node) {
	from := len(m.mutants)
	isText := n.Is("string", "string_literal") || n.Is("BasicLit") && n.Text[0] == '"'
	if end := n.End - 1; isText && len(n.Text) > 2 && !n.Parent.IsBareString() && n.Field != "key" && !strings.HasSuffix(n.Text, n.Text[len(n.Text)-1:]+n.Text[len(n.Text)-1:]) {
		m.add(end, end+1, "~"+m.src[end:end+1], "added a character to "+brief(n.Text))
	}
	if n.Is("raise_statement", "throw_statement") {
		m.add(n.Start, n.End, m.thrown, "threw another error in place of "+brief(n.Text))
	}
	m.loseStored(n)
	for _, fault := range m.resultFaults(n) {
		m.add(n.Start, n.End, spelled(fault, n), "altered the result "+brief(n.Text)+" a little")
	}
	for i := range m.mutants[from:] {
		m.mutants[from+i].Slight = true
	}
}

// loseStored plants the fault that a field, an element or a module's constant does not get its value.
func (m *mutator) loseStored(n *Node) {
	if !n.Is("assignment", "assignment_expression") && (!n.Is("AssignStmt") || !n.Child("Tok").Is("=") || !n.IsStep()) {
		return
	}
	switch target, value := cmp.Or(n.Child("left"), n.Child("Lhs")).Source(), n.Child("right"); {
	case m.step != nil && !strings.ContainsAny(target, ".["), strings.Contains(target, "exports"):
	case m.nothing == "" && n.Parent.Is("expression_statement"):
		m.add(n.Parent.Start, n.Parent.End, m.removed, "removed "+brief(n.Text))
	case n.Is("AssignStmt"):
		m.add(n.Start, n.End, spelled(m.removed, n), "removed "+brief(n.Text))
	case m.nothing != "" && value != nil:
		m.result(value)
	}
}

// resultFaults returns the faults for a node that is what a function returns.
func (m *mutator) resultFaults(n *Node) []string {
	if !n.Named || n.Parent == nil || strings.HasSuffix(n.Kind, "comment") || slices.Contains([]string{"nil", "None", "null", "undefined"}, n.Text) {
		return nil
	}
	returned := n.Parent.Is("ReturnStmt", "return_statement", "return_expression") || n.Field == "body" && n.Parent.Is("arrow_function") && !n.Is("statement_block")
	if body := n.Parent.parts(); n.Parent.Parent.Is("function_item") && n.Parent.Is("block") && n == body[len(body)-1] {
		returned = !strings.HasSuffix(n.Text, ";")
	}
	if !returned {
		return nil
	} else if !m.typed {
		return m.slight[0].ways
	}
	result := resultType(n)
	for _, fault := range slices.Concat(scalarFaults, m.slight) {
		if regexp.MustCompile(`^(` + fault.result + `)$`).MatchString(result) {
			ways := slices.Clone(fault.ways)
			for i := range ways {
				ways[i] = strings.ReplaceAll(ways[i], "TYPE", result)
			}
			return ways
		}
	}
	return nil
}

// resultType returns the type that the function around a returned value declares for it.
func resultType(value *Node) string {
	function := value.Parent
	for function != nil && !function.Is("FuncDecl", "FuncLit", "function_item", "closure_expression", "method_declaration", "lambda_expression") {
		function = function.Parent
	}
	if !function.Is("FuncDecl", "FuncLit") {
		return cmp.Or(function.Child("return_type"), function.Child("type")).Source()
	}
	var types []string
	if results := function.Child("Type").Child("Results"); results != nil {
		for _, field := range results.parts() {
			types = append(types, slices.Repeat([]string{field.Child("Type").Source()}, max(1, len(field.parts())-1))...)
		}
	}
	if values := value.Parent.parts(); len(values) == len(types) {
		return types[slices.Index(values, value)]
	}
	return ""
}
