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

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/prompt"
	"pear/internal/text"
)

// Pair is the state of pear new.
type Pair struct {
	Description  string `json:"description"`
	Folder       string `json:"folder"` // from the root; "." is the root, and empty is not chosen yet
	CodeFirst    bool   `json:"code_first,omitempty"`
	AllowFailing bool   `json:"allow_failing,omitempty"`

	Phase        engine.Phase `json:"phase,omitempty"`
	Title        string       `json:"title,omitempty"`
	Conversation []string     `json:"conversation,omitempty"`
	Feedback     string       `json:"feedback,omitempty"` // for the next step
	Rejections   int          `json:"rejections,omitempty"`

	Outline    Outline           `json:"outline"`
	Units      map[string]*Unit  `json:"units,omitempty"`
	Tests      map[string]*Test  `json:"tests,omitempty"`
	Signatures map[string]string `json:"signatures,omitempty"` // as they were when the person went back
	ApproveAll bool              `json:"approve_all,omitempty"`

	Task    *engine.Task `json:"task,omitempty"`    // the work in hand
	Subject string       `json:"subject,omitempty"` // the unit, or the reopened test, that it is about

	Failure  Failure        `json:"failure,omitzero"`
	Debugged map[string]int `json:"debugged,omitempty"`
	Checks   []Check        `json:"checks,omitempty"`
	Unproven bool           `json:"unproven,omitempty"` // a person waved an unreadable report through
}

// Unit is how far a unit of the outline has come.
type Unit struct {
	Status event.Status `json:"status"`
	Uses   []string     `json:"uses,omitempty"` // the feature's names that its code mentions
	Note   string       `json:"note,omitempty"` // why it needs review
}

// Test is how far a test case of the outline has come.
type Test struct {
	Status    event.Status `json:"status"`
	Behaviour string       `json:"behaviour"` // what its body was written for
}

const (
	questions  engine.Phase = "questions"
	design     engine.Phase = "design"
	designGate engine.Phase = "design-gate"
	fitGate    engine.Phase = "fit-gate"
	stubs      engine.Phase = "stubs"
	outline    engine.Phase = "outline"
	typesGate  engine.Phase = "types-gate"
	testsGate  engine.Phase = "tests-gate"
	orderGate  engine.Phase = "order-gate"
	impactGate engine.Phase = "impact-gate"
	next       engine.Phase = "next"
	bodies     engine.Phase = "bodies"
	lockGate   engine.Phase = "lock-gate"
	unit       engine.Phase = "unit"
	unitGate   engine.Phase = "unit-gate"
	suite      engine.Phase = "suite"
	debug      engine.Phase = "debug"
	fix        engine.Phase = "fix"
	checklist  engine.Phase = "checklist"
	finalGate  engine.Phase = "final-gate"
	reopenGate engine.Phase = "reopen-gate"
	finish     engine.Phase = "finish"
)

// Name implements engine.Workflow.
func (*Pair) Name() string { return "new" }

// Advance implements engine.Workflow.
func (p *Pair) Advance(ctx context.Context, r *engine.Run) (bool, error) {
	if p.Folder != "" {
		r.Protect(p.file(r, designFile))
	}
	return engine.Phases{
		engine.Begin: p.intake, questions: p.questions, design: p.design, designGate: p.designGate, fitGate: p.fitGate,
		stubs: p.stubs, outline: p.outline, typesGate: p.typesGate, testsGate: p.testsGate, orderGate: p.orderGate, impactGate: p.impactGate,
		next: p.next, bodies: p.bodies, lockGate: p.lockGate, unit: p.unit, unitGate: p.unitGate,
		suite: p.suite, debug: p.debug, fix: p.fix, checklist: p.checklist, finalGate: p.finalGate, reopenGate: p.reopenGate, finish: p.finish,
	}.Advance(ctx, r, &p.Phase)
}

// Retry gives what had run out of attempts some more.
func (p *Pair) Retry() {
	if p.Rejections, p.Debugged = 0, nil; p.Task != nil && p.Task.Block != nil {
		p.Task.Unblock(event.Answer{Choice: "guide"})
	}
}

// approval puts the usual gate. Edit opens file, if there is one.
func approval(ctx context.Context, r *engine.Run, question, file, backTo string, more ...event.Choice) (event.Answer, error) {
	choices := append([]event.Choice{engine.Approve}, append(more, engine.Modify)...)
	if file != "" {
		choices = append(choices, engine.Edit)
	}
	return r.Ask(ctx, event.Gate{Question: question, File: file, Choices: append(choices, back(backTo), engine.Quit)}, "approve")
}

func back(to string) event.Choice {
	return event.Choice{Name: "back", Help: "to " + to + "; your work is kept"}
}

// hear takes a person's feedback for the next step, and keeps it for later ones.
func (p *Pair) hear(about, words string) {
	p.Feedback = words
	p.Conversation = append(p.Conversation, "The person, on "+about+": "+words)
}

// file returns the absolute path of a file in the feature's folder.
func (p *Pair) file(r *engine.Run, name string) string {
	return r.Workspace.Abs(path.Join(p.Folder, name))
}

// context returns the sections that open every prompt: the design is never left out.
func (p *Pair) context(r *engine.Run, more ...prompt.Section) []prompt.Section {
	design, _ := text.ReadFile(p.file(r, designFile)) // There is none at first.
	return append([]prompt.Section{
		{Title: "The feature", Body: p.Description + "\n\nIts folder: " + p.Folder},
		{Title: "The design", Body: text.Decode(design)},
	}, more...)
}

func (p *Pair) feedback() prompt.Section {
	return prompt.Section{Title: "What to change", Body: p.Feedback}
}

func (p *Pair) showProgress(r *engine.Run) {
	var items []event.Item
	for _, u := range p.Outline.Units {
		items = append(items, event.Item{Title: u.Name, Status: p.Units[u.Name].Status})
		for _, c := range p.Outline.casesOf(u.Name) {
			items = append(items, event.Item{Title: c.Name, Status: p.Tests[c.Name].Status, Depth: 1})
		}
	}
	r.Progress(items)
}

// started reports whether any unit has code yet.
func (p *Pair) started() bool {
	return slices.ContainsFunc(p.Outline.Units, func(u UnitSpec) bool { return p.Units[u.Name].Status != event.Pending })
}
