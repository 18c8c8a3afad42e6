package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
	"pear/internal/workflow/spiral"
	"pear/internal/workflow/sprint"
)

func (a *app) undoCommand() *cobra.Command {
	var to engine.Undo
	var pass int
	command := &cobra.Command{
		Use:   "undo [RUN]",
		Short: "Put the tree back to before a run or one of its steps",
		Long: "Undo takes a run's work out of the tree, and its commits off the branch unless\n" +
			"others follow them. Your own edits stay, except those made at a gate within the\n" +
			"run's new lines. The tree as it was is kept under refs/pear/. Only a spiral that\n" +
			"goes back to a pass can be resumed afterwards.",
		Example: "  pear undo\n  pear undo k3f9 --step 7\n  pear undo --pass 2",
		Args:    cobra.MaximumNArgs(1),
	}
	command.Flags().IntVar(&to.Step, "step", 0, "go back to before step `N`, as pear log numbers them")
	command.Flags().IntVar(&pass, "pass", 0, "go back to the end of a spiral's pass `N`")
	command.Flags().BoolVar(&to.Force, "force", false, "also undo files whose same lines were edited since")
	command.MarkFlagsMutuallyExclusive("step", "pass")
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		if command.Flags().Changed("pass") {
			to.Savepoint = spiral.Savepoint(pass)
		}
		run, err := p.findRun(ctx, args, "runs", func(store.Run) bool { return true })
		if err != nil {
			return err
		}
		return a.inTreeOf(ctx, p, run, func(p project) error { return a.undo(ctx, p, run, to) })
	})
}

func (a *app) undo(ctx context.Context, p project, run store.Run, to engine.Undo) (err error) {
	terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: true})
	e := &engine.Engine{Workspace: p.ws, Store: p.store, View: terminal}
	var undone engine.Undone
	if run.Workflow == store.SprintWorkflow {
		undone, err = sprint.Undo(ctx, e, run, to)
	} else {
		undone, err = e.Undo(ctx, run, to)
	}
	if terminal.Close(); err != nil {
		return err
	} else if run.Undone && len(undone.Files)+undone.Commits == 0 {
		return a.tell(undone, "Run %s is undone already.", run.ID)
	} else if undone.Branch != "" {
		return a.tell(undone, "Undid run %s: %s taken off %s. Your tree is on another branch, and stays as it is.\nThe branch as it was: git log %s",
			run.ID, text.Count(undone.Commits, "commit"), undone.Branch, undone.Kept)
	}
	return a.tell(undone, "Undid run %s: %s put back, %s taken off the branch.\nThe tree as it was: git restore --source=%s .",
		run.ID, text.Count(len(undone.Files), "file"), text.Count(undone.Commits, "commit"), undone.Kept)
}
