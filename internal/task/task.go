package task

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/inspect"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/workspace"
)

// Task takes one piece of work from red to green:
//
//	red ──▶ green ──▶ (strengthen) ──▶ done
//	 ▲ ╰─╮   │ ╰─╮ rejected: again, with the findings
//	 ╰───┴───╯   ╰─▶ blocked: a stall, spent attempts or a question
//	 dispute
//
// A workflow keeps it in its state, advances it a phase at a time, and commits
// the result. It never asks: when it is blocked, the workflow puts its Gate.
type Task struct {
	Title      string       `json:"title"`
	Unlock     approval.Set `json:"unlock,omitempty"` // existing tests that may change
	Kind       Kind         `json:"kind"`
	Blind      *step.Blind  `json:"blind,omitempty"`
	Against    string       `json:"against,omitempty"`    // the pin on which new tests must fail, if not the task's start
	Holdout    bool         `json:"holdout,omitempty"`    // the held-out tests must pass too
	Supervised bool         `json:"supervised,omitempty"` // a person may wave an unreadable report through
	Targets    []string     `json:"targets,omitempty"`    // the tests that must turn green
	HeldOut    []string     `json:"held_out,omitempty"`   // the test files that the implementer does not see

	Phase    engine.Phase    `json:"phase,omitempty"`
	Block    *Block          `json:"block,omitempty"`
	Verdict  referee.Verdict `json:"verdict,omitempty"`
	Kept     bool            `json:"kept,omitempty"`     // it is unproven, but old tests show that it keeps behaviour
	Turned   []string        `json:"turned,omitempty"`   // the tests that turned green
	Unlocked []string        `json:"unlocked,omitempty"` // the files whose existing tests the author changed
	Notes    string          `json:"notes,omitempty"`    // what the last agent said
	Subject  string          `json:"subject,omitempty"`  // that the implementer gave for the commit
	Origin   workspace.Tree  `json:"origin,omitempty"`   // the run's, when the task began: it moves when a person edits
	Untested []string        `json:"untested,omitempty"` // changed code that no test ran
	Accepted workspace.Tree  `json:"accepted,omitempty"`
	Paths    []string        `json:"paths,omitempty"` // that the accepted work changes
	Aside    *Aside          `json:"shelf,omitempty"`
	Proposal Proposal        `json:"proposal,omitzero"`

	Ties     map[string]Tie      `json:"ties,omitempty"`      // what the author said of each criterion, by its text
	Criteria []referee.Criterion `json:"criteria,omitempty"`  // as the referee last found them
	RedOn    workspace.Tree      `json:"red_on,omitempty"`    // the tree on which the targets were seen to fail
	SentBack string              `json:"sent_back,omitempty"` // the check that found the author's tests to prove nothing
	Passing  []string            `json:"passing,omitempty"`   // the author's new tests, if they all pass and may be the whole job
	Doubts   int                 `json:"doubts,omitempty"`    // attempts that failed only held-out tests

	Guidance []string `json:"guidance,omitempty"`
	Findings []string `json:"findings,omitempty"` // for the next attempt
	Attempts Attempts `json:"attempts"`
	Dispute  string   `json:"dispute,omitempty"`  // one that the author has yet to settle
	Disputed bool     `json:"disputed,omitempty"` // the author has had its turn
	Waived   bool     `json:"waived,omitempty"`   // a person went on without a readable report
	Reminded bool     `json:"reminded,omitempty"` // the author has been asked again to tie its tests to the criteria
	Asked    bool     `json:"asked,omitempty"`    // a question was skipped under --yes

	// HasReviewTests says that the tests of a review's findings have joined the task's.
	HasReviewTests bool `json:"has_review_tests,omitempty"`
	// Unjudged is a job's step on which the referee gave no verdict. It is judged in place of a new one.
	Unjudged *engine.Reply `json:"unjudged,omitempty"`
}

