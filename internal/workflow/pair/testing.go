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
	if len(p.Proposal.Waiting) > 0 {
		return unlockGate, nil
	}
	j, err := p.judgeAll(ctx, r, false)
	if err != nil {
		return "", err
	} else if !r.Answered(ctx) {
		r.Referee.Announce(engine.WholeRun, j)
	}
	if j.Verdict != referee.Rejected {
		return p.accept(r, j), nil
	}
	if output := j.Report.Unreadable(); output != "" && !r.Options.Yes {
		r.Preface(ctx, text.Fence("", text.Clip(output, 8000)))
		answer, err := r.Ask(ctx, event.Gate{Question: "The test run left no readable report. What now?", Choices: []event.Choice{
			{Name: "retry", Help: "run the tests again"},
			{Name: "debug", Help: "have the agent look into it"},
			{Name: "proceed", Help: "go on; the feature is recorded as unproven"},
			engine.Quit,
		}}, "")
		if answer.Choice == "proceed" {
			p.waive(wholeSuite)
			if j, err = p.judgeAll(ctx, r, true); err != nil || j.Verdict != referee.Rejected {
				return p.accept(r, j), err
			}
		} else if answer.Choice != "debug" {
			return suite, err
		}
	}
	p.Failure, err = p.firstFailure(ctx, r, j)
	return debug, err
}

const wholeSuite = "The whole suite"

func (p *Pair) judgeAll(ctx context.Context, r *engine.Run, waived bool) (referee.Judgement, error) {
	unproven := slices.ContainsFunc(p.Outline.Units, func(u UnitSpec) bool { return p.Units[u.Name].Unproven })
	claim := referee.Claim{Failing: referee.Tolerating(p.AllowFailing), Waived: waived}
	claim.Doubt(len(p.Waived) > 0 || unproven, "some of the work went on without proof")
	return r.Referee.JudgeAll(ctx, claim)
}

// accept keeps a judgement for the evidence. Manual checks that failed on other code are asked again.
func (p *Pair) accept(r *engine.Run, j referee.Judgement) engine.Phase {
	if p.Proof.Tree != r.Work.Tree() {
		p.Checks = slices.DeleteFunc(p.Checks, func(c Check) bool { return c.Result == "fail" })
	}
	p.Proof = Proof{r.Work.Tree(), j}
	return checklist
}

// waive records that a person went on without a readable report.
func (p *Pair) waive(what string) {
	if !slices.Contains(p.Waived, what) {
		p.Waived = append(p.Waived, what)
	}
}
