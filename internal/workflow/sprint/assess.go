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
func (w *Workflow) assess(ctx context.Context, r *engine.Run) (referee.Judgement, error) {
	claim := referee.Claim{Failing: referee.Tolerating(w.AllowFailing)}
	unverified := func(e store.Entry) bool { return e.Outcome != string(referee.Verified) }
	claim.Doubt(len(w.sprint.Stories) == 0 || slices.ContainsFunc(w.sprint.Stories, unverified), "not every story is verified")
	for _, entry := range Completed(w.sprint) {
		claim.Assertions = append(claim.Assertions, inspectable(entry.Assertions)...)
	}
	w.Queue.Review.AddTo(&claim)
	final, err := r.Referee.JudgeAll(ctx, claim)
	if err != nil {
		return final, err
	}
	r.Busy("Evaluating the assertions")
	defer r.Busy("")
	for i := range w.sprint.Stories {
		entry := &w.sprint.Stories[i]
		if !entry.Done() {
			continue
		}
		if entry.Assertions, err = evaluateIn(ctx, r, entry.Assertions); err != nil {
			return final, err
		}
		if err := r.Store.SaveResults(ctx, w.ID, *entry); err != nil {
			return final, err
		}
	}
	w.Closing.Verdict, w.Closing.Recommendation = string(final.Verdict), recommend(w.sprint, final, r.Work.Lacking())
	return final, nil
}

// sound reports whether the referee accepts the work, with its assertions.
func (w *Workflow) sound() bool {
	return w.Closing.Verdict != string(referee.Rejected)
}

// recommend says whether a sprint should be closed as it stands.
func recommend(p store.Sprint, final referee.Judgement, lacking []string) string {
	var faults, caveats []string
	failed := Count(p.Stories...).Failed
	if slices.ContainsFunc(final.Findings, func(f referee.Finding) bool { return f.Check != "assertions" || failed == 0 }) {
		faults = append(faults, "the referee rejects the work as a whole")
	}
	if failed > 0 {
		faults = append(faults, text.Count(failed, "assertion")+" failed")
	}
	if len(faults) > 0 {
		return "Mend it before closing: " + strings.Join(faults, ", and ") + "."
	}
	if left := len(p.Unfinished()); left > 0 {
		caveats = append(caveats, text.Count(left, "story")+" will go back to the backlog")
	}
	if changed := slices.DeleteFunc(Completed(p), func(e store.Entry) bool { return !e.Changed }); len(changed) > 0 {
		caveats = append(caveats, text.Count(len(changed), "story")+" changed after being completed")
	}
	unproved := slices.DeleteFunc(Completed(p), func(e store.Entry) bool { return e.Changed || e.Outcome == string(referee.Verified) })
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
	return storyTable(p.Stories) + assertionTable(p.Stories...) + paragraph("Assertions: ", Count(p.Stories...).String()+".")
}
