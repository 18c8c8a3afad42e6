package web

import (
	"cmp"
	"html/template"
	"path"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
)

// How many bytes of code a page paints. A lexer reads about half a megabyte a second.
const (
	paintedAtOnce = 32 << 10 // of one diff among many, or where the script fetches the rest
	paintedInStep = 128 << 10
	paintedAlone  = 1 << 20 // of a file that is asked for by itself
)

// slowestLexer bounds the time for one version of a file, whose other lines then stay plain.
const slowestLexer = 5 * time.Second

// painter gives code its syntax colours, and marks its changed words.
type painter struct {
	lexers memo[string, chroma.Lexer]
}

// paintFiles paints the files that fit in a budget of bytes, and returns the others.
func (p *painter) paintFiles(files []*fileDiff, budget int) (plain []*fileDiff) {
	for _, f := range files {
		if size := f.size(); size <= budget {
			budget -= size
			p.paint(f.Path, f.Lines)
		} else {
			plain = append(plain, f)
		}
	}
	return plain
}

// paint sets the HTML of a file's lines.
func (p *painter) paint(file string, lines []diffLine) {
	colours := make([][]coloured, len(lines))
	if lexer := p.lexerFor(file); lexer != nil {
		start := 0
		for i := 0; i <= len(lines); i++ { // What lies between two hunks is unknown, so each is read afresh.
			if i == len(lines) || strings.HasPrefix(lines[i].Text, "@@") && lines[i].Kind == gitsNote {
				colourVersion(lexer, lines[start:i], removed, colours[start:i])
				colourVersion(lexer, lines[start:i], added, colours[start:i])
				start = i
			}
		}
	}
	changed := changedWords(lines)
	for i := range lines {
		lines[i].HTML = lineHTML(lines[i].Text, colours[i], changed[i])
	}
}

// lexerFor goes by a file's ending where it can, as each search takes milliseconds.
func (p *painter) lexerFor(file string) chroma.Lexer {
	match := func(name string) chroma.Lexer {
		lexer, _ := p.lexers.get(name, func() (chroma.Lexer, error) { return lexers.Match(name), nil })
		return lexer
	}
	if ending := path.Ext(file); ending != "" {
		if lexer := match("file" + ending); lexer != nil {
			return lexer
		}
	}
	return match(path.Base(file))
}

// coloured is a piece of a line, which ends at a byte offset.
type coloured struct {
	end   int
	class string
}

// colourVersion lexes the file as it was with the lines of one kind, removed or added, and notes each line's colours.
func colourVersion(lexer chroma.Lexer, lines []diffLine, kind string, colours [][]coloured) {
	var source strings.Builder
	var places []int
	needed := kind == added // The new version colours the unchanged lines.
	for i, line := range lines {
		if line.Kind == kind || line.Kind == unchanged {
			source.WriteString(line.Text + "\n")
			places = append(places, i)
		}
		needed = needed || line.Kind == kind
	}
	if !needed || len(places) == 0 {
		return
	}
	tokens, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, source.String())
	if err != nil {
		return
	}
	var pieces []coloured
	offset, deadline := 0, time.Now().Add(slowestLexer)
	for token := range tokens {
		for part := range strings.Lines(token.Value) {
			code, ends := strings.CutSuffix(part, "\n")
			offset += len(code)
			pieces = append(pieces, coloured{offset, colourOf(token.Type)})
			if ends && len(places) > 0 {
				colours[places[0]] = pieces
				places, pieces, offset = places[1:], nil, 0
			}
		}
		if time.Now().After(deadline) {
			return
		}
	}
}

// colourOf names a class of the stylesheet, or none for plain code.
func colourOf(t chroma.TokenType) string {
	switch {
	case t.InSubCategory(chroma.CommentPreproc), t == chroma.OperatorWord:
		return "k"
	case t.InCategory(chroma.Comment):
		return "c"
	case t == chroma.KeywordType, t == chroma.KeywordConstant, t == chroma.NameBuiltin, t == chroma.NameAttribute, t.InSubCategory(chroma.LiteralNumber):
		return "n"
	case t.InCategory(chroma.Keyword):
		return "k"
	case t.InSubCategory(chroma.LiteralString):
		return "s"
	case t == chroma.NameFunction, t == chroma.NameClass, t == chroma.NameDecorator, t == chroma.NameTag, t == chroma.GenericHeading, t == chroma.GenericSubheading:
		return "f"
	}
	return ""
}

// lineHTML writes a line with a span for each colour, and a mark around each changed stretch.
// The text is the line's own, whatever the lexer made of it.
func lineHTML(code string, colours []coloured, changed []extent) template.HTML {
	var html strings.Builder
	at := 0
	writeUntil := func(end int) {
		for at < end {
			for len(colours) > 0 && colours[0].end <= at {
				colours = colours[1:]
			}
			piece := coloured{end: end}
			if len(colours) > 0 {
				piece = colours[0]
			}
			for len(colours) > 1 && colours[1].class == piece.class {
				colours = colours[1:]
				piece = colours[0]
			}
			stop := min(piece.end, end)
			html.WriteString(inColour(code[at:stop], piece.class))
			at = stop
		}
	}
	for _, words := range changed {
		writeUntil(words.start)
		html.WriteString("<mark>")
		writeUntil(words.end)
		html.WriteString("</mark>")
	}
	writeUntil(len(code))
	return template.HTML(html.String())
}

func inColour(code, class string) string {
	escaped := template.HTMLEscapeString(code)
	if class == "" {
		return escaped
	}
	return `<span class="` + class + `">` + escaped + "</span>"
}

// Code is the line as a page shows it.
func (l diffLine) Code() template.HTML {
	return cmp.Or(l.HTML, template.HTML(template.HTMLEscapeString(l.Text)))
}
