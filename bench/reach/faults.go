package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/syntax"
)

// plantFaults goes through the latest commits, the oldest first, and judges each with a fault in
// it. The whole suite runs only where the selection caught nothing, to see whether that was a miss.
func (p project) plantFaults(ctx context.Context, count int, whole cost) error {
	listed, err := p.git(ctx, "rev-list", "--first-parent", "--reverse", fmt.Sprint("--max-count=", count), "HEAD")
	if err != nil {
		return err
	}
	var costs []cost
	var shares []float64
	caught, missed := 0, 0
	for _, commit := range strings.Fields(listed) {
		fault, err := p.plantFault(ctx, commit)
		if err != nil {
			return err
		}
		o := p.run(exec.CommandContext(ctx, p.pear, "check", "--affected", "--allow-failing", "--unlock", "**", "--json"))
		var document struct {
			Tests    referee.Counts
			Findings []referee.Finding
		}
		if err := json.Unmarshal([]byte(o.output), &document); err != nil {
			return fmt.Errorf("pear check gave no verdict: %s", o.progress)
		}
		costs = append(costs, o.cost)
		counts := document.Tests
		shares = append(shares, 1-float64(counts.LeftOut)/float64(max(1, counts.Passed+counts.Failed+counts.Skipped)))
		result := "caught"
		switch {
		case slices.ContainsFunc(document.Findings, func(f referee.Finding) bool { return f.Check == "census" }):
			caught++
		case document.Tests.LeftOut > 0 && p.shell(ctx, p.bare, "").failed:
			missed, result = missed+1, "MISSED"
		default:
			result = "no test notices"
		}
		fmt.Printf("%.8s %s: %s, %d left out, %s\n", commit, fault, result, document.Tests.LeftOut, o.cost)
		for line := range strings.Lines(o.progress) {
			if strings.HasPrefix(line, "Every test") {
				fmt.Print("  ", line)
			}
		}
	}
	fmt.Printf("%d faults caught and %d missed; a check at the median, against the bare suite: %s\n", caught, missed, median(costs).against(whole))
	slices.Sort(shares)
	fmt.Printf("tests selected, at the median: %.1f%%\n", 100*shares[len(shares)/2])
	_, err = p.git(ctx, "reset", "-q", "--hard", strings.Fields(listed)[len(costs)-1])
	return err
}

// plantFault leaves a commit's change uncommitted, with a fault in a file that it edits, or else in any.
func (p project) plantFault(ctx context.Context, commit string) (string, error) {
	for _, step := range [][]string{{"checkout", "-qf", "--detach", commit}, {"reset", "-q", "--soft", "HEAD^"}} {
		if _, err := p.git(ctx, step...); err != nil {
			return "", err
		}
	}
	for _, listing := range [][]string{{"diff", "--cached", "--name-only", "--diff-filter=d", "--", p.under}, {"ls-files", p.under}} {
		listed, err := p.git(ctx, listing...)
		if err != nil {
			return "", err
		}
		files := p.sources(listed)
		for _, i := range p.random.Perm(len(files)) {
			if fault, err := p.plantIn(files[i]); fault != "" || err != nil {
				return fault, err
			}
		}
	}
	return "", fmt.Errorf("%s has no code", p.under)
}

func (p project) plantIn(name string) (string, error) {
	source, err := os.ReadFile(filepath.Join(p.dir, name))
	if err != nil {
		return "", err
	}
	mutants := syntax.Mutants(name, source, func(int) bool { return true })
	mutants = slices.DeleteFunc(mutants, func(m syntax.Mutant) bool { return m.Step == nil })
	if len(mutants) == 0 {
		return "", nil
	}
	mutant := mutants[p.random.IntN(len(mutants))]
	start, end, with := mutant.Replacement()
	faulty := slices.Concat(source[:start], []byte(with), source[end:])
	return fmt.Sprintf("%s:%d, %s", name, mutant.Line, mutant.Description), os.WriteFile(filepath.Join(p.dir, name), faulty, 0o600)
}
