// Package engine drives workflows. It holds a run's work apart from the user's
// tree and lands it, asks at gates, and saves a checkpoint after every phase, so
// that resuming a run is just running it.
package engine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"pear/internal/agent"
	"pear/internal/config"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/prompt"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Engine runs workflows in one work tree.
type Engine struct {
	Workspace *workspace.Workspace
	Store     *store.Store
	Agents    func(config.Agent) (agent.Agent, error)
	View      event.Viewer
	Asker     event.Asker     // nil if nobody is there to ask
	Controls  *event.Controls // may be nil
	Config    *config.Config  // nil reads the project's, once the tree is safe
	Prompts   *prompt.Library // the same

	// What a run that follows a pull request takes over from the run that opened it.
	Spent    store.Totals // counts against its limits
	Since    time.Time    // if set, its time limit counts from then
	Required []string     // commands that every change must pass
}

// Start begins a run. Its subject is what it works on, if it should be found by that later.
func (e *Engine) Start(ctx context.Context, wf Workflow, title, subject string, options Options) (report.Summary, error) {
	id, err := e.Store.NewID(ctx)
	if err != nil {
		return report.Summary{}, err
	}
	record := store.Run{ID: id, Workflow: wf.Name(), Title: text.Line(title, 80), Subject: subject, Root: e.Workspace.Root, Status: store.Running, Created: time.Now()}
	return e.hold(ctx, id, func() (*Run, error) {
		state, err := e.firstState(ctx, id, options)
		if err != nil {
			return nil, err
		}
		r, err := e.newRun(record, state)
		if err == nil {
			err = r.keepTrees(ctx)
		}
		if err != nil {
			return nil, err
		}
		checkpoint, err := r.checkpoint(wf)
		if err != nil {
			return nil, err
		}
		return r, e.Store.Create(ctx, record, checkpoint)
	}, wf)
}

