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
		Use:     "report [RUN]",
		Short:   "Say what a run did, and what a reviewer must see",
		Long:    "Report prints one screen of Markdown: what to decide, what to do, what to look at,\nwhat was assumed, and the tests that prove each task. Without RUN it takes the latest run.",
		Example: "  pear report\n  pear report --full\n  pear report k3f9 --json",
		Args:    cobra.MaximumNArgs(1),
	}
	full := command.Flags().Bool("full", false, "leave nothing out, however long")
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
