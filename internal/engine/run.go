package engine

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// backupEvery bounds what a damaged database can cost a long run.
const backupEvery = 5 * time.Minute

// Run is a workflow's handle on the engine.
type Run struct {
	*shared
	Workspace *workspace.Workspace

	referee    *referee.Referee
	commands   []string // that every change must pass
	marks      marks
	protected  []string  // absolute paths that no agent may change
	synced     time.Time // when the work tree was last looked at as a whole
	submodules []string  // whose edits have been warned of
	mains      []string  // in a job, the main tree's protected paths
	lane       string    // set in a job, whose marks and gates are not stored

	// What the current phase has had already, should it be a replay.
	repliesUsed, gatesUsed int
	overlap                *bool // once settled: whether files with the user's edits are committed
	savepoint              string
}

// shared is what a run has in common with its jobs.
type shared struct {
	ID      string
	Config  config.Config
	Options Options

	engine   *Engine
	store    *store.Store
	record   store.Run
	prompts  *prompt.Library
	log      *store.Log
	keys     text.Redactor
	ledger   ledger
	cast     cast
	jobs     jobs
	backedUp time.Time
}

func (e *Engine) newRun(record store.Run, m marks) (*Run, error) {
	root := e.Workspace.Root
	s := &shared{ID: record.ID, Options: m.Options, engine: e, store: e.Store, record: record, keys: text.NewRedactor(os.Environ()), backedUp: time.Now()}
	var err error
	if e.Config != nil {
		s.Config = *e.Config
	} else if s.Config, err = config.Load(root); err != nil {
		return nil, err
	}
	s.Config = m.Options.Over(s.Config)
	if s.prompts, err = prompt.Load(root); err != nil {
		return nil, err
	}
	if _, inside := e.Workspace.Rel(m.Options.Holdout); inside {
		return nil, fault.New(fault.Input, "the held-out tests in %s are inside the tree, where an agent can read them", m.Options.Holdout).Hint("Move the folder out of the repository.")
	}
	return s.runIn(e.Workspace, m, s.Config.Checks.Commands), nil
}

func (s *shared) runIn(ws *workspace.Workspace, m marks, commands []string) *Run {
	r := &Run{shared: s, Workspace: ws, marks: m, commands: commands, protected: []string{ws.Abs(config.Path), ws.Abs(prompt.Dir)}}
	r.appointReferee()
	return r
}

func (r *Run) open(ctx context.Context) (err error) {
	if r.log, err = r.store.Log(r.ID); err != nil {
		return err
	}
	totals, err := r.store.Totals(ctx, r.ID)
	r.ledger.open(r.Config.Limits, totals, r.marks.Forgiven)
	if err != nil {
		return err
	}
	return r.sync(ctx)
}

func (r *Run) close() {
	r.referee.Close()
	if r.log != nil {
		r.log.Close()
	}
}

func (r *Run) checkpoint(wf Workflow) (store.Checkpoint, error) {
	state, err := json.Marshal(wf)
	return store.Checkpoint{State: string(state), Marks: r.marks.encode()}, err
}

func (r *Run) endPhase(ctx context.Context, wf Workflow) error {
	if r.savepoint != "" {
		head, err := r.Workspace.Head(ctx)
		if r.marks.Head = head.Commit; err != nil {
			return err
		}
		if err := r.Workspace.Keep(ctx, map[string]workspace.Tree{r.ID + "/" + r.savepoint: r.marks.Seen}); err != nil {
			return err
		}
	}
	replies := r.marks.Replies
	r.marks.Replies = nil
	checkpoint, err := r.checkpoint(wf)
	if err == nil {
		err = r.store.Save(ctx, r.ID, checkpoint, r.savepoint)
	}
	if err != nil {
		r.marks.Replies = replies
		return err
	}
	r.repliesUsed, r.gatesUsed, r.savepoint, r.overlap = 0, 0, "", nil
	if time.Since(r.backedUp) > backupEvery {
		r.backedUp = time.Now()
		return r.store.Backup()
	}
	return nil
}

// Savepoint names the checkpoint at the end of this phase, so that `pear undo --to` can return to it.
func (r *Run) Savepoint(name string) { r.savepoint = name }

// Store returns the repository's store.
func (r *Run) Store() *store.Store { return r.store }

// Retitle changes the run's title.
func (r *Run) Retitle(ctx context.Context, title string) error {
	r.record.Title = text.Line(title, 80)
	return r.store.Update(ctx, r.record)
}
