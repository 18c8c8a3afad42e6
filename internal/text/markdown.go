package text

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// Fence wraps s in a Markdown code block that nothing in s can close.
func Fence(language, s string) string {
	fence := strings.Repeat("`", max(3, longestTicks(s)+1))
	return fence + language + "\n" + strings.TrimRight(s, "\n") + "\n" + fence
}

// Span wraps one line in inline code that nothing in the line can close.
func Span(s string) string {
	ticks := strings.Repeat("`", longestTicks(s)+1)
	if len(ticks) > 1 {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

func longestTicks(s string) (longest int) {
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

// Inline makes s literal text on one line of Markdown, table cells included.
func Inline(s string) string { return escape(Line(s, math.MaxInt)) }

func escape(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune("\\`*[]<>|", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// Table writes a Markdown table whose cells are literal text.
func Table(header []string, rows [][]string) string {
	var b strings.Builder
	for i, row := range append([][]string{header}, rows...) {
		for _, cell := range row {
			b.WriteString("| " + Inline(cell) + " ")
		}
		b.WriteString("|\n")
		if i == 0 {
			b.WriteString(strings.Repeat("| --- ", len(header)) + "|\n")
		}
	}
	return b.String()
}

// TableSection writes a table under a heading, or nothing if it has no rows.
func TableSection(title string, header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	return "\n## " + title + "\n\n" + Table(header, rows)
}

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
		b.WriteString("- " + Inline(item) + "\n")
	}
	return b.String()
}

// Prettier leaves alone what stands between these marks.
const (
	formatOff = "<!-- prettier-ignore-start -->\n\n"
	formatOn  = "\n\n<!-- prettier-ignore-end -->"
)

// Unformatted marks Markdown so that a project's check of its formatting passes, whatever words a model put in it.
func Unformatted(markdown string) string { return formatOff + strings.TrimSpace(markdown) + formatOn }

// Document is Unformatted for a whole file, whose first line stays first.
func Document(markdown string) string {
	first, rest, _ := strings.Cut(Unmarked(markdown), "\n")
	return first + "\n\n" + Unformatted(rest) + "\n"
}

// Unmarked undoes Unformatted, for a reader that would show the marks.
func Unmarked(markdown string) string {
	return strings.NewReplacer(formatOff, "", formatOn, "").Replace(markdown)
}

// Unlinked keeps a forge or a chat from acting on words in Markdown, by calling a person or closing an issue.
// An @ in plain inline code calls nobody, and stays, so that a command can be copied.
func Unlinked(markdown string) string {
	calls := regexp.MustCompile(`(@)(\w)`)
	var b strings.Builder
	for line := range strings.Lines(markdown) {
		parts := strings.Split(line, "`")
		plain := len(parts)%2 == 1 && !strings.Contains(line, "``") && !strings.Contains(line, "\\`")
		for i, part := range parts {
			if !plain || i%2 == 0 {
				parts[i] = calls.ReplaceAllString(part, "$1\u200b$2")
			}
		}
		b.WriteString(strings.Join(parts, "`"))
	}
	return regexp.MustCompile(`(#|/issues/|GH-)(\w)`).ReplaceAllString(b.String(), "$1\u200b$2")
}

// Prose is Inline, but what stands between backticks stays code.
func Prose(s string) string {
	parts := strings.Split(Line(s, math.MaxInt), "`")
	if len(parts)%2 == 0 || slices.Contains(parts[1:max(len(parts)-1, 1)], "") {
		return Inline(s)
	}
	for i, part := range parts {
		if i%2 == 0 {
			parts[i] = escape(part)
		}
	}
	return strings.Join(parts, "`")
}
