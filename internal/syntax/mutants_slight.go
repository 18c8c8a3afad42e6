package syntax

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// The slight faults tell a test that checks a result from one that checks only
// its length, its type or that there is one. Each is code around a value, VALUE.
// The first of a language's keeps a value's size, and the second adds to its end.
var (
	pythonFaults = []string{
		`(lambda f: f(f, (VALUE)))(lambda f, v: (not v) if type(v) is bool else v + 1 if type(v) is int else v * 1.00001 + 1e-5 if type(v) is float else ` +
			`v[:-1] + "~" if type(v) is str and v else type(v)([*v[:-1], f(f, v[-1])]) if type(v) in (list, tuple) and v else {k: f(f, x) for k, x in v.items()} if type(v) is dict else v)`,
		`(lambda v: v + "~" if type(v) is str else v + v[-1:] if type(v) in (list, tuple, bytes) else {**v, "~": 0} if type(v) is dict else v - 1 if type(v) in (int, float) else v)((VALUE))`,
	}
	scriptFaults = []string{
		`(function f(v, n) { return typeof v === "boolean" ? !v : typeof v === "number" ? v + (v % 1 ? 1e-5 : 1) : typeof v === "string" ? v.replace(/.$/, "~") : n > 2 ? v : ` +
			`Array.isArray(v) ? v.map((x, i) => i === v.length - 1 ? f(x, n + 1) : x) : v && v.constructor === Object ? Object.fromEntries(Object.entries(v).map(([k, x]) => [k, f(x, n + 1)])) : v })((VALUE), 0)`,
		`((v) => typeof v === "string" ? v + "~" : typeof v === "number" ? v - 1 : Array.isArray(v) ? v.concat(v.slice(-1)) : v && v.constructor === Object ? { ...v, "~": 0 } : v)((VALUE))`,
	}
	// typedFaults is for the languages that declare a function's result, by that type.
	typedFaults = []struct {
		language Language
		result   string
		faults   []string
	}{
		{Go, `string`, []string{`func(v string) string { if v == "" { return v }; return v[:len(v)-1] + "~" }(VALUE)`, `(VALUE) + "~"`}},
		{Go, `error`, []string{`func(v error) error { if v == nil { return v }; return struct{ error }{v} }(VALUE)`}},
		{Go, `\[\].*`, []string{`func(v TYPE) TYPE { if len(v) == 0 { return v }; return append(v[:len(v)-1:len(v)-1], make(TYPE, 1)...) }(VALUE)`}},
		{Rust, `String`, []string{`{ let mut v: String = VALUE; if v.pop().is_some() { v.push('~') }; v }`, `{ let v: String = VALUE; v + "~" }`}},
		{Rust, `Vec<.*`, []string{`{ let mut v: TYPE = VALUE; v.reverse(); v }`}},
		{Java, `String`, []string{`String.valueOf(VALUE).replaceAll(".$", "~")`, `(VALUE) + "~"`}},
		{"", `bool(ean)?`, []string{`!(VALUE)`}},
		{"", `u?int\d*|[iu](\d+|size)|long`, []string{`(VALUE) + 1`, `(VALUE) - 1`}},
		{"", `float(32|64)|f32|f64|double`, []string{`(VALUE) + 0.00001`, `(VALUE) + 1.0`}},
	}
)

// slight plants the faults that leave a text or a result nearly as it was.
func (m *mutator) slight(n *Node) {
	from := len(m.mutants)
	isText := n.Is("string", "string_literal") || n.Is("BasicLit") && n.Text[0] == '"'
	if end := n.End - 1; isText && len(n.Text) > 2 && !n.Parent.IsBareString() && n.Field != "key" && !strings.HasSuffix(n.Text, n.Text[len(n.Text)-1:]+n.Text[len(n.Text)-1:]) {
		m.add(end, end+1, "~"+m.src[end:end+1], "added a character to "+brief(n.Text))
	}
	for _, fault := range m.resultFaults(n) {
		m.add(n.Start, n.End, strings.Replace(fault, "VALUE", n.Text, 1), "altered the result "+brief(n.Text)+" a little")
	}
	for i := range m.mutants[from:] {
		m.mutants[from+i].Slight = true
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
	switch {
	case !returned:
		return nil
	case m.language == Python:
		return pythonFaults
	case m.language.Script():
		return scriptFaults
	}
	result := resultType(n)
	for _, each := range typedFaults {
		if cmp.Or(each.language, m.language) == m.language && regexp.MustCompile(`^(`+each.result+`)$`).MatchString(result) {
			faults := slices.Clone(each.faults)
			for i := range faults {
				faults[i] = strings.ReplaceAll(faults[i], "TYPE", result)
			}
			return faults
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
