package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/plan"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/term"
	"pear/internal/workflow/build"
	"pear/internal/workspace"
)

// The project of --try needs no toolchain but the shell.
const (
	trialTask = "Correct the total\n\nThe file named total must hold the sum of 19 and 23, and nothing else. `sh total_test.sh` tests it."
	trialTest = `if [ "$(cat total)" = 42 ]; then failure=; else failure='<failure message="the total is wrong"/>'; fi
echo "<testsuite><testcase name='total' file='total_test.sh'>$failure</testcase></testsuite>" > "${JUNIT_XML:-/dev/stdout}"
[ -z "$failure" ]
`
	trialTime   = 5 * time.Minute
	trialBudget = 1 // dollar
)

// try gives the task to the implementer's agent, and to the fallback if there is one.
func (a *app) try(ctx context.Context, e *examination) {
	settings := e.settings
	e.tried(a.runTrial(ctx, e.root, "try", trialSettings(settings, settings.AgentFor(step.Implementer), settings.Model(step.Implementer, 0), settings.Tuning(step.Implementer))))
	if fallback, model, ok := settings.Fallback(); ok && ctx.Err() == nil {
		e.tried(a.runTrial(ctx, e.root, "try fallback", trialSettings(settings, fallback, model, settings.Roles[config.FallbackRole])))
	}
}

func (e *examination) tried(name string, summary report.Summary, err error) {
	spent := fmt.Sprintf("in %s: %s", time.Since(summary.Created).Round(time.Second), report.DescribeUsage(summary.Usage))
	if err != nil && summary.Usage.Tokens() > 0 {
		err = fault.New(fault.KindOf(err), "%w\nIt failed %s", err, spent).Hint("%s", fault.HintOf(err))
	}
	e.note(name, "a small task was done and verified "+spent, err)
	e.Usage = new(summary.Usage.Plus(*cmp.Or(e.Usage, &agent.Usage{})))
}

// trialSettings keeps of the user's settings only what reaches one agent.
func trialSettings(users config.Config, chosen config.Agent, model string, tuning config.Role) config.Config {
	c := config.Default()
	c.Agent, c.Roles = chosen, map[string]config.Role{"default": {Effort: tuning.Effort, MaxTokens: tuning.MaxTokens, Temperature: tuning.Temperature}}
	c.Agent.Fallback, c.Agent.Timeout.Duration = "", min(cmp.Or(chosen.Timeout.Duration, trialTime), trialTime)
	c.UseModel(model)
	c.Limits.MaxAttempts, c.Limits.BudgetUSD, c.Limits.MaxTime.Duration = 1, trialBudget, time.Minute
	c.Limits.ContextTokens, c.Git.Commit = users.Limits.ContextTokens, false
	c.Tests.Suites = []config.Suite{{Runner: "junit", Command: "sh total_test.sh"}}
	c.Checks.Review = false
	return c
}

func (a *app) runTrial(ctx context.Context, root, name string, settings config.Config) (_ string, summary report.Summary, err error) {
	dir, err := os.MkdirTemp("", "pear-try-")
	if err != nil {
		return name, summary, err
	}
	defer os.RemoveAll(dir)
	ws, err := trialProject(ctx, dir)
	if err != nil {
		return name, summary, err
	}
	wf := &build.Build{Job: new(plan.Job(trialTask, true))}
	wf.Queue.NoRed = true
	err = a.withWorkspace(ctx, ws, func(p project) (err error) {
		terminal := term.Open(term.Options{In: a.stdin, Out: a.stderr, Plain: true})
		defer terminal.Close()
		e := &engine.Engine{
			Workspace: ws, Store: p.store, View: terminal, Config: &settings,
			Agents: func(c config.Agent) (agent.Agent, error) { return backend.New(c, root) },
		}
		summary, err = e.Start(ctx, wf, "Try the agent", "", engine.Options{Yes: true})
		return err
	})
	if tasks := wf.Tasks(); err != nil && len(tasks) > 0 && tasks[0].Reason != "" {
		err = errors.New(tasks[0].Reason)
	}
	if err != nil && fault.KindOf(err) != fault.Input { // The run's own hint is to resume it, and it is gone.
		hint := "Fix the problem in the message above, and try again."
		if failure, ok := errors.AsType[*agent.Error](err); ok {
			hint = cmp.Or(failure.Hint, hint)
		} else if summary.Iterations == 0 {
			hint = cmp.Or(fault.HintOf(err), hint)
		}
		err = fault.New(fault.Environment, "%v", err).Hint("%s", hint)
	}
	return name, summary, err
}

func trialProject(ctx context.Context, dir string) (*workspace.Workspace, error) {
	for name, contents := range map[string]string{"total": "0\n", "total_test.sh": trialTest} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o600); err != nil {
			return nil, err
		}
	}
	return workspace.Init(ctx, dir)
}
