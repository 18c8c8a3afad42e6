package removed

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/text"
)

// file is one version of a source file. It is parsed when that is first needed.
type file struct {
	path, text string

	outlined *syntax.Outline
	parsed   *syntax.File
}

func (f *file) language() syntax.Language { return syntax.LanguageOf(f.path) }

// root is nil for a language that has no parser.
func (f *file) root() *syntax.Node {
	if f.parsed == nil {
		f.parsed = syntax.Parse(f.path, []byte(f.text))
	}
	if f.parsed == nil {
		return nil
	}
	return f.parsed.Root
}

func (f *file) broken() bool { return f.language() == syntax.Go && f.root() != nil && f.parsed.Broken }

func (f *file) outline() *syntax.Outline {
	if f.outlined == nil && f.text != "" {
		f.outlined = syntax.OutlineOf(f.path, []byte(f.text))
	}
	if f.outlined == nil {
		f.outlined = &syntax.Outline{Declarations: f.skim()}
	}
	return f.outlined
}

// definitions match the line that begins a function, in the languages that have no outline. The group is its name.
var definitions = []struct{ extensions, pattern string }{
	{".rb .scala .groovy", `(?m)^[ \t]*(?:\w+ +)*def +(?:self\.)?([A-Za-z_]\w*[?!]?)`},
	{".ex", `(?m)^[ \t]*defp? +(\w+[?!]?)`},
	{".php", `(?m)^[ \t]*(?:\w+ +)*function +&?(\w+) *\(`},
	{".kt", `(?m)^[ \t]*(?:\w+ +)*fun +(?:<[^>\n]*> *)?(?:[\w.<>?]+\.)?(\w+) *\(`},
	{".swift", `(?m)^[ \t]*(?:@?\w+ +)*func +(\w+)`},
	{".cs", `(?m)^[ \t]*(?:public|protected|internal|private) [^=(;\n]* (\w+)(?:<[^>\n]*>)? *\(`},
	{".c .cc .cpp .cxx .h .hpp", `(?m)^[A-Za-z_][\w:<>,*& \t]*[ *&:](\w+) *\([^;\n]*(?:$|\{)`},
	{".sh .bash", `(?m)^(?:function +)?([\w-]+) *\(\)`},
	{".vue .svelte", `(?m)^(?:export )?(?:async )?function +(\w+)`},
}

var opensClass = regexp.MustCompile(`(?m)^[ \t]*(?:(?:final|abstract|readonly) +)*(?:class|module|trait) +(?:\w+::)*(\w+)(.*)`)

// skim finds the functions of a file that has no outline.
func (f *file) skim() (found []syntax.Declaration) {
	if f.language() == syntax.Java {
		return javaDeclarations(f.root())
	}
	for _, language := range definitions {
		if !slices.Contains(strings.Fields(language.extensions), path.Ext(f.path)) {
			continue
		}
		classes := opensClass.FindAllStringSubmatchIndex(f.text, -1)
		for _, at := range regexp.MustCompile(language.pattern).FindAllStringSubmatchIndex(f.text, -1) {
			d := syntax.Declaration{Sort: syntax.Function, Name: f.text[at[2]:at[3]]}
			indented := strings.ContainsAny(f.text[at[0]:at[0]+1], " \t")
			for _, class := range classes {
				if indented && class[0] < at[0] {
					d.Owner = f.text[class[2]:class[3]]
				}
			}
			found = append(found, d)
		}
	}
	return found
}

func javaDeclarations(root *syntax.Node) (found []syntax.Declaration) {
	for n := range root.All() {
		switch {
		case n.Is("class_declaration", "interface_declaration", "enum_declaration", "record_declaration"):
			found = append(found, syntax.Declaration{Sort: syntax.Type, Name: n.Child("name").Source()})
		case n.Is("method_declaration"):
			owner := n.Parent.Parent.Child("name").Source()
			found = append(found, syntax.Declaration{Sort: syntax.Function, Name: n.Child("name").Source(), Owner: owner, Local: owner == ""})
		}
	}
	return found
}

