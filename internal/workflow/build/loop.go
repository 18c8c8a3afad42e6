package build

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/plan"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Work is a list of tasks as it stands now. It is not stored.
type Work struct {
	Tasks []plan.Task // in the order they run
	Brief func(plan.Task) engine.Brief
	// Tick returns the documents, by absolute path, that mark a task as done. It
	// may be nil if Done in Tasks follows from Loop.Outcomes.
	Tick func(context.Context, plan.Task) (map[string][]byte, error)
	// Guide renames the choice that gives a blocked task guidance.
	Guide string
	// Noun is what people call a task here, if not that.
	Noun string
}

func (w Work) noun() string { return cmp.Or(w.Noun, "task") }

// name opens a sentence about a task.
func (w Work) name(id string) string { return strings.ToUpper(w.noun()[:1]) + w.noun()[1:] + " " + id }

// Settings say how the tasks are worked.
type Settings struct {
	Once   bool     `json:"once,omitempty"`
	NoRed  bool     `json:"no_red,omitempty"`
	Blind  bool     `json:"blind,omitempty"`
	Unlock []string `json:"unlock,omitempty"`
	Jobs   int      `json:"jobs,omitempty"`
}

// Loop takes each open task through engine.Task, and commits it.
//
//	pick ─▶ work ─▶ land ─▶ pick … ─▶ done
//	         ╰─▶ blocked: ask, or set it aside and go on with the others
type Loop struct {
	Settings
	Phase    engine.Phase            `json:"phase,omitempty"`
	Current  string                  `json:"current,omitempty"`
	Begun    map[string]*engine.Task `json:"begun,omitempty"` // the current task, and those set aside
	Outcomes map[string]Outcome      `json:"outcomes,omitempty"`
	Aborted  bool                    `json:"aborted,omitempty"`
	Tried    bool                    `json:"tried,omitempty"` // for Once

	work    Work
	spawned map[string]bool // tasks that are running as jobs
	jobErr  error           // ends the run once the other jobs are in
}

// Outcome is how a task ended: with a verdict, or skipped.
type Outcome string

// Skipped is the outcome of a task that a person gave up.
const Skipped Outcome = "skipped"

const (
	work    engine.Phase = "work"
	blocked engine.Phase = "blocked"
	land    engine.Phase = "land"
)

// Prepare finds the agents for the loop's roles and any more, and takes the baseline.
func (l *Loop) Prepare(ctx context.Context, r *engine.Run, more ...string) error {
	roles := []string{engine.Implementer}
	if !l.NoRed {
		roles = append(roles, engine.TestAuthor)
	}
	if err := r.Prepare(ctx, append(roles, more...)...); err != nil {
		return err
	}
	return r.Baseline(ctx)
}

// Advance runs one phase, and reports whether no task can go on. Shortfall then
// says whether all are done. Advancing again takes up tasks added since.
func (l *Loop) Advance(ctx context.Context, r *engine.Run, w Work) (ended bool, err error) {
	if l.work = w; l.Begun == nil {
		l.Begun = map[string]*engine.Task{}
	}
	if l.Outcomes == nil {
		l.Outcomes = map[string]Outcome{}
	}
	if l.Phase == engine.Done {
		l.Phase = engine.Begin
	}
	if l.Current != "" && l.task().Title != l.Begun[l.Current].Title {
		r.Warn("The plan no longer has the %s %q, so its work is dropped.", w.noun(), l.Begun[l.Current].Title)
		return false, l.drop(ctx, r)
	}
	return engine.Phases{
		engine.Begin: l.pick,
		work:         l.advanceTask,
		blocked:      l.blocked,
		land:         l.land,
	}.Advance(ctx, r, &l.Phase)
}

// Retry gives blocked and skipped tasks fresh attempts.
func (l *Loop) Retry() {
	for _, task := range l.Begun {
		if task.Block != nil {
			task.Unblock(event.Answer{Choice: "guide"})
		}
	}
	for id, outcome := range l.Outcomes {
		if outcome == Skipped {
			delete(l.Outcomes, id)
		}
	}
	if l.Aborted, l.Tried, l.Once = false, false, false; l.Phase == blocked {
		l.Phase = work
	}
}

func (l *Loop) pick(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	ready, stuck := l.survey()
	l.showProgress(r)
	if l.Aborted || len(ready)+len(stuck)+len(l.spawned) == 0 {
		return engine.Done, l.jobErr
	}
	if l.Once && l.Tried {
		return "", errOnce()
	}
	// Work that is waiting to land comes first, and a task on its own needs no worktree.
	begun := slices.IndexFunc(ready, func(task plan.Task) bool {
		return l.Begun[task.ID] != nil && (l.jobErr == nil || l.Begun[task.ID].Phase == engine.Done)
	})
	switch parallel := l.Jobs > 1 && !l.Once && len(ready) > 1; {
	case begun >= 0:
		return l.take(r, ready[begun]), nil
	case parallel || len(l.spawned) > 0:
		return engine.Begin, l.runJobs(ctx, r, ready)
	case l.jobErr != nil:
		return "", l.jobErr
	case len(ready) > 0:
		return l.take(r, ready[0]), nil
	case r.Options.Yes:
		return engine.Done, nil
	}
	l.Current = stuck[0].ID
	return blocked, nil
}

