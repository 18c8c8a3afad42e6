// Package pair is pear new: a feature built with a person, in four gated phases.
//
//	Planning         questions ─▶ design ─▶ ◇
//	Interface        stubs ─▶ outline ─▶ ◇ types ─▶ ◇ tests ─▶ ◇ order
//	Implementation   test bodies ─▶ ◇ lock ─▶ (unit ─▶ ◇) for each unit
//	Testing          suite ─▶ (debug ─▶ ◇) for each failure ─▶ ◇ checklist ─▶ ◇ ─▶ finish
//
// Each ◇ is a gate, from which the person can also go back.
package pair

import (
	"context"
	"path"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/report"
	"pear/internal/task"
	"pear/internal/workspace"
)

// Pair is the state of pear new.
type Pair struct {
	Description  string       `json:"description"`
	Folder       string       `json:"folder"` // from the root; "." is the root, and empty is not chosen yet
	CodeFirst    bool         `json:"code_first,omitempty"`
	AllowFailing bool         `json:"allow_failing,omitempty"`
	Unlock       approval.Set `json:"unlock,omitempty"` // existing tests that the test author may change

	Phase        engine.Phase  `json:"phase,omitempty"`
	Suffix       string        `json:"suffix,omitempty"` // of its documents' names, where another feature has the plain ones
	Title        string        `json:"title,omitempty"`
	Conversation []string      `json:"conversation,omitempty"`
	Feedback     string        `json:"feedback,omitempty"`  // for the next step
	Rejections   task.Attempts `json:"rejections,omitzero"` // of the stubs

	Outline Outline          `json:"outline"`
	Units   map[string]*Unit `json:"units,omitempty"`
	Tests   map[string]*Test `json:"tests,omitempty"`
	Dropped []string         `json:"dropped,omitempty"` // cases that left the outline, but still have a body
	Return  engine.Phase     `json:"return,omitempty"`  // the gate that asked for a new outline
	Left    workspace.Tree   `json:"left,omitempty"`    // the tree when the person went back to Interface

	Task       *task.Task     `json:"task,omitempty"`     // the work in hand
	Subject    string         `json:"subject,omitempty"`  // the unit, or the reopened test, that it is about
	Judged     workspace.Tree `json:"judged,omitempty"`   // the tree that its verdict is on
	Red        []string       `json:"red,omitempty"`      // the IDs of the feature's tests that Pear saw fail
	HeldOut    []string       `json:"held_out,omitempty"` // the test files that the implementer does not see
	Proposal   task.Proposal  `json:"proposal,omitzero"`  // the changes to locked tests, of all its tasks
	ApproveAll bool           `json:"approve_all,omitempty"`

	Failure  Failure                  `json:"failure,omitzero"`
	Debugged map[string]task.Attempts `json:"debugged,omitempty"` // fixes applied, by failure
	Proof    Proof                    `json:"proof,omitzero"`
	Checks   []Check                  `json:"checks,omitempty"`
	Waived   []string                 `json:"waived,omitempty"` // where a person went on without a readable report

	// What this process has shown, so that a resumed run says afresh where it stands.
	stage    string
	progress []event.Item
}

// Unit is how far a unit of the outline has come.
type Unit struct {
	Status   event.Status `json:"status"`
	Uses     []string     `json:"uses,omitempty"`     // the names that its code mentions
	Note     string       `json:"note,omitempty"`     // why it needs review
	Unproven bool         `json:"unproven,omitempty"` // it had its tests, and none showed it
}

// Test is how far a test case of the outline has come.
type Test struct {
	Status    event.Status `json:"status"`
	Behaviour string       `json:"behaviour"` // what its body was written for
}

