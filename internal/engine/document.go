package engine

import (
	"strings"

	"pear/internal/text"
)

// Section puts Markdown under a heading of a document, or nothing if there is none.
func Section(title, body string) string {
	if body = strings.TrimSpace(body); body == "" {
		return ""
	}
	return "\n## " + title + "\n\n" + body + "\n"
}

// Bullets writes plain texts as a Markdown list.
func Bullets(items []string) string {
	var b strings.Builder
	for _, item := range items {
		b.WriteString("- " + text.Inline(item) + "\n")
	}
	return b.String()
}
