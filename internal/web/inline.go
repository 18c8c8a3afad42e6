package web

import (
	"html/template"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"pear/internal/text"
)

// inlineMarkdown returns a renderer for titles and criteria. It knows code and
// emphasis, but no blocks and no links, as what it draws may be inside a link.
func inlineMarkdown() func(string) template.HTML {
	engine := goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
			parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 0), util.Prioritized(parser.NewEmphasisParser(), 1)),
		)),
		goldmark.WithExtensions(extension.Strikethrough),
	)
	return func(source string) template.HTML {
		var html strings.Builder
		line := strings.Join(strings.Fields(text.Clean(source)), " ")
		_ = engine.Convert([]byte(line), &html) // Only the writer could fail.
		return template.HTML(strings.TrimSuffix(strings.TrimPrefix(html.String(), "<p>"), "</p>\n"))
	}
}

// sentence gives a clause a capital and a full stop.
func sentence(clause string) string {
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + clause[size:] + "."
}
