package agent

import (
	"math"
	"strings"

	"github.com/tidwall/gjson"
)

// price is in dollars for a million tokens.
type price struct{ input, output, cacheWrite, cacheRead float64 }

// Priced returns one call's usage with its cost at the model's list price, if that is known.
func Priced(u Usage, model string) Usage {
	p := priceOf(model, u.Tokens()-u.Output)
	if p == (price{}) {
		u.Unpriced = u.Tokens()
	}
	u.CostUSD = max(0, p.input*float64(u.Input)+p.output*float64(u.Output)+
		p.cacheWrite*float64(u.CacheWrite)+p.cacheRead*float64(u.CacheRead)) / 1e6
	return u
}

// Dollars reads a cost that an agent reports. One that is negative, or no
// number, would undo a budget, so it counts as unknown.
func Dollars(reported gjson.Result) float64 {
	if cost := reported.Float(); cost > 0 && !math.IsInf(cost, 0) {
		return cost
	}
	return 0
}

// priceOf gives the prices that the pinned Claude Code charges; a test compares the two.
func priceOf(model string, promptTokens int64) price {
	switch model, _, _ = strings.Cut(model, "-20"); model { // A date may follow the name.
	case "claude-opus-5-6", "claude-opus-5-5":
		return price{4, 20, 5, 0.2}
	case "claude-opus-5", "claude-opus-4-8", "claude-opus-4-7", "claude-opus-4-6", "claude-opus-4-5":
		return price{5, 25, 6.25, 0.5}
	case "claude-sonnet-5-6", "claude-sonnet-5-5":
		return price{2, 10, 2.5, 0.1}
	case "claude-sonnet-5":
		return price{2, 10, 2.5, 0.2}
	case "claude-sonnet-4-6", "claude-sonnet-4-5":
		return price{3, 15, 3.75, 0.3}
	case "claude-haiku-5-5":
		if promptTokens > 100_000 {
			return price{0.5, 2.5, 0.625, 0.05}
		}
		return price{0.1, 0.5, 0.125, 0.01}
	case "claude-haiku-4-5":
		return price{1, 5, 1.25, 0.1}
	}
	return price{}
}
