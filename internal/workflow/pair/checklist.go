package pair

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/prompt"
	"pear/internal/text"
)

// Check is a person's result for one item of the manual checklist.
type Check struct {
	Item   string    `json:"item"`
	Result string    `json:"result"` // pass, fail or skip
	Who    string    `json:"who"`
	When   time.Time `json:"when"`
	Notes  string    `json:"notes,omitempty"`
}

// checklist asks about the next manual check.
func (p *Pair) checklist(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	open := slices.DeleteFunc(slices.Clone(p.Outline.Manual), func(item string) bool {
		return slices.ContainsFunc(p.Checks, func(c Check) bool { return c.Item == item })
	})
	if len(open) == 0 {
		return finalGate, nil
	}
	answer, err := r.Ask(ctx, event.Gate{
		Question: fmt.Sprintf("Manual check %d of %d: %s", len(p.Outline.Manual)-len(open)+1, len(p.Outline.Manual), open[0]),
		Choices: []event.Choice{
			{Name: "skip", Help: "not tried"},
			{Name: "pass", Help: "it works", Asks: "Notes", Optional: true},
			{Name: "fail", Help: "it does not work", Asks: "What happened", Optional: true},
			{Name: "pass-all", Help: "this and all remaining checks work"},
			{Name: "skip-all", Help: "skip this and all remaining checks"},
			back("a unit or a test"),
			engine.Quit,
		},
	}, "skip-all")
	if err != nil || answer.Choice == "back" {
		return reopenGate, err
	}
	gate, err := r.LastAnswer(ctx)
	result, all := strings.CutSuffix(answer.Choice, "-all")
	if !all {
		open = open[:1]
	}
	for _, item := range open {
		p.Checks = append(p.Checks, Check{item, result, gate.Who, gate.Answered, answer.Text})
	}
	return checklist, err
}

func (p *Pair) failedChecks() (failures []string) {
	for _, check := range p.Checks {
		if check.Result == "fail" {
			failures = append(failures, strings.TrimSpace("This manual check failed: "+check.Item+"\n"+check.Notes))
		}
	}
	return failures
}

func (p *Pair) finalGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	question, failures := "Finish the feature?", p.failedChecks()
	if len(failures) > 0 {
		question = text.Count(len(failures), "manual check") + " failed. Finish even so? The evidence will say so."
	}
	approve := event.Choice{Name: "approve", Help: "write the evidence"}
	if r.Config.Git.Commit {
		approve.Help += ", and commit"
	}
	answer, err := r.Ask(ctx, event.Gate{Question: question, Choices: []event.Choice{approve, engine.Modify, back("a unit or a test"), engine.Quit}}, "approve")
	switch answer.Choice {
	case "modify":
		return p.startFix(ctx, r, answer.Text+"\n\n"+prompt.List(failures), "")
	case "back":
		return reopenGate, nil
	}
	return commit, err
}
