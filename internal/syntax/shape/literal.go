package shape

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"pear/internal/syntax"
)

// quoted splits a string literal of any language. The closing quote is as long
// as the opening one and its hashes.
var quoted = regexp.MustCompile("^([A-Za-z]*)(#*)(\"\"\"|'''|[\"'`])")

// text reduces a string literal to its value or, if it has holes, to its parts.
func (r reducer) text(from *syntax.Node) *Node {
	opening := quoted.FindStringSubmatch(from.Text)
	if opening == nil || len(from.Text) < len(opening[0])+len(opening[2])+len(opening[3]) {
		return leaf(from, String, from.Text)
	}
	prefix := strings.ToLower(opening[1])
	raw := strings.Contains(prefix, "r") || r.language == syntax.Go && opening[3] == "`"
	at, end := len(opening[0]), len(from.Text)-len(opening[2])-len(opening[3])
	var parts []*Node
	for _, hole := range from.Children {
		if hole.Is("template_substitution", "interpolation") && hole.End-from.Start <= end {
			parts = append(parts, leaf(from, String, unescape(from.Text[at:hole.Start-from.Start], raw)), r.one(hole))
			at = hole.End - from.Start
		}
	}
	last := leaf(from, String, unescape(from.Text[at:end], raw))
	if strings.Contains(prefix, "b") {
		last.Form = "bytes"
	}
	if parts == nil {
		return last
	}
	template := branch(from, Other, append(parts, last)...)
	template.Form = "template"
	return template
}

// unescape reads the escapes that the languages share, and keeps the rest.
func unescape(s string, raw bool) string {
	var value strings.Builder
	for s != "" {
		char, _, rest, err := strconv.UnquoteChar(s, 0)
		switch {
		case raw || s[0] != '\\':
			value.WriteByte(s[0])
			s = s[1:]
		case len(s) > 1 && strings.IndexByte("'\"`", s[1]) >= 0:
			value.WriteByte(s[1])
			s = s[2:]
		case err != nil:
			value.WriteByte('\\')
			s = s[1:]
		default:
			value.WriteRune(char)
			s = rest
		}
	}
	return value.String()
}

// number spells a number one way, but keeps 1 and 1.0 apart.
func number(s string) string {
	s = strings.ToLower(strings.ReplaceAll(s, "_", ""))
	if whole, ok := new(big.Int).SetString(s, 0); ok {
		return whole.String()
	}
	if fraction, err := strconv.ParseFloat(s, 64); err == nil {
		return strconv.FormatFloat(fraction, 'e', -1, 64)
	}
	return s
}
