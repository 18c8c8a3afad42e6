// Package report says what a run's records mean to a person: at a glance, in five parts, and as evidence.
package report

import (
	"context"
	"fmt"
	"strings"

	"pear/internal/event"
	"pear/internal/store"
	"pear/internal/text"
)

// Summary is a run at a glance, as `--json` prints it.
type Summary struct {
	store.Run
	store.Totals
	Gate *OpenGate `json:"gate,omitempty"`
}

// OpenGate is the gate at which a run waits.
type OpenGate struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices"`
}

// Summarize reads a run's summary from the store.
func Summarize(ctx context.Context, s *store.Store, run store.Run) (summary Summary, err error) {
	summary.Run = run
	if summary.Totals, err = s.Totals(ctx, run.ID); err != nil || !run.Resumable() {
		return summary, err
	}
	gate, err := s.Waiting(ctx, run.ID)
	if gate != nil {
		summary.Gate = &OpenGate{gate.Question, gate.Names()}
	}
	return summary, err
}

// Spending puts what a run has spent in words.
func Spending(t store.Totals) string {
	words := text.Count(t.Iterations, "step") + ", " + DescribeUsage(t.Usage)
	if t.Planning.Tokens() > 0 && t.Planning != t.Usage {
		words += fmt.Sprintf("; planning took %d of the tokens", t.Planning.Tokens())
	}
	return words
}

// DescribeUsage puts usage in words.
func DescribeUsage(u event.Usage) string {
	if u.Tokens() == 0 && u.CostUSD == 0 {
		return "no usage reported"
	}
	parts := []string{fmt.Sprintf("%d tokens in, %d out, %d written to cache, %d read from it", u.Input, u.Output, u.CacheWrite, u.CacheRead)}
	if u.APICalls > 0 {
		parts = append(parts, text.Count(int(u.APICalls), "API call"))
	}
	return strings.Join(append(parts, Cost(u)), ", ")
}

// Cost puts a cost in words, and says if some or all of it is unknown.
func Cost(u event.Usage) string {
	if u.CostUSD == 0 {
		return "cost unknown"
	}
	cost := text.Dollars(u.CostUSD)
	if u.Unpriced > 0 {
		cost += " plus an unknown cost"
	}
	return cost
}