// firstState starts from the user's tree as it is.
func (e *Engine) firstState(ctx context.Context, id string, options Options) (*runState, error) {
	if options.Follows != nil {
		return e.followingState(ctx, id, options)
	}
	head, err := e.Workspace.Head(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := e.Workspace.Snapshot(ctx)
	return &runState{
		Version: stateVersion, Options: options, Branch: head.Branch, Start: head.Commit, Head: head.Commit,
		Tip: head.Tree, Landed: head.Tree, Base: tree, Tree: tree, Shown: tree, Pins: map[string]workspace.Tree{Origin: tree},
	}, err
}

// Resume goes on with a run. It loads the checkpoint into wf, and then lets
// adjust change that and the options that the run was started with.
func (e *Engine) Resume(ctx context.Context, record store.Run, wf Workflow, adjust func(*Options)) (report.Summary, error) {
	return e.hold(ctx, record.ID, func() (*Run, error) {
		state, err := load(ctx, e.Store, record.ID, "", wf)
		if err != nil {
			return nil, err
		}
		if state.Undoing != nil {
			return nil, halfUndone(record.ID)
		}
		if record.Status == store.Failed { // Starting again is a choice to spend again.
			if state.Forgiven, err = e.Store.Totals(ctx, record.ID); err != nil {
				return nil, err
			}
			if retrier, ok := wf.(Retrier); ok {
				retrier.Retry()
			}
		}
		asked := !state.Options.Yes
		adjust(&state.Options)
		r, err := e.newRun(record, state)
		if err != nil {
			return nil, err
		}
		if asked && r.Answered(ctx) { // With --yes, the phase might never come to the gate that has its answer.
			r.Options.Yes = false
		}
		if err := r.Work.upgrade(ctx); err != nil {
			return nil, err
		}
		if record.Status == store.Done { // A sprint's next command is new work, for the branch that the person is on now.
			head, err := e.Workspace.Head(ctx)
			state.Branch = head.Branch
			if err != nil {
				return nil, err
			} else if head.Branch == "" {
				state.Head = head.Commit
			}
		}
		r.record.Status, r.record.Error, r.record.Hint, r.resumed = store.Running, "", "", true
		checkpoint, err := r.checkpoint(wf)
		if err != nil {
			return nil, err
		}
		return r, e.Store.Reopen(ctx, record.ID, checkpoint)
	}, wf)
}

// Load reads a run's latest state into wf, for looking at.
func Load(ctx context.Context, s *store.Store, run string, wf Workflow) error {
	_, err := load(ctx, s, run, "", wf)
	return err
}

func load(ctx context.Context, s *store.Store, run, savepoint string, wf Workflow) (state *runState, err error) {
	checkpoint, err := s.Checkpoint(ctx, run, savepoint)
	if err != nil {
		return state, err
	}
	if err = json.Unmarshal([]byte(checkpoint.Engine), &state); err == nil && wf != nil {
		err = json.Unmarshal([]byte(checkpoint.State), wf)
	}
	if err == nil && state.Version > stateVersion {
		return state, fault.New(fault.Environment, "run %s is from a newer Pear", run).Hint("Upgrade Pear.")
	} else if err != nil {
		return state, fault.New(fault.Environment, "the checkpoint of run %s is unreadable: %w", run, err).Hint("Its commits are safe, and its other work is in git under refs/pear/%s/. Start a new run.", run)
	}
	return state, nil
}

// hold drives a run while it has the work tree to itself.
func (e *Engine) hold(ctx context.Context, id string, open func() (*Run, error), wf Workflow) (report.Summary, error) {
	lock, err := e.lock(ctx, id)
	if err != nil {
		return report.Summary{}, err
	}
	defer lock.Release()
	r, err := open()
	if err != nil {
		return report.Summary{}, err
	}
	err = r.drive(ctx, wf)
	if lister, lists := wf.(Lister); lists {
		r.state.Outcome.Tasks = lister.Tasks()
	}
	if reviewed, is := wf.(Reviewed); is {
		r.state.Outcome.Review = reviewed.Review()
	}
	return r.stop(ctx, wf, err)
}

// lock takes the work tree, and mends what a killed run left in it.
func (e *Engine) lock(ctx context.Context, id string) (*store.Lock, error) {
	lock, err := e.Store.Lock(ctx, e.Workspace.Root)
	if err != nil {
		return nil, err
	}
	if killed := lock.Killed.Mark; killed != "" && killed != process.Mark() {
		process.Reap(killed)
		e.Workspace.Sweep()
		e.removeJobWorktrees(ctx)
	}
	if err = lock.Claim(store.Holder{Run: id, PID: os.Getpid(), Mark: process.Mark()}); err == nil {
		err = e.rollBackKilledStep(context.WithoutCancel(ctx))
	}
	if err == nil {
		err = e.Workspace.Ready(ctx)
	}
	if err != nil {
		lock.Release()
		return nil, err
	}
	return lock, nil
}

// drive advances the workflow until it is done, with a checkpoint after each phase.
func (r *Run) drive(ctx context.Context, wf Workflow) error {
	if err := r.open(ctx); err != nil {
		return err
	}
	for done := false; !done; {
		var err error
		if err = ctx.Err(); err != nil {
			return err
		}
		r.Work.protected = []string{r.Workspace.Abs(config.Path), r.Workspace.Abs(prompt.Dir)}
		if done, err = wf.Advance(ctx, r); err != nil {
			return err
		}
		if err = r.endPhase(ctx, wf); err != nil {
			return err
		}
	}
	if err := r.Work.show(ctx, everything); err != nil {
		return err
	}
	if r.pushesWhenDone() {
		if err := r.Workspace.Push(ctx, r.state.Branch); err != nil {
			return fault.New(fault.Environment, "the work is done and committed, but not pushed: %w", err).Hint("Push it yourself, or `pear resume %s` to try again.", r.ID)
		}
		r.Say("Pushed.")
	}
	return nil
}

// stop records why the run ended, and tells those who asked to know.
func (r *Run) stop(ctx context.Context, wf Workflow, cause error) (report.Summary, error) {
	if ctx.Err() != nil && cause != nil && !errors.Is(cause, context.Canceled) {
		cause = ctx.Err() // Whatever broke, broke because it was cut short.
	}
	moved := r.Workspace.Present()
	if moved != nil && cause != nil {
		cause = moved
	}
	ctx = context.WithoutCancel(ctx)
	for _, end := range r.endJobs {
		end()
	}
	r.jobs.Wait()
	if controls := r.engine.Controls; controls != nil {
		r.state.Guidance = append(r.state.Guidance, controls.Guidance()...)
	}
	if r.log != nil {
		defer r.log.Close()
	}
	defer r.close()
	switch {
	case cause == nil:
		r.record.Status = store.Done
	case errors.Is(cause, context.Canceled):
		r.record.Status = store.Interrupted
		cause = fault.New(fault.NotDone, "run %s was %w", r.ID, interrupted{}).Hint("Nothing approved is lost: `pear resume` goes on.")
	case fault.KindOf(cause) == fault.Waiting:
		r.record.Status = store.Waiting
	default:
		r.record.Status, r.record.Error, r.record.Hint = store.Failed, cause.Error(), fault.Advice(cause)
		if fault.KindOf(cause) == fault.NotDone {
			r.state.Replies = nil // Replaying them would only fail the same way.
		}
	}
	if moved == nil {
		r.readDiff(ctx, wf)
	}
	if r.record.Status != store.Waiting && moved == nil {
		if err := r.Work.Refresh(ctx); err != nil {
			r.Warn("%v", err)
		}
		r.Work.warnOfExtras()
	}
	r.record.Updated = time.Now()
	saving := errors.Join(r.save(ctx), r.Store.Update(ctx, r.record), r.keepTrees(ctx))
	summary, err := report.Summarize(ctx, r.Store, r.record)
	if r.record.Status != store.Interrupted {
		saving = errors.Join(saving, r.notifyAndKeep(ctx))
	}
	if cause == nil {
		cause = errors.Join(saving, err)
	}
	return summary, cause
}

// interrupted is context.Canceled in Pear's words.
type interrupted struct{}

func (interrupted) Error() string { return "interrupted" }
func (interrupted) Unwrap() error { return context.Canceled }
