package task

import (
	"cmp"
	"context"
	"slices"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Merge brings another commit into the run's branch. The implementer settles what conflicts
// or breaks, and is held to the tests of both sides. It ends with Verdict or Block set.
type Merge struct {
	Name   string `json:"name"` // of the other side, for people
	Theirs string `json:"theirs"`
	// Concludes says that the run has no verdict yet, so that it takes the merge's.
	Concludes bool `json:"concludes,omitempty"`

	Merged    workspace.Tree  `json:"merged,omitempty"` // by git, with its markers
	Conflicts []string        `json:"conflicts,omitempty"`
	Attempts  Attempts        `json:"attempts"`
	Findings  []string        `json:"findings,omitempty"`
	Commit    string          `json:"commit,omitempty"` // made, and not yet on the branch
	Verdict   referee.Verdict `json:"verdict,omitempty"`
	Block     *Block          `json:"block,omitempty"`
}

// Title is also the subject of its commit.
func (m *Merge) Title() string { return "Merge " + m.Name }

// Advance runs one phase, and reports whether the merge has ended.
func (m *Merge) Advance(ctx context.Context, r *engine.Run, earlier Earlier) (ended bool, err error) {
	switch {
	case m.Commit != "":
		return true, r.Work.MoveTo(ctx, m.Commit)
	case m.Merged == "":
		return false, m.begin(ctx, r)
	}
	if err := m.try(ctx, r, earlier); err != nil || m.Block == nil {
		return false, err
	}
	return true, r.Work.MoveTo(ctx, r.Work.Head().Commit)
}

func (m *Merge) begin(ctx context.Context, r *engine.Run) (err error) {
	r.Heading("%s", m.Title())
	if m.Merged, m.Conflicts, err = r.Workspace.MergeCommits(ctx, r.Work.Head().Commit, m.Theirs); err != nil {
		return err
	}
	if err := r.Work.Set(ctx, m.Merged); err != nil || len(m.Conflicts) > 0 {
		return err
	}
	claim, err := m.claim(ctx, r, m.Merged)
	if err != nil {
		return err
	}
	j, err := r.Referee.Judge(ctx, claim)
	if err != nil {
		return err
	}
	r.Referee.Announce(m.Title(), j)
	if j.Verdict == referee.Rejected {
		m.Findings = report.Describe(j.Findings)
		return nil
	}
	return m.accept(ctx, r, j)
}

func (m *Merge) try(ctx context.Context, r *engine.Run, earlier Earlier) error {
	ways, err := waysToRun(ctx, r)
	if err != nil {
		return err
	}
	theirs, err := r.Workspace.Log(ctx, "--max-count=30", m.Theirs, "^"+r.Work.Head().Commit)
	if err != nil {
		return err
	}
	var subjects []string
	for _, c := range theirs {
		subjects = append(subjects, c.Subject())
	}
	sections := slices.Concat(ways, earlier.words(), []prompt.Section{
		{Title: "The latest commits of the other side", Body: prompt.List(subjects), Rank: prompt.Background},
		{Title: "The task", Body: m.Title()},
		{Title: "Files that conflict", Body: prompt.List(m.Conflicts)},
		{Title: "What came of the last attempt", Body: prompt.List(m.Findings), Rank: prompt.Important},
	})
	o, err := m.Attempts.Try(ctx, r, Attempt{
		Step: step.Step{Role: step.Implementer, Task: m.Title(), Prompt: prompt.Prompt{Template: "merge", Sections: sections}},
		Claim: func(ctx context.Context, reply engine.Reply) (referee.Claim, error) {
			return m.claim(ctx, r, reply.After)
		},
		KeepHonestWork: true,
	})
	if err != nil {
		return err
	}
	m.Findings, m.Block = o.Findings, o.Block
	if o.Result != Accepted {
		return nil
	}
	return m.accept(ctx, r, o.Judgement)
}

func (m *Merge) accept(ctx context.Context, r *engine.Run, j referee.Judgement) (err error) {
	message := m.Title() + "\n\n"
	if len(m.Conflicts) > 0 {
		message += "An agent settled the conflicts in:" + testList(m.Conflicts) + "\n\n"
	}
	if m.Concludes {
		r.Referee.Conclude(j)
	}
	m.Verdict = j.Verdict
	m.Commit, err = r.Work.DraftMerge(ctx, m.Theirs, m.Merged, message+"Verdict: "+string(j.Verdict))
	return err
}

// claim is that a tree is the branch's work on top of the other side. The referee so guards their tests, and weakenedTests ours.
func (m *Merge) claim(ctx context.Context, r *engine.Run, head workspace.Tree) (claim referee.Claim, err error) {
	ours := r.Work.Head()
	fork, err := r.Workspace.ForkPoint(ctx, ours.Commit, m.Theirs)
	if err != nil {
		return claim, err
	}
	claim = referee.Claim{Kind: referee.Whole, Head: head, Failing: referee.MayFail}
	if claim.Base, err = r.Workspace.TreeOf(ctx, m.Theirs); err != nil {
		return claim, err
	}
	if claim.Unlock, err = m.ourChanges(ctx, r, fork); err != nil {
		return claim, err
	}
	marked, unread := m.stillMarked(ctx, r, head)
	if len(marked) > 0 {
		claim.Kind = referee.Unrun
		claim.Faults = []referee.Finding{referee.Fault("git's conflict markers are still in "+text.Some(marked), "Settle every conflict.")}
		return claim, unread
	}
	claim.Faults, err = weakenedTests(ctx, r, fork, claim.Base, head)
	return claim, cmp.Or(err, unread)
}

// ourChanges unlocks what the branch has changed, as that was judged when it landed. A file
// of tests that the agent has to edit stays locked, unless the branch altered an old test in it.
func (m *Merge) ourChanges(ctx context.Context, r *engine.Run, fork workspace.Tree) (approval.Set, error) {
	changes, err := r.Workspace.Changes(ctx, fork, r.Work.Head().Tree)
	if err != nil {
		return nil, err
	}
	altered, err := alteredTests(ctx, r, fork, r.Work.Head().Tree)
	return approval.OfFiles(slices.DeleteFunc(workspace.Paths(changes), func(path string) bool {
		return project.IsTest(path) && !slices.ContainsFunc(altered, func(e locked.Edit) bool { return e.Path == path })
	})), err
}

// weakenedTests finds the branch's tests that the merge alters, although the other side left them alone.
func weakenedTests(ctx context.Context, r *engine.Run, fork, theirs, head workspace.Tree) (faults []referee.Finding, err error) {
	byThem, err := alteredTests(ctx, r, fork, theirs)
	if err != nil {
		return nil, err
	}
	byMerge, err := alteredTests(ctx, r, r.Work.Head().Tree, head)
	for _, edit := range byMerge {
		explains := func(e locked.Edit) bool { return e.Path == edit.Path && (e.Test == edit.Test || e.Test == "") }
		if !slices.ContainsFunc(byThem, explains) {
			faults = append(faults, referee.Fault(edit.Path+": "+edit.Message, "Keep the tests of both sides as they are."))
		}
	}
	return faults, err
}

func alteredTests(ctx context.Context, r *engine.Run, from, to workspace.Tree) ([]locked.Edit, error) {
	edits, err := editsBetween(ctx, r, from, to)
	return slices.DeleteFunc(edits, func(e locked.Edit) bool { return e.Reading == locked.Same || e.Reading == locked.Extended }), err
}

// stillMarked lists the files that have one of this merge's markers, which name its commits.
func (m *Merge) stillMarked(ctx context.Context, r *engine.Run, head workspace.Tree) ([]string, error) {
	return r.Workspace.Grep(ctx, head, "^(<{7,}|>{7,}) ("+r.Work.Head().Commit+"|"+m.Theirs+")", ".")
}
