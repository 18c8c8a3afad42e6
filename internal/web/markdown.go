package web

import (
	"html/template"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"pear/internal/text"
)

// maxDocument bounds what is shown of one document or diff.
const maxDocument = 512 << 10

// markdown renders what people and models wrote. HTML in it is shown as it was
// typed, an image is a link, and a link leads to the web or nowhere.
type markdown struct{ engine goldmark.Markdown }

func newMarkdown() markdown {
	without := func(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
		return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
	}
	return markdown{goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser()), parser.NewAutoLinkParser())...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		goldmark.WithExtensions(extension.Strikethrough, extension.TaskList,
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(links{}, 0))),
	)}
}

func (m markdown) render(source string) template.HTML {
	var html strings.Builder
	_ = m.engine.Convert([]byte(text.Clean(text.Clip(source, maxDocument))), &html) // Only the writer could fail.
	return template.HTML(html.String())
}

// links draws links and images.
type links struct{}

func (links) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		return writeLink(w, n.(*ast.Link).Destination, entering)
	})
	r.Register(ast.KindImage, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		return writeLink(w, n.(*ast.Image).Destination, entering)
	})
}

func writeLink(w util.BufWriter, destination []byte, entering bool) (ast.WalkStatus, error) {
	address, err := url.Parse(string(util.URLEscape(destination, true)))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return ast.WalkContinue, nil
	}
	tag := "</a>"
	if entering {
		tag = `<a rel="noreferrer" target="_blank" href="` + template.HTMLEscapeString(address.String()) + `">`
	}
	_, err = w.WriteString(tag)
	return ast.WalkContinue, err
}
