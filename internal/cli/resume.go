package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/store"
)

func (a *app) resumeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Continue a run that stopped",
		Long: "Continue a run from its last saved point. The run keeps the flags that it\n" +
			"started with, unless you give new values.\n\n" +
			"RUN is an id from `pear status`. The default is the latest unfinished run.",
		Example: "  pear resume\n  pear resume k3f9 --model opus",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addRunFlags(command)
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		run, err := p.findRun(ctx, args, "unfinished run", func(r store.Run) bool { return r.Resumable() && r.MayChange() })
		if err != nil {
			return err
		}
		return a.resume(ctx, p, flags, run)
	})
}

func (a *app) resume(ctx context.Context, p project, flags *runFlags, run store.Run) error {
	wf, err := blankWorkflow(run.Workflow)
	if err != nil {
		return err
	}
	if run.Undone {
		return fault.New(fault.Input, "run %s was undone", run.ID).Hint("Start a new one.")
	}
	if run.Status == store.Done {
		fmt.Fprintf(a.human(), "Run %s is done already.\n", run.ID)
		return a.printRun(ctx, p, run)
	}
	return a.goOn(ctx, p, flags, wf, run, flags.apply)
}