// without lists, once each, the names that a file offers and another version of it does not.
func (f *file) without(other *file) (missing []syntax.Declaration) {
	has := map[string]bool{}
	for _, d := range other.outline().Declarations {
		has[d.FullName()] = has[d.FullName()] || !d.Local
	}
	for _, d := range f.outline().Declarations {
		if !has[d.FullName()] && isOffered(d) {
			missing, has[d.FullName()] = append(missing, d), true
		}
	}
	return missing
}

func isOffered(d syntax.Declaration) bool {
	switch {
	case d.Local, d.Name == "default", d.Sort == syntax.Implementation:
		return false
	case d.Owner == "(anonymous)", d.Owner == "tests", d.Owner == "test": // Rust keeps its tests in such a module.
		return false
	}
	return d.Sort != syntax.Value || d.Owner == ""
}

// lineOf finds a declaration among the lines that a later version has lost.
func (f *file) lineOf(d syntax.Declaration, later *file) (number int) {
	name := regexp.QuoteMeta(d.Name)
	mentions := wordPattern(d.Name)
	defines := regexp.MustCompile(`\b(def|func|function|fn|fun|class|type|interface|struct|enum|const|let|var)\b(\s*\(.*?\))?[\s*&]*(self\.)?` + name + `(\W|$)|` +
		`(^|\w[\w>\]]*\s+)` + name + `\s*\(.*\{$`)
	for _, line := range text.NewLines(later.text, f.text) {
		if defines.MatchString(line.Text) {
			return line.Number
		}
		if number == 0 && mentions.MatchString(line.Text) {
			number = line.Number
		}
	}
	return number
}

func wordPattern(word string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w$])` + regexp.QuoteMeta(word) + `($|[^\w$])`)
}

var comment = regexp.MustCompile(`^\s*(//|#|/?\*)`)

// firstLine returns the number of the first line of code that matches, or 0.
func (f *file) firstLine(pattern *regexp.Regexp) int {
	number := 0
	for line := range strings.Lines(f.text) {
		number++
		if pattern.MatchString(line) && !comment.MatchString(line) {
			return number
		}
	}
	return 0
}

// reads returns the first line at which a JavaScript or Python file reads a name. It is bound if anything there might give the name a value.
func (f *file) reads(name string) (line int, bound bool) {
	if !strings.Contains(f.text, name) {
		return 0, false
	}
	for n := range f.root().All() {
		if n.Text != name || !n.Is("identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern") {
			continue
		}
		switch {
		case n.Field == "attribute", n.Field == "name" && n.Parent.Is("keyword_argument"):
		case !isRead(n):
			return 0, true
		case line == 0:
			line = n.Line
		}
	}
	return line, false
}

func isRead(n *syntax.Node) bool {
	if n.Is("shorthand_property_identifier") {
		return true
	}
	if n.Parent.Is("export_specifier") {
		return n.Field == "name" && n.Parent.Parent.Parent.Child("source") == nil
	}
	if n.Parent.Is("pair_pattern") {
		return false
	}
	if slices.Contains([]string{"function", "constructor", "object", "value", "right"}, n.Field) {
		return true
	}
	return n.Parent.Is("arguments", "argument_list", "return_statement", "decorator", "array", "list", "binary_expression", "binary_operator",
		"jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element", "jsx_expression", "class_heritage")
}

// member returns the first line at which a file reads a member of one of some objects, or of any if none is given.
func (f *file) member(name string, objects ...string) int {
	for n := range f.root().All() {
		if !n.Is("member_expression", "attribute") || n.Field == "left" || n.Children[len(n.Children)-1].Text != name {
			continue
		}
		if slices.Contains(objects, n.Child("object").Source()) || len(objects) == 0 && n.Field == "function" {
			return n.Line
		}
	}
	return 0
}
