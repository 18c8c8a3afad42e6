package engine

import (
	"context"
	"fmt"

	"pear/internal/event"
)

// Question is something that an agent needs a person to settle.
type Question struct {
	Question    string   `json:"question"`
	Suggestions []string `json:"suggestions,omitempty" jsonschema:"likely answers, the best first"`
}

// Interview asks the questions one by one, and returns each exchange in words
// for a prompt's conversation. --yes skips them.
func (r *Run) Interview(ctx context.Context, questions []Question) ([]string, error) {
	var exchanges []string
	for i, q := range questions {
		answer, err := r.Ask(ctx, event.Gate{
			Question: fmt.Sprintf("(%d/%d) %s", i+1, len(questions), q.Question),
			Choices: []event.Choice{
				{Name: "answer", Asks: "Your answer", Suggestions: q.Suggestions},
				{Name: "skip", Help: "let the agent decide"},
				Quit,
			},
		}, "skip")
		if err != nil {
			return nil, err
		}
		if answer.Choice == "skip" {
			answer.Text = "(skipped: decide for yourself, and say what you assumed)"
		}
		exchanges = append(exchanges, "You asked: "+q.Question+"\nThe person: "+answer.Text)
	}
	return exchanges, nil
}
