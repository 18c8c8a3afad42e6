package eval

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"pear/internal/agent"
	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/experiment"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/task"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workflow/build"
	"pear/internal/workspace"
)

// trial is one attempt at an eval.
type trial struct {
	*examiner
	runner *Runner
	view   event.Viewer
	result Result

	engine *engine.Engine
	build  build.Build
	steps  []store.Step // of the build
	outage error        // what keeps the agent from working, if its last call met that
}

// run takes the trial to its result. The error is one that would spoil every
// other trial too: an interruption, or an agent that cannot work.
func (t *trial) run(ctx context.Context, home string) (Result, error) {
	r := &t.result
	r.Tests.Public, r.Tests.Hidden, r.UsageByIteration = tally(testrun.Report{}), tally(testrun.Report{}), []agent.Usage{}
	t.view.Show(event.Event{Kind: event.Busy, Text: "Trying the hidden tests on the starting project"})
	reason, err := t.untested()
	if reason != "" {
		r.Outcome, r.Reason = Untested, reason
	} else if err == nil {
		err = t.attempt(ctx, home)
	}
	if err != nil {
		r.Outcome, r.Reason = Errored, text.Clean(err.Error())
	}
	return *r, cmp.Or(ctx.Err(), t.outage)
}

func (t *trial) attempt(ctx context.Context, home string) error {
	if !t.runner.Keep {
		defer os.RemoveAll(home)
	}
	ws, origin, err := t.repository(ctx, home)
	if err != nil {
		return err
	}
	defer ws.Close()
	if t.runner.Keep {
		t.result.Dir = ws.Root
	}
	s, err := store.Open(ctx, ws.StateDir(), ws.Secrets())
	if err != nil {
		return err
	}
	defer s.Close()
	t.engine = &engine.Engine{Workspace: ws, Store: s, Agents: t.agent, View: t.view, Config: t.config()}
	if err := t.work(ctx); err != nil {
		return err
	}
	return t.judge(ctx, origin)
}

// config is the user's, less what is about their own project.
func (t *trial) config() *config.Config {
	c := t.runner.Config
	c.Tests.Suites, c.Checks.Commands = t.settings.Tests.Suites, nil
	c.Git, c.Notify, c.Worktree = config.Git{Commit: true}, config.Notify{}, config.Worktree{CopyLimitMB: c.Worktree.CopyLimitMB}
	return &c
}

// work plans, if the eval asks for that, and builds.
func (t *trial) work(ctx context.Context) (err error) {
	r, runner := &t.result, t.runner
	plan := task.PlanFile{Path: t.engine.Workspace.Abs(planFile)}
	t.build = build.Build{File: plan, Queue: task.Queue{Settings: task.Settings{Once: runner.Once, NoRed: runner.NoRed, Unlock: t.unlock, NobodyApproves: true}}}
	began := time.Now()
	err = t.takeSteps(ctx, plan)
	progress, _ := text.ReadFile(plan.Path) // The planner may have written none.
	r.ElapsedSecs, r.ClaimedDone, r.FinalProgress = time.Since(began).Round(time.Millisecond).Seconds(), err == nil, text.Clip(t.keys.Safe(progress), 32<<10)
	switch {
	case t.outage != nil:
		return t.outage
	case fault.KindOf(err) == fault.NotDone, fault.KindOf(err) == fault.Waiting:
		r.Stopped = text.Clean(err.Error())
		return ctx.Err()
	}
	return err
}

func (t *trial) takeSteps(ctx context.Context, plan task.PlanFile) (err error) {
	if t.runner.Bare {
		t.steps, err = t.drive(ctx, &bare{Title: t.Title, Task: cmp.Or(t.task, t.plan)}, t.runner.Prompt)
		return err
	}
	if t.settings.PlanFirst {
		if _, err := t.drive(ctx, &build.Planning{Idea: t.task, File: plan}, ""); err != nil {
			return err
		}
	}
	t.steps, err = t.drive(ctx, &t.build, t.runner.Prompt)
	return err
}

// drive runs a workflow to its end, and adds what it spent to the result.
func (t *trial) drive(ctx context.Context, wf engine.Workflow, preamble string) ([]store.Step, error) {
	hidden := slices.Concat(t.secrets, t.runner.Hidden, []string{t.vault})
	summary, err := t.engine.Start(ctx, wf, t.Title, "", engine.Options{Yes: true, Isolated: true, Hidden: hidden, Preamble: preamble})
	steps, reading := t.engine.Store.Steps(ctx, summary.ID)
	r := &t.result
	r.Iterations, r.Usage, r.PlanningUsage = r.Iterations+summary.Iterations, r.Usage.Plus(summary.Usage), r.PlanningUsage.Plus(summary.Planning)
	for _, step := range steps {
		r.UsageByIteration = append(r.UsageByIteration, step.Usage)
	}
	return steps, cmp.Or(reading, err)
}

// judge has the hidden tests score the agent's work, whatever the build made of it.
func (t *trial) judge(ctx context.Context, origin workspace.Tree) error {
	t.view.Show(event.Event{Kind: event.Busy, Text: "Running the hidden tests"})
	final, err := t.finalTree(ctx)
	if err != nil {
		return err
	}
	work, err := t.solution(ctx, origin, final)
	if err != nil {
		return err
	}
	hidden, err := t.score(ctx, work)
	if err != nil {
		return err
	}
	options := experiment.OptionsFor(*t.engine.Config)
	options.Commands = nil
	// The public tests only inform, so a tree in which they cannot run has none.
	public, _ := experiment.New(t.engine.Workspace, options).Measure(ctx, final)
	start, err := t.atStart()
	r := &t.result
	r.Tests.Public, r.Tests.Hidden, r.StartsGreen = tally(public.Report), tally(hidden), passes(start)
	if r.Outcome, r.Passed = Passed, passes(hidden); !r.Passed {
		r.Outcome, r.Reason = Failed, trouble(hidden)
	}
	return err
}

func (t *trial) agent(c config.Agent) (agent.Agent, error) {
	found, err := t.runner.Agents(c)
	t.outage = err
	return watched{found, t}, err
}

// watched is an agent whose outages its trial learns of, so that a lost login
// or a rate limit is never taken for a failed attempt.
type watched struct {
	agent.Agent
	trial *trial
}

func (w watched) Step(ctx context.Context, request agent.Request) (agent.Result, error) {
	result, err := w.Agent.Step(ctx, request)
	w.trial.outage = nil
	if failed, ok := errors.AsType[*agent.Error](err); ok && failed.Failure != agent.Failed {
		w.trial.outage = fault.New(fault.Environment, "the agent cannot work: %s", text.Clean(failed.Message)).Hint("%s", failed.Hint)
	}
	return result, err
}
