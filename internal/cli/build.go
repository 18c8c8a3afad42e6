package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/plan"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/task"
	"pear/internal/term"
	"pear/internal/text"
	"pear/internal/workflow/build"
)

// buildRequest is what the command line asks of pear build.
type buildRequest struct {
	build.Build
	*runFlags
	dryRun, worktree bool
	continues        bool   // the job follows up the latest run on this branch
	after            string // or this run
}

func (a *app) buildCommand() *cobra.Command {
	var b buildRequest
	command := &cobra.Command{
		Use:   "build PLAN",
		Short: "Have an agent work through a task list, with one commit for each task",
		Long: "Get tested, committed code for each open task in the file PLAN. For each task,\n" +
			"one agent writes failing tests, and a second agent makes them pass. Pear runs\n" +
			"the tests itself, and only then commits the task and ticks it in PLAN. At the\n" +
			"end, a third agent reviews the work for bugs.\n\n" +
			"You need an agent and a task list. `pear plan` can write the list. If the run\n" +
			"stops, run the same command again to continue.",
		Example: "  pear build PLAN.md\n  pear build PLAN.md --yes --jobs 4 --budget 20\n  pear build prd.json --dry-run",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			b.File.Path = a.path(args[0])
			b.File.Tag = cmp.Or(b.File.Tag, plan.CurrentTag(b.File.Path))
			return a.build(command.Context(), &b)
		},
	}
	b.addFlags(command)
	addTag(command, &b.File.Tag)
	return command
}

// addFlags adds the flags that build and do share.
func (b *buildRequest) addFlags(command *cobra.Command) {
	b.runFlags = addRunFlags(command)
	flags := command.Flags()
	flags.BoolVar(&b.Queue.Once, "once", false, "stop after one attempt at one task")
	flags.BoolVar(&b.dryRun, "dry-run", false, "only list the tasks, in the order that they would run")
	addNoRed(command, &b.Queue.NoRed)
	flags.BoolVar(&b.Queue.Blind, "blind", false, "hide function bodies from the agent that writes the tests")
	flags.StringVar(&b.holdout, "holdout", "", "also require the tests in `DIR` to pass; no agent sees them")
	addUnlock(command, &b.Queue.Unlock)
	addAllowFailing(command, &b.AllowFailing)
	b.addReview(command)
	flags.IntVar(&b.Queue.Jobs, "jobs", 1, "work on up to `N` independent tasks in parallel, each in its own copy of the project")
	flags.BoolVar(&b.worktree, "worktree", false, "put the work on a separate branch and git worktree, not in this folder")
	flags.BoolVar(&b.pullRequest, "pr", false, "push the work and open a pull request when the run ends")
	b.addFollow()
}

func (a *app) build(ctx context.Context, b *buildRequest) (err error) {
	if b.Queue.Jobs < 1 {
		return fault.New(fault.Input, "--jobs must be 1 or more").Hint("Leave it out to work on one task at a time.")
	}
	if b.follow && !b.pullRequest {
		return fault.New(fault.Input, "--follow needs --pr").Hint("Add --pr, or follow an earlier run's pull request with `pear pr --follow`.")
	}
	if b.holdout, err = a.holdoutFolder(b.holdout); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(b.File.Path); err == nil && b.Job == nil {
		b.File.Path = target
	}
	if b.dryRun {
		return a.listTasks(&b.Build)
	}
	return a.withProjectOrInit(ctx, func(p project) error {
		if b.follow {
			if err := forge.CanFollow(ctx, p.ws); err != nil {
				return err
			}
		}
		if b.after != "" && !b.worktree {
			return a.buildBeside(ctx, p, b)
		}
		if !b.worktree {
			return a.buildIn(ctx, p, b)
		}
		if err := a.followUp(ctx, p, b); err != nil { // The new worktree's branch has no runs.
			return err
		}
		dir, branch, err := b.MoveToWorktree(ctx, p.ws)
		if err != nil {
			return err
		}
		a.say(a.human(), "Working on the branch %s, in %s.\nWhen it is done: git merge %[1]s", branch, dir)
		return a.withProject(ctx, dir, func(p project) error { return a.buildIn(ctx, p, b) })
	})
}

