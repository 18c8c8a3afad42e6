package syntax

import (
	"slices"
	"strings"
	"unsafe"
)

// Outline is what a file declares, exports and imports.
type Outline struct {
	Declarations []Declaration
	Exports      []string
	Imports      []Import
	Calls        []Call // in JavaScript and its dialects only
}

// Sort is a sort of declaration.
type Sort int

// The sorts. Classes, structs, interfaces, traits, enums and aliases are all types.
const (
	Function       Sort = iota + 1 // a method, if it has an owner
	Type                           // may have Bases
	Value                          // a property, if it has an owner
	Implementation                 // a Rust impl block, which can add to its type's Bases
)

// Declaration is a name that a file declares. Each overload is one of its own.
type Declaration struct {
	Sort      Sort
	Name      string
	Owner     string // the type, object or module that it is a member of
	Local     bool   // it is inside a function
	Signature string // on one line, whatever its formatting; may be empty
	// Parameters are names, without a receiver. A pattern reads "{a,b}" or "[a,b]".
	Parameters []string
	Receiver   string // self, this or the like, if it is written out
	Async      bool
	Bases      []string // what it extends, implements or embeds
}

// FullName is the name with its owner: Type.Method.
func (d Declaration) FullName() string { return strings.TrimPrefix(d.Owner+"."+d.Name, ".") }

// Import is one module with names taken from it. They are the exporter's
// names, except that a default or whole-module import also gives its local one.
type Import struct {
	Module string
	Names  []string
}

// Call is a call whose first argument is a constant string.
type Call struct{ Callee, Argument string }

// OutlineOf returns a file's outline, or nil if its language has none.
func OutlineOf(name string, src []byte) *Outline {
	read := LanguageOf(name).definition().outline
	if read == nil || TooLarge(src) {
		return nil
	}
	outline := &Outline{}
	read(outline, src)
	return outline
}

// fromTree makes an outline's reader of one that reads a grammar's tree.
func fromTree(grammar func() unsafe.Pointer, read func(*Outline, *Node)) func(*Outline, []byte) {
	return func(o *Outline, src []byte) {
		root, _ := withGrammar(grammar)(src)
		read(o, root)
	}
}

// Signatures maps each declared name to its signature or type definition, with
// one line for each overload. It returns nil if the language has no outline.
func Signatures(name string, src []byte) map[string]string {
	outline := OutlineOf(name, src)
	if outline == nil {
		return nil
	}
	signatures := map[string]string{}
	for _, d := range outline.Declarations {
		if !d.Local && d.Signature != "" {
			signatures[d.FullName()] = strings.TrimPrefix(signatures[d.FullName()]+"\n"+d.Signature, "\n")
		}
	}
	return signatures
}

// Summary lists what a file exports, one signature a line, for a map of the code.
func Summary(name string, src []byte) string {
	outline := OutlineOf(name, src)
	if outline == nil {
		return ""
	}
	var lines []string
	described := map[string]bool{}
	for _, name := range outline.Exports {
		described[name] = false
	}
	for _, d := range outline.Declarations {
		_, exported := described[d.Name]
		_, member := described[d.Owner]
		switch {
		case d.Local || d.Signature == "":
		case d.Owner == "" && exported:
			lines, described[d.Name] = append(lines, d.Signature), true
		case member:
			lines = append(lines, "  "+d.Signature)
		}
	}
	if rest := slices.DeleteFunc(outline.Exports, func(name string) bool { return described[name] }); len(rest) > 0 {
		lines = append(lines, "exports "+strings.Join(rest, ", "))
	}
	return strings.Join(lines, "\n")
}

func (o *Outline) declare(d Declaration) { o.Declarations = append(o.Declarations, d) }

func (o *Outline) addImport(module string, names ...string) {
	o.Imports = append(o.Imports, Import{module, names})
}

// parts returns the children that are neither punctuation nor comments.
func (n *Node) parts() (named []*Node) {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.Named && !strings.HasSuffix(child.Kind, "comment") {
			named = append(named, child)
		}
	}
	return named
}

// firstPart returns the first of the node's parts, or nil.
func (n *Node) firstPart() *Node {
	if parts := n.parts(); parts != nil {
		return parts[0]
	}
	return nil
}

// within returns the nearest ancestor of one of the kinds, or nil.
func (n *Node) within(kinds ...string) *Node {
	for n != nil {
		if n = n.Parent; n.Is(kinds...) {
			break
		}
	}
	return n
}

// bareType drops the references and arguments from a type: &'a mut Box<T> is Box.
func bareType(name string) string {
	if at := strings.IndexAny(name, "<[("); at >= 0 {
		name = name[:at]
	}
	name = strings.TrimSpace(name)
	return name[strings.LastIndexAny(name, "&* ")+1:]
}

func unquoted(literal *Node) string { return strings.Trim(literal.Source(), "\"'`") }

// spell writes a node on one line, without its comments or the omitted parts,
// spaced in a way that does not depend on how it was formatted.
func spell(n *Node, omit ...*Node) string {
	words := wordsOf(n, omit, nil)
	var out strings.Builder
	previous := "("
	for i, word := range words {
		if word == "," && (i+1 == len(words) || slices.Contains([]string{")", "]", "}", ">"}, words[i+1])) {
			continue
		}
		glued := slices.Contains([]string{")", "]", ">", ",", ".", ":", "::", "?", "?:", "<"}, word) ||
			slices.Contains([]string{"(", "[", "<", ".", "::", "...", "&", "*", "**", "'", "@"}, previous) ||
			(word == "(" || word == "[") && !slices.Contains([]string{":", ",", "=", "=>", "->", "|"}, previous)
		if !glued {
			out.WriteByte(' ')
		}
		out.WriteString(word)
		previous = word
	}
	return out.String()
}

func wordsOf(n *Node, omit []*Node, words []string) []string {
	switch {
	case n == nil || n.Text == "" || slices.Contains(omit, n) || strings.HasSuffix(n.Kind, "comment") || n.Is("decorator"):
		return words
	case n.Is("string") && n.Named:
		return append(words, `"`+strings.Join(strings.Fields(unquoted(n)), " ")+`"`)
	case n.Is(";", ",") && n.Parent.Is("object_type", "interface_body"):
		return words // A line break does as well, so a comma is written after every member.
	case n.Is(";") && n.End == n.Parent.End:
		return words
	case n.Children == nil || n.Is("string_literal"):
		words = append(words, n.Text)
	}
	for _, child := range n.Children {
		if !n.Is("string_literal") {
			words = wordsOf(child, omit, words)
		}
	}
	if n.Named && n.Parent.Is("object_type", "interface_body") {
		words = append(words, ",")
	}
	return words
}
