package text

import (
	"math"
	"strings"
)

// Fence wraps s in a Markdown code block that nothing in s can close.
func Fence(language, s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimRight(s, "\n") + "\n" + fence
}

// Inline makes s literal text on one line of Markdown, table cells included.
func Inline(s string) string {
	var b strings.Builder
	for _, r := range Line(s, math.MaxInt) {
		if strings.ContainsRune("\\`*[]<>|", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
