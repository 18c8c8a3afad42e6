package term

import (
	"slices"
	"strings"
	"unicode"
)

// keywords serves every language: one that is only a name in some is a small
// price for needing no grammar.
const keywords = ` abstract and as assert async await break case catch chan class const continue def default
	defer del do done elif else enum except export extends false False fi final finally fn for from func
	function go if impl implements import in interface is lambda let loop match mod mut new nil None not
	null or package pass private protected pub public raise range readonly return select self static
	struct super switch then this throw throws trait true True try type typeof undefined use var void
	while with yield `

// quoting is a pair of marks between which code is a comment or a string.
type quoting struct {
	open, close string
	style       style
	multiline   bool
}

// quotings returns how a language writes comments and strings, or nil if it is unknown.
func quotings(language string) []quoting {
	double, single := quoting{`"`, `"`, green, false}, quoting{"'", "'", green, false}
	slashes := []quoting{{"//", "\n", faint, false}, {"/*", "*/", faint, true}, double}
	hash := quoting{"#", "\n", faint, false}
	switch strings.ToLower(language) {
	case "go", "js", "javascript", "jsx", "mjs", "ts", "typescript", "tsx":
		return append(slashes, single, quoting{"`", "`", green, true})
	case "c", "cpp", "c++", "cs", "csharp", "java", "kotlin", "php", "scala", "swift", "json", "jsonc":
		return append(slashes, single)
	case "rust", "rs": // a lone ' is a lifetime
		return slashes
	case "css", "scss":
		return append(slashes[1:], single)
	case "py", "python", "toml":
		return []quoting{hash, {`"""`, `"""`, green, true}, {"'''", "'''", green, true}, double, single}
	case "sh", "bash", "shell", "zsh", "rb", "ruby", "yaml", "yml", "make", "makefile", "dockerfile":
		return []quoting{hash, double, single}
	case "sql", "lua":
		return []quoting{{"--", "\n", faint, false}, double, single}
	}
	return nil
}

// code draws a block of code behind a bar.
func (l look) code(language, code string) []string {
	language, _, _ = strings.Cut(language, ":") // "go:cart.go"
	body, bar := l.inset(2), l.paint(faint, "▏")+" "
	if language == "diff" {
		return indent(bar, body.diff(code))
	}
	return indent(bar, body.chop(l.highlight(quotings(language), strings.TrimRight(code, "\n"))))
}

// highlight paints the comments, strings, numbers and keywords of clean code.
func (l look) highlight(marks []quoting, code string) string {
	if marks == nil {
		return code
	}
	reserved := strings.Fields(keywords)
	var b strings.Builder
	for code != "" {
		length, s := token(marks, code)
		if slices.Contains(reserved, code[:length]) {
			s = magenta
		}
		b.WriteString(l.paint(s, code[:length]))
		code = code[length:]
	}
	return b.String()
}

// token returns the length and the style of what code begins with.
func token(marks []quoting, code string) (int, style) {
	for _, q := range marks {
		if strings.HasPrefix(code, q.open) {
			return q.length(code), q.style
		}
	}
	length := strings.IndexFunc(code, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if length < 0 {
		length = len(code)
	}
	switch {
	case length == 0:
		return 1, normal
	case '0' <= code[0] && code[0] <= '9':
		return length, yellow
	case strings.HasPrefix(code[length:], "("):
		return length, blue
	}
	return length, normal
}

// length measures the comment or string that code begins with.
func (q quoting) length(code string) int {
	for i := len(q.open); i < len(code); i++ {
		switch {
		case code[i] == '\n' && !q.multiline:
			return i
		case strings.HasPrefix(code[i:], q.close):
			return i + len(q.close)
		case code[i] == '\\' && q.style == green && q.open != "`":
			i++
		}
	}
	return len(code)
}
