package report

import (
	"regexp"
	"slices"
	"strings"
)

// findingWords knows the words of a referee.Finding by the name of its check, which ends their first line.
var findingWords = regexp.MustCompile(`^.* \[[a-z-]+\](\n|$)`)

// WithoutInstructions keeps what a finding says is wrong and what was printed, but not what it tells the agent to do.
// Any other words stay as they are.
func WithoutInstructions(words string) string {
	if !findingWords.MatchString(words) {
		return words
	}
	lines := strings.Split(words, "\n")
	kept := []string{lines[0]}
	for _, line := range lines[1:] {
		word, _, _ := strings.Cut(strings.TrimPrefix(line, "  "), " ")
		if slices.Contains([]string{"|", "Screenshot:", "Trace:"}, word) {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// ForPerson picks the referee's findings out of what an agent is to be told, and takes the instructions out of those.
func ForPerson(feedback []string) (findings []string) {
	for _, words := range feedback {
		if findingWords.MatchString(words) {
			findings = append(findings, WithoutInstructions(words))
		}
	}
	return findings
}
