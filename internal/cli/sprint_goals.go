package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pear/internal/workflow/sprint"
)

func (a *app) sprintPlan() *cobra.Command {
	return a.onGoal(&sprint.Request{Goal: sprint.Plan}, &cobra.Command{
		Use:   "plan",
		Short: "Have an agent plan the sprint's stories",
		Long: "Get a plan for the sprint. An agent asks you about anything unclear in the\n" +
			"stories, writes a plan, and revises it with your feedback. Run the command again\n" +
			"to change the plan for the remaining stories.\n\n" +
			"You need an agent, and a sprint from `pear sprint create`.",
		Args: cobra.NoArgs,
	})
}

func (a *app) sprintApprove() *cobra.Command {
	return a.onGoal(&sprint.Request{Goal: sprint.Approve}, &cobra.Command{
		Use:   "approve",
		Short: "Read and approve a specification for each story",
		Long: "Decide what each story must achieve before it is built. An agent writes a\n" +
			"specification and assertions for each story. An assertion is a fact that Pear\n" +
			"can check, such as that a function exists.\n\n" +
			"You need a plan from `pear sprint plan`. Pear asks only about stories that are\n" +
			"not approved yet. When all are approved, run the command again to change a\n" +
			"specification or remove an assertion.",
		Args: cobra.NoArgs,
	})
}

func (a *app) sprintRun() *cobra.Command {
	return a.onBuildGoal(sprint.Run, &cobra.Command{
		Use:   "run [STORY]",
		Short: "Have an agent build one story, or all stories in the order of the plan",
		Long: "Get tested code for the sprint's stories. As in `pear build`, one agent writes\n" +
			"failing tests, and a second agent makes them pass. A story is completed only\n" +
			"when Pear accepts the work and the story's assertions pass.\n\n" +
			"Approve the stories first, with `pear sprint approve`.",
		Example: "  pear sprint run --yes\n  pear sprint run 3",
		Args:    cobra.MaximumNArgs(1),
	})
}

func (a *app) sprintWork() *cobra.Command {
	return a.onBuildGoal(sprint.Work, &cobra.Command{
		Use:   "work STORY",
		Short: "Build one story with an agent, and guide each step yourself",
		Args:  cobra.ExactArgs(1),
	})
}

func (a *app) onBuildGoal(goal sprint.Goal, command *cobra.Command) *cobra.Command {
	request := &sprint.Request{Goal: goal}
	addNoRed(command, &request.NoRed)
	addUnlock(command, &request.Unlock)
	return a.onGoal(request, command)
}

func (a *app) sprintClose() *cobra.Command {
	request := &sprint.Request{Goal: sprint.Close}
	command := &cobra.Command{
		Use:   "close",
		Short: "Check the sprint's work, record the results, and archive the sprint",
		Long: "Finish the sprint. Pear checks the assertions again, runs every test, and\n" +
			"recommends what to do. An agent reviews the work, unless `pear sprint run` has\n" +
			"already done that. Pear then offers to commit.\n\n" +
			"Unfinished stories go back to the backlog as pending.",
		Args: cobra.NoArgs,
	}
	addAllowFailing(command, &request.AllowFailing)
	command.Flags().BoolVar(&request.Abandon, "abandon", false, "archive the sprint without checking, recording or committing its work")
	a.onGoal(request, command).MarkFlagsMutuallyExclusive("abandon", "review")
	return command
}

// onGoal has a command start the active sprint's run, or take it up again.
func (a *app) onGoal(request *sprint.Request, command *cobra.Command) *cobra.Command {
	flags := addRunFlags(command)
	if request.Goal == sprint.Run || request.Goal == sprint.Close {
		flags.addReview(command)
	}
	return a.onProject(command, func(ctx context.Context, p project, args []string) (err error) {
		if len(args) > 0 {
			if request.Story, err = sprint.ParseID(args[0]); err != nil {
				return err
			}
		}
		active, err := p.records().Active(ctx)
		if err != nil {
			return err
		}
		if err := request.Check(active); err != nil {
			return err
		}
		wf := sprint.New(active.ID, *request)
		if active.Run == "" {
			wf.Aim()
			return a.start(ctx, p, flags, wf, active.Title, fmt.Sprint(active.ID))
		}
		run, err := p.store.Run(ctx, active.Run)
		if err != nil {
			return err
		}
		return a.repeat(ctx, p, flags, wf, run, wf.Aim)
	})
}
