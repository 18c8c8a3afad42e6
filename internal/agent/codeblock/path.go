package codeblock

import (
	"path"
	"regexp"
	"strings"
)

var (
	attribute = regexp.MustCompile(`\b(?:title|file|filename|filepath|path|name)=(?:"([^"]+)"|'([^']+)'|([^\s}]+))`)
	comment   = regexp.MustCompile(`^\s*(?://+|#|--|;+|/\*+|<!--)\s*(.*?)\s*(?:\*/|-->)?\s*$`)
	label     = regexp.MustCompile(`(?i)^(?:file|file ?name|file ?path|path)\s*:\s*`)
	remark    = regexp.MustCompile(`\s+\([^()]*\)$`)
	bullet    = regexp.MustCompile(`^(?:#+|[-*]|\d+\.)\s+`)
	pathLike  = regexp.MustCompile(`^(?:[\pL\pN_./@+~$()\[\]-]*(?:\.[a-z][a-z0-9]{0,12}|\b(?:Makefile|Dockerfile|Gemfile|Rakefile|LICENSE))|\.{0,2}/[\w./-]*\w)$`)
)

// readInfo reads what follows an opening fence: "ts", "ts src/a.ts",
// "ts:src/a.ts", `ts title="src/a.ts"` or "src/a.ts".
func readInfo(info string) (language, named string) {
	if match := attribute.FindStringSubmatch(info); match != nil {
		named, info = path.Clean(match[1]+match[2]+match[3]), strings.Replace(info, match[0], "", 1)
	}
	for i, word := range strings.FieldsFunc(info, func(r rune) bool { return strings.ContainsRune(" \t:,{}", r) }) {
		if found := asPath(word); found != "" && named == "" {
			named = found
		} else if i == 0 {
			language = strings.ToLower(word)
		}
	}
	return language, named
}

func pathInComment(line string) string {
	if match := comment.FindStringSubmatch(line); match != nil {
		return asPath(match[1])
	}
	return ""
}

// pathInCaption reads a line that holds a path and nothing else, such as "**src/a.ts**:".
func pathInCaption(line string) string {
	return asPath(strings.TrimSuffix(strings.NewReplacer("*", "", "`", "").Replace(bullet.ReplaceAllString(line, "")), ":"))
}

func asPath(s string) string {
	labelled := label.MatchString(s)
	s = strings.Trim(remark.ReplaceAllString(label.ReplaceAllString(s, ""), ""), "`\"'")
	s = strings.ReplaceAll(s, `\`, "/")
	if pathLike.MatchString(s) || labelled && pathLike.MatchString("./"+strings.ReplaceAll(s, " ", "_")) && strings.ContainsAny(s, "./") {
		return path.Clean(s)
	}
	return ""
}
