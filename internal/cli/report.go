package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
)

func (a *app) reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "report [RUN]",
		Short:   "Say what a run did, and what needs a person",
		Long:    "Report prints one screen of Markdown: first what needs you, then each task with\nthe tests that prove it. Without RUN it takes the latest run.",
		Example: "  pear report\n  pear report k3f9 --json",
		Args:    cobra.MaximumNArgs(1),
	}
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
		fmt.Fprint(a.stdout, text.Clean(r.Markdown(report.Screen)))
		return nil
	})
}
