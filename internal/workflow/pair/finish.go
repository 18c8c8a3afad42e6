package pair

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/task"
	"pear/internal/text"
	"pear/internal/workspace"
)

// commit writes the evidence, and commits it with the feature.
func (p *Pair) commit(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	result, findings, err := task.Land(ctx, r, task.Commit{Commit: p.featureCommit(r)})
	switch result {
	case task.Rejected:
		return suite, nil
	case task.Discarded:
		return "", fault.New(fault.NotDone, "%s", findings[0]).Hint("`pear undo %s` takes the feature out of the tree, and brings your version back.", r.ID)
	case task.Refused:
		p.Failure = Failure{Title: "A git hook refuses the commit", Detail: text.Fence("", findings[0]) + "\n"}
		return debug, nil
	}
	return finish, err
}

func (p *Pair) featureCommit(r *engine.Run) engine.Commit {
	return engine.Commit{
		Message: p.Title + "\n\n" + text.Clip(p.Description, 2000), Judged: p.Proof.Tree,
		Holds: referee.Claim{Kind: referee.Whole, Holdout: r.Options.Holdout != "", Hidden: p.HeldOut},
		Documents: func(ctx context.Context) (engine.Documents, error) {
			own, err := p.ownEvidence(ctx, r)
			if err != nil {
				return nil, err
			}
			evidence, err := r.Referee.Evidence(ctx, p.Title, p.Proof.Judgement, own)
			return engine.Documents{p.file(r, report.EvidenceFile): evidence}, err
		},
		JudgeAgain: func(ctx context.Context, _ []string) (engine.Commit, error) { // JudgeAll has the doubts.
			j, err := p.judgeAll(ctx, r, slices.Contains(p.Waived, wholeSuite))
			p.Proof = Proof{r.Work.Tree(), j}
			if err == nil && j.Verdict == referee.Rejected {
				err = &engine.Rejection{Findings: report.Describe(j.Findings)}
			}
			return p.featureCommit(r), err
		},
	}
}

// finish archives the run, and sums it up.
func (p *Pair) finish(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	archive, err := p.archive(ctx, r)
	if err != nil {
		return "", err
	}
	changes, err := r.Work.Changed(ctx, engine.Origin)
	if err != nil {
		return "", err
	}
	final := p.Proof.Judgement
	outcome := text.Count(final.Counts.Passed, "test") + " passed"
	if final.Counts.Failed > 0 {
		outcome += fmt.Sprintf(", and %d failed", final.Counts.Failed)
	}
	if n := len(p.failedChecks()); n > 0 {
		outcome += "; " + text.Count(n, "manual check") + " failed"
	}
	for _, failure := range p.failedChecks() {
		r.Warn("%s", failure)
	}
	r.Progress(nil)
	r.Present(fmt.Sprintf("## %s: %s\n\n%s. The files:\n\n%s\nThe run is archived in %s.",
		text.Inline(p.Title), final.Verdict, outcome, text.Bullets(workspace.Paths(changes)), text.Inline(r.Workspace.Display(archive))))
	return engine.Done, nil
}

// ownEvidence writes up the manual checks, and the time that each gate took.
func (p *Pair) ownEvidence(ctx context.Context, r *engine.Run) (string, error) {
	var checks, gates [][]string
	for _, c := range p.Checks {
		checks = append(checks, []string{c.Item, c.Result, c.Who, c.When.Format(time.DateTime), c.Notes})
	}
	asked, err := r.Store.Gates(ctx, r.ID)
	for _, gate := range asked {
		if !gate.Open() {
			gates = append(gates, []string{text.Line(gate.Question, 60), gate.Answer.Choice, cmp.Or(gate.Who, "unknown"), text.Clock(gate.Answered.Sub(gate.Opened))})
		}
	}
	return text.Section("Unproven: a person went on without a readable report", text.Bullets(p.Waived)) +
		text.TableSection("Manual checks", []string{"Check", "Result", "Who", "When", "Notes"}, checks) +
		text.TableSection("Gates", []string{"Gate", "Answer", "Who", "Time taken"}, gates), err
}
