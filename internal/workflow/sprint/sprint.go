// Package sprint takes stories from the backlog to an archived sprint.
//
// The instant actions are functions, which the terminal and the board share:
//
//	pear story add|edit|remove|import     Add, Edit, Remove, Import
//	pear sprint create [STORY…] [--title] Create
//	pear sprint add|remove STORY…         ToSprint, ToBacklog
//	pear sprint tick STORY N              Tick
//	pear sprint complete STORY            Complete
//	(on the board)                        Drop
//	pear sprint show, history             Records, Next, Count, Markdown
//
// The other commands are goals of one workflow, and decide everything at gates:
//
//	pear sprint plan         analyse ─▶ questions ─▶ draft ─▶ approve, or modify
//	pear sprint approve      specify each story ─▶ approve, modify or drop
//	pear sprint run [STORY]  the queue, and after the last story the review
//	pear sprint work STORY   the queue, with a gate after every step
//	pear sprint close        judge and review ─▶ name ─▶ commit ─▶ archive
//
// A sprint has one run, store.Sprint.Run, which each of these takes up again,
// so that its log and its evidence cover the whole sprint.
//
// The store holds only what happened. Where a story stands follows from that and
// from the tree, in records.go, for every view and for the workflow itself.
package sprint

import (
	"cmp"
	"context"

	"pear/internal/engine"
	"pear/internal/store"
	"pear/internal/task"
)

// Workflow is the state of a sprint's run. What the sprint has achieved is in
// the store, where people change it too, so each phase reads it afresh.
type Workflow struct {
	ID int64 `json:"sprint"`
	Request
	Phase engine.Phase `json:"phase,omitempty"`

	Approval approving     `json:"approval"`
	Queue    task.Queue    `json:"loop"`
	Paused   bool          `json:"paused,omitempty"`    // the person has yet to see the last step
	LastStep int           `json:"last_step,omitempty"` // as of the last phase of the queue
	Closing  closing       `json:"closing"`
	Landed   map[int64]int `json:"landed,omitempty"` // by completed story: the last step before it landed
	// Begun holds, by story that the queue has begun, the words that its work is for.
	Begun map[int64]store.Words `json:"begun,omitempty"`

	asked  *Request // by the command that is taking the run up, if it is not `pear resume`
	sprint store.Sprint
	survey *survey
}

// New returns the workflow for a command on a sprint. Aim must follow, once any checkpoint is loaded.
func New(id int64, q Request) *Workflow { return &Workflow{ID: id, asked: &q} }

const (
	analyse  engine.Phase = "analyse"
	planning engine.Phase = "planning"
	specify  engine.Phase = "specify"
	approve  engine.Phase = "approve"
	building engine.Phase = "building"
	judge    engine.Phase = "judge"
	review   engine.Phase = "review"
	describe engine.Phase = "describe"
	record   engine.Phase = "record"
	offer    engine.Phase = "offer"
	commit   engine.Phase = "commit"
	archive  engine.Phase = "archive"
)

// Name implements engine.Workflow.
func (*Workflow) Name() string { return store.SprintWorkflow }

// Advance implements engine.Workflow.
func (w *Workflow) Advance(ctx context.Context, r *engine.Run) (done bool, err error) {
	if err := w.read(ctx, r); err != nil {
		return false, err
	} else if w.sprint.Stage == store.Closed {
		return true, nil
	}
	if err := w.noteLanded(ctx, r); err != nil {
		return false, err
	}
	if dropped, err := w.dropOutdatedWork(ctx, r); dropped || err != nil {
		return false, err
	}
	return engine.Phases{
		engine.Begin: engine.Do(w.begin).Then(analyse, planning, approve, building, judge, archive),
		analyse:      engine.Do(w.analyse).Then(planning),
		planning:     engine.Do(w.planning).Then(engine.Done),
		approve:      engine.Do(w.approve).Then(specify, engine.Done),
		specify:      engine.Do(w.specify).Then(approve),
		building:     engine.Do(w.building).Then(engine.Done),
		judge:        engine.Do(w.judge).Then(review, describe),
		review:       engine.Do(w.mendFindings).Then(judge),
		describe:     engine.Do(w.describe).Then(record),
		record:       engine.Do(w.record).Then(offer),
		offer:        engine.Do(w.offer).Then(commit, archive),
		commit:       engine.Do(w.commit).Then(archive, offer),
		archive:      engine.Do(w.archive).Then(engine.Done),
	}.Advance(ctx, r, &w.Phase)
}

// Retry implements engine.Retrier. The stories that the request is not about stay blocked.
func (w *Workflow) Retry() {
	q := cmp.Or(w.asked, &w.Request)
	w.Queue.RetryOnly(func(id string) bool {
		story := storyID(id)
		return story == 0 || q.builds(story)
	})
}

// Aim turns the run to the command's request. One that it was pursuing already goes on where it stopped.
func (w *Workflow) Aim() {
	q := *w.asked
	same := q.Goal == w.Goal && q.Story == w.Story && q.Abandon == w.Abandon && w.Phase != engine.Done
	if !same {
		w.Retry()
		// Starting over would forget a step that is paid for, but not yet judged.
		if id, current := w.Queue.InHand(); w.Phase != building || current == nil || !q.builds(storyID(id)) {
			w.Phase, w.Approval = engine.Begin, approving{}
		}
	}
	w.Request, w.Queue.Settings = q, task.Settings{NoRed: q.NoRed, Unlock: q.Unlock}
}

// begin clears the tree of a story that the goal is not about, and turns to the goal.
func (w *Workflow) begin(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if err := r.Work.WithdrawDocuments(ctx); err != nil { // The evidence of a close that was given up.
		return "", err
	}
	if _, current := w.Queue.InHand(); current != nil {
		return engine.Begin, w.putAside(ctx, r)
	}
	switch w.Goal {
	case Plan:
		r.Heading("Planning: %s", w.sprint.Title)
		if w.sprint.Plan != nil || len(w.sprint.Conversation) > 0 {
			return planning, nil
		}
		return analyse, nil
	case Approve:
		r.Heading("Approving: %s", w.sprint.Title)
		w.beginApproving()
		return approve, nil
	case Close:
		r.Heading("Closing: %s", w.sprint.Title)
		return w.beginClosing(), nil
	}
	return building, w.Queue.Prepare(ctx, r)
}

// end reaches the goal, and says what comes next.
func (w *Workflow) end(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	err := w.read(ctx, r)
	if err == nil {
		r.Say("Next: pear sprint %s", Next(w.sprint))
	}
	return engine.Done, err
}
