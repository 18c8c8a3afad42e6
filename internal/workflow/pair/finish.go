package pair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// commit writes the evidence, and commits it with the feature.
func (p *Pair) commit(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if err := r.Settle(ctx); errors.Is(err, engine.ErrDiscard) {
		return "", fault.New(fault.NotDone, "%w", err).Hint("`pear undo %s` takes the feature out of the tree, and brings your version back.", r.ID)
	} else if err != nil {
		return "", err
	}
	if holds, err := p.proofHolds(ctx, r); err != nil || !holds {
		return suite, err
	}
	if len(p.Waived) > 0 {
		p.Proof.Judgement.Verdict = referee.Unproven
	}
	own, err := p.ownEvidence(ctx, r)
	if err != nil {
		return "", err
	}
	evidence, err := r.Evidence(ctx, p.Title, p.Proof.Judgement, own)
	if err != nil {
		return "", err
	}
	err = r.Commit(ctx, p.Title+"\n\n"+text.Clip(p.Description, 2000), map[string][]byte{p.file(r, engine.EvidenceFile): evidence})
	if refusal, ok := errors.AsType[*workspace.HookError](err); ok {
		p.Failure = Failure{Title: "A git hook refuses the commit", Detail: text.Fence("", text.Clip(refusal.Output, 4000)) + "\n"}
		return debug, nil
	}
	return finish, err
}

// proofHolds has the feature judged again if the person has edited it since the suite ran.
func (p *Pair) proofHolds(ctx context.Context, r *engine.Run) (bool, error) {
	edits, err := r.Workspace.Changes(ctx, p.Proof.Tree, r.Tree())
	edits = slices.DeleteFunc(edits, func(c workspace.Change) bool { return p.isDocument(c.Path) })
	if err != nil || len(edits) == 0 {
		return true, err
	}
	r.Say("%s changed since the suite ran, so it runs again.", text.Count(len(edits), "file"))
	j, err := r.JudgeAllQuietly(ctx, referee.Claim{AllowFailing: p.AllowFailing})
	p.Proof = Proof{r.Tree(), j}
	return j.Verdict != referee.Rejected, err
}

// finish archives the run, and sums it up.
func (p *Pair) finish(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	archived := *p
	archived.Phase = engine.Done
	archive, err := r.Archive(ctx, &archived)
	if err != nil {
		return "", err
	}
	changes, err := r.Changed(ctx, engine.Origin)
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
	r.Progress(nil)
	r.Present(fmt.Sprintf("## %s: %s\n\n%s. The files:\n\n%s\nThe run is archived in %s.",
		text.Inline(p.Title), final.Verdict, outcome, text.Bullets(workspace.Paths(changes)), text.Inline(r.Display(archive))))
	return engine.Done, nil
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
	return text.Section("Unproven: a person went on without a readable report", text.Bullets(p.Waived)) +
		text.TableSection("Manual checks", []string{"Check", "Result", "Who", "When", "Notes"}, checks) +
		text.TableSection("Gates", []string{"Gate", "Answer", "Who", "Time taken"}, gates), err
}