// buildBeside does a follow-up in the work tree of the run that it follows up, if that is still there.
func (a *app) buildBeside(ctx context.Context, p project, b *buildRequest) error {
	run, err := p.store.Run(ctx, b.after)
	if err != nil {
		return err
	}
	if _, gone := os.Stat(run.Root); gone != nil {
		return a.buildIn(ctx, p, b)
	}
	return a.inTreeOf(ctx, p, run, func(p project) error { return a.buildIn(ctx, p, b) })
}

// buildIn goes on with the plan's unfinished run, or starts one.
func (a *app) buildIn(ctx context.Context, p project, b *buildRequest) error {
	subject := b.File.Path + "#" + b.File.Tag
	if b.Job != nil {
		subject = fmt.Sprintf("%x", sha256.Sum256([]byte(b.Job.Title+b.Job.Text+b.after)))
	}
	last, found, err := p.lastRun(ctx, &b.Build, subject)
	if err != nil {
		return err
	}
	// The plan is read only after that: the run has its own, and the user may be on another branch.
	if found && last.Resumable() {
		resumed := &build.Build{}
		return a.repeat(ctx, p, b.runFlags, resumed, last, func() {
			resumed.Queue.Settings, resumed.AllowFailing = b.Queue.Settings, b.AllowFailing
		})
	}
	if follower, stopped := p.stoppedFollower(ctx, last); stopped && b.follow {
		return a.resume(ctx, p, b.runFlags, follower)
	}
	if b.Job != nil {
		if err := a.followUp(ctx, p, b); err != nil {
			return err
		}
		return a.start(ctx, p, b.runFlags, &b.Build, b.Job.Title, subject)
	}
	if _, err := b.File.Read(); err != nil {
		return err
	}
	if slices.ContainsFunc(b.Tasks(), func(t task.Report) bool { return !t.Done }) {
		if b.issue, err = p.issueOfPlan(ctx, b.File.Path); err != nil {
			return err
		}
		return a.start(ctx, p, b.runFlags, &b.Build, b.File.Title(), subject)
	}
	a.say(a.human(), "%s", strings.TrimSpace("Every task of the plan is done. "+b.File.Doubts()))
	if found && b.follow {
		return a.openAndFollow(ctx, p, b.runFlags, last)
	}
	if found && b.pullRequest {
		if _, err := a.openPull(ctx, p, last, false); err != nil {
			return err
		}
	}
	if !a.json {
		return nil
	}
	if found && last.Status == store.Done {
		if err := engine.Load(ctx, p.store, last.ID, &b.Build); err != nil {
			return err
		}
	}
	return a.printJSON(runDocument(report.Summary{Run: store.Run{ID: last.ID, Workflow: b.Name(), Status: store.Done}}, &b.Build))
}

// issueOfPlan returns the address of the issue from which `pear plan` wrote a plan, if it did.
func (p project) issueOfPlan(ctx context.Context, path string) (string, error) {
	planning, found, err := p.lastRun(ctx, &build.Planning{}, path)
	if !found || err != nil {
		return "", err
	}
	r, err := engine.Report(ctx, p.store, planning)
	return r.Issue, err
}

func (a *app) listTasks(b *build.Build) error {
	if b.Job == nil {
		if _, err := b.File.Read(); err != nil {
			return err
		} else if doubts := b.File.Doubts(); doubts != "" {
			a.say(a.stderr, "%s", doubts)
		}
	}
	tasks := b.Tasks()
	if a.json {
		return a.printJSON(map[string]any{"tasks": tasks})
	}
	var rows [][]string
	for _, task := range tasks {
		rows = append(rows, []string{task.ID, task.Status, text.Line(task.Title, 200), strings.Join(task.DependsOn, ", ")})
	}
	term.Table(a.stdout, []string{"TASK", "STATUS", "TITLE", "AFTER"}, rows)
	return nil
}
