package task

import (
	"context"
	"slices"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// Proposal is what a test author has changed in existing tests that only a person can approve.
// The work goes on as if they had, and is held before it lands.
type Proposal struct {
	Waiting  []Change     `json:"waiting,omitempty"`
	Approved []Change     `json:"approved,omitempty"`
	Refused  approval.Set `json:"refused,omitempty"` // tests that must stay as they are
}

// Change is one exact change to an existing test.
type Change struct {
	Path   string         `json:"path"`
	Test   string         `json:"test,omitempty"`
	Kind   referee.Effect `json:"kind"`
	Digest string         `json:"digest,omitempty"`
}

func changeOf(c referee.TestChange) Change { return Change{c.Path, c.Test, c.Kind, c.Digest} }

// unlock returns the approval that names the test, however it changes.
func (c Change) unlock() approval.Approval {
	return referee.TestChange{Path: c.Path, Test: c.Test}.Unlock()
}

// is leaves out the kind, which depends on how much the referee has run.
func (c Change) is(other Change) bool {
	return c.Path == other.Path && c.Test == other.Test && c.Digest == other.Digest
}

func unlocksOf(changes []Change) (set approval.Set) {
	for _, c := range changes {
		set = set.With(c.unlock())
	}
	return set
}

// Tests names the tests that have changed, with approval or in wait of it. It gives no leave to change them.
func (p *Proposal) Tests() approval.Set { return unlocksOf(slices.Concat(p.Waiting, p.Approved)) }

// Touches reports whether one of those tests is in a file.
func (p *Proposal) Touches(file string) bool {
	return inFile(p.Waiting, file) || inFile(p.Approved, file)
}

func inFile(changes []Change, file string) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Path == file })
}

// Keep adds the changes that waited before a step whose claim did not cover them.
func (p *Proposal) Keep(earlier []Change) {
	for _, c := range earlier {
		if !slices.ContainsFunc(p.Waiting, c.is) {
			p.Waiting = append(slices.Clip(p.Waiting), c)
		}
	}
}

// judge has a test author's claim judged as if a person had approved the changes that need one,
// and lists those that still do. Without a proposal, it is the referee's plain judgement.
func (p *Proposal) judge(ctx context.Context, r *engine.Run, claim referee.Claim) (j referee.Judgement, waiting []Change, err error) {
	given := claim.Unlock
	var assumed []Change
	for { // The referee stops at the first thing that is wrong, so it may take a few rounds to find them all.
		if j, err = r.Referee.Judge(ctx, claim); err != nil || p == nil {
			return j, nil, err
		}
		more := p.wanted(j, assumed)
		if len(more) == 0 {
			return j, p.unapproved(j, given, assumed), nil
		}
		assumed = append(assumed, more...)
		if claim, err = assuming(ctx, r, claim, more); err != nil {
			return j, nil, err
		}
	}
}

// wanted lists the changes for which a claim is rejected, and that a person may yet approve.
func (p *Proposal) wanted(j referee.Judgement, assumed []Change) (wanted []Change) {
	for _, found := range j.TestChanges {
		c := changeOf(found)
		switch {
		case found.Approved, !found.NeedsPerson():
		case slices.ContainsFunc(assumed, c.is): // No approval helps it.
		case slices.Contains(p.Refused, c.unlock()):
		default:
			wanted = append(wanted, c)
		}
	}
	return wanted
}

// assuming returns a claim in which some changes are approved.
func assuming(ctx context.Context, r *engine.Run, claim referee.Claim, changes []Change) (referee.Claim, error) {
	for _, c := range changes {
		leave := c.unlock()
		if c.Test != "" { // A change outside any one test is one of the whole file, and is shown as that.
			leave.Digest = c.Digest
		}
		claim.Unlock = claim.Unlock.With(leave)
	}
	if !slices.ContainsFunc(claim.Criteria, func(c referee.Criterion) bool { return len(c.Namesakes) > 0 }) {
		return claim, nil
	}
	// An older test that the author has changed may show a criterion after all.
	base, err := r.Referee.Measure(ctx, claim.Base)
	changed, tests := Unlocked(base, unlocksOf(changes)), base.ByID()
	claim.Criteria = slices.Clone(claim.Criteria)
	for i, c := range claim.Criteria {
		claim.Criteria[i].Namesakes = slices.DeleteFunc(slices.Clone(c.Namesakes), func(id string) bool { return changed(tests[id]) })
	}
	return claim, err
}

