package syntax

import (
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// mostSelectors bounds what one nested rule may multiply out to.
const mostSelectors = 1000

// Selectors lists the selectors of a style sheet's rules, each spaced in one
// standard way. A nested rule gives its own as written, and those it resolves to.
func Selectors(src string) []string {
	var all []string
	var prelude []cssToken
	var parents [][]string // for each open block, the selectors in force
	lexer := css.NewLexer(parse.NewInputString(src))
	for kind, data := lexer.Next(); kind != css.ErrorToken; kind, data = lexer.Next() {
		switch kind {
		case css.CommentToken:
		case css.LeftBraceToken:
			var outer []string
			if len(parents) > 0 {
				outer = parents[len(parents)-1]
			}
			own := selectorList(prelude)
			switch {
			case strings.HasPrefix(own[0], "@") && strings.Contains(own[0], "keyframes"):
				outer = []string{"@keyframes"} // Its "from" and "to" select nothing.
			case !strings.HasPrefix(own[0], "@") && (outer == nil || outer[0] != "@keyframes"):
				if outer != nil {
					all = append(all, own...)
				}
				outer = resolveNesting(outer, own)
				all = append(all, outer...)
			}
			parents, prelude = append(parents, outer), nil
		case css.RightBraceToken:
			parents, prelude = parents[:max(len(parents)-1, 0)], nil
		case css.SemicolonToken:
			prelude = nil
		default:
			prelude = append(prelude, cssToken{kind, string(data)})
		}
	}
	return all
}

type cssToken struct {
	kind css.TokenType
	text string
}

func selectorList(tokens []cssToken) []string {
	var list []string
	var selector strings.Builder
	depth, previous, space := 0, ",", false
	for _, token := range tokens {
		text := token.text
		switch token.kind {
		case css.WhitespaceToken:
			space = true
			continue
		case css.FunctionToken, css.LeftParenthesisToken, css.LeftBracketToken:
			depth++
		case css.RightParenthesisToken, css.RightBracketToken:
			depth--
		case css.StringToken:
			text = strings.Trim(text, `"'`)
		}
		if space && !strings.ContainsAny(previous[len(previous)-1:], ">+~,([=") && !strings.ContainsAny(token.text[:1], ">+~,)]=") {
			selector.WriteByte(' ')
		}
		if previous, space = token.text, false; token.kind == css.CommaToken && depth == 0 {
			list = append(list, selector.String())
			selector.Reset()
		} else {
			selector.WriteString(text)
		}
	}
	return append(list, selector.String())
}

func resolveNesting(outer, own []string) (resolved []string) {
	if outer == nil {
		return own
	}
	for _, parent := range outer {
		for _, child := range own {
			switch {
			case len(resolved) == mostSelectors || len(parent) > mostSelectors:
				return append(resolved, child)
			case strings.Contains(child, "&"):
				resolved = append(resolved, strings.ReplaceAll(child, "&", parent))
			case strings.IndexAny(child, ">+~") == 0:
				resolved = append(resolved, parent+child)
			default:
				resolved = append(resolved, parent+" "+child)
			}
		}
	}
	return resolved
}
