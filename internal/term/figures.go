package term

import (
	"fmt"
	"strings"
	"time"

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

// clock writes a duration in whole seconds, as "45s", "3m05s" or "2h10m".
func clock(d time.Duration) string {
	switch s := int(max(d, 0).Round(time.Second).Seconds()); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	}
}

// spent writes tokens and cost, as far as they are known.
func spent(u event.Usage) string {
	var tokens, cost string
	switch n := u.Tokens(); {
	case n >= 999_950:
		tokens = fmt.Sprintf("%.1fM tokens", float64(n)/1e6)
	case n >= 1000:
		tokens = fmt.Sprintf("%.1fk tokens", float64(n)/1e3)
	case n > 0:
		tokens = text.Count(int(n), "token")
	}
	if u.CostUSD >= 0.005 {
		cost = fmt.Sprintf("$%.2f", u.CostUSD)
	} else if u.CostUSD > 0 {
		cost = "<$0.01"
	}
	if cost != "" && u.Unpriced > 0 {
		cost += " + unknown"
	}
	return dotted(tokens, cost)
}
