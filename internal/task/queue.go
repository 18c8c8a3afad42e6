package task

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/inspect"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/step"
	"pear/internal/text"
)

// List is a list of tasks as it stands now. It is not stored.
type List struct {
	Tasks []plan.Task // in the order they run
	Brief func(plan.Task) Brief
	// Tick returns the documents, by absolute path, that mark a task as done. It
	// may be nil if Done in Tasks follows from Queue.Outcomes.
	Tick func(context.Context, plan.Task) (engine.Documents, error)
	// MergeTicks, if set, is engine.Commit.MergeDocument for those documents.
	MergeTicks func(path string, from, to, committed []byte) []byte
	// Guide renames the choice that gives a blocked task guidance.
	Guide string
	// Noun is what people call a task here, if not that.
	Noun string
	// Strict says that tests which failed before the run must pass by its end.
	Strict bool
	// OneJob says that the list is a single job, which is reviewed before its commit.
	OneJob bool
	// AfterUnproven says that an earlier list of the same run had an unproven task.
	AfterUnproven bool
	// Earlier is the work that the tasks follow up.
	Earlier Earlier
	// Assertions must hold of the whole run.
	Assertions []inspect.Assertion
	// Doubts are reasons for which the whole run is at best unproven.
	Doubts []string
}

func (w List) noun() string { return cmp.Or(w.Noun, "task") }

// name opens a sentence about a task.
func (w List) name(id string) string { return strings.ToUpper(w.noun()[:1]) + w.noun()[1:] + " " + id }

// Settings say how the tasks are worked.
type Settings struct {
	Once   bool         `json:"once,omitempty"`
	NoRed  bool         `json:"no_red,omitempty"`
	Blind  bool         `json:"blind,omitempty"`
	Unlock approval.Set `json:"unlock,omitempty"`
	Jobs   int          `json:"jobs,omitempty"`
	// NobodyApproves is for a run that no person will ever look at. See Brief.
	NobodyApproves bool `json:"nobody_approves,omitempty"`
}

// Queue takes each open task through Task, and commits it.
//
//	pick ─▶ work ─▶ (review) ─▶ land ─▶ pick … ─▶ done
//	         ╰─▶ blocked: ask, or set it aside and go on with the others
type Queue struct {
	Settings
	Phase    engine.Phase      `json:"phase,omitempty"`
	Current  string            `json:"current,omitempty"`
	Begun    map[string]*Task  `json:"begun,omitempty"` // the current task, and those set aside
	Outcomes map[string]Ending `json:"outcomes,omitempty"`
	// Criteria holds what the referee found of the criteria of the tasks that have landed.
	Criteria map[string][]referee.Criterion `json:"criteria,omitempty"`
	Kept     []string                       `json:"kept,omitempty"` // the ids of those that are unproven, but keep behaviour
	Mend     *plan.Task                     `json:"mend,omitempty"` // the task for what is wrong with the whole run
	Aborted  bool                           `json:"aborted,omitempty"`
	Tried    bool                           `json:"tried,omitempty"` // for Once

	Review Review `json:"review,omitzero"`
	// Mending is the task for the review's findings in work that has landed, and MendingFor what that work was for.
	Mending    *plan.Task     `json:"mending,omitempty"`
	MendingFor prompt.Section `json:"mending_for,omitzero"`

	// HookRefusedRed says that a hook has refused work with failing tests in it, and an agent has had its turn at that.
	HookRefusedRed bool `json:"hook_refused_red,omitempty"`

	list List
	jobs jobs
}

// Ending says how a task ended: with a verdict, or skipped.
type Ending string

// Skipped is the outcome of a task that a person gave up.
const Skipped Ending = "skipped"

const (
	work    engine.Phase = "work"
	blocked engine.Phase = "blocked"
	land    engine.Phase = "land"
)

// Prepare finds the agents for the queue's roles, and begins the baseline.
func (q *Queue) Prepare(ctx context.Context, r *engine.Run) error {
	roles := []string{step.Implementer}
	if !q.NoRed {
		roles = append(roles, step.TestAuthor)
	}
	if r.Config.Checks.Review {
		roles = append(roles, step.Reviewer)
	}
	if err := step.Prepare(ctx, r, roles...); err != nil {
		return err
	}
	return r.Referee.BeginBaseline(ctx)
}

