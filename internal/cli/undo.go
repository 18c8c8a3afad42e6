package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
)

func (a *app) undoCommand() *cobra.Command {
	var to engine.Undo
	var pass int
	command := &cobra.Command{
		Use:   "undo [RUN]",
		Short: "Put the tree back to before a run or one of its steps",
		Long: "Undo takes a run's work out of the tree, and its commits off the branch unless\n" +
			"others follow them. Your own edits stay, and the tree as it was is kept under\n" +
			"refs/pear/. Only a spiral that goes back to a pass can be resumed afterwards.",
		Example: "  pear undo\n  pear undo k3f9 --step 7\n  pear undo --pass 2",
		Args:    cobra.MaximumNArgs(1),
	}
	command.Flags().IntVar(&to.Step, "step", 0, "go back to before step `N`, as pear log numbers them")
	command.Flags().IntVar(&pass, "pass", 0, "go back to the end of a spiral's pass `N`")
	command.Flags().BoolVar(&to.Force, "force", false, "also undo files whose same lines were edited since")
	command.MarkFlagsMutuallyExclusive("step", "pass")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		if command.Flags().Changed("pass") {
			to.Savepoint = fmt.Sprintf("pass-%d", pass)
		}
		return a.withProject(ctx, a.dir, func(p project) error {
			run, err := p.findRun(ctx, args, "runs", func(store.Run) bool { return true })
			if err != nil {
				return err
			}
			return a.inTreeOf(ctx, p, run, func(p project) error {
				terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: true})
				undone, err := (&engine.Engine{Workspace: p.ws, Store: p.store, View: terminal}).Undo(ctx, run, to)
				if terminal.Close(); err != nil {
					return err
				}
				fmt.Fprintf(a.human(), "Undid run %s: %s put back, %s taken off the branch.\nThe tree as it was: git restore --source=%s .\n",
					run.ID, text.Count(len(undone.Files), "file"), text.Count(undone.Commits, "commit"), undone.Kept)
				if a.json {
					return a.printJSON(undone)
				}
				return nil
			})
		})
	}
	return command
}
