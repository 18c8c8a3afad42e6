package sprint

import (
	"context"
	"slices"

	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/testrun"
	"pear/internal/text"
)

// missing is the status of a story's test that no longer exists.
const missing = "missing"

// judge gives each completed story the outcome that it has in the tree. A
// proof holds while the story's work is there, and its own tests exist and pass.
func (s *survey) judge(ctx context.Context, entries []store.Entry) error {
	for i, e := range entries {
		if !e.Done() || e.Ended == store.ByHand {
			continue
		}
		var found condition
		if e.Proof != nil {
			found = s.condition(ctx, *e.Proof, othersTests(entries, e))
			proof := *e.Proof
			proof.Tests = found.tests
			e.Proof = &proof
		}
		entries[i] = withOutcome(e, found)
	}
	return ctx.Err()
}

// condition is what a tree has of a story's proof.
type condition struct {
	reverted bool
	edited   bool // since the tests last ran
	tests    []store.ProofTest
}

func withOutcome(e store.Entry, found condition) store.Entry {
	named := func(status string) (names []string) {
		for _, test := range found.tests {
			if test.Status == status {
				names = append(names, test.Name)
			}
		}
		return names
	}
	failed, gone, skipped := named(string(testrun.Failed)), named(missing), named(string(testrun.Skipped))
	e.Edited = found.edited && len(found.tests) > 0
	switch {
	case found.reverted:
		e.Outcome, e.Why, e.Edited = store.Reverted, "its work is no longer in the tree", false
	case len(failed) > 0:
		e.Outcome, e.Why = store.Failing, "these tests of it failed when they last ran: "+text.Some(failed)
	case Count(e).Failed > 0:
		e.Outcome, e.Why = store.Failing, text.Count(Count(e).Failed, "assertion")+" of it failed"
	case e.Changed:
	case len(gone) > 0:
		e.Outcome, e.Why = string(referee.Unproven), "these tests of it are gone: "+text.Some(gone)
	case len(skipped) > 0:
		e.Outcome, e.Why = string(referee.Unproven), "these tests of it are skipped: "+text.Some(skipped)
	}
	return e
}

// othersTests lists the tests that prove the other stories. None of them can stand in for one of this story's.
func othersTests(entries []store.Entry, own store.Entry) (tests []store.ProofTest) {
	for _, e := range entries {
		if e.ID != own.ID && e.Proof != nil {
			tests = append(tests, e.Proof.Tests...)
		}
	}
	return tests
}

// delivered reports whether a story is completed, and its work is still there.
func delivered(e store.Entry) bool { return e.Done() && e.Outcome != store.Reverted }

// Delivered lists the stories that a sprint has completed, less those that were reverted, in plan order.
func Delivered(p store.Sprint) []store.Entry {
	return those(p.Stories, delivered)
}

// returned lists the stories that go back to the backlog when the sprint closes.
func returned(p store.Sprint) []store.Entry {
	return those(p.Stories, func(e store.Entry) bool { return !delivered(e) })
}

func those(entries []store.Entry, holds func(store.Entry) bool) []store.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e store.Entry) bool { return !holds(e) })
}

// doubts says why a sprint is at best unproven, whatever its tests show.
func doubts(p store.Sprint) []string {
	unverified := func(e store.Entry) bool { return e.Outcome != string(referee.Verified) }
	if len(p.Stories) == 0 || slices.ContainsFunc(p.Stories, unverified) {
		return []string{"not every story is verified"}
	}
	return nil
}

// Standing says in a few words where a story is.
func Standing(e store.Entry) string {
	switch {
	case e.Outcome == store.Reverted:
		return "reverted: " + e.Why
	case e.Why != "":
		return "completed, but now " + e.Outcome + ": " + e.Why
	case e.Changed:
		return "completed, but changed since"
	case e.Outcome == store.ByHand:
		return "completed by hand (" + e.CompletedBy + ")"
	case e.Edited:
		return "completed, " + e.Outcome + "; edited since its tests last ran"
	case e.Done():
		return "completed, " + e.Outcome
	case e.Blocked != "":
		return "blocked: " + text.Line(e.Blocked, 300)
	case e.Skipped:
		return "skipped"
	}
	return string(e.Status)
}