// Advance runs one phase, and reports whether no task can go on. Shortfall then
// says whether all are done. Advancing again takes up tasks added since.
func (q *Queue) Advance(ctx context.Context, r *engine.Run, w List) (ended bool, err error) {
	if err := r.Referee.ResumeBaseline(ctx); err != nil {
		return false, err
	}
	q.list = w
	if q.Begun == nil {
		q.Begun = map[string]*Task{}
	}
	if q.Outcomes == nil {
		q.Outcomes = map[string]Ending{}
	}
	if q.Criteria == nil {
		q.Criteria = map[string][]referee.Criterion{}
	}
	if q.Phase == engine.Done {
		q.Phase = engine.Begin
	}
	q.followPlan()
	if q.Current != "" && q.task().Title != q.Begun[q.Current].Title {
		r.Warn("The plan no longer has the %s %q, so its work is dropped.", w.noun(), q.Begun[q.Current].Title)
		return false, q.drop(ctx, r)
	}
	return engine.Phases{
		engine.Begin: engine.Do(q.pick).Then(work, blocked, engine.Done),
		work:         engine.Do(q.advanceTask).Then(reviewing, land, blocked),
		reviewing:    engine.Do(q.reviewJob).Then(work, land, blocked),
		blocked:      engine.Do(q.blocked).Then(work, land, engine.Begin),
		land:         engine.Do(q.land).Then(work, engine.Begin),
	}.Advance(ctx, r, &q.Phase)
}

// followPlan gives the current task its new id, if a person has added or removed others before it.
func (q *Queue) followPlan() {
	task := q.Begun[q.Current]
	if task == nil || q.task().Title == task.Title {
		return
	}
	if i := slices.IndexFunc(q.list.Tasks, func(t plan.Task) bool { return t.Title == task.Title && !t.Done && q.Begun[t.ID] == nil }); i >= 0 {
		delete(q.Begun, q.Current)
		q.Current = q.list.Tasks[i].ID
		q.Begun[q.Current] = task
	}
}

// Retry gives blocked and skipped tasks fresh attempts. Finished work that waits for a person goes on waiting.
func (q *Queue) Retry() { q.RetryOnly(func(string) bool { return true }) }

// RetryOnly is Retry for the tasks whose ids are wanted. The others stay as they are.
func (q *Queue) RetryOnly(wanted func(id string) bool) {
	for id, task := range q.Begun {
		if wanted(id) && task.Block != nil && !task.isHeld() {
			task.Unblock(event.Answer{Choice: "guide"})
		}
	}
	for id, outcome := range q.Outcomes {
		if wanted(id) && outcome == Skipped {
			delete(q.Outcomes, id)
		}
	}
	if q.Current != mendID { // The whole run is judged afresh.
		q.Mend = nil
		delete(q.Begun, mendID)
		delete(q.Outcomes, mendID)
	}
	q.Aborted, q.Tried, q.Once = false, false, false
	if q.Phase == blocked {
		q.Phase = work
	}
}

func (q *Queue) pick(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	ready, stuck := q.survey()
	q.showProgress(r)
	if q.Aborted || len(ready)+len(stuck)+len(q.jobs.running) == 0 {
		return engine.Done, q.jobs.err
	}
	if q.Once && q.Tried {
		return "", errOnce()
	}
	// Work that is waiting to land comes first, and a task on its own needs no job.
	begun := slices.IndexFunc(ready, func(task plan.Task) bool {
		return q.Begun[task.ID] != nil && (q.jobs.err == nil || q.Begun[task.ID].Phase == engine.Done)
	})
	switch parallel := q.Jobs > 1 && !q.Once && len(ready) > 1; {
	case begun >= 0:
		return q.take(r, ready[begun]), nil
	case parallel || len(q.jobs.running) > 0:
		return engine.Begin, q.runJobs(ctx, r, ready)
	case q.jobs.err != nil:
		return "", q.jobs.err
	case len(ready) > 0:
		return q.take(r, ready[0]), nil
	}
	waiting := slices.IndexFunc(stuck, func(task plan.Task) bool { return q.Begun[task.ID].Block.waits(r) })
	if waiting < 0 {
		return engine.Done, nil
	}
	q.Current = stuck[waiting].ID
	return blocked, nil
}

