package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/report"
	"pear/internal/store"
)

func (a *app) reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Show what a run did, and what needs your attention",
		Long: "Read a one-screen summary of a run, in Markdown. The report lists what you must\n" +
			"decide, do and look at, what the agents assumed, and the tests that prove each\n" +
			"task.\n\n" +
			"RUN is an id from `pear status`. The default is the latest run.",
		Example: "  pear report\n  pear report --full\n  pear report k3f9 --json",
		Args:    cobra.MaximumNArgs(1),
	}
	full := command.Flags().Bool("full", false, "print the whole report, even if it is longer than one screen")
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		run, err := p.findRun(ctx, args, "run", func(store.Run) bool { return true })
		if err != nil {
			return err
		}
		r, err := engine.Report(ctx, p.store, run)
		if err != nil {
			return err
		} else if a.json {
			return a.printJSON(r)
		}
		limits := report.Screen
		if *full {
			limits = report.Page
		}
		fmt.Fprint(a.stdout, a.secrets().Safe(r.Markdown(limits)))
		return nil
	})
}
