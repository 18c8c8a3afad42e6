package plan

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Goldmark decides what is code. Boxes and their nesting are then read line by
// line, as people type lists more loosely than CommonMark allows.

// fence is a fenced code block.
type fence struct {
	info        string
	first, last *line // its delimiters; last is nil if it never closes
}

var (
	atxHeading  = regexp.MustCompile(`^ {0,3}(#{1,6})(?:\s+|(?i:(task|iteration)))`)
	logHeading  = regexp.MustCompile(`(?i)^[^\pL\d]*(completed this iteration|recent attempts|iteration log)[^\pL\d]*$`)
	lineComment = regexp.MustCompile(`^\s*(?:[-*+]\s+)?<!--`)
)

// overNested is large, and no line under 100 bytes can match it, so it is compiled on first use.
var overNested = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\s*(?:>|[-*+]\s|\d+[.)]\s)){100}|^\s{400,}[-*+\d>]`)
})

func (l *line) tooDeep() bool { return len(l.text) >= 100 && overNested().MatchString(l.text) }

// classify splits a Markdown file into lines, and says what each is.
func classify(f file) (lines []*line, native bool, err error) {
	lines = splitLines(f.text)
	native = isNative(lines)
	hide(frontMatter(lines))
	hide(progressSection(lines))
	for _, l := range lines {
		if l.kind == prose && l.tooDeep() {
			return nil, false, f.errorAt(l.number, "this line is nested too deeply").Hint("Flatten the list.")
		}
	}
	fences := markBlocks(lines)
	if open := hideComments(lines, native); open != nil {
		return nil, false, f.errorAt(open.number, "this comment never closes, so it would hide tasks").Hint("End it with `-->`.")
	}
	for _, block := range fences {
		if block.last == nil && block.first.kind != hidden {
			return nil, false, f.errorAt(block.first.number, "this code fence never closes, so it would hide tasks").
				Hint("End it with a matching fence, and indent the code as far as its first fence.")
		}
	}
	markHeadings(lines)
	for at, l := range lines {
		if l.level > 0 && logHeading.MatchString(l.heading) {
			hide(lines[at:sectionEnd(lines, at)])
		}
	}
	return lines, native, nil
}

func hide(lines []*line) {
	for _, l := range lines {
		l.kind, l.level = hidden, 0
	}
}

// markBlocks marks code and underlined headings, and returns the fences outside quotations.
func markBlocks(lines []*line) []*fence {
	if !slices.ContainsFunc(lines, mayBeBlock) {
		return nil
	}
	var source []byte
	watcher := &fenceWatcher{BlockParser: parser.NewFencedCodeBlockParser(), lines: lines}
	for _, l := range lines {
		watcher.starts = append(watcher.starts, len(source))
		if l.kind != hidden {
			source = append(source, l.text...)
		}
		source = append(source, '\n')
	}
	blocks := append(parser.DefaultBlockParsers(), util.Prioritized(watcher, 0))
	document := parser.NewParser(parser.WithBlockParsers(blocks...)).Parse(gtext.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // The visitor has no error to return.
		switch {
		case !entering || node.Kind() == ast.KindBlockquote:
			return ast.WalkSkipChildren, nil
		case node.Kind() == ast.KindCodeBlock:
			for i := range node.Lines().Len() {
				watcher.lineAt(node.Lines().At(i).Start).kind = code
			}
		case node.Kind() == ast.KindHeading && node.Parent() == document && node.Lines().Len() == 1:
			if l := watcher.lineAt(node.Lines().At(0).Start); !atxHeading.MatchString(l.text) && l.box() == nil && l.field() == nil {
				l.level, l.heading = node.(*ast.Heading).Level, strings.TrimSpace(l.text)
				hide(lines[l.number:min(l.number+1, len(lines))])
			}
		}
		return ast.WalkContinue, nil
	})
	return watcher.fences
}

// mayBeBlock reports whether a line could begin code or underline a heading.
// A plan with no such line needs no Markdown parser.
func mayBeBlock(l *line) bool {
	return slices.ContainsFunc([]string{"```", "~~~", "    ", "\t"}, func(mark string) bool { return strings.Contains(l.text, mark) }) ||
		!l.blank() && strings.Trim(l.text, " =-") == ""
}

// fenceWatcher notes where fences open and close, which goldmark's tree leaves out.
type fenceWatcher struct {
	parser.BlockParser
	lines  []*line
	starts []int // of each line, in what goldmark reads
	fences []*fence
	open   *fence
}

func (w *fenceWatcher) lineAt(offset int) *line {
	after, _ := slices.BinarySearch(w.starts, offset+1)
	return w.lines[after-1]
}

func (w *fenceWatcher) Open(parent ast.Node, reader gtext.Reader, context parser.Context) (ast.Node, parser.State) {
	rest, segment := reader.PeekLine()
	node, state := w.BlockParser.Open(parent, reader, context)
	if node == nil {
		return nil, state
	}
	w.open = nil
	for ; parent != nil; parent = parent.Parent() {
		if parent.Kind() == ast.KindBlockquote {
			return node, state
		}
	}
	l := w.lineAt(segment.Start)
	w.open = &fence{first: l, info: strings.Trim(string(rest), "`~ \t\n")}
	w.fences, l.kind, l.fence = append(w.fences, w.open), code, w.open
	return node, state
}

func (w *fenceWatcher) Continue(node ast.Node, reader gtext.Reader, context parser.Context) parser.State {
	_, segment := reader.PeekLine()
	state := w.BlockParser.Continue(node, reader, context)
	if l := w.lineAt(segment.Start); w.open != nil && l.kind != hidden {
		if l.kind, l.fence = code, w.open; state&parser.Close != 0 {
			w.open.last = l
		}
	}
	return state
}

// hideComments hides the lines of HTML comments, and returns the start of one that never ends.
func hideComments(lines []*line, native bool) *line {
	var trailing *line // text, then a comment that the line does not close
	for at := 0; at < len(lines); at++ {
		l := lines[at]
		if l.kind != prose || strings.HasPrefix(l.text, ">") || !strings.Contains(l.text, "--") {
			continue
		}
		bare := codeSpan.ReplaceAllString(l.text, "")
		switch opens, closes := strings.LastIndex(bare, "<!--"), strings.LastIndex(bare, "-->"); {
		case lineComment.MatchString(l.text):
			length := slices.IndexFunc(lines[at:], func(l *line) bool { return strings.Contains(l.text, "-->") })
			if length < 0 {
				return l
			}
			hide(lines[at : at+length+1])
			at, trailing = at+length, nil
		case opens > closes && !native:
			trailing = l
		case opens >= 0 || closes >= 0:
			if trailing != nil && opens < 0 && strings.HasSuffix(strings.TrimSpace(bare), "-->") {
				hide(lines[trailing.number : at+1])
			}
			trailing = nil
		}
	}
	return nil
}

func markHeadings(lines []*line) {
	for _, l := range lines {
		if l.kind != prose || !strings.Contains(l.text, "#") {
			continue
		}
		if match := atxHeading.FindStringSubmatch(l.text); match != nil {
			l.level, l.heading = len(match[1]), strings.TrimSpace(match[2]+l.text[len(match[0]):])
		}
	}
}
