package step

import (
	"context"
	"fmt"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/prompt"
)

// question is something that an agent needs a person to settle.
type question struct {
	Question    string   `json:"question"`
	Suggestions []string `json:"suggestions,omitempty" jsonschema:"likely answers, the best first"`
}

// maxQuestions bounds one round of questions.
const maxQuestions = 5

// Clarify has the planner study the project and ask what it needs to know about
// a request, and returns the exchanges. Under --yes it costs nothing.
func Clarify(ctx context.Context, r *engine.Run, request ...prompt.Section) ([]string, error) {
	if r.Options.Yes {
		return nil, nil
	}
	var answer struct {
		Questions []question `json:"questions" jsonschema:"at most five"`
	}
	if _, err := Take(ctx, r, Step{Survey: true, Role: Planner, Task: "Questions", ReadOnly: true, Answer: &answer, Prompt: prompt.Prompt{Template: "questions", Sections: request}}); err != nil {
		return nil, err
	}
	return interview(ctx, r, answer.Questions[:min(len(answer.Questions), maxQuestions)])
}

// interview asks the questions one by one, and returns each exchange in words
// for a prompt's conversation. --yes skips them.
func interview(ctx context.Context, r *engine.Run, questions []question) ([]string, error) {
	var exchanges []string
	for i, q := range questions {
		answer, err := r.Ask(ctx, event.Gate{
			Question: fmt.Sprintf("(%d/%d) %s", i+1, len(questions), q.Question),
			Choices: []event.Choice{
				{Name: "answer", Asks: "Your answer", Suggestions: q.Suggestions},
				{Name: "skip", Help: "let the agent decide"},
				engine.Quit,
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