// Brief is what a workflow tells a task in each phase. It is not stored.
type Brief struct {
	Sections     []prompt.Section
	Earlier      Earlier
	Conversation []string
	Assertions   []inspect.Assertion
	Class        string // agent.Strong or agent.Cheap, where no model is configured

	Criteria []plan.Criterion // which the author ties to tests
	// Unlisted says that no section numbers them.
	Unlisted bool
	// Tied are criteria that the workflow has tied to tests itself, in place of Criteria.
	// The optional ones belong to other tasks, and their tests need only stay.
	Tied []referee.Criterion
	// NobodyApproves says that no person will ever answer, so a change to a locked test is rejected at once.
	NobodyApproves bool
	// Waived says that a person has chosen to go on without a readable report.
	Waived bool
	// Checkpoint says that the task asks only that all is well.
	Checkpoint bool
	// Strict takes back the leave for tests to go on failing: for a checkpoint, and
	// for the last task, if the user's own failing tests are all that show it.
	Strict, Last bool
	// Excused says that no later judgement will demand the tests that failed before the run.
	Excused bool
	// OtherTasks holds the words of the other open tasks, whose tests may go on failing.
	OtherTasks []string
	// Review, if set, is the one whose findings the task has to mend.
	Review *Review
	// Also, if set, finds more that is wrong with the implementer's work. No change is then needed, if it finds nothing.
	Also func(context.Context) ([]referee.Finding, error)
}

// The phases of a task.
const (
	red        engine.Phase = "red"
	green      engine.Phase = "green"
	strengthen engine.Phase = "strengthen"
	rejudge    engine.Phase = "rejudge"
)

// The pins of a task.
const (
	Start     = "task"    // the tree before its first step
	lockedPin = "locked"  // the tree with its tests, to which the implementer is held
	triedPin  = "tried"   // the implementer's work, while the author looks at a held-out test
	asidePin  = "shelved" // the tree with all its work, once that is set aside
)

// Advance runs one phase. It reports whether the task has ended: done, or with Block set.
func (t *Task) Advance(ctx context.Context, r *engine.Run, b Brief) (ended bool, err error) {
	if t.Block != nil {
		return true, nil
	}
	if t.Aside != nil {
		return false, t.takeUp(ctx, r)
	}
	do := func(phase func(context.Context, *engine.Run, Brief) (engine.Phase, error)) engine.Edges {
		return engine.Do(func(ctx context.Context, r *engine.Run) (engine.Phase, error) { return phase(ctx, r, b) })
	}
	done, err := engine.Phases{
		engine.Begin: do(t.begin).Then(red, green),
		red:          do(t.red).Then(green, engine.Done),
		green:        do(t.green).Then(red, strengthen, engine.Done),
		strengthen:   do(t.strengthen).Then(engine.Done),
		withdraw:     do(t.withdraw).Then(red),
		rejudge:      do(t.rejudge).Then(red, green, engine.Done),
	}.Advance(ctx, r, &t.Phase)
	if done && err == nil {
		t.Accepted = r.Work.Tree()
		t.Paths, err = changedPaths(ctx, r)
	}
	return done || t.Block != nil, err
}

// changedPaths lists the files that the task in hand has changed.
func changedPaths(ctx context.Context, r *engine.Run) ([]string, error) {
	work, err := r.Work.Changed(ctx, Start)
	return slices.DeleteFunc(workspace.Paths(work), r.Work.IsDocument), err
}

func (t *Task) begin(_ context.Context, r *engine.Run, _ Brief) (engine.Phase, error) {
	t.Origin = r.Work.Pinned(engine.Origin)
	r.Work.BeginWork()
	r.Work.Unpin(asidePin)
	r.Work.Unpin(triedPin)
	r.Work.Pin(Start, r.Work.Tree())
	r.Work.Pin(lockedPin, r.Work.Tree())
	if t.skipsAuthor() {
		return green, nil
	}
	return red, nil
}

// try makes one of the task's attempts, and keeps what the next must know.
func (t *Task) try(ctx context.Context, r *engine.Run, at Attempt) (Outcome, error) {
	at.Supervised = t.Supervised
	if t.Unjudged != nil { // Its work has been laid over the tree as that is now.
		at.Taken, t.Unjudged = t.Unjudged, nil
		at.Taken.Before, at.Taken.After = r.Work.Pinned(lockedPin), r.Work.Tree()
	}
	o, err := t.Attempts.Try(ctx, r, at)
	if o.Result == NoVerdict {
		t.Unjudged = &o.Reply
	}
	t.Notes, t.Block = o.Reply.Notes(), o.Block
	if o.Result == Rejected {
		t.Findings = o.Findings
	}
	return o, err
}

