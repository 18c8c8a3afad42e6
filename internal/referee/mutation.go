package referee

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/text"
)

// Mutation counts the mutants of a change.
type Mutation struct {
	Possible int `json:"possible"`
	Tried    int `json:"tried"` // within the time budget
	Survived int `json:"survived"`
}

// mutant is a fault that can be made in a changed line.
type mutant struct {
	syntax.Mutant
	path   string
	source []byte
	turn   int // how many mutants of its line come before it
}

// mutate tries mutants until the budget is spent: one of each line first.
func (t *trial) mutate(ctx context.Context) error {
	mutants, err := t.mutants(ctx)
	if err != nil || len(mutants) == 0 {
		return err
	}
	t.mutation.Possible = len(mutants)
	budget := t.mutationBudget()
	t.progress(fmt.Sprintf("Trying %s, for %s at most", text.Count(len(mutants), "mutant"), budget))
	limited, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	for _, m := range mutants {
		noticed, err := t.noticed(limited, m)
		if limited.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return err
		}
		if t.mutation.Tried++; !noticed {
			t.survivors = append(t.survivors, m)
		}
	}
	return nil
}

func (t *trial) mutationBudget() time.Duration {
	return cmp.Or(t.options.MutationBudget, config.Default().Checks.MutationBudget.Duration)
}

func (t *trial) mutants(ctx context.Context) (mutants []mutant, err error) {
	for _, path := range t.sources() {
		tested := slices.ContainsFunc(t.headBySuite, func(s suiteReport) bool { return covers(s.suite, path) && testrun.MayRun(s.suite, path) })
		if !tested || project.IsSetting(path) {
			continue
		}
		source, err := t.ws.Read(ctx, t.Head, path)
		if err != nil {
			return nil, err
		}
		lines, err := t.changedLines(ctx, path)
		if err != nil {
			return nil, err
		}
		turns := map[int]int{}
		for _, m := range syntax.Mutants(path, source, func(line int) bool { return lines[line] }) {
			mutants = append(mutants, mutant{m, path, source, turns[m.Line]})
			turns[m.Line]++
		}
	}
	slices.SortStableFunc(mutants, func(a, b mutant) int { return cmp.Compare(a.turn, b.turn) })
	return mutants, nil
}

func (t *trial) changedLines(ctx context.Context, path string) (map[int]bool, error) {
	diff, err := t.ws.Git(ctx, "--literal-pathspecs", "diff-tree", "-r", "-U0", "--text", "--ignore-space-at-eol", string(t.Base), string(t.Head), "--", path)
	lines := map[int]bool{}
	for _, hunk := range regexp.MustCompile(`(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@`).FindAllStringSubmatch(diff, -1) {
		first, _ := strconv.Atoi(hunk[1])
		count, _ := strconv.Atoi(cmp.Or(hunk[2], "1"))
		for line := range count {
			lines[first+line] = true
		}
	}
	return lines, err
}

// noticed runs the tests nearest to a mutant, and the rest only if it gets past
// those. One that does not compile, or never ends, has been noticed too.
func (t *trial) noticed(ctx context.Context, m mutant) (bool, error) {
	for _, head := range t.headBySuite {
		if !covers(head.suite, m.path) || !testrun.MayRun(head.suite, m.path) {
			continue
		}
		scopes := [][]string{nil}
		if files, near := t.nearTests(head.suite, head.Report); near > 0 && near < len(files)/2 {
			scopes = [][]string{files[:near], nil}
		}
		passed := head.ByID()
		for _, files := range scopes {
			job := testrun.Job{Suite: head.suite, Files: files, Timeout: 3*head.took + 5*time.Second}
			report, err := t.run(ctx, t.Head, checkout.Overlay{m.path: m.Apply(m.source)}, job)
			if err != nil {
				return false, err
			}
			if len(slices.DeleteFunc(newBreaks(head.Report, report), testrun.Break.WantsCoverage)) > 0 || slices.ContainsFunc(report.Tests, func(test testrun.Test) bool {
				return test.Status == testrun.Failed && passed[test.ID].Status != testrun.Failed
			}) {
				return true, nil
			}
		}
	}
	return false, nil
}

// checkMutation never rejects: a survivor may mean the same as the code it replaces.
func checkMutation(e *evidence, j *Judgement) {
	j.Mutation = e.mutation
	j.Mutation.Survived = len(e.survivors)
	for _, m := range e.survivors {
		j.Survivors = append(j.Survivors, Finding{
			Check: "mutation", Path: m.path, Line: m.Line, Message: "no test fails after this change: " + m.Description,
			Fix:    "Add a test that tells the two apart.",
			Detail: udiff.Unified("a/"+m.path, "b/"+m.path, string(m.source), string(m.Apply(m.source))),
		})
	}
	if left := e.mutation.Possible - e.mutation.Tried; left > 0 {
		j.warn(Finding{Check: "mutation", Message: "time ran out with " + text.Count(left, "mutant") + " untried", Fix: "checks.mutation_budget sets the time."})
	}
}
