package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pear/internal/agent"
	"pear/internal/config"
	"pear/internal/environment"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/prompt"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// backupEvery bounds what a damaged database can cost a long run.
const backupEvery = 5 * time.Minute

// Run is a workflow's handle on the engine.
type Run struct {
	*shared
	Work    *Work
	Referee *Referee

	state   *runState
	resumed bool
	keeping errgroup.Group // writes the refs of the latest step
	lane    string         // set in a job, whose state and gates are not stored

	// What the current phase has had already, should it be a replay.
	repliesUsed, gatesUsed int
	savepoint              string
	unshown                []func() // what leads up to the next gate, kept back because that seems to be answered
}

// shared is what a run has in common with its jobs.
type shared struct {
	ID        string
	Config    config.Config
	Options   Options
	Workspace *workspace.Workspace // the user's repository
	Store     *store.Store

	// What steps draw on.
	Agents    *agent.Pool[config.Agent]
	Prompts   *prompt.Library
	Budget    *Budget
	Sandboxed func() (bool, error) // reports whether agents run in a sandbox
	Turns     *environment.Turns   // of the jobs' agents and tests

	engine   *Engine
	record   store.Run
	log      *store.Log
	keys     text.Redactor
	warned   sync.Map
	warnings warningLog
	backedUp time.Time

	baseline  *baseline // nil if this process has begun none
	jobs      sync.WaitGroup
	endJobs   []context.CancelFunc
	untracked []string   // by jobs, as runState.Untracked; packages guards it
	packages  sync.Mutex // held while a job copies packages from or to the run's checkout
}

func (e *Engine) newRun(record store.Run, state *runState) (*Run, error) {
	root := e.Workspace.Root
	s := &shared{
		ID: record.ID, Options: state.Options, Workspace: e.Workspace, Store: e.Store,
		Agents: &agent.Pool[config.Agent]{New: e.Agents},
		Turns:  environment.NewTurns(),
		engine: e, record: record, keys: e.Workspace.Secrets(), backedUp: time.Now(),
	}
	s.warnings.warnings = state.Warnings
	var err error
	if e.Config != nil {
		s.Config = *e.Config
	} else if s.Config, err = config.Load(root); err != nil {
		return nil, err
	}
	s.Config = state.Options.Over(s.Config)
	s.Sandboxed = sync.OnceValues(func() (bool, error) { return process.Sandboxed(context.Background(), s.Config.Agent.Sandbox) })
	if e.Prompts != nil {
		s.Prompts = e.Prompts
	} else if s.Prompts, err = prompt.Load(root); err != nil {
		return nil, err
	}
	if _, inside := e.Workspace.Rel(state.Options.Holdout); inside {
		return nil, fault.New(fault.Input, "the held-out tests in %s are inside the tree, where an agent can read them", state.Options.Holdout).Hint("Move the folder out of the repository.")
	}
	return s.newLane("", state, nil, s.Config.Checks.Commands), nil
}

func (s *shared) newLane(lane string, state *runState, protected, commands []string) *Run {
	r := &Run{shared: s, state: state, lane: lane}
	r.Work = &Work{run: r, ws: s.Workspace, state: state, protected: protected, held: map[string]bool{}, read: map[workspace.File][]byte{}}
	r.Referee = newReferee(r, commands)
	return r
}

func (r *Run) open(ctx context.Context) (err error) {
	if r.log, err = r.Store.Log(r.ID); err != nil {
		return err
	}
	totals, err := r.Store.Totals(ctx, r.ID)
	r.Budget = &Budget{limits: r.Config.Limits, spent: totals, forgiven: r.state.Forgiven, opened: cmp.Or(r.engine.Since, time.Now())}
	if r.Options.Follows != nil {
		r.Referee.Require(r.state.Required...)
	}
	if err != nil || !r.resumed {
		return err
	}
	return r.Work.catchUp(ctx)
}

func (r *Run) close() {
	_ = r.keeping.Wait() // Git spares new trees for weeks even without refs.
	r.Referee.close()
	r.Work.close()
}

