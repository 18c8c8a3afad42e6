package term

import (
	"strings"

	"pear/internal/event"
	"pear/internal/text"
)

// dotted joins those parts that are not empty.
func dotted(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}

// spent writes tokens and cost, as far as they are known.
func spent(u event.Usage) string {
	var tokens, cost string
	switch n := u.Tokens(); {
	case n == 1:
		tokens = "1 token"
	case n > 1:
		tokens = text.Tokens(n) + " tokens"
	}
	if u.CostUSD > 0 {
		cost = text.Cost(u.CostUSD, u.Unpriced > 0)
	}
	return dotted(tokens, cost)
}
