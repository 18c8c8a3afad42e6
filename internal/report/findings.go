package report

import (
	"strings"

	"pear/internal/referee"
	"pear/internal/text"
)

// Describe puts findings in words, as many as anyone can act on at once.
func Describe(findings []referee.Finding) (words []string) {
	const most = 20
	for _, finding := range findings[:min(len(findings), most)] {
		words = append(words, text.Clip(finding.String(), 3000))
	}
	if len(findings) > most {
		words = append(words, "… and "+text.Count(len(findings)-most, "more finding"))
	}
	return words
}

// Gist returns the first line of the first of some findings, and the next if it ends in a colon.
func Gist(findings []string) string {
	first, _, _ := strings.Cut(strings.Replace(strings.Join(findings, "\n"), ":\n", ": ", 1), "\n")
	return text.Line(first, 300)
}

// DescribeLacking says that a commit does not hold without some uncommitted files.
func DescribeLacking(files []string) string {
	return "the work needs changes that are not committed, in " + text.Some(files)
}
