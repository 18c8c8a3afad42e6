package plan

import (
	"regexp"
	"strings"

	"github.com/rivo/uniseg"
)

// unfinished matches the end of what Unicode's rules take for a sentence, and is none: an abbreviation, or a mark within code.
var unfinished = regexp.MustCompile(`(?i)(?:\b(?:e\.g|i\.e|vs|cf)\. |[!-~])$`)

// sentences splits a line of prose, but never within a code span.
func sentences(words string) (all []string) {
	var sentence string
	for state := -1; words != ""; {
		var piece string
		piece, words, state = uniseg.FirstSentenceInString(words, state)
		sentence += piece
		inCode := strings.Count(sentence, "`")%2 == 1 && strings.Contains(words, "`")
		if words == "" || !inCode && !unfinished.MatchString(piece) {
			all, sentence = append(all, strings.TrimSpace(sentence)), ""
		}
	}
	return all
}
