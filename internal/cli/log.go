package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
)

func (a *app) logCommand() *cobra.Command {
	var full, explain bool
	command := &cobra.Command{
		Use:   "log [RUN]",
		Short: "Show each step of a run, with its verdict and cost",
		Long: "See what happened in each step of a run, and the tokens and money that it used.\n" +
			"RUN is an id from `pear status`. The default is the latest run.",
		Example: "  pear log\n  pear log k3f9 --full",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			return a.withProject(ctx, a.dir, func(p project) error {
				run, err := p.findRun(ctx, args, "runs", func(store.Run) bool { return true })
				if err != nil {
					return err
				}
				switch {
				case explain:
					return a.explain(ctx, p, run)
				case full && !a.json:
					return a.replay(p, run)
				}
				return a.log(ctx, p, run)
			})
		},
	}
	command.Flags().BoolVar(&full, "full", false, "print the run's whole output again")
	command.Flags().BoolVar(&explain, "explain", false, "list the test runs and checks behind each verdict; with --json, include their full data")
	return command
}

func (a *app) replay(p project, run store.Run) error {
	events, _, err := p.store.Events(run.ID, 0)
	terminal := term.Open(term.Options{In: a.stdin, Out: a.stdout, Plain: true})
	defer terminal.Close()
	for _, e := range events {
		terminal.Show(e)
	}
	return err
}

// explain shows the evidence of each step that has some.
func (a *app) explain(ctx context.Context, p project, run store.Run) error {
	type judgedStep struct {
		Step int `json:"step"`
		referee.Record
	}
	steps, err := p.store.Steps(ctx, run.ID)
	if err != nil {
		return err
	}
	judged := []judgedStep{}
	for _, step := range steps {
		var record referee.Record
		err := p.store.Evidence(run.ID, step.N, &record)
		if errors.Is(err, fs.ErrNotExist) || step.Ruling == nil {
			continue
		}
		if err != nil {
			return err
		}
		judged = append(judged, judgedStep{step.N, record})
		fmt.Fprintf(a.human(), "Step %d (%s): %s\n", step.N, step.Role, step.Ruling.Verdict)
		printEvidence(a.human(), record.Evidence)
	}
	if len(judged) == 0 {
		fmt.Fprintf(a.human(), "No step of run %s has evidence on record.\n", run.ID)
	}
	if a.json {
		return a.printJSON(map[string]any{"steps": judged})
	}
	return nil
}

func (a *app) log(ctx context.Context, p project, run store.Run) error {
	document, err := p.report(ctx, run)
	if err != nil {
		return err
	}
	steps, err := p.store.Steps(ctx, run.ID)
	if err != nil {
		return err
	}
	gates, err := p.store.Gates(ctx, run.ID)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			runReport
			Steps []store.Step `json:"steps"`
			Gates []store.Gate `json:"gates"`
		}{document, steps, gates})
	}
	fmt.Fprintf(a.stdout, "Run %s (%s): %s\n", run.ID, run.Workflow, text.Line(run.Title, 200))
	fmt.Fprintf(a.stdout, "Status: %s. %s.\n", run.Status, report.Spending(document.Totals))
	if run.Error != "" {
		fmt.Fprintln(a.stdout, text.Clean(run.Error))
	}
	printSteps(a.stdout, steps)
	printRulings(a.stdout, steps)
	printGates(a.stdout, gates)
	return nil
}

func printSteps(w io.Writer, steps []store.Step) {
	var rows [][]string
	for _, step := range steps {
		var verdict, tokens string
		if step.Ruling != nil {
			verdict = step.Ruling.Verdict
		}
		if step.Undone {
			verdict = "undone"
		}
		if n := step.Usage.Tokens(); n > 0 {
			tokens = text.Tokens(n)
		}
		elapsed, cost := text.Duration(step.Elapsed), text.Cost(step.Usage.CostUSD, step.Usage.Unpriced > 0)
		rows = append(rows, []string{fmt.Sprint(step.N), step.Role, step.Task, verdict, elapsed, tokens, cost})
	}
	printTable(w, []string{"STEP", "ROLE", "TASK", "VERDICT", "TIME", "TOKENS", "COST"}, rows)
}

// printRulings gives the latest test results, and the reason for each rejection.
func printRulings(w io.Writer, steps []store.Step) {
	for _, step := range slices.Backward(steps) {
		if r := step.Ruling; r != nil && r.Passed+r.Failed > 0 {
			fmt.Fprintf(w, "\nLatest test results: %d passed, %d failed, %d skipped.\n", r.Passed, r.Failed, r.Skipped)
			break
		}
	}
	for _, step := range steps {
		if step.Ruling == nil || len(step.Ruling.Findings) == 0 {
			continue
		}
		gist := report.Gist(step.Ruling.Findings)
		fmt.Fprintf(w, "\nStep %d was rejected: %s\n", step.N, gist)
		// An agent that failed has its error for notes, which the finding has quoted.
		if said := text.Line(step.Notes, 200); said != "" && !strings.HasSuffix(gist, said+" [step]") {
			fmt.Fprintln(w, "  The agent said:", said)
		}
	}
}

func printGates(w io.Writer, gates []store.Gate) {
	var rows [][]string
	for _, gate := range gates {
		question := text.Line(gate.Question, 80)
		row := []string{question, "(open)", "", ""}
		if !gate.Open() {
			row = []string{question, gate.Answer.Choice, gate.Who, text.Clock(gate.Answered.Sub(gate.Opened))}
		}
		rows = append(rows, row)
	}
	printTable(w, []string{"GATE", "ANSWER", "WHO", "TIME"}, rows)
}

// printTable prints rows, if there are any, without the last columns if those are empty.
func printTable(w io.Writer, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	for len(header) > 1 && !slices.ContainsFunc(rows, func(row []string) bool { return row[len(header)-1] != "" }) {
		header = header[:len(header)-1]
	}
	fmt.Fprintln(w)
	term.Table(w, header, rows)
}
