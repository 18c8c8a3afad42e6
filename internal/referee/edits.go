package referee

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/referee/locked"
	"pear/internal/testrun"
)

// Effect is what a change does to an existing test.
type Effect string

// The kinds. The first two are accepted, and the others need a person.
const (
	Kept      Effect = "kept"      // it is the same test: moved, retitled, woken, or following a rename
	Rewritten Effect = "rewritten" // the base's version passes, and the new one catches every planted fault that it does
	Weakened  Effect = "weakened"  // the base's version passes, and the new one is not shown to be as strong
	Changed   Effect = "changed"   // one version fails where the other passes, or the tests are run in another way
	Removed   Effect = "removed"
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

// edit is the evidence on one edit of the base's tests.
type edit struct {
	locked.Edit
	approved bool
	proves   bool // the step had to make it pass

	// old and now are its cases at the base and the head. If it is loose, they are
	// only the tests that may rely on it.
	old, now []testrun.Test
	loose    bool

	rerun   bool          // the base's version has been run on the new code
	failure *testrun.Test // of that run

	compared bool   // faults have been planted
	weaker   string // how the new version is, if it is
	shown    bool   // there were enough of them
	cutShort bool   // the budget ended with more to try
}

// incidental reports an edit that may not concern each of its tests, so that one may go on failing.
func (e *edit) incidental() bool { return e.loose || e.Reading == locked.Extended }

// idle reports a test that did not run at the base, or passes in neither version, so that only other tests can vouch for its edit.
func (e *edit) idle() bool {
	return ran(e.old) == 0 || testrun.Report{Tests: slices.Concat(e.old, e.now)}.Count(testrun.Passed) == 0
}

func ran(tests []testrun.Test) int {
	return len(tests) - testrun.Report{Tests: tests}.Count(testrun.Skipped)
}

// kind derives what an edit does, and why. It is empty while evidence is still to come.
func (e *evidence) kind(edit *edit) (kind Effect, why string) {
	failures := func(tests []testrun.Test) int { return testrun.Report{Tests: tests}.Count(testrun.Failed) }
	own, counted := !edit.loose && !broken(e.head, edit.Path), edit.Reading == locked.Same || edit.Unwrapped || ran(edit.now) == 0
	switch {
	case edit.IsDoctest() && !e.tested:
		return "", ""
	case edit.Reading == locked.Governs:
		return Changed, ""
	case edit.Reading == locked.Gone:
		return Removed, ""
	case !e.tested && edit.Reading == locked.Reduced && !edit.approved:
		return Weakened, "it checks less than it did"
	case !e.tested:
		return "", ""
	case own && len(edit.now) == 0:
		return Removed, "it is no longer run"
	case own && (counted && ran(edit.now) < ran(edit.old) || len(edit.now)-ran(edit.now) > len(edit.old)-ran(edit.old)):
		return Weakened, "some or all of it no longer runs"
	case edit.Reading == locked.Same:
		return Kept, ""
	case !edit.rerun:
		return "", ""
	case edit.Reading == locked.Extended && ran(edit.old) == 0 && edit.failure == nil:
		return Rewritten, ""
	case edit.failure != nil && edit.failure.Unreached:
		return Changed, "the base's version does not load with this code"
	case edit.failure != nil && (edit.loose || !edit.idle()):
		return Changed, "the base's version fails on this code"
	case !edit.loose && !own, !edit.incidental() && !edit.idle() && failures(edit.now) > 0, failures(edit.now) > failures(edit.old):
		return Changed, "it fails now, where the base's version passes"
	case edit.Reading == locked.Reduced:
		return Weakened, "it checks less than it did"
	case edit.proves:
		return Weakened, "it is what proves this task"
	case edit.weaker != "":
		return Weakened, edit.weaker
	case edit.shown:
		return Rewritten, ""
	case edit.compared && len(edit.old) == 0:
		return Weakened, "no test run reported the base's version, so nothing shows that it is as strong as before"
	case edit.compared && edit.idle():
		return Weakened, "the base's version is skipped or fails here, so no run can show that it is as strong as before"
	case edit.cutShort:
		return Weakened, "too few planted faults were caught within checks.mutation_budget to show that it is as strong as before"
	case edit.compared:
		return Weakened, "too few planted faults were caught to show that it is as strong as before"
	}
	return "", ""
}

// checkEdits lists the tests that the change touches, and demands a person's approval where no run can accept one.
func checkEdits(e *evidence, j *Judgement) {
	for _, edit := range e.edits {
		kind, why := e.kind(edit)
		if kind == "" && edit.approved && edit.rerun && e.complete {
			kind = Changed // Nobody asked how strong it is.
		} else if kind == "" {
			continue
		}
		change := TestChange{edit.Path, edit.Test, kind, edit.approved, edit.Digest}
		if edit.Guessed && change.NeedsPerson() {
			change.Kind = Removed
		}
		if change.Approved = change.Approved && change.NeedsPerson(); !slices.Contains(j.TestChanges, change) {
			j.TestChanges = append(j.TestChanges, change)
		}
		if !change.NeedsPerson() || change.Approved {
			continue
		}
		f := Finding{
			Check: "locked", Path: edit.Path, Line: edit.Line, Test: edit.Test, Message: cmp.Or(edit.Message, edit.Test+" was moved or renamed"),
			Fix: "Undo this, and change the code instead. If the test itself is wrong, a person can unlock " + change.Unlock().Name() + ".",
		}
		if why != "" {
			f.Message += "; " + why
		}
		if edit.failure != nil && !edit.failure.Unreached {
			f.Detail = edit.failure.Output
		}
		if edit.proves {
			f.Fix = "Undo this, and change the code instead. If the test itself is wrong, dispute it."
		} else if e.ForPerson {
			f.Fix = "Is that meant? Then approve it with " + flag(change.Unlock().Name())
		}
		j.Approval = e.approval
		j.reject(f)
	}
}

// editOf returns the edit of which a test is a case, at the base or the head, or nil.
func (e *evidence) editOf(test testrun.Test) *edit { return e.cases[test.ID] }
