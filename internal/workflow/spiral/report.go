package spiral

import (
	"context"
	"fmt"
	"strings"

	"pear/internal/engine"
	"pear/internal/report"
	"pear/internal/task"
	"pear/internal/testrun"
	"pear/internal/text"
)

// accept writes the answer, the report and its plot.
func (s *Spiral) accept(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	method, err := s.methodTable(ctx, r, s.pass().Method)
	if err != nil {
		return "", err
	}
	answer := s.answerTable() + "\n" + s.standing()
	s.Answer = s.answer(s.path(reportFile))
	if !s.Answer.Converged {
		answer += "\nA person accepted it as it is.\n"
	}
	title := text.Inline(s.scope.Title)
	if err := task.LandDocuments(ctx, r, "Accept the answer: "+text.Line(s.scope.Title, 50)+"\n\n"+s.summary(*s.pass()), task.Documents(r, map[string]string{
		s.path(answerFile): fmt.Sprintf("# Answer: %s\n\n%s\nThe [report](%s) has the method, the checks and the limits. To get the numbers again:\n\n%s\n",
			title, answer, reportFile, text.Fence("sh", strings.TrimSpace(strings.TrimSpace(s.scope.Commands.Setup+"\n"+s.scope.Commands.Build)+"\n"+s.scope.Commands.Run))),
		s.path(reportFile): "# " + title + "\n" + text.Section("Answer", answer) + s.report(r.ID, method),
		s.path(plotFile):   plot(s.scope.Quantities, s.Passes),
	})); err != nil {
		return "", err
	}
	r.Say("Answer: %s\nReport: %s", s.path(answerFile), s.path(reportFile))
	return engine.Done, nil
}

// report writes all that stands behind the answer.
func (s *Spiral) report(run, method string) string {
	last := s.pass()
	return text.Section("Problem", s.scope.Problem) +
		text.Section("Method", method+"\nA source is marked unchecked unless it names one of the files that came with the brief.") +
		text.Section("History", s.history()) +
		text.Section("Convergence", s.convergenceTable()+"\n![Each quantity's value and change, by pass]("+plotFile+")") +
		text.Section("Verification", "Pear ran these tests itself. The domain tests were written without sight of the code, and locked before it was built.\n\n"+
			last.testTable()+"\nThe audit is a model's opinion. It recommends: **"+last.Audit.Recommendation+"**. "+text.Inline(last.Audit.Reason)+"\n\n"+last.Audit.table()) +
		text.Section("Assumptions", text.Bullets(last.Assumptions)) +
		text.Section("Limits", text.Bullets(last.Audit.Limits)+"- Convergence shows that the last refinement changed little, not that the model fits the world.") +
		text.Section("Trace", "The validator named the tests and files for each criterion. Pear looked each one up, and added the results.\n\n"+
			text.Table([]string{"ID", "Criterion", "Tests", "Code"}, last.Trace)) +
		fmt.Sprintf("\nPear wrote this from its records of run `%s`: %s.\n", run, report.Spending(last.Spent))
}

func (s *Spiral) history() string {
	var rows [][]string
	var disputes string
	for i, pass := range s.Passes {
		passed, all := 0, 0
		for _, tally := range pass.Tests {
			passed, all = passed+tally[testrun.Passed], all+tally[testrun.Passed]+tally[testrun.Failed]+tally[testrun.Skipped]
		}
		rows = append(rows, []string{fmt.Sprint(pass.Number), pass.Aim, fmt.Sprintf("%d of %d", passed, all), pass.Audit.Recommendation + ": " + pass.Audit.Reason})
		if len(pass.Settlements) > 0 {
			disputes += fmt.Sprintf("\nSettled in pass %d:\n\n%s", pass.Number, settled(s.Passes[i-1], pass))
		}
	}
	history := text.Table([]string{"Pass", "Aim", "Tests passed", "Recommendation"}, rows) + disputes
	if len(s.Guidance) > 0 {
		history += "\nGuidance from the person:\n\n" + text.Bullets(s.Guidance)
	}
	return history
}

func (s *Spiral) convergenceTable() string {
	var rows [][]string
	for _, q := range s.scope.Quantities {
		var before Values
		for _, pass := range s.Passes {
			within := map[bool]string{true: "yes", false: "no"}[q.converged(before, pass.Values)]
			if before == nil {
				within = ""
			}
			rows = append(rows, []string{q.Name, fmt.Sprint(pass.Number), q.describeValue(pass.Values), q.describeChange(before, pass.Values), q.describeTolerance(), within})
			before = pass.Values
		}
	}
	return text.Table([]string{"Quantity", "Pass", "Value", "Change", "Tolerance", "Within it"}, rows)
}
