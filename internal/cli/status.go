package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
)

// listed is how many runs pear status shows a person, unless asked for all.
const listed = 20

func (a *app) statusCommand() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "status",
		Short: "List runs, newest first, with any question that waits for you",
		Long: "See each run's id and state, and any question that waits for your answer. A run\n" +
			"is one use of a command such as `pear do`, `pear build` or `pear review`.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withProject(command.Context(), a.dir, func(p project) error { return a.status(command.Context(), p, all) })
		},
	}
	command.Flags().BoolVar(&all, "all", false, fmt.Sprintf("list every run, not only the latest %d", listed))
	return command
}

func (a *app) status(ctx context.Context, p project, all bool) error {
	listings, err := p.listRuns(ctx)
	if err != nil {
		return err
	} else if a.json {
		return a.printJSON(map[string]any{"runs": listings})
	}
	printRuns(a.stdout, listings, all)
	return nil
}

// runListing is a run with the gate that it waits at.
type runListing struct {
	store.Run
	Gate *report.OpenGate `json:"gate,omitempty"`
}

func (p project) listRuns(ctx context.Context) ([]runListing, error) {
	runs, err := p.store.Runs(ctx)
	if err != nil {
		return nil, err
	}
	gates, err := p.store.AllWaiting(ctx)
	listings := make([]runListing, len(runs))
	for i, run := range runs {
		listings[i].Run = run
		if gate, waits := gates[run.ID]; waits && run.Resumable() {
			listings[i].Gate = &report.OpenGate{Question: gate.Question, Choices: gate.Names()}
		}
	}
	return listings, err
}

func printRuns(w io.Writer, runs []runListing, all bool) {
	if len(runs) == 0 {
		fmt.Fprintln(w, "No runs yet. `pear do TEXT`, `pear new` or `pear build PLAN` starts one.")
		return
	}
	listings := runs
	if !all {
		listings = runs[:min(len(runs), listed)]
	}
	var rows [][]string
	var notes strings.Builder
	for _, l := range listings {
		rows = append(rows, []string{l.ID, l.Workflow, string(l.Status), l.Updated.Format("2006-01-02 15:04"), l.Title})
		if l.Gate != nil {
			fmt.Fprintf(&notes, "\n%s waits: %s\n  `pear answer %[1]s CHOICE` takes one of: %[3]s\n", l.ID, l.Gate.Question, strings.Join(l.Gate.Choices, ", "))
		} else if l.Status == store.Interrupted {
			fmt.Fprintf(&notes, "\n%s was interrupted: `pear resume %[1]s` goes on.\n", l.ID)
		}
	}
	term.Table(w, []string{"RUN", "WORKFLOW", "STATUS", "UPDATED", "TITLE"}, rows)
	if len(runs) > len(listings) {
		fmt.Fprintf(w, "… and %d older, which --all lists\n", len(runs)-len(listings))
	}
	fmt.Fprint(w, text.Clean(notes.String()))
}
