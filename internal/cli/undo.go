package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
	"pear/internal/workflow/build"
	"pear/internal/workflow/spiral"
	"pear/internal/workflow/sprint"
)

func (a *app) undoCommand() *cobra.Command {
	var to engine.Undo
	var pass int
	command := &cobra.Command{
		Use:   "undo [RUN]",
		Short: "Undo a run, or go back to before one of its steps",
		Long: "Remove a run's changes from your files, and its commits from the branch. If\n" +
			"other commits follow the run's commits, only the files change. If the run's\n" +
			"commits were pushed, Pear reverts them.\n\n" +
			"Your own edits stay. If they conflict with the undo, Pear stops and names the\n" +
			"files. A backup of your files is kept in git, under refs/pear/. Pear warns you\n" +
			"before it removes a database migration, and in a terminal it asks first.\n\n" +
			"You cannot resume a run after an undo, except a spiral that you undo with\n" +
			"--pass.",
		Example: "  pear undo\n  pear undo k3f9 --step 7\n  pear undo --pass 2",
		Args:    cobra.MaximumNArgs(1),
	}
	command.Flags().IntVar(&to.Step, "step", 0, "go back to before step `N`; pear log shows the step numbers")
	command.Flags().IntVar(&pass, "pass", 0, "go back to the end of a spiral's pass `N`")
	command.Flags().BoolVar(&to.Force, "force", false, "undo even where later edits conflict, and keep a backup of those edits")
	command.MarkFlagsMutuallyExclusive("step", "pass")
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		if command.Flags().Changed("pass") {
			to.Savepoint = spiral.Savepoint(pass)
		}
		run, err := p.findRun(ctx, args, "runs", store.Run.MayChange)
		if err != nil {
			return err
		}
		return a.inTreeOf(ctx, p, run, func(p project) error { return a.undo(ctx, p, run, to) })
	})
}

func (a *app) undo(ctx context.Context, p project, run store.Run, to engine.Undo) error {
	if err := addWorkflow(ctx, p, run, &to); err != nil {
		return err
	}
	terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: true})
	e := &engine.Engine{Workspace: p.ws, Store: p.store, View: terminal}
	to.Confirm = func(ctx context.Context, warning string) error { return confirmUndo(ctx, terminal, warning, to.Force) }
	undone, err := e.Undo(ctx, run, to)
	terminal.Close()
	if err != nil {
		return err
	}
	return a.tell(undone, "%s", describeUndone(run, undone))
}

// confirmUndo shows a warning. A person at the terminal then gets the chance to act on it.
func confirmUndo(ctx context.Context, terminal *term.Terminal, warning string, force bool) error {
	terminal.Show(event.Event{Kind: event.Warning, Text: warning})
	if force || !terminal.CanAsk() {
		return nil
	}
	answer, err := terminal.Ask(ctx, event.Gate{Question: "Undo now?", Choices: []event.Choice{{Name: "undo"}, {Name: "quit", Help: "change nothing"}}})
	if err == nil && answer.Choice != "undo" {
		return fault.New(fault.NotDone, "nothing was undone").Hint("Roll your database back, and run `pear undo` again.")
	}
	return err
}

// addWorkflow tells an undo where the run's workflow records what is done.
func addWorkflow(ctx context.Context, p project, run store.Run, to *engine.Undo) (err error) {
	var b build.Build
	switch run.Workflow {
	case store.SprintWorkflow:
		to.Stories, err = sprint.UndoneStories(ctx, p.store, run, to.Step)
	case b.Name():
		err = engine.Load(ctx, p.store, run.ID, &b)
		to.Plan, to.Tag = b.File.Path, b.File.Tag
	}
	return err
}

func describeUndone(run store.Run, undone engine.Undone) string {
	if run.Undone && len(undone.Files)+undone.Commits+undone.Reverted == 0 {
		return fmt.Sprintf("Run %s is undone already.", run.ID)
	}
	var did []string
	if undone.Branch == "" || len(undone.Files) > 0 {
		did = append(did, text.Count(len(undone.Files), "file")+" put back")
	}
	branch := cmp.Or(undone.Branch, "the branch")
	if undone.Reverted > 0 {
		did = append(did, text.Count(undone.Reverted, "pushed commit")+" reverted on "+branch)
	}
	if undone.Commits > 0 || undone.Reverted == 0 {
		did = append(did, text.Count(undone.Commits, "commit")+" taken off "+branch)
	}
	summary := fmt.Sprintf("Undid run %s: %s.", run.ID, strings.Join(did, ", "))
	wayBack := fmt.Sprintf("The tree as it was: git restore --source=%s .", undone.Kept)
	if undone.Branch != "" {
		summary += " Your tree is on another branch, whose commits stay as they are."
		wayBack = "The branch as it was: git log " + undone.Kept
	}
	if len(undone.Migrations) > 0 && undone.Branch == "" {
		wayBack = fmt.Sprintf("To get a migration back for a rollback: git restore --source=%s -- %s\n%s", undone.Kept, undone.Migrations[0], wayBack)
	}
	return strings.Join(slices.Concat([]string{summary}, undone.Notes, []string{wayBack}), "\n")
}
