package text

import (
	"regexp"
	"slices"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// ShellWords writes words as a person would type them in a shell.
func ShellWords(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = ShellQuote(word)
		}
	}
	return strings.Join(quoted, " ")
}

// ShellQuote puts a word in single quotes, so that a shell takes all of it as text.
func ShellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
