package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/workflow/build"
)

// buildRequest is what the command line asks of pear build.
type buildRequest struct {
	build.Build
	*runFlags
	holdout          string
	dryRun, worktree bool
}

func (a *app) buildCommand() *cobra.Command {
	var b buildRequest
	command := &cobra.Command{
		Use:   "build PLAN",
		Short: "Work through a task list unattended",
		Long: "Build takes each open task from red to green in fresh contexts: a test author\n" +
			"adds failing tests, an implementer makes them pass, and the referee judges. Only\n" +
			"then does Pear commit the task and tick it. Run it again to go on where it stopped.",
		Example: "  pear build PLAN.md\n  pear build PLAN.md --yes --jobs 4 --budget 20\n  pear build prd.json --dry-run",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			b.File.Path = a.path(args[0])
			return a.build(command.Context(), &b)
		},
	}
	b.runFlags = addRunFlags(command)
	flags := command.Flags()
	flags.BoolVar(&b.Loop.Once, "once", false, "make one attempt at one task")
	flags.BoolVar(&b.dryRun, "dry-run", false, "list the tasks in order, and change nothing")
	flags.BoolVar(&b.Loop.NoRed, "no-red", false, "leave out the test author's step")
	flags.BoolVar(&b.Loop.Blind, "blind", false, "show the test author signatures, but no code")
	flags.StringVar(&b.holdout, "holdout", "", "also demand the tests in `DIR`, which no agent sees")
	flags.StringArrayVar(&b.Loop.Unlock, "unlock", nil, "let the test author change the tests that match `GLOB` (repeatable)")
	flags.BoolVar(&b.AllowFailing, "allow-failing", false, "let tests that fail already go on failing")
	flags.BoolVar(&b.Review, "review", false, "have a reviewer read the whole diff, and build what it finds")
	flags.IntVar(&b.Loop.Jobs, "jobs", 1, "work on up to `N` independent tasks at once, in worktrees")
	flags.BoolVar(&b.worktree, "worktree", false, "work on a branch in a worktree, and leave this checkout alone")
	flags.StringVar(&b.File.Tag, "tag", "", "the `TAG` of a Task Master file (default master)")
	return command
}

func (a *app) build(ctx context.Context, b *buildRequest) (err error) {
	if b.Loop.Jobs < 1 {
		return fault.New(fault.Input, "--jobs must be 1 or more").Hint("Leave it out to work on one task at a time.")
	}
	if b.holdout, err = a.checkTestFlags(b.Loop.Unlock, b.holdout); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(b.File.Path); err == nil {
		b.File.Path = target
	}
	if b.dryRun {
		return a.listTasks(&b.Build)
	}
	if err := a.offerGit(ctx); err != nil {
		return err
	}
	dir := a.dir
	if b.worktree {
		if dir, err = a.prepareWorktree(ctx, &b.File); err != nil {
			return err
		}
	}
	return a.withProject(ctx, dir, func(p project) error { return a.buildIn(ctx, p, b) })
}

// buildIn goes on with the plan's unfinished run, or starts one.
func (a *app) buildIn(ctx context.Context, p project, b *buildRequest) error {
	options := b.options()
	options.Holdout = b.holdout
	subject := b.File.Path + "#" + b.File.Tag
	last, found, err := p.store.Latest(ctx, func(r store.Run) bool { return r.Workflow == b.Name() && r.Subject == subject && r.Root == p.ws.Root })
	if err != nil {
		return err
	}
	// The plan is read only after that: a killed agent may have ticked or deleted it.
	if found && last.Resumable() {
		resumed := &build.Build{}
		return a.drive(ctx, p, b.runFlags, resumed, func(ctx context.Context, e *engine.Engine) (engine.Summary, error) {
			return e.Resume(ctx, last, resumed, func(o *engine.Options) {
				options.Holdout = cmp.Or(options.Holdout, o.Holdout) // Forgetting the flag must not drop the check.
				*o, resumed.Loop.Settings, resumed.AllowFailing, resumed.Review = options, b.Loop.Settings, b.AllowFailing, b.Review
			})
		})
	}
	tasks, err := b.Tasks()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(tasks, func(t build.TaskReport) bool { return !t.Done }) {
		return a.drive(ctx, p, b.runFlags, &b.Build, func(ctx context.Context, e *engine.Engine) (engine.Summary, error) {
			return e.Start(ctx, &b.Build, b.File.Title(), subject, options)
		})
	}
	fmt.Fprintln(a.human(), "Every task of the plan is done.")
	if !a.json {
		return nil
	}
	if found && last.Status == store.Done {
		if err := engine.Load(ctx, p.store, last.ID, &b.Build); err != nil {
			return err
		}
	}
	return a.printJSON(runDocument(engine.Summary{Run: store.Run{ID: last.ID, Workflow: b.Name(), Status: store.Done}}, &b.Build))
}

func (a *app) listTasks(b *build.Build) error {
	tasks, err := b.Tasks()
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]any{"tasks": tasks})
	}
	var rows [][]string
	for _, task := range tasks {
		rows = append(rows, []string{task.ID, task.Status, task.Title, strings.Join(task.DependsOn, ", ")})
	}
	term.Table(a.stdout, []string{"TASK", "STATUS", "TITLE", "AFTER"}, rows)
	return nil
}
