package term

import (
	"strings"
	"testing"

	"pear/internal/event"
)

// FuzzParseAnswer holds that nothing but its name or number passes for an approval.
func FuzzParseAnswer(f *testing.F) {
	for _, line := range []string{"App", "1", "a bit shorter", "m 2", "quit"} {
		f.Add(line)
	}
	gate := event.Gate{Choices: []event.Choice{{Name: "approve"}, {Name: "modify", Asks: "What?"}, {Name: "abort"}}}
	f.Fuzz(func(t *testing.T, line string) {
		choice, words, err := parseAnswer(gate, line)
		typed := strings.ToLower(strings.TrimSpace(line))
		meant := typed == "1" || len(typed) >= 2 && strings.HasPrefix(choice.Name, typed)
		if err == nil && choice.Name == "approve" && (words != "" || !meant) {
			t.Errorf("%q approved", line)
		}
	})
}
