package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/text"
)

// EvidenceFile is the name of the document that Evidence writes.
const EvidenceFile = "TEST_EVIDENCE.md"

// Evidence writes up what Pear itself saw in the run, given the judgement of
// JudgeAll. The workflow's own Markdown comes after the summary.
func (r *Run) Evidence(ctx context.Context, title string, final referee.Judgement, own string) ([]byte, error) {
	steps, err := r.store.Steps(ctx, r.ID)
	if err != nil {
		return nil, err
	}
	totals, err := r.store.Totals(ctx, r.ID)
	if err != nil {
		return nil, err
	}
	before, err := r.statusBefore(ctx, steps)
	if err != nil {
		return nil, err
	}
	var b strings.Builder
	fmt.Fprintf(&b, "# Test evidence: %s\n\nPear wrote this from its own records of run `%s`. No agent's word counts in it.\n\n", text.Inline(title), r.ID)
	fmt.Fprintf(&b, "- Verdict: **%s**\n- Date: %s\n- Tree: `%s`\n", final.Verdict, time.Now().Format("2006-01-02 15:04 MST"), cmp.Or(r.marks.Judged, r.Tree()))
	for _, run := range final.Report.Runs {
		fmt.Fprintf(&b, "- Runner: %s, in %s: %s\n", run.Runner, text.Inline(cmp.Or(run.Dir, ".")), text.Inline(run.Command))
	}
	for _, command := range r.commands {
		fmt.Fprintf(&b, "- Command: %s\n", text.Inline(command))
	}
	fmt.Fprintf(&b, "- Tests: %d passed, %d failed, %d skipped\n", final.Counts.Passed, final.Counts.Failed, final.Counts.Skipped)
	if len(final.HeldOut) > 0 {
		fmt.Fprintf(&b, "- Held-out tests: %d\n", len(final.HeldOut))
	}
	fmt.Fprintf(&b, "- Spent: %s\n", Spending(totals))

	var findings, tests [][]string
	for _, finding := range Describe(final.Findings) {
		findings = append(findings, []string{Gist([]string{finding})})
	}
	for _, test := range final.Report.Tests {
		tests = append(tests, []string{test.Name, test.File, cmp.Or(before[test.ID], "did not exist"), string(test.Status)})
	}
	rejected, unlocked := stepTables(steps)
	b.WriteString(text.TableSection("Findings", []string{"Finding"}, findings) + own)
	b.WriteString(text.TableSection("Tests", []string{"Test", "File", "Before", "After"}, tests))
	b.WriteString(cmp.Or(text.TableSection("Attempts rejected", []string{"Step", "Role", "Task", "Why"}, rejected), "\n## Attempts rejected\n\nNone.\n"))
	b.WriteString(text.TableSection("Existing tests changed, by permission", []string{"Step", "Task", "File"}, unlocked))
	return []byte(r.keys.Redact(b.String())), nil
}

// statusBefore says how each test stood before the code that it tests was written.
func (r *Run) statusBefore(ctx context.Context, steps []store.Step) (map[string]string, error) {
	report, err := r.Measure(ctx, r.Pinned(Origin))
	before := map[string]string{}
	for _, test := range report.Tests {
		before[test.ID] = string(test.Status)
	}
	for _, id := range seenRed(steps) {
		before[id] = "failed"
	}
	return before, err
}

func stepTables(steps []store.Step) (rejected, unlocked [][]string) {
	for _, step := range steps {
		switch n := fmt.Sprint(step.N); {
		case step.Ruling == nil:
		case step.Ruling.Verdict == string(referee.Rejected):
			rejected = append(rejected, []string{n, step.Role, step.Task, Gist(step.Ruling.Findings)})
		default:
			for _, path := range step.Ruling.Unlocked {
				unlocked = append(unlocked, []string{n, step.Task, path})
			}
		}
	}
	return rejected, unlocked
}
