package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
)

func (a *app) logCommand() *cobra.Command {
	var full bool
	command := &cobra.Command{
		Use:     "log [RUN]",
		Short:   "Show a run's steps, verdicts and usage",
		Example: "  pear log\n  pear log k3f9 --full",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			return a.withProject(ctx, a.dir, func(p project) error {
				run, err := p.findRun(ctx, args, "runs", func(store.Run) bool { return true })
				if err != nil {
					return err
				} else if full && !a.json {
					return a.replay(p, run)
				}
				return a.log(ctx, p, run)
			})
		},
	}
	command.Flags().BoolVar(&full, "full", false, "replay all that the run printed")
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

func (a *app) log(ctx context.Context, p project, run store.Run) error {
	report, err := p.report(ctx, run)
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
		}{report, steps, gates})
	}
	fmt.Fprintln(a.stdout, text.Clean(strings.TrimSpace(fmt.Sprintf("Run %s (%s): %s\n%s. %s", run.ID, run.Workflow, run.Title, run.Status, run.Error))))
	fmt.Fprintf(a.stdout, "%s.\n", engine.Spending(report.Totals))
	a.printSteps(steps)
	var rows [][]string
	for _, gate := range gates {
		row := []string{gate.Question, "(open)", "", ""}
		if !gate.Open() {
			row = []string{gate.Question, gate.Answer.Choice, gate.Who, gate.Answered.Sub(gate.Opened).Round(time.Second).String()}
		}
		rows = append(rows, row)
	}
	a.printTable([]string{"GATE", "ANSWER", "WHO", "TIME"}, rows)
	return nil
}

func (a *app) printSteps(steps []store.Step) {
	var rows [][]string
	var results, rejections string
	for _, step := range steps {
		verdict, cost := "", ""
		if ruling := step.Ruling; ruling != nil {
			if verdict = ruling.Verdict; ruling.Passed+ruling.Failed > 0 {
				results = fmt.Sprintf("\nLatest test results: %d passed, %d failed, %d skipped.\n", ruling.Passed, ruling.Failed, ruling.Skipped)
			}
			if len(ruling.Findings) > 0 {
				rejections += fmt.Sprintf("\nStep %d was rejected: %s\n  The agent said: %s\n", step.N, engine.Gist(ruling.Findings), text.Line(step.Notes, 200))
			}
		}
		if step.Usage.CostUSD > 0 {
			cost = fmt.Sprintf("$%.2f", step.Usage.CostUSD)
		}
		rows = append(rows, []string{fmt.Sprint(step.N), step.Role, step.Task, verdict, step.Elapsed.Round(100 * time.Millisecond).String(), fmt.Sprint(step.Usage.Tokens()), cost})
	}
	a.printTable([]string{"STEP", "ROLE", "TASK", "VERDICT", "TIME", "TOKENS", "COST"}, rows)
	fmt.Fprint(a.stdout, results+rejections)
}

func (a *app) printTable(header []string, rows [][]string) {
	if len(rows) > 0 {
		fmt.Fprintln(a.stdout)
		term.Table(a.stdout, header, rows)
	}
}
