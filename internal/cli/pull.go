package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/forge"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
)

func (a *app) prCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pr [RUN]",
		Short: "Push a run's work, and open a pull request",
		Long: "Pr pushes a topic branch as it is. From a long-lived branch, such as main or develop,\n" +
			"it pushes pear/RUN, which holds only the run's commits. Then gh opens a pull request\n" +
			"with the report, as a draft if anything needs a person. Running it again updates\n" +
			"the run's part of the description, and leaves the rest alone.",
		Example: "  pear pr\n  pear pr k3f9",
		Args:    cobra.MaximumNArgs(1),
	}
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		run, err := p.findRun(ctx, args, "run", func(r store.Run) bool { return !r.Undone && r.MayChange() })
		if err != nil {
			return err
		}
		open := func(p project) error {
			opened, err := a.openPull(ctx, p, run)
			if err != nil || !a.json {
				return err
			}
			return a.printJSON(opened)
		}
		if _, gone := os.Stat(run.Root); gone != nil { // The commits outlive their worktree.
			return open(p)
		}
		return a.inTreeOf(ctx, p, run, open)
	})
}

// deliver prints the report of a run that has ended, and opens its pull request if it was asked to.
func (a *app) deliver(ctx context.Context, p project, run store.Run) (*forge.Opened, error) {
	r, err := engine.Report(ctx, p.store, run)
	if err != nil || len(r.Tasks) == 0 {
		return nil, err
	}
	if r.WantsPull && run.Status == store.Done {
		r.Next = ""
	}
	fmt.Fprintf(a.human(), "\n%s\n", text.Clean(r.Markdown(report.Screen)))
	if !r.WantsPull || r.Commit == r.Start {
		return nil, nil
	}
	return a.openPull(ctx, p, run)
}

func (a *app) openPull(ctx context.Context, p project, run store.Run) (*forge.Opened, error) {
	terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: true})
	e := &engine.Engine{Workspace: p.ws, Store: p.store, View: terminal}
	if terminal.CanAsk() {
		e.Asker = terminal
	}
	opened, err := e.OpenPull(ctx, run)
	terminal.Close()
	if err != nil {
		return nil, err
	}
	a.say(a.human(), "%s", opened)
	return &opened, nil
}
