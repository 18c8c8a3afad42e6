// Package review is pear review: it judges a change that anyone may have written, and has a reviewer try to break it.
//
//	check ─▶ (mend ─▶ recheck) ─▶ done
package review

import (
	"context"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/store"
	"pear/internal/task"
	"pear/internal/workspace"
)

// Workflow is the state of pear review. The change is from Claim.Base to the user's tree.
type Workflow struct {
	Claim   referee.Claim `json:"claim"`
	Request string        `json:"request,omitempty"`
	Fix     bool          `json:"fix,omitempty"`
	// Committed says that all of the change is. A fix joins the change where that is.
	Committed bool `json:"committed,omitempty"`

	Phase engine.Phase `json:"phase,omitempty"`
	Queue task.Queue   `json:"loop"`

	latest referee.Judgement
}

const (
	mend    engine.Phase = "mend"
	recheck engine.Phase = "recheck"
)

// Name implements engine.Workflow.
func (*Workflow) Name() string { return store.ReviewWorkflow }

// Advance implements engine.Workflow.
func (w *Workflow) Advance(ctx context.Context, r *engine.Run) (done bool, err error) {
	r.Config.Git.Commit = r.Config.Git.Commit && w.Fix && w.Committed
	r.Config.Git.Push = false
	done, err = engine.Phases{
		engine.Begin: engine.Do(w.check).Then(mend, engine.Done),
		mend:         engine.Do(w.mend).Then(recheck),
		recheck:      engine.Do(w.recheck).Then(engine.Done),
	}.Advance(ctx, r, &w.Phase)
	if done {
		r.Referee.Conclude(w.Judgement())
	}
	return done, err
}

// Retry implements engine.Retrier.
func (w *Workflow) Retry() { w.Queue.Retry() }

// Review implements engine.Reviewed.
func (w *Workflow) Review() report.Review { return w.Queue.Reviewed() }

// Since implements engine.Scoped.
func (w *Workflow) Since() workspace.Tree { return w.Claim.Base }

// TakeUp has a run that is to mend findings start from those of an earlier review, if that was of the same change.
func (w *Workflow) TakeUp(earlier *Workflow) {
	if w.Fix && earlier.Claim.Base == w.Claim.Base && earlier.Request == w.Request {
		w.Queue.Review = earlier.Queue.Review
	}
}

// Judgement is that of pear check on the work as it ended, with the findings that were not mended.
func (w *Workflow) Judgement() referee.Judgement {
	var standing []referee.Finding
	for _, f := range w.Review().Confirmed() {
		if !f.Mended {
			standing = append(standing, f.Finding())
		}
	}
	return w.latest.WithReview(standing)
}

func (w *Workflow) check(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	roles := []string{step.Reviewer}
	if w.Fix {
		roles = append(roles, step.Implementer)
	}
	if err := step.Prepare(ctx, r, roles...); err != nil {
		return "", err
	}
	request := prompt.Section{Title: "The request", Body: w.Request}
	if w.Queue.Review.Reviewed == r.Work.Tree() && w.Queue.AddRepair(request) {
		r.Say("This change has been reviewed already, so those findings are mended next, without a new review.")
		return mend, nil
	}
	w.Queue.Review = task.Review{}
	if err := w.judge(ctx, r); err != nil {
		return "", err
	}
	var asked []plan.Task
	if w.Request != "" {
		asked = append(asked, plan.Job(w.Request, false))
	}
	subject := w.Queue.Subject(r, request, asked)
	subject.Base, subject.Untested, subject.Asked = w.Claim.Base, w.latest.Untested(), true
	found, err := w.Queue.ReviewAll(ctx, r, subject)
	if found && w.Fix {
		return mend, err
	}
	return engine.Done, err
}

func (w *Workflow) judge(ctx context.Context, r *engine.Run) (err error) {
	claim := w.Claim
	claim.Head, claim.Mutate = r.Work.Tree(), r.Config.Checks.Mutate
	w.latest, err = r.Referee.Judge(ctx, claim)
	return err
}

func (w *Workflow) mend(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	ended, err := w.Queue.Advance(ctx, r, w.Queue.With(task.List{}))
	if err != nil || !ended {
		return mend, err
	}
	return recheck, nil
}

func (w *Workflow) recheck(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	return engine.Done, w.judge(ctx, r)
}