// Replays reports whether the phase's next step was taken, in a role, before the run was stopped.
func (r *Run) Replays(role string) bool {
	return r.lane == "" && r.repliesUsed < len(r.state.Replies) && r.state.Replies[r.repliesUsed].Role == role
}

// Replay returns the reply of that step, if there is one.
func (r *Run) Replay(role string) (Reply, bool) {
	if !r.Replays(role) {
		return Reply{}, false
	}
	r.repliesUsed++
	return r.state.Replies[r.repliesUsed-1], true
}

// Record stores a step, and makes the tree that its reply names the run's. A step that was cut short has no reply.
func (r *Run) Record(ctx context.Context, step store.Step, reply *Reply) error {
	name := fmt.Sprintf("%s/%d", r.ID, step.N)
	kept := map[string]workspace.Tree{name + "-before": workspace.Tree(step.Before), name + "-after": workspace.Tree(step.After)}
	kept[name+"-origin"] = r.state.Pins[Origin] // By which undo tells a person's later edits.
	if step.Dropped != "" {
		kept[name+"-dropped"] = workspace.Tree(step.Dropped)
	}
	if err := r.keeping.Wait(); err != nil {
		return err
	}
	tip := r.state.Tip
	r.keeping.Go(func() error { return r.Workspace.KeepSnapshots(ctx, tip, kept) }) // The referee need not wait for it.
	next := *r.state
	step.Head = next.Head
	if reply != nil {
		next.Tree, next.Replies, next.Guidance = reply.After, append(slices.Clip(next.Replies[:r.repliesUsed]), *reply), nil
	}
	if r.lane != "" {
		r.state.Tree, r.state.Guidance = next.Tree, next.Guidance
		return r.Store.AddStep(ctx, r.ID, step)
	}
	if err := r.Store.SaveWithinPhase(ctx, r.ID, r.encode(&next), &step); err != nil {
		return err
	}
	*r.state = next
	if reply != nil {
		r.repliesUsed++
	}
	return nil
}

// Guidance waits out a pause, takes in what the person edited during it, and
// returns what they have typed that no step has heard to the end.
func (r *Run) Guidance(ctx context.Context) ([]string, error) {
	controls := r.engine.Controls
	if controls == nil {
		return r.state.Guidance, nil
	}
	if controls.Paused() {
		if err := r.Work.handOver(ctx, func() error { return controls.Wait(ctx) }); err != nil {
			return nil, err
		}
	}
	r.state.Guidance = append(r.state.Guidance, controls.Guidance()...)
	return r.state.Guidance, nil
}

func (r *Run) checkpoint(wf Workflow) (store.Checkpoint, error) {
	state, err := json.Marshal(wf)
	return store.Checkpoint{State: string(state), Engine: r.encode(r.state)}, err
}

func (r *Run) endPhase(ctx context.Context, wf Workflow) error {
	if r.savepoint != "" {
		if err := r.Workspace.KeepSnapshots(ctx, r.state.Tip, map[string]workspace.Tree{r.ID + "/" + r.savepoint: r.state.Tree}); err != nil {
			return err
		}
	}
	within := *r.state
	r.state.Replies, r.state.Committed, r.state.JudgedAgain = nil, false, false
	checkpoint, err := r.checkpoint(wf)
	if err == nil {
		err = r.Store.Save(ctx, r.ID, checkpoint, r.savepoint)
	}
	if err != nil {
		*r.state = within
		return err
	}
	r.repliesUsed, r.gatesUsed, r.savepoint, r.unshown = 0, 0, "", nil
	if r.Options.Yes != r.state.Options.Yes { // See Resume.
		r.Options.Yes = r.state.Options.Yes
	}
	if time.Since(r.backedUp) > backupEvery {
		r.backedUp = time.Now()
		return r.Store.Backup()
	}
	return nil
}

// Savepoint names the checkpoint at the end of this phase, so that `pear undo` can return to it.
func (r *Run) Savepoint(name string) { r.savepoint = name }

// Retitle changes the run's title.
func (r *Run) Retitle(ctx context.Context, title string) error {
	r.record.Title = text.Line(title, 80)
	return r.Store.Update(ctx, r.record)
}
