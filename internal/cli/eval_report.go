package cli

import (
	"fmt"
	"slices"
	"strings"

	"pear/internal/eval"
	"pear/internal/term"
	"pear/internal/text"
)

// mostNotes bounds the trials that a report comments on.
const mostNotes = 20

func (a *app) showBatch(b eval.Batch) error {
	out := a.human()
	var rows [][]string
	for _, e := range b.Summary.Evals {
		rows = append(rows, append([]string{e.Name, passedOf(e.Statistics)}, append(effortCells(&e.Mean), remarks(e.Statistics))...))
	}
	if len(rows) > 0 {
		fmt.Fprintln(out)
		term.Table(out, []string{"EVAL", "PASSED", "STEPS", "TIME", "TOKENS", "COST", "NOTE"}, rows)
	}
	for _, lines := range [][]string{trialNotes(b.Results), statisticsLines(b.Summary.Statistics)} {
		if len(lines) > 0 {
			a.say(out, "\n%s", strings.Join(lines, "\n"))
		}
	}
	a.say(out, "Batch %s: %s. %s.", b.ID, b.Status, b.Setup)
	if a.json {
		return a.printJSON(b)
	}
	return nil
}

// trialNotes says why trials did not pass, and where those that were kept are.
func trialNotes(results []eval.Result) (notes []string) {
	for _, r := range results {
		if !r.Passed {
			notes = append(notes, fmt.Sprintf("%s #%d %s: %s", r.Name, r.Trial, r.Outcome, text.Line(r.Reason, 300)))
		}
		if r.Dir != "" {
			notes = append(notes, fmt.Sprintf("%s #%d is kept in %s", r.Name, r.Trial, r.Dir))
		}
	}
	if more := len(notes) - mostNotes; more > 0 {
		return append(notes[:mostNotes], fmt.Sprintf("… and %d more; --json has them all.", more))
	}
	return notes
}

func statisticsLines(s eval.Statistics) []string {
	if s.Scored() == 0 {
		return []string{"No trial was scored."}
	}
	lines := []string{"Pass rate: " + passRate(s)}
	var chances []string
	for k := 1; k <= len(s.PassAtK); k++ {
		if k == 1 || k == 3 || k == 5 || k == 10 || k == len(s.PassAtK) {
			chances = append(chances, fmt.Sprintf("pass@%d %s", k, text.Percent(s.PassAtK[k])))
		}
	}
	if len(chances) > 1 {
		lines = append(lines, "Any of k trials: "+strings.Join(chances, ", "))
	}
	if s.PerPass != nil && s.PerPass.Iterations > 0 {
		cells := effortCells(s.PerPass)
		known := slices.DeleteFunc([]string{"steps " + cells[0], "time " + cells[1], "tokens " + cells[2], "cost " + cells[3]}, func(cell string) bool { return strings.HasSuffix(cell, unknown) })
		lines = append(lines, "Per pass: "+strings.Join(known, ", "))
	}
	if s.ClaimedDone == 0 {
		lines = append(lines, "Pear said done in no trial.")
	} else {
		lines = append(lines, fmt.Sprintf("Pear said done in %s; the hidden tests failed in %d of them.", text.Count(s.ClaimedDone, "trial"), s.FalseDone))
	}
	if s.Trials > s.Scored() {
		lines = append(lines, fmt.Sprintf("Not scored: %d with a fault of the environment, %d with no tests to run.", s.Errors, s.Untested))
	}
	return lines
}

func passedOf(s eval.Statistics) string { return fmt.Sprintf("%d/%d", s.Passed, s.Scored()) }

func passRate(s eval.Statistics) string {
	return fmt.Sprintf("%s (%s; 95%% interval %s–%s)", text.Percent(s.PassRate), passedOf(s), strings.TrimSuffix(text.Percent(s.Interval.Low), "%"), text.Percent(s.Interval.High))
}

// unknown stands for a figure that was not reported.
const unknown = "–"

// effortCells gives steps, time, tokens and cost.
func effortCells(e *eval.Effort) []string {
	cells := []string{unknown, unknown, unknown, unknown}
	if e == nil || e.Iterations == 0 {
		return cells
	}
	cells[0], cells[1] = text.Mean(e.Iterations), text.Seconds(e.Seconds)
	if e.Tokens > 0 {
		cells[2] = text.Tokens(e.Tokens)
	}
	if e.CostUSD > 0 {
		cells[3] = text.Cost(e.CostUSD, e.Unpriced)
	}
	return cells
}

func remarks(s eval.Statistics) string {
	var parts []string
	if s.StartsGreen > 0 {
		parts = append(parts, "starts green")
	}
	if s.Untested > 0 {
		parts = append(parts, "no tests to run")
	}
	if s.Errors > 0 {
		parts = append(parts, text.Count(s.Errors, "error"))
	}
	if s.FalseDone > 0 {
		parts = append(parts, fmt.Sprintf("%d said done and failed", s.FalseDone))
	}
	return strings.Join(parts, ", ")
}

func (a *app) showComparison(c eval.Comparison) error {
	if a.json {
		return a.printJSON(c)
	}
	column := func(side eval.Side) []string {
		s := side.Summary.Statistics
		cells := []string{side.ID + " " + side.Label, side.Setup.String(), passRate(s), fmt.Sprintf("%d of %d", s.FalseDone, s.ClaimedDone)}
		return append(cells, effortCells(s.PerPass)...)
	}
	left, right := column(c.A), column(c.B)
	var rows [][]string
	for i, title := range []string{"batch", "set-up", "pass rate", "said done and failed", "steps per pass", "time per pass", "tokens per pass", "cost per pass"} {
		rows = append(rows, []string{title, left[i], right[i]})
	}
	for i, e := range c.A.Summary.Evals {
		if other := c.B.Summary.Evals[i]; e.PassRate != other.PassRate {
			rows = append(rows, []string{"  " + e.Name, passedOf(e.Statistics), passedOf(other.Statistics)})
		}
	}
	term.Table(a.stdout, []string{"", "A", "B"}, rows)
	if len(c.LeftOut) > 0 {
		a.say(a.stdout, "\nLeft out, as not scored in both or changed in between: %s", text.Line(strings.Join(c.LeftOut, ", "), 300))
	}
	a.say(a.stdout, "\n%s", c.Verdict)
	return nil
}
