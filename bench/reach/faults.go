package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/syntax"
)

// fault is a commit, with a bug in a file that it edits.
type fault struct {
	commit, file string
	mutant       syntax.Mutant
	source       []byte // of the file, with the bug
}

// trial is how a check of a fault went.
type trial struct {
	cost
	selected float64 // a share of the tests
	result   string
}

const (
	caught    = "caught"
	missed    = "MISSED"
	unnoticed = "no test notices"
)

// plantFaults goes through the latest commits that edit code, the oldest first, and judges each with a fault in it.
func (p project) plantFaults(ctx context.Context, count int, whole cost) error {
	head, err := p.git(ctx, "rev-parse", "HEAD")
	if err != nil {
		return err
	}
	faults, err := p.pickFaults(ctx, count)
	if err != nil {
		return err
	}
	var costs []cost
	var shares []float64
	results := map[string]int{}
	for _, f := range slices.Backward(faults) {
		t, err := p.try(ctx, f)
		if err != nil {
			return err
		}
		costs, shares = append(costs, t.cost), append(shares, t.selected)
		results[t.result]++
	}
	fmt.Printf("of %d faults, %d were caught and %d missed; no test notices %d\n", len(faults), results[caught], results[missed], results[unnoticed])
	fmt.Println("a check at the median, against the bare suite:", median(costs).against(whole))
	slices.Sort(shares)
	fmt.Printf("tests selected, at the median: %.1f%%\n", 100*shares[len(shares)/2])
	_, err = p.git(ctx, "checkout", "-qf", "--detach", head)
	return err
}

// pickFaults returns one for each of the latest commits that edit code, the newest first.
func (p project) pickFaults(ctx context.Context, count int) (faults []fault, _ error) {
	commits, err := p.git(ctx, "rev-list", "--first-parent", "--min-parents=1", "HEAD", "--", p.under)
	if err != nil {
		return nil, err
	}
	for commit := range strings.FieldsSeq(commits) {
		edited, err := p.git(ctx, "diff", "--name-only", "--diff-filter=M", commit+"^", commit, "--", p.under)
		if err != nil {
			return nil, err
		}
		files := p.sources(edited)
		for _, i := range p.random.Perm(len(files)) {
			if f, found := p.faultIn(ctx, commit, files[i]); found {
				faults = append(faults, f)
				break
			}
		}
		if len(faults) == count {
			return faults, nil
		}
	}
	return nil, fmt.Errorf("only %d commits edit code in %s", len(faults), p.under)
}

func (p project) faultIn(ctx context.Context, commit, file string) (_ fault, found bool) {
	source := []byte(p.run(exec.CommandContext(ctx, "git", "cat-file", "--filters", commit+":"+file)).output)
	mutants := syntax.Mutants(file, source, func(int) bool { return true })
	mutants = slices.DeleteFunc(mutants, func(m syntax.Mutant) bool { return m.Step == nil })
	if len(mutants) == 0 {
		return fault{}, false
	}
	mutant := mutants[p.random.IntN(len(mutants))]
	start, end, with := mutant.Replacement()
	return fault{commit, file, mutant, slices.Concat(source[:start], []byte(with), source[end:])}, true
}

// try checks the commit before a fault's, as its author would have, and then times the check of the fault.
// The whole suite runs only if the selection caught nothing, to see whether that was a miss.
func (p project) try(ctx context.Context, f fault) (trial, error) {
	if _, err := p.git(ctx, "checkout", "-qf", "--detach", f.commit+"^"); err != nil {
		return trial{}, err
	}
	before := p.check(ctx)
	_, err := p.git(ctx, "read-tree", "--reset", "-u", f.commit)
	if err = errors.Join(err, os.WriteFile(filepath.Join(p.dir, f.file), f.source, 0o600)); err != nil {
		return trial{}, err
	}
	o := p.check(ctx)
	var document struct {
		Tests    referee.Counts
		Findings []referee.Finding
	}
	if err := json.Unmarshal([]byte(o.output), &document); err != nil {
		return trial{}, fmt.Errorf("pear check gave no verdict: %s", o.progress)
	}
	counts := document.Tests
	t := trial{o.cost, 1 - float64(counts.LeftOut)/float64(max(1, counts.Passed+counts.Failed+counts.Skipped)), unnoticed}
	if slices.ContainsFunc(document.Findings, func(f referee.Finding) bool { return f.Check == "census" }) {
		t.result = caught
	} else if counts.LeftOut > 0 && p.shell(ctx, p.bare, "").failed {
		t.result = missed
	}
	fmt.Printf("%.8s %s:%d, %s: %s, %d left out, %s, after %s for its parent\n", f.commit, f.file, f.mutant.Line, f.mutant.Description, t.result, counts.LeftOut, o.cost, before.cost)
	for line := range strings.Lines(o.progress) {
		if strings.HasPrefix(line, "Running") || strings.HasPrefix(line, "Every test") {
			fmt.Print("  ", line)
		}
	}
	return t, nil
}

func (p project) check(ctx context.Context) outcome {
	return p.run(exec.CommandContext(ctx, p.pear, "check", "--affected", "--allow-failing", "--unlock", "**", "--json"))
}
