package pair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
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
			{Name: "pass-all", Help: "this and the rest work"}, {Name: "skip-all", Help: "skip this and the rest"},
			back("a unit or a test"), engine.Quit,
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

func (p *Pair) finalGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	question, failed := "Finish the feature?", ""
	for _, check := range p.Checks {
		if check.Result == "fail" {
			question = "A manual check failed. Finish the feature even so? The evidence will say that it did."
			failed += "\nThis manual check failed: " + check.Item + " " + check.Notes
		}
	}
	answer, err := approval(ctx, r, question, "", "a unit or a test")
	switch answer.Choice {
	case "modify":
		return p.startFix(ctx, r, answer.Text+failed, "")
	case "back":
		return reopenGate, nil
	}
	return finish, err
}

// finish writes the evidence, commits, and archives the run.
func (p *Pair) finish(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	final, err := r.JudgeAllQuietly(ctx, referee.Claim{AllowFailing: p.AllowFailing})
	if err != nil {
		return "", err
	}
	if p.Unproven && engine.Unreadable(final.Report) != "" {
		final.Verdict = referee.Unproven
	} else if final.Verdict == referee.Rejected {
		return suite, nil // The tree was edited since the suite ran.
	}
	own, err := p.ownEvidence(ctx, r)
	if err != nil {
		return "", err
	}
	evidence, err := r.Evidence(ctx, p.Title, final, own)
	if err != nil {
		return "", err
	}
	err = r.Commit(ctx, p.Title+"\n\n"+text.Clip(p.Description, 2000), map[string][]byte{p.file(r, engine.EvidenceFile): evidence})
	if refusal, ok := errors.AsType[*workspace.HookError](err); ok {
		p.Failure = Failure{Title: "A git hook refuses the commit", Detail: text.Fence("", text.Clip(refusal.Output, 4000))}
		return debug, nil
	} else if errors.Is(err, engine.ErrDiscard) {
		return "", fault.New(fault.NotDone, "%w", err).Hint("`pear undo %s` takes the feature out of the tree, and brings your version back.", r.ID)
	} else if err != nil {
		return "", err
	}
	p.Phase = engine.Done
	archive, err := r.Archive(ctx, p)
	if err != nil {
		return "", err
	}
	changes, err := r.Changed(ctx, engine.Origin)
	summary := fmt.Sprintf("## %s is %s\n\n%s passed.\n\n", text.Inline(p.Title), final.Verdict, text.Count(final.Counts.Passed, "test"))
	for _, change := range changes {
		summary += "- " + text.Inline(change.Path) + "\n"
	}
	r.Progress(nil)
	r.Present(summary + "\nThe run is archived in " + text.Inline(r.Display(archive)) + ".")
	return engine.Done, err
}

// ownEvidence writes up the manual checks, and the time that each gate took.
func (p *Pair) ownEvidence(ctx context.Context, r *engine.Run) (string, error) {
	var checks, gates [][]string
	for _, c := range p.Checks {
		checks = append(checks, []string{c.Item, c.Result, c.Who, c.When.Format(time.DateTime), c.Notes})
	}
	asked, err := r.Store().Gates(ctx, r.ID)
	for _, gate := range asked {
		if !gate.Open() {
			gates = append(gates, []string{text.Line(gate.Question, 60), gate.Answer.Choice, cmp.Or(gate.Who, "unknown"), gate.Answered.Sub(gate.Opened).Round(time.Second).String()})
		}
	}
	return text.TableSection("Manual checks", []string{"Check", "Result", "Who", "When", "Notes"}, checks) +
		text.TableSection("Gates", []string{"Gate", "Answer", "Who", "Time taken"}, gates), err
}
