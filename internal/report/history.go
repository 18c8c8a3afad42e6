package report

import (
	"fmt"

	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/text"
)

// History writes steps up in Markdown: the latest test results, the recent
// rejections with what was learnt, and a table of time and tokens.
func History(steps []store.Step) string {
	var results string
	var attempts, iterations [][]string
	for _, step := range steps {
		verdict, task := "", text.Line(step.Task, 60)
		if ruling := step.Ruling; ruling != nil {
			verdict = ruling.Verdict
			if ruling.Passed+ruling.Failed > 0 {
				results = fmt.Sprintf("\nLatest test results: %d passed, %d failed, %d skipped.\n", ruling.Passed, ruling.Failed, ruling.Skipped)
			}
			if verdict == string(referee.Rejected) {
				attempts = append(attempts, []string{fmt.Sprint(step.N), task, Gist(ruling.Findings), text.Line(step.Notes, 200)})
			}
		}
		iterations = append(iterations, []string{fmt.Sprint(step.N), step.Role, task, verdict, text.Duration(step.Elapsed), text.Tokens(step.Usage.Tokens())})
	}
	return results +
		text.TableSection("Recent attempts", []string{"Step", "Task", "Why it was rejected", "What the agent said"}, attempts[max(len(attempts)-5, 0):]) +
		text.TableSection("Iterations", []string{"Step", "Role", "Task", "Verdict", "Time", "Tokens"}, iterations)
}
