package plan

import (
	"regexp"
	"strings"

	"github.com/rivo/uniseg"
)

// unfinished matches the end of what Unicode's rules take for a sentence, and is none: an abbreviation, or a mark within code.
var unfinished = regexp.MustCompile(`(?i)(?:\b(?:e\.g|i\.e|vs|cf)\. |[!-~])$`)

// fullStop matches the end of a sentence that Unicode's rules pass over, as the next opens with a name in lower case.
var fullStop = regexp.MustCompile("(?:\\pL{4}|[`)])\\. ")

// abbreviation matches the longer ones that such a word may follow.
var abbreviation = regexp.MustCompile(`(?i)\b(?:approx|incl|excl|resp|misc|param|temp)\. $`)

// sentences splits a line of prose, but never within a code span.
func sentences(words string) (all []string) {
	var sentence string
	for _, piece := range piecesOf(words) {
		sentence, words = sentence+piece, words[len(piece):]
		inCode := strings.Count(sentence, "`")%2 == 1 && strings.Contains(words, "`")
		if words == "" || !inCode && !unfinished.MatchString(piece) {
			all, sentence = append(all, strings.TrimSpace(sentence)), ""
		}
	}
	return all
}

// piecesOf cuts some words at each place where a sentence may end.
func piecesOf(words string) (pieces []string) {
	for state := -1; words != ""; {
		var long string
		long, words, state = uniseg.FirstSentenceInString(words, state)
		start := 0
		for _, stop := range fullStop.FindAllStringIndex(long, -1) {
			if piece := long[start:stop[1]]; stop[1] < len(long) && !abbreviation.MatchString(piece) {
				pieces, start = append(pieces, piece), stop[1]
			}
		}
		pieces = append(pieces, long[start:])
	}
	return pieces
}
