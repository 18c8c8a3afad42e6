package sprint

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/engine"
	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// basis is what a sprint's evidence was written about. When any of it changes, the evidence lapses.
type basis struct {
	Tree    workspace.Tree `json:"tree"`
	Stories []string       `json:"stories"`  // the words and the outcome of each
	LeftOut []string       `json:"left_out"` // the files of Tree that the commit would not hold
}

// currentBasis also returns the tree that the closing commit would have.
func (w *Workflow) currentBasis(ctx context.Context, r *engine.Run) (b basis, committed workspace.Tree, err error) {
	// A gate may have been open since this phase read the sprint.
	if err := w.read(ctx, r); err != nil {
		return b, "", err
	}
	b.Stories = storyStates(w.sprint)
	if committed, err = r.Work.Proposed(ctx, w.Closing.Scope); err != nil {
		return b, "", err
	}
	b.Tree = r.Work.Tree()
	b.LeftOut, err = differing(ctx, r, committed, b.Tree)
	return b, committed, err
}

// storyStates is the same for as long as the evidence would say the same of the stories.
func storyStates(p store.Sprint) (states []string) {
	for _, e := range p.Stories {
		states = append(states, fmt.Sprint(e.Words().Version(), " ", e.Outcome, " ", Ticked(e.Story)))
	}
	return states
}

// differing lists the files in which two trees differ, other than Pear's documents.
func differing(ctx context.Context, r *engine.Run, a, b workspace.Tree) ([]string, error) {
	changes, err := r.Workspace.Changes(ctx, a, b)
	return slices.DeleteFunc(workspace.Paths(changes), r.Work.IsDocument), err
}

func (b basis) same(ctx context.Context, r *engine.Run, now basis) bool {
	if b.Tree == "" || !slices.Equal(b.Stories, now.Stories) || !slices.Equal(b.LeftOut, now.LeftOut) {
		return false
	}
	edited, err := differing(ctx, r, b.Tree, now.Tree)
	return err == nil && len(edited) == 0 // If git has pruned the old tree, the new one is judged.
}

// renewEvidence judges the sprint and writes its evidence, unless that is up to date. It reports whether the verdict fell.
func (w *Workflow) renewEvidence(ctx context.Context, r *engine.Run) (fell bool, err error) {
	now, committed, err := w.currentBasis(ctx, r)
	if err != nil {
		return false, err
	} else if w.Closing.Basis.same(ctx, r, now) {
		return false, nil
	}
	var alone testrun.Report
	if len(now.LeftOut) > 0 {
		if alone, err = r.Referee.Measure(ctx, committed); err != nil {
			return false, err
		}
	}
	if err := r.Work.CheckAlone(ctx, committed); err != nil {
		return false, err
	}
	before := rank(w.Closing.Verdict)
	final, err := w.assess(ctx, r)
	if err != nil {
		return false, err
	}
	if fell = rank(w.Closing.Verdict) < before; fell {
		r.Referee.Announce(engine.WholeRun, final)
		r.WarnInPassing("The verdict is now %s. %s", w.Closing.Verdict, w.Closing.Recommendation)
	}
	if fell && r.Options.Yes && !w.sound() {
		return false, w.errUnsound()
	}
	own := assessment(w.sprint) + text.Section("Recommendation", w.Closing.Recommendation) + text.Section("The reviewer's opinion", text.Bullets(w.Closing.Findings))
	if len(now.LeftOut) > 0 {
		final.Report = alone
		final.Counts = referee.Counts{Passed: alone.Count(testrun.Passed), Failed: alone.Count(testrun.Failed), Skipped: alone.Count(testrun.Skipped)}
		own += text.Section("Not committed", fmt.Sprintf("The verdict and the assertions are about a tree with uncommitted changes to %s. The test results are those of the commit, without them.", text.Inline(text.Some(now.LeftOut))))
	}
	evidence, err := r.Referee.Evidence(ctx, w.title(), final, own)
	if err != nil {
		return false, err
	}
	now.Stories = storyStates(w.sprint)
	w.Closing.Basis = now
	return fell, r.Work.Write(ctx, engine.Documents{r.Referee.EvidencePath(ctx, r.Workspace.Root): evidence})
}

// rank orders verdicts from the worst to the best.
func rank(verdict string) int {
	return slices.Index([]referee.Verdict{referee.Rejected, referee.Unproven, referee.Verified}, referee.Verdict(verdict))
}