func errOnce() error {
	return fault.New(fault.NotDone, "--once made its attempt, and tasks remain").Hint("Run it again to go on.")
}

// take makes a task the current one.
func (l *Loop) take(r *engine.Run, task plan.Task) engine.Phase {
	if begun := l.Begun[task.ID]; begun == nil || begun.Title != task.Title {
		l.Begun[task.ID] = l.newTask(task)
	}
	l.Current = task.ID
	r.Heading("%s: %s", l.work.name(task.ID), text.Line(task.Title, 200))
	l.showProgress(r)
	return work
}

func (l *Loop) newTask(task plan.Task) *engine.Task {
	t := &engine.Task{
		Title: task.Title, Unlock: slices.Concat(task.Unlock, l.Unlock), Untestable: task.Untestable,
		TestsOnly: task.TestsOnly && !task.Untestable, MayPass: task.TestsOnly,
	}
	if t.NoRed = l.NoRed; l.NoRed {
		t.TestsOnly = false
	}
	if l.Blind {
		t.Blind = &engine.Blind{}
	}
	return t
}

// brief adds that a task which only asks for tests must get some, even if they pass.
func (l *Loop) brief(task plan.Task) engine.Brief {
	brief := l.work.Brief(task)
	if task.TestsOnly {
		brief.Vet = func(j *referee.Judgement) {
			if len(j.Red)+len(j.Vacuous)+len(j.Unlocked) == 0 {
				engine.Reject(j, "no new test ran", "Add tests where the runner finds them.")
			}
		}
	}
	return brief
}

func (l *Loop) advanceTask(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if l.Once && l.Tried {
		return "", errOnce()
	}
	task := l.Begun[l.Current]
	// Held-out tests cover the whole plan, so only its last task can be held to them.
	task.Holdout = r.Options.Holdout != "" && !slices.ContainsFunc(l.work.Tasks, func(t plan.Task) bool { return !t.Done && t.ID != l.Current })
	for _, glob := range slices.Concat(l.task().Unlock, l.Unlock) { // Either may have changed since it began.
		if !slices.Contains(task.Unlock, glob) {
			task.Unlock = append(task.Unlock, glob)
		}
	}
	spent := task.Attempts.Spent
	ended, err := task.Advance(ctx, r, l.brief(l.task()))
	switch l.Tried = task.Attempts.Spent > spent; {
	case err != nil || !ended:
		return work, err
	case task.Block != nil:
		return blocked, nil
	}
	return land, nil
}

func (l *Loop) land(ctx context.Context, r *engine.Run) (_ engine.Phase, err error) {
	task := l.Begun[l.Current]
	if err := r.Settle(ctx); errors.Is(err, engine.ErrDiscard) {
		l.Outcomes[l.Current] = Skipped
		return engine.Begin, l.drop(ctx, r)
	} else if err != nil {
		return "", err
	}
	if stale, err := task.Stale(ctx, r); stale || err != nil {
		return work, err
	}
	var ticked map[string][]byte
	if l.work.Tick != nil {
		if ticked, err = l.work.Tick(ctx, l.task()); err != nil {
			return "", err
		}
	}
	err = r.Commit(ctx, text.Line(task.Title, 200)+"\n\nVerdict: "+string(task.Verdict), ticked)
	if refusal, ok := errors.AsType[*workspace.HookError](err); ok {
		r.Warn("%s", text.Clip(refusal.Error(), 4000))
		task.Reopen(r, text.Clip(refusal.Error(), 4000))
		l.Tried = true
		return work, nil
	} else if err != nil {
		return "", err
	}
	l.Outcomes[l.Current], l.Tried = Outcome(task.Verdict), true
	delete(l.Begun, l.Current)
	l.Current = ""
	return engine.Begin, nil
}

// task returns the current task as the list has it now, or the zero Task.
func (l *Loop) task() plan.Task {
	if i := slices.IndexFunc(l.work.Tasks, func(t plan.Task) bool { return t.ID == l.Current }); i >= 0 {
		return l.work.Tasks[i]
	}
	return plan.Task{}
}

// Landed reports whether the loop has committed a task.
func (l *Loop) Landed(id string) bool {
	return slices.Contains([]referee.Verdict{referee.Verified, referee.Unproven, engine.Red}, referee.Verdict(l.Outcomes[id]))
}