func errOnce() error {
	return fault.New(fault.NotDone, "--once made its attempt, and tasks remain").Hint("Run it again to go on.")
}

// take makes a task the current one.
func (q *Queue) take(r *engine.Run, task plan.Task) engine.Phase {
	if begun := q.Begun[task.ID]; begun == nil || begun.Title != task.Title {
		q.Begun[task.ID] = q.newTask(task)
	}
	q.Current = task.ID
	r.Heading("%s: %s", q.list.name(task.ID), text.Line(task.Title, 200))
	q.showProgress(r)
	return work
}

func (q *Queue) newTask(task plan.Task) *Task {
	t := &Task{Title: task.Title, Kind: kindOf(task, q.NoRed || task.ID == mendID), Unlock: slices.Concat(task.Unlock, q.Unlock)}
	if task.ID == reviewID {
		t.Kind, t.Unlock = Repair, nil
	}
	if q.Blind {
		t.Blind = &step.Blind{}
	}
	return t
}

// brief adds what the list knows of a task.
func (q *Queue) brief(r *engine.Run, task plan.Task) Brief {
	brief, list := q.listsBrief(task), q.list
	brief.Criteria, brief.Checkpoint, brief.Strict, brief.Last = task.Demands(), task.IsCheckpoint(), list.Strict, q.isLast(task.ID)
	brief.Excused, brief.Unlisted = !list.Strict, repeatsItsText(task)
	brief.NobodyApproves, brief.Earlier = q.NobodyApproves, list.Earlier
	for _, other := range list.Tasks {
		if q.NoRed && !other.Done && other.ID != task.ID {
			brief.OtherTasks = append(brief.OtherTasks, other.Title+"\n"+strings.Join(other.Criteria, "\n"))
		}
	}
	if task.ID == mendID {
		brief.Also = func(ctx context.Context) ([]referee.Finding, error) {
			j, err := r.Referee.JudgeAll(ctx, list.claim())
			return j.Findings, err
		}
	}
	return brief
}

// listsBrief is the workflow's own word on a task, with the review that concerns it.
func (q *Queue) listsBrief(task plan.Task) Brief {
	if task.ID == reviewID {
		return Brief{Sections: []prompt.Section{q.MendingFor}, Assertions: q.list.Assertions, Review: &q.Review}
	}
	brief := q.list.Brief(task)
	if q.reviewsBeforeCommit(task.ID) {
		brief.Review = &q.Review
	}
	return brief
}

func (q *Queue) isLast(id string) bool {
	return !slices.ContainsFunc(q.list.Tasks, func(t plan.Task) bool { return !t.Done && t.ID != id })
}

func (q *Queue) advanceTask(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if q.Once && q.Tried {
		return "", errOnce()
	}
	task := q.Begun[q.Current]
	// Held-out tests cover the whole plan, so only its last task can be held to them.
	task.Holdout = r.Options.Holdout != "" && q.isLast(q.Current)
	task.Unlock = task.Unlock.With(slices.Concat(q.task().Unlock, q.Unlock)...) // Either may have changed since it began.
	spent := task.Attempts.Spent
	ended, err := task.advanceToHold(ctx, r, q.brief(r, q.task()))
	q.Tried = task.Attempts.Spent > spent
	switch {
	case err != nil || !ended:
		return work, err
	case task.Phase == engine.Done && q.reviewsBeforeCommit(q.Current) && q.Review.due():
		return reviewing, nil
	}
	return afterWork(task), nil
}

// afterWork returns the phase for a task that has ended.
func afterWork(task *Task) engine.Phase {
	if task.Block != nil {
		return blocked
	}
	return land
}