// Unlocked returns a filter for the tests that some approvals name, among those of a report.
func Unlocked(report testrun.Report, unlock approval.Set) func(testrun.Test) bool {
	names := map[string][]string{}
	for _, test := range report.Tests {
		names[test.File] = append(names[test.File], approval.FullName(test.Name))
	}
	return func(test testrun.Test) bool {
		return unlock.Frees(test.File) || unlock.Picks(test.File, approval.FullName(test.Name), names[test.File])
	}
}

// unapproved lists the changes that a judgement accepts only because an approval was assumed.
func (p *Proposal) unapproved(j referee.Judgement, given approval.Set, assumed []Change) (waiting []Change) {
	if len(assumed) == 0 {
		return nil
	}
	changes := slices.Clone(assumed)
	for _, found := range j.TestChanges {
		c := changeOf(found)
		if i := slices.IndexFunc(changes, c.is); i >= 0 {
			changes[i] = c
			continue
		}
		// It may ride on an assumed one: in the same file, or as a case that went with its data.
		rides := inFile(assumed, c.Path) || c.Digest == ""
		named := given.Frees(c.Path) || slices.Contains(given, c.unlock())
		if found.Approved && rides && !named {
			changes = append(changes, c)
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return slices.ContainsFunc(p.Approved, c.is) })
}

// onRecord returns a judgement as it may be shown and stored: with nothing approved that still waits.
func onRecord(j referee.Judgement, waiting []Change) referee.Judgement {
	j.TestChanges = slices.Clone(j.TestChanges)
	approved := map[string]bool{}
	for i, c := range j.TestChanges {
		if slices.Contains(unlocksOf(waiting), c.Unlock()) {
			j.TestChanges[i].Approved = false
		}
		approved[c.Path] = approved[c.Path] || j.TestChanges[i].Approved
	}
	j.Unlocked = slices.DeleteFunc(slices.Clone(j.Unlocked), func(file string) bool { return inFile(waiting, file) && !approved[file] })
	return j
}

// DropNeedless takes out the changes that need nobody now that the work is done: those that were taken
// back, and those that only follow a rename in the code. The work is all that lies between a pin and the run's tree.
func (p *Proposal) DropNeedless(ctx context.Context, r *engine.Run, since string) error {
	if len(p.Waiting) == 0 {
		return nil
	}
	edits, err := editsBetween(ctx, r, r.Work.Pinned(since), r.Work.Tree())
	if err != nil {
		return err
	}
	changes, err := r.Work.Changed(ctx, since)
	if err != nil {
		return err
	}
	files := workspace.Paths(changes)
	p.Waiting = slices.DeleteFunc(slices.Clone(p.Waiting), func(c Change) bool {
		takenBack := c.Digest != "" && !slices.Contains(files, c.Path)
		return takenBack || onlyRenamed(c, edits)
	})
	return nil
}

func onlyRenamed(c Change, edits []locked.Edit) bool {
	same := false
	for _, edit := range edits {
		if edit.Path != c.Path || edit.Test != c.Test {
			continue
		}
		if edit.Reading != locked.Same {
			return false
		}
		same = true
	}
	return same
}

func editsBetween(ctx context.Context, r *engine.Run, base, head workspace.Tree) ([]locked.Edit, error) {
	result, err := locked.Compare(ctx, r.Workspace, base, head, locked.Options{Unlocked: func(string) bool { return false }})
	return result.Edits, err
}

// record tells the run's record which changes a person has approved, of one task or of any.
func (p *Proposal) record(ctx context.Context, r *engine.Run, task string) error {
	return r.RecordApproval(ctx, task, func(c event.TestChange) bool {
		return slices.ContainsFunc(p.Approved, Change{Path: c.Path, Test: c.Test, Digest: c.Digest}.is)
	})
}
