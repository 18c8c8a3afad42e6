package sprint

import (
	"context"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
)

// assess has all the work judged and the completed stories' assertions evaluated, and draws the conclusion.
func (w *Workflow) assess(ctx context.Context, r *engine.Run) (final referee.Judgement, err error) {
	if err := w.evaluateCompleted(ctx, r); err != nil {
		return final, err
	}
	assumed := w.claim()
	if final, err = r.Referee.JudgeAll(ctx, assumed); err != nil {
		return final, err
	}
	if err := w.noteResults(ctx, r, final.Report, true); err != nil {
		return final, err
	}
	// The tests may have cost a story its proof, or given it back. They need not run again.
	if claim := w.claim(); keyOf(claim) != keyOf(assumed) {
		if final, err = r.Referee.JudgeAll(ctx, claim); err != nil {
			return final, err
		}
	}
	w.Closing.Verdict, w.Closing.Recommendation = string(final.Verdict), recommend(w.sprint, final, r.Work.Lacking())
	return final, nil
}

// claim is what the sprint's work as a whole must achieve.
func (w *Workflow) claim() referee.Claim {
	claim := referee.Claim{Failing: referee.Tolerating(w.AllowFailing), Doubts: doubts(w.sprint)}
	for _, entry := range Delivered(w.sprint) {
		claim.Assertions = append(claim.Assertions, inspectable(entry.Assertions)...)
	}
	w.Queue.Review.AddTo(&claim)
	return claim
}

// evaluateCompleted puts on record how the completed stories' assertions fare in the run's tree.
func (w *Workflow) evaluateCompleted(ctx context.Context, r *engine.Run) error {
	r.Busy("Evaluating the assertions")
	defer r.Busy("")
	for _, entry := range completed(w.sprint) {
		if err := w.saveResults(ctx, r, entry); err != nil {
			return err
		}
	}
	return w.read(ctx, r)
}

func (w *Workflow) saveResults(ctx context.Context, r *engine.Run, entry store.Entry) (err error) {
	if entry.Assertions, err = evaluateIn(ctx, r, entry.Assertions); err != nil {
		return err
	}
	return r.Store.SaveResults(ctx, w.ID, entry)
}

// sound reports whether the referee accepts the work, with its assertions.
func (w *Workflow) sound() bool {
	return w.Closing.Verdict != string(referee.Rejected)
}

// recommend says whether a sprint should be closed as it stands.
func recommend(p store.Sprint, final referee.Judgement, lacking []string) string {
	var faults, caveats []string
	failed := Count(Delivered(p)...).Failed
	if slices.ContainsFunc(final.Findings, func(f referee.Finding) bool { return f.Check != "assertions" || failed == 0 }) {
		faults = append(faults, "the referee rejects the work as a whole")
	}
	if failed > 0 {
		faults = append(faults, text.Count(failed, "assertion")+" failed")
	}
	if len(faults) > 0 {
		return "Mend it before closing: " + strings.Join(faults, ", and ") + "."
	}
	if left := len(returned(p)); left > 0 {
		caveats = append(caveats, text.Count(left, "story")+" will go back to the backlog")
	}
	if reverted := those(p.Stories, func(e store.Entry) bool { return e.Outcome == store.Reverted }); len(reverted) > 0 {
		caveats = append(caveats, "the work on "+text.Count(len(reverted), "story")+" was reverted")
	}
	if changed := those(Delivered(p), func(e store.Entry) bool { return e.Changed }); len(changed) > 0 {
		caveats = append(caveats, text.Count(len(changed), "story")+" changed after being completed")
	}
	if lost := those(Delivered(p), func(e store.Entry) bool { return e.Why != "" }); len(lost) > 0 {
		caveats = append(caveats, "the proof of "+text.Count(len(lost), "story")+" no longer holds")
	}
	unproved := those(Delivered(p), func(e store.Entry) bool {
		return !e.Changed && e.Why == "" && e.Outcome != string(referee.Verified)
	})
	if len(unproved) > 0 {
		caveats = append(caveats, "no test has shown "+text.Count(len(unproved), "story")+" to work")
	}
	switch {
	case len(p.Stories) == 0:
		caveats = append(caveats, "it has no stories")
	case len(lacking) > 0:
		caveats = append(caveats, report.DescribeLacking(lacking))
	case len(caveats) == 0 && final.Verdict != referee.Verified:
		caveats = append(caveats, "no test shows the work as it is now")
	}
	if len(caveats) > 0 {
		return "It can be closed, but " + strings.Join(caveats, ", and ") + "."
	}
	return "Ready to close: every story is verified, and every assertion holds."
}

func assessment(p store.Sprint) string {
	stories := asClosed(p.Stories)
	return storyTable(stories) + assertionTable(stories...) + paragraph("Assertions: ", Count(stories...).String()+".")
}
