package report

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// EvidenceFile is the name of the document that holds the Evidence.
const EvidenceFile = "TEST_EVIDENCE.md"

// signature tells Pear's evidence from a person's file of the same name.
const signature = "Pear wrote this from its own records"

// IsEvidence reports whether a file's contents are evidence that Pear wrote.
func IsEvidence(contents []byte) bool { return bytes.Contains(contents, []byte(signature)) }

// mostTests bounds the table of tests, as a generated table can have thousands of cases.
const mostTests = 200

// Evidence is what Pear itself saw in a run.
type Evidence struct {
	Run, Title string
	Tree       workspace.Tree
	Commands   []string
	Origin     testrun.Report    // of the tree that the run started from
	Final      referee.Judgement // of the whole run
	Own        string            // the workflow's Markdown
}

// Markdown writes the evidence up, with the run's steps.
func (e Evidence) Markdown(ctx context.Context, s *store.Store) ([]byte, error) {
	steps, err := s.StandingSteps(ctx, e.Run)
	if err != nil {
		return nil, err
	}
	totals, err := s.Totals(ctx, e.Run)
	if err != nil {
		return nil, err
	}
	final, before := e.Final, map[string]string{}
	for _, test := range e.Origin.Tests {
		before[test.ID] = string(test.Status)
	}
	for _, id := range SeenRed(steps) {
		before[id] = "failed"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "# Test evidence: %s\n\n"+signature+" of run `%s`. No agent's word counts in it.\n\n", text.Inline(e.Title), e.Run)
	fmt.Fprintf(&b, "- Verdict: **%s**\n- Date: %s\n- Tree: `%s`\n", final.Verdict, time.Now().Format("2006-01-02 15:04 MST"), e.Tree)
	for _, run := range final.Report.Runs {
		fmt.Fprintf(&b, "- Runner: %s, in %s: %s\n", run.Runner, text.Inline(cmp.Or(run.Dir, ".")), text.Inline(run.Command))
	}
	for _, command := range e.Commands {
		fmt.Fprintf(&b, "- Command: %s\n", text.Inline(command))
	}
	fmt.Fprintf(&b, "- Tests: %d passed, %d failed, %d skipped\n", final.Counts.Passed, final.Counts.Failed, final.Counts.Skipped)
	if len(final.NotRun) > 0 {
		fmt.Fprintf(&b, "- Test files that did not run: %s\n", text.Inline(text.Some(final.NotRun)))
	}
	if len(final.HeldOut) > 0 {
		fmt.Fprintf(&b, "- Held-out tests: %d\n", len(final.HeldOut))
	}
	fmt.Fprintf(&b, "- Spent: %s\n", Spending(totals))

	var findings, unreached, tests [][]string
	for _, finding := range Describe(final.Findings) {
		findings = append(findings, []string{Gist([]string{finding})})
	}
	for _, warning := range final.Warnings {
		if warning.Check == "reach" {
			unreached = append(unreached, []string{warning.Path, warning.Message})
		}
	}
	for _, test := range final.Report.Tests {
		if (before[test.ID] != string(test.Status) || test.Status == testrun.Failed) && len(tests) < mostTests {
			tests = append(tests, []string{test.Name, test.File, cmp.Or(before[test.ID], "did not exist"), string(test.Status)})
		}
	}
	rejected, unlocked := stepTables(steps)
	b.WriteString(text.TableSection("Findings", []string{"Finding"}, findings) + e.Own)
	b.WriteString(text.TableSection("Changed code that no test runs", []string{"File", "Code"}, unreached))
	b.WriteString(text.TableSection("Tests", []string{"Test", "File", "Before", "After"}, tests))
	if others := len(final.Report.Tests) - len(tests); others > 0 {
		fmt.Fprintf(&b, "\nNot listed: %s.\n", text.Count(others, "other test"))
	}
	b.WriteString(cmp.Or(text.TableSection("Attempts rejected", []string{"Step", "Role", "Task", "Why"}, rejected), "\n## Attempts rejected\n\nNone.\n"))
	b.WriteString(text.TableSection("Existing tests that were touched", []string{"Step", "Task", "Change"}, unlocked))
	return []byte(text.Document(text.Clean(b.String()))), nil
}

// SeenRed lists the tests that failed as they should once their author had written them.
func SeenRed(steps []store.Step) (ids []string) {
	for _, step := range steps {
		if step.Ruling != nil && step.Ruling.Verdict == string(referee.Red) {
			ids = append(ids, step.Ruling.Turned...)
		}
	}
	return ids
}

func stepTables(steps []store.Step) (rejected, unlocked [][]string) {
	for _, step := range steps {
		switch n := fmt.Sprint(step.N); {
		case step.Ruling == nil:
		case step.Ruling.Verdict == string(referee.Rejected):
			rejected = append(rejected, []string{n, step.Role, step.Task, Gist(step.Ruling.Findings)})
		default:
			touched := step.Ruling.Touched
			if touched == nil { // A step of version 1 knows only files.
				touched = step.Ruling.Unlocked
			}
			for _, change := range touched {
				unlocked = append(unlocked, []string{n, step.Task, change})
			}
		}
	}
	return rejected, unlocked
}
