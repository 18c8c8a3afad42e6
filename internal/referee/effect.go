package referee

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
)

// lockedCheck names the findings about changes to existing tests.
const lockedCheck = "locked"

// Effect is what a change does to an existing test.
type Effect string

// The effects. The first two are accepted, and the others need a person.
const (
	Kept       Effect = "kept"       // it is the same test: moved, retitled, woken, or following a rename
	Rewritten  Effect = "rewritten"  // the base's version passes, and the new one catches every planted fault that it does
	Weakened   Effect = "weakened"   // the base's version passes, and the new one is not shown to be as strong
	Uncompared Effect = "uncompared" // the base's version passes, and time ran out before the two were compared
	Changed    Effect = "changed"    // one version fails where the other passes, or the tests are run in another way
	Removed    Effect = "removed"
)

// TestChange is an existing test that a change touches. Test is empty for a helper, data or settings.
type TestChange struct {
	Path     string `json:"path"`
	Test     string `json:"test"`
	Kind     Effect `json:"kind"`
	Approved bool   `json:"approved"`
	// Digest sums up both versions of the test, so that an approval can be of this change alone.
	Digest string `json:"-"`
}

func (c TestChange) String() string {
	name := strings.TrimSuffix(c.Path+"::"+c.Test, "::")
	if c.Approved {
		return string(c.Kind) + ", approved: " + name
	}
	return string(c.Kind) + ": " + name
}

// NeedsPerson reports whether the change is accepted only with an approval.
func (c TestChange) NeedsPerson() bool { return c.Kind != Kept && c.Kind != Rewritten }

func (c TestChange) waits() bool { return c.NeedsPerson() && !c.Approved }

// Unlock returns the narrowest approval that lets the test change in any way.
func (c TestChange) Unlock() approval.Approval {
	return approval.Approval{Files: approval.Escape(c.Path), Test: c.Test}
}

// effect is an Effect with its reason. The zero value says that the evidence does not tell yet.
type effect struct {
	Effect
	why string
}

const checksLess = "it checks less than it did"

// effectByReading says what an edit does, as far as that needs no run.
func effectByReading(e *edit) effect {
	switch {
	case e.Doctest: // It counts only if a runner checks it.
		return effect{}
	case e.Reading == locked.Reduced && !e.approved:
		return effect{Weakened, checksLess}
	}
	return certainEffect(e)
}

func certainEffect(e *edit) effect {
	switch e.Reading {
	case locked.Governs:
		return effect{Effect: Changed}
	case locked.Gone:
		return effect{Effect: Removed}
	}
	return effect{}
}

// effectByReport says what an edit does, as far as the reports of the base and the head tell.
func (q *inquiry) effectByReport(e *edit) effect {
	if certain := certainEffect(e); certain.Effect != "" {
		return certain
	}
	own := !e.shared && !broken(q.runs().head.Report, e.Path)
	casesCount := e.Reading == locked.Same || e.Unwrapped || ran(e.now) == 0
	fewerRun := casesCount && ran(e.now) < ran(e.old)
	switch {
	case own && len(e.now) == 0:
		return effect{Removed, "it is no longer run"}
	case own && (fewerRun || count(e.now, skipped) > count(e.old, skipped)):
		return effect{Weakened, "some or all of it no longer runs"}
	case e.Reading == locked.Same:
		return effect{Effect: Kept}
	}
	return effect{}
}

// effectByOriginal says what an edit does, once the base's version has run on the new code.
func (q *inquiry) effectByOriginal(e *edit) effect {
	switch {
	case e.Reading == locked.Extended && ran(e.old) == 0 && e.failure == nil:
		return effect{Effect: Rewritten}
	case e.failure != nil && e.failure.Unreached:
		return effect{Changed, "the base's version does not load with this code"}
	case e.failure != nil && (e.shared || !e.idle()):
		return effect{Changed, "the base's version fails on this code"}
	case q.failsNow(e):
		return effect{Changed, "it fails now, where the base's version passes"}
	case e.Reading == locked.Reduced:
		return effect{Weakened, checksLess}
	case e.proves:
		return effect{Weakened, "it is what proves this task"}
	}
	return effect{}
}

func (q *inquiry) failsNow(e *edit) bool {
	if !e.shared && broken(q.runs().head.Report, e.Path) {
		return true
	}
	failures := count(e.now, failed)
	return failures > count(e.old, failed) || failures > 0 && !e.incidental() && !e.idle()
}

func ran(tests []testrun.Test) int { return len(tests) - count(tests, skipped) }

// effectOf returns all that is known of what an edit does.
func (q *inquiry) effectOf(e *edit) effect {
	if s, compared := q.known.strength[e]; compared {
		return s.effect(e)
	}
	return e.effect
}

// changeOf describes an edit whose effect is known.
func changeOf(e *edit, found effect) TestChange {
	change := TestChange{Path: e.Path, Test: e.Test, Kind: found.Effect, Digest: e.Digest}
	if e.Guessed && change.NeedsPerson() {
		change.Kind = Removed
	}
	change.Approved = e.approved && change.NeedsPerson()
	return change
}

// testChanges lists the existing tests that the change touches.
func (q *inquiry) testChanges(edits *edits) (changes []TestChange) {
	for _, e := range edits.list {
		found := q.effectOf(e)
		if found.Effect == "" && e.approved && edits.tested {
			found.Effect = Changed // Nobody asked how strong it is.
		}
		if change := changeOf(e, found); found.Effect != "" && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	return changes
}

// editFinding demands a person's approval for an edit that no run can accept.
func (q *inquiry) editFinding(e *edit, found effect) []Finding {
	change := changeOf(e, found)
	if found.Effect == "" || !change.waits() {
		return nil
	}
	f := Finding{Check: lockedCheck, Path: e.Path, Line: e.Line, Test: e.Test, Message: cmp.Or(e.Message, e.Test+" was moved or renamed")}
	if found.why != "" {
		f.Message += "; " + found.why
	}
	if e.failure != nil && !e.failure.Unreached {
		f.Detail = e.failure.Output
	}
	switch {
	case e.proves:
		f.Fix = "Undo this, and change the code instead. If the test itself is wrong, dispute it."
	case q.ForPerson:
		f.Fix = "Is that meant? Then approve it with " + flag(change.Unlock())
	default:
		f.Fix = "Undo this, and change the code instead. If the test itself is wrong, a person can unlock " + change.Unlock().String() + "."
	}
	return []Finding{f.by(tampering)}
}

func (q *inquiry) editFindings(edits *edits) (findings []Finding) {
	for _, e := range edits.list {
		findings = append(findings, q.editFinding(e, e.effect)...)
	}
	return findings
}

// checkPlainEdits rejects, before any test runs, the edits that no run could excuse. A person is told of all at once instead.
func checkPlainEdits(q *inquiry) []Finding {
	if q.ForPerson {
		return nil
	}
	return q.editFindings(q.plainEdits())
}

// checkEdits rejects the edits after which one version of a test fails, or less of it runs.
func checkEdits(q *inquiry) (findings []Finding) {
	if !q.ForPerson {
		return q.editFindings(q.edits())
	}
	q.strength()
	for _, e := range q.edits().list {
		findings = append(findings, q.editFinding(e, q.effectOf(e))...)
	}
	return findings
}

// checkStrength rejects the other edits, unless the new version catches the faults that the base's does.
func checkStrength(q *inquiry) (findings []Finding) {
	for _, e := range q.edits().list {
		if s, compared := q.strength()[e]; compared {
			findings = append(findings, q.editFinding(e, s.effect(e))...)
		}
	}
	return findings
}