// The phases, in their order. A name begins with its stage's number.
const (
	questions  engine.Phase = "1-questions"
	design     engine.Phase = "1-design"
	designGate engine.Phase = "1-design-gate"
	fitGate    engine.Phase = "2-fit-gate"
	stubs      engine.Phase = "2-stubs"
	outline    engine.Phase = "2-outline"
	typesGate  engine.Phase = "2-types-gate"
	testsGate  engine.Phase = "2-tests-gate"
	orderGate  engine.Phase = "2-order-gate"
	impactGate engine.Phase = "2-impact-gate"
	reopenTest engine.Phase = "2-reopen-test"
	reopenUnit engine.Phase = "3-reopen-unit"
	next       engine.Phase = "3-next"
	bodies     engine.Phase = "3-bodies"
	lockGate   engine.Phase = "3-lock-gate"
	unit       engine.Phase = "3-unit"
	unitGate   engine.Phase = "3-unit-gate"
	unlockGate engine.Phase = "4-unlock-gate"
	suite      engine.Phase = "4-suite"
	debug      engine.Phase = "4-debug"
	fix        engine.Phase = "4-fix"
	checklist  engine.Phase = "4-checklist"
	finalGate  engine.Phase = "4-final-gate"
	reopenGate engine.Phase = "4-reopen-gate"
	commit     engine.Phase = "4-commit"
	finish     engine.Phase = "4-finish"
)

// Name implements engine.Workflow.
func (*Pair) Name() string { return "new" }

// Advance implements engine.Workflow.
func (p *Pair) Advance(ctx context.Context, r *engine.Run) (bool, error) {
	if p.Folder != "" {
		r.Work.Protect(p.file(r, designFile))
	}
	p.orient(ctx, r)
	return engine.Phases{
		engine.Begin: engine.Do(p.intake).Then(questions),
		questions:    engine.Do(p.questions).Then(design),
		design:       engine.Do(p.design).Then(designGate),
		designGate:   engine.Do(p.designGate).Then(stubs, fitGate, design, engine.Begin),

		fitGate:    engine.Do(p.fitGate).Then(typesGate, stubs, designGate),
		stubs:      engine.Do(p.stubs).Then(outline),
		outline:    engine.Do(p.outline).Then(typesGate, testsGate, orderGate),
		typesGate:  engine.Do(p.typesGate).Then(testsGate, stubs, designGate),
		testsGate:  engine.Do(p.testsGate).Then(orderGate, outline, typesGate),
		orderGate:  engine.Do(p.orderGate).Then(impactGate, outline, testsGate),
		impactGate: engine.Do(p.impactGate).Then(next, orderGate),
		reopenTest: engine.Do(p.reopenTest).Then(next, suite),

		reopenUnit: engine.Do(p.reopenUnit).Then(next, suite),
		next:       engine.Do(p.next).Then(bodies, unit, suite),
		bodies:     engine.Do(p.bodies).Then(lockGate, typesGate),
		lockGate:   engine.Do(p.lockGate).Then(next, bodies, typesGate),
		unit:       engine.Do(p.unit).Then(unitGate, typesGate),
		unitGate:   engine.Do(p.unitGate).Then(next, unit, typesGate),

		unlockGate: engine.Do(p.unlockGate).Then(suite, next, typesGate),
		suite:      engine.Do(p.suite).Then(checklist, debug, unlockGate),
		debug:      engine.Do(p.debug).Then(fix, next, suite, reopenGate),
		fix:        engine.Do(p.fix).Then(suite, typesGate),
		checklist:  engine.Do(p.checklist).Then(finalGate, reopenGate),
		finalGate:  engine.Do(p.finalGate).Then(commit, fix, reopenGate),
		reopenGate: engine.Do(p.reopenGate).Then(suite, reopenUnit, reopenTest),
		commit:     engine.Do(p.commit).Then(finish, suite, debug),
		finish:     engine.Do(p.finish).Then(engine.Done),
	}.Advance(ctx, r, &p.Phase)
}

// Retry gives what had run out of attempts some more.
func (p *Pair) Retry() {
	p.Rejections, p.Debugged = task.Attempts{}, nil
	if p.Task != nil && p.Task.Block != nil {
		p.Task.Unblock(event.Answer{Choice: "guide"})
	}
}

// document returns the path from the root of one of the feature's documents.
func (p *Pair) document(name string) string {
	return path.Join(p.Folder, strings.TrimSuffix(name, ".md")+p.Suffix+".md")
}

// file is document as an absolute path.
func (p *Pair) file(r *engine.Run, name string) string { return r.Workspace.Abs(p.document(name)) }

// isDocument reports whether a path from the root is one of the files that Pear writes for people.
func (p *Pair) isDocument(file string) bool {
	return file == p.document(designFile) || file == p.document(report.EvidenceFile)
}

// started reports whether any unit has code yet.
func (p *Pair) started() bool {
	return slices.ContainsFunc(p.Outline.Units, func(u UnitSpec) bool { return p.Units[u.Name].Status != event.Pending })
}
