package pair

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Proof is the referee's last judgement of the whole feature.
type Proof struct {
	Tree      workspace.Tree    `json:"tree"`
	Judgement referee.Judgement `json:"judgement"`
}

// suite judges the whole feature, and hands the first failure to the debug loop.
func (p *Pair) suite(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	judge, replayed := r.JudgeAll, r.Answered(ctx)
	if replayed {
		judge = r.JudgeAllQuietly
	}
	j, err := judge(ctx, referee.Claim{AllowFailing: p.AllowFailing})
	if err != nil {
		return "", err
	} else if j.Verdict != referee.Rejected {
		return p.accept(r, j), nil
	}
	if output := engine.Unreadable(j.Report); output != "" && !r.Options.Yes {
		r.Preface(ctx, text.Fence("", text.Clip(output, 8000)))
		answer, err := r.Ask(ctx, event.Gate{Question: "The test run left no readable report. What now?", Choices: []event.Choice{
			{Name: "retry", Help: "run the tests again"},
			{Name: "debug", Help: "have the agent look into it"},
			{Name: "proceed", Help: "go on; the feature is recorded as unproven"},
			engine.Quit,
		}}, "")
		if answer.Choice == "proceed" {
			p.waive("The whole suite")
			return p.accept(r, j), nil
		} else if answer.Choice != "debug" {
			return suite, err
		}
	}
	p.Failure, err = p.firstFailure(ctx, r, j)
	return debug, err
}

// accept keeps a judgement for the evidence. Manual checks that failed on other code are asked again.
func (p *Pair) accept(r *engine.Run, j referee.Judgement) engine.Phase {
	if p.Proof.Tree != r.Tree() {
		p.Checks = slices.DeleteFunc(p.Checks, func(c Check) bool { return c.Result == "fail" })
	}
	p.Proof = Proof{r.Tree(), j}
	return checklist
}

// waive records that a person went on without a readable report.
func (p *Pair) waive(what string) {
	if !slices.Contains(p.Waived, what) {
		p.Waived = append(p.Waived, what)
	}
}