func (q *Queue) land(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	task := q.Begun[q.Current]
	awaited, err := q.awaitsLaterTask(ctx, r)
	if err != nil {
		return "", err
	}
	commit := Commit{Optional: awaited && q.HookRefusedRed}
	commit.MergeDocument = q.list.MergeTicks
	if q.list.Tick != nil {
		commit.Documents = func(ctx context.Context) (engine.Documents, error) { return q.list.Tick(ctx, q.task()) }
	}
	result, err := task.Land(ctx, r, q.listsBrief(q.task()), commit)
	if result == Refused && awaited {
		q.HookRefusedRed = true
		task.Findings = append(task.Findings, "If the hook refuses only because the tests of later tasks still fail, change nothing. This work is then committed with theirs.")
	}
	switch {
	case errors.Is(err, errPlanEdited): // The next phase reads the plan again.
		return land, nil
	case err != nil:
		return "", err
	case result == Discarded:
		q.Outcomes[q.Current] = Skipped
		return engine.Begin, q.drop(ctx, r)
	case result != Accepted:
		q.Tried = true
		return work, nil
	}
	q.Outcomes[q.Current], q.Tried = Ending(task.Verdict), true
	q.Kept = slices.DeleteFunc(q.Kept, func(id string) bool { return id == q.Current })
	if task.Kept {
		q.Kept = append(q.Kept, q.Current)
	}
	if len(task.Criteria) > 0 {
		q.Criteria[q.Current] = task.Criteria
	}
	if q.reviewsBeforeCommit(q.Current) && task.opensWithBackground() {
		err = r.Retitle(ctx, cmp.Or(task.Subject, task.Title))
	}
	q.Forget(q.Current)
	return engine.Begin, err
}

// awaitsLaterTask reports whether the run has written tests that still fail, and has tasks left to make them pass.
func (q *Queue) awaitsLaterTask(ctx context.Context, r *engine.Run) (bool, error) {
	if q.isLast(q.Current) || q.Begun[q.Current].Verdict != referee.Red && !slices.Contains(slices.Collect(maps.Values(q.Outcomes)), Ending(referee.Red)) {
		return false, nil
	}
	tests, err := r.Referee.Recall(ctx, r.Work.Tree())
	return !tests.Green(), err
}

// InHand returns the task whose work is in the run's tree, with its id. The task is nil if there is none.
func (q *Queue) InHand() (string, *Task) { return q.Current, q.Begun[q.Current] }

// Started reports whether the queue has been advanced yet.
func (q *Queue) Started() bool { return q.Begun != nil }

// Prime gives the queue the task to use for an id, in place of one made from the list.
func (q *Queue) Prime(id string, task *Task) { q.Begun[id] = task }

// Release makes the queue pick afresh. The task in hand stays begun, so its work must have been set aside.
func (q *Queue) Release() { q.Current, q.Phase = "", engine.Begin }

// Reconsider has the queue go on with the task in hand, which it was about to land.
func (q *Queue) Reconsider() { q.Phase = work }

// Forget drops the progress on a task, so that it would start again. It leaves the run's tree as it is.
func (q *Queue) Forget(id string) {
	if delete(q.Begun, id); id == q.Current {
		q.Release()
	}
}

// Skips reports whether a person has given a task up.
func (q *Queue) Skips(id string) bool { return q.Outcomes[id] == Skipped }

// Reopen forgets that a task has landed, for a list that keeps that itself.
func (q *Queue) Reopen(id string) { delete(q.Outcomes, id) }

// task returns the current task as the list has it now, or the zero Task.
func (q *Queue) task() plan.Task {
	if i := slices.IndexFunc(q.list.Tasks, func(t plan.Task) bool { return t.ID == q.Current }); i >= 0 {
		return q.list.Tasks[i]
	}
	return plan.Task{}
}

// Landed reports whether the queue has committed a task.
func (q *Queue) Landed(id string) bool {
	return slices.Contains([]referee.Verdict{referee.Verified, referee.Unproven, referee.Red}, referee.Verdict(q.Outcomes[id]))
}
