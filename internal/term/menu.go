package term

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pear/internal/event"
	"pear/internal/fault"
)

// menu draws a gate for a line prompt.
func (l look) menu(gate event.Gate) []string {
	lines := append([]string{""}, l.question(gate)...)
	if isQuestion(gate) {
		lines = append(lines, l.suggestions(gate.Choices[0])...)
		hint := "Type your answer"
		if others := gate.Names()[1:]; len(others) > 0 {
			hint += ", or one of: " + strings.Join(others, ", ")
		}
		return append(lines, l.note("  ", faint, hint+".")...)
	}
	for i, choice := range gate.Choices {
		line := fmt.Sprintf("  %d. %s  %s", i+1, pad(oneLine(choice.Name), longestName(gate)), l.paint(faint, oneLine(choice.Help)))
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

func (l look) suggestions(choice event.Choice) []string {
	var lines []string
	for i, suggestion := range choice.Suggestions {
		lines = append(lines, l.note(fmt.Sprintf("  %d. ", i+1), normal, suggestion)...)
	}
	return lines
}

// parseAnswer reads a choice, given by name, unique prefix or number, and the
// words after it. At a question, all but the name of another choice is words.
func parseAnswer(gate event.Gate, line string) (event.Choice, string, error) {
	names := gate.Names()
	if isQuestion(gate) && !slices.Contains(names[1:], strings.ToLower(line)) {
		name, _, _ := strings.Cut(strings.ToLower(line), " ")
		if i := slices.Index(names, name); i < 1 || gate.Choices[i].Asks == "" {
			return gate.Choices[0], suggested(gate.Choices[0], line), nil
		}
	}
	name, words, _ := strings.Cut(line, " ")
	name, words = strings.ToLower(name), strings.TrimSpace(words)
	var fits []event.Choice
	for i, choice := range gate.Choices {
		if name == choice.Name || name == strconv.Itoa(i+1) {
			fits = []event.Choice{choice}
			break
		}
		if name != "" && strings.HasPrefix(choice.Name, name) {
			fits = append(fits, choice)
		}
	}
	switch {
	case len(fits) != 1:
		return event.Choice{}, "", fault.New(fault.Input, "Choose one of: %s.", strings.Join(names, ", "))
	case fits[0].Asks == "" && words != "":
		// "a bit shorter, please" must not pass for "approve".
		return event.Choice{}, "", fault.New(fault.Input, "%q takes no text. Type it alone, or choose again.", fits[0].Name)
	}
	return fits[0], words, nil
}

// suggested returns the suggestion that words give the number of, or else words.
func suggested(choice event.Choice, words string) string {
	if n, err := strconv.Atoi(words); err == nil && n >= 1 && n <= len(choice.Suggestions) {
		return choice.Suggestions[n-1]
	}
	return words
}
