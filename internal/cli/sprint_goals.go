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
		Short: "Settle the sprint's ambiguities, and plan its stories",
		Long:  "Plan asks about whatever the stories leave open, and then drafts a plan that your\nfeedback refines. Run it again to change the plan of the stories that remain.",
		Args:  cobra.NoArgs,
	})
}

func (a *app) sprintApprove() *cobra.Command {
	return a.onGoal(&sprint.Request{Goal: sprint.Approve}, &cobra.Command{
		Use:   "approve",
		Short: "Give each story a specification and assertions, and approve them",
		Long:  "Approve has each planned story specified, and shows it to you. It asks only about\nthe stories that are not approved. Once all are, run it again to change a\nspecification or drop an assertion.",
		Args:  cobra.NoArgs,
	})
}

func (a *app) sprintRun() *cobra.Command {
	return a.onBuildGoal(sprint.Run, &cobra.Command{
		Use:     "run [STORY]",
		Short:   "Build one story, or all of them in plan order",
		Long:    "Run takes each story from red to green, as `pear build` does a task. A story is\ncompleted only when the referee accepts it, assertions included.",
		Example: "  pear sprint run --yes\n  pear sprint run 3",
		Args:    cobra.MaximumNArgs(1),
	})
}

func (a *app) sprintWork() *cobra.Command {
	return a.onBuildGoal(sprint.Work, &cobra.Command{
		Use:   "work STORY",
		Short: "Build one story, guiding each step yourself",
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
		Short: "Judge the whole sprint, write its evidence, and archive it",
		Long:  "Close evaluates the assertions again, runs every test, and recommends what to do.\nIt has the work reviewed, unless `pear sprint run` did, and offers a commit.\nUnfinished stories go back to pending.",
		Args:  cobra.NoArgs,
	}
	addAllowFailing(command, &request.AllowFailing)
	command.Flags().BoolVar(&request.Abandon, "abandon", false, "archive the sprint at once, without a verdict, evidence or a commit")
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