// rejudge judges work that was accepted or waived again, as it now lies in the run's tree.
func (t *Task) rejudge(ctx context.Context, r *engine.Run, b Brief) (engine.Phase, error) {
	err := t.judgeAgain(ctx, r, b, nil)
	if rejection, rejected := errors.AsType[*engine.Rejection](err); rejected {
		t.Reopen(r, rejection.Findings...)
		return t.Phase, nil
	}
	return engine.Done, err
}

// judgeAgain renews the task's verdict, or returns a *engine.Rejection.
func (t *Task) judgeAgain(ctx context.Context, r *engine.Run, b Brief, doubts []string) error {
	claim := referee.Claim{
		Kind: referee.Scaffold, Base: r.Work.Pinned(Start), Head: r.Work.Tree(), Unlock: approval.OfFiles(t.Unlocked), Failing: referee.MayFail,
		SeenRed: slices.Concat(t.Targets, t.Turned), Waived: t.Waived, Doubts: doubts,
	}
	claim.Doubt(t.Verdict == referee.Unproven, "it was unproven before")
	if !t.Kind.testsOnly() {
		claim.Kind = referee.Accepted
		claim.MustPass, claim.Holdout, claim.Assertions, claim.Hidden = t.Targets, t.Holdout, b.Assertions, t.HeldOut
	}
	paths, err := changedPaths(ctx, r)
	if err != nil {
		return err
	} else if len(t.Paths) > 0 && len(t.Targets)+len(paths) == 0 {
		claim.Faults = []referee.Finding{referee.Fault("the task's work is no longer in the tree", "Do the task again.")}
	}
	j, err := r.Referee.Judge(ctx, claim)
	if err != nil {
		return err
	}
	j = onRecord(j, t.Proposal.Waiting)
	if t.Waived || len(doubts) > 0 {
		r.Referee.Announce(t.Title, j)
	} else {
		r.Referee.Announce(t.Title+", merged", j)
	}
	t.Waived = false
	if j.Verdict == referee.Rejected {
		return &engine.Rejection{Findings: report.Describe(j.Findings)}
	}
	t.Verdict, t.Accepted = j.Verdict, r.Work.Tree()
	t.Kept = t.Kept && len(doubts) == 0 && j.Report.Unreadable() == ""
	if t.Kind.testsOnly() {
		r.Work.Pin(lockedPin, r.Work.Tree())
	}
	return nil
}

// Land commits a finished task. If it does not land and was not discarded, the task has more to do.
// If the commit is optional, a hook's refusal leaves its work for the next commit.
func (t *Task) Land(ctx context.Context, r *engine.Run, b Brief, commit Commit) (Result, error) {
	commit.Message, commit.Task, commit.Judged = t.message(b), t.Title, t.Accepted
	if t.Kind.testsOnly() {
		commit.Type = "test"
	} else {
		commit.Holds = referee.Claim{Assertions: b.Assertions, Holdout: t.Holdout, Hidden: t.HeldOut}
	}
	commit.JudgeAgain = func(ctx context.Context, doubts []string) (engine.Commit, error) {
		err := t.judgeAgain(ctx, r, b, doubts)
		commit.Message = t.message(b)
		return commit.Commit, err
	}
	result, findings, err := Land(ctx, r, commit)
	if result == Rejected || result == Refused {
		t.Reopen(r, findings...)
	}
	return result, err
}

// Reopen sends the task back to its last agent with findings, such as a hook's. That uses an attempt.
func (t *Task) Reopen(r *engine.Run, findings ...string) {
	role := step.Implementer
	t.Phase = green
	if t.Kind.testsOnly() {
		t.Phase, role = red, step.TestAuthor
	}
	t.Verdict, t.Findings, t.Dispute = "", findings, ""
	t.Block = cmp.Or(t.Attempts.Spend(r, role, findings), t.Block)
}

// Revise sends a finished task back to its last agent with a person's feedback, and fresh attempts.
func (t *Task) Revise(feedback string) {
	t.Phase, t.Verdict = green, ""
	if t.Kind.testsOnly() {
		t.Phase = red
	}
	t.guide(feedback)
}
