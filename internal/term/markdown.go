package term

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"pear/internal/text"
)

// deepest is how far blocks nest before they are drawn without margins.
const deepest = 8

// document draws Markdown of any length. A long one is parsed block by block,
// since the parser's time can grow with the square of its input.
func (l look) document(markdown string) []string {
	if !l.rich() || len(markdown) <= longestPart {
		return l.markdown(markdown)
	}
	s := stream{blocks: true}
	var lines []string
	for _, block := range append(s.add(strings.Join(l.split(markdown), "\n")), s.end()...) {
		if lines = append(lines, l.markdown(block)...); strings.HasSuffix(block, "\n\n") {
			lines = append(lines, "")
		}
	}
	return lines
}

func (l look) markdown(markdown string) []string {
	lines := l.split(markdown)
	if !l.rich() {
		return lines
	}
	p := page{look: l, source: []byte(strings.Join(lines, "\n"))}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList)).Parser()
	return p.blocks(parser.Parse(source.NewReader(p.source)), true)
}

// page draws a tree of Markdown. Ready-made renderers were passed over because
// they load their lexers and themes whenever the program starts.
type page struct {
	look
	source []byte
	depth  int
}

// blocks draws a node's children, with blank lines between them if loose.
func (p page) blocks(parent ast.Node, loose bool) []string {
	var lines []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		block := p.block(node)
		if loose && len(lines) > 0 && len(block) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	return lines
}

// nested draws a node's children behind a margin.
func (p page) nested(node ast.Node, loose bool, first, rest string, columns int) []string {
	if p.depth++; p.depth > deepest {
		return p.blocks(node, loose)
	}
	p.look = p.inset(columns)
	lines := p.blocks(node, loose)
	if len(lines) == 0 {
		lines = []string{""}
	}
	return hang(first, rest, lines)
}

func (p page) block(node ast.Node) []string {
	switch n := node.(type) {
	case *ast.Heading:
		s := bold
		if n.Level <= 2 {
			s = bold.and(cyan)
		}
		return p.fold(p.paint(s, strings.Repeat("#", n.Level)+" ") + p.inline(n, s))
	case *ast.Blockquote:
		bar := p.paint(faint, "│") + " "
		return p.nested(n, true, bar, bar, 2)
	case *ast.List:
		return p.list(n)
	case *ast.FencedCodeBlock:
		return p.code(string(n.Language(p.source)), string(n.Lines().Value(p.source)))
	case *ast.CodeBlock:
		return p.code("", string(n.Lines().Value(p.source)))
	case *ast.HTMLBlock:
		html := n.Lines().Value(p.source)
		if n.HasClosure() {
			html = append(html, n.ClosureLine.Value(p.source)...)
		}
		return p.wrap(faint, string(html))
	case *ast.ThematicBreak:
		return []string{p.paint(faint, strings.Repeat("─", min(p.width, 40)))}
	case *gfm.Table:
		return p.grid(n)
	}
	if !node.HasChildren() {
		return nil
	}
	return p.fold(p.inline(node, normal))
}

func (p page) list(list *ast.List) []string {
	var lines []string
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		mark, columns := "•", 2
		if list.IsOrdered() {
			mark = fmt.Sprintf("%d.", number)
			columns = len(mark) + 1
			number++
		}
		if !list.IsTight && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, p.nested(item, !list.IsTight, p.paint(cyan, mark)+" ", strings.Repeat(" ", columns), columns)...)
	}
	return lines
}

// grid draws a table, wrapping the cells of columns that had to be narrowed.
func (p page) grid(table *gfm.Table) []string {
	var rows [][]string
	s := bold
	for row := table.FirstChild(); row != nil; row, s = row.NextSibling(), normal {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, p.inline(cell, s))
		}
		rows = append(rows, cells)
	}
	widths := p.columns(rows)
	rule := make([]string, len(widths))
	for j, width := range widths {
		rule[j] = p.paint(faint, strings.Repeat("─", width))
	}
	var lines []string
	for _, row := range slices.Insert(rows, 1, rule) {
		var folded [][]string
		height := 1
		for j, cell := range row {
			folded = append(folded, look{width: max(widths[j], 1)}.fold(cell))
			height = max(height, len(folded[j]))
		}
		for i := range height {
			cells := make([]string, len(folded))
			for j, cell := range folded {
				if i < len(cell) {
					cells[j] = cell[i]
				}
				cells[j] = pad(cells[j], widths[j])
			}
			lines = append(lines, p.chop(strings.TrimRight(strings.Join(cells, columnGap), " "))...)
		}
	}
	return lines
}

// inline paints a node's children.
func (p page) inline(parent ast.Node, s style) string {
	var b strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		b.WriteString(p.span(node, s))
	}
	return b.String()
}

func (p page) span(node ast.Node, s style) string {
	switch n := node.(type) {
	case *ast.Text:
		return p.words(n, s)
	case *ast.CodeSpan:
		return p.marked(n, s.and(yellow), "`")
	case *ast.Emphasis:
		if n.Level > 1 {
			return p.marked(n, s.and(bold), "**")
		}
		return p.marked(n, s.and(italic), "*")
	case *gfm.Strikethrough:
		return p.marked(n, s.and(struck), "~~")
	case *ast.Link:
		return p.inline(n, s.and(underline)) + p.paint(faint, " ("+string(n.Destination)+")")
	case *ast.Image:
		return p.inline(n, s) + p.paint(faint, " ("+string(n.Destination)+")")
	case *ast.AutoLink:
		return p.paint(s.and(underline), string(n.Label(p.source)))
	case *ast.RawHTML:
		return p.paint(s, oneLine(string(n.Segments.Value(p.source))))
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			return p.paint(green, "[x]") + " "
		}
		return "[ ] "
	}
	return p.inline(node, s)
}

// marked paints a span or, without colour, keeps the marks around it.
func (p page) marked(node ast.Node, s style, mark string) string {
	if p.color {
		mark = ""
	}
	return mark + p.inline(node, s) + mark
}

func (p page) words(n *ast.Text, s style) string {
	value := n.Value(p.source)
	if !n.IsRaw() {
		value = util.UnescapePunctuations(util.ResolveNumericReferences(util.ResolveEntityNames(value)))
	}
	// An entity can spell a control character, so the text is cleaned again.
	words := p.paint(s, strings.ReplaceAll(untab(text.Clean(string(value))), "\n", " "))
	switch {
	case n.HardLineBreak():
		return words + "\n"
	case n.SoftLineBreak():
		return words + " "
	}
	return words
}
