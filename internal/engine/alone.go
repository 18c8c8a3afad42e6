package engine

import (
	"context"
	"path"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/report"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// The referee judges the run's tree, which has the person's uncommitted work. A commit has none of that.
// This file finds out whether the commit holds alone.

// Lacking lists the uncommitted files without which the run's latest commit does not hold.
func (w *Work) Lacking() []string { return w.state.Lacking }

// Doubts puts Lacking as a claim's doubts.
func (w *Work) Doubts() []string {
	if len(w.state.Lacking) == 0 {
		return nil
	}
	return []string{report.DescribeLacking(w.state.Lacking)}
}

// CheckAlone brings Lacking up to date, for a commit of some tree.
func (w *Work) CheckAlone(ctx context.Context, commit workspace.Tree) error {
	uncommitted, err := w.movedSince(ctx, commit)
	if err != nil {
		return err
	}
	w.state.Lacking = nil
	if len(uncommitted) == 0 {
		return nil
	}
	output, fails, err := w.failsAlone(ctx, commit, uncommitted)
	if !fails {
		return err
	}
	// There may be many files, of which only the first few are shown.
	var named, others []string
	for _, file := range uncommitted {
		if strings.Contains(output, strings.TrimSuffix(path.Base(file), path.Ext(file))) {
			named = append(named, file)
		} else {
			others = append(others, file)
		}
	}
	w.state.Lacking = slices.Concat(named, others)
	return nil
}

// checkDraft is CheckAlone for a commit on top of parent. Left are the changes of the run's that the person kept out of it.
func (w *Work) checkDraft(ctx context.Context, parent, commit workspace.Tree, left []workspace.Change) error {
	var code []string
	for _, change := range left {
		if change.New.Exists() && (project.IsSource(change.Path) || project.IsTest(change.Path)) {
			code = append(code, change.Path)
		}
	}
	if len(code) > 0 { // The tests may pass without them, but the verdict was on other code.
		w.state.Lacking = code
		return nil
	}
	work, err := w.ws.WithOnly(ctx, parent, commit, func(file string) bool { return !w.IsDocument(file) })
	if err != nil {
		return err
	}
	if work == parent && len(left) == 0 { // Pear's documents change no test's result.
		uncommitted, err := w.movedSince(ctx, work)
		w.state.Lacking = slices.DeleteFunc(slices.Clone(w.state.Lacking), func(file string) bool { return !slices.Contains(uncommitted, file) })
		return err
	}
	return w.CheckAlone(ctx, work)
}

// failsAlone reports whether something fails in a commit that does not fail in the run's tree, and returns what that printed.
func (w *Work) failsAlone(ctx context.Context, commit workspace.Tree, uncommitted []string) (output string, fails bool, err error) {
	f := w.run.Referee
	defer w.run.Busy("")
	alone, err := f.lab.Measure(ctx, commit)
	if err != nil { // Without the person's settings, the runner may not even start.
		return err.Error(), ctx.Err() == nil, ctx.Err()
	}
	whole, err := f.Recall(ctx, w.Tree())
	if err != nil {
		return "", false, err
	}
	if failures := worse(alone.Report, whole, uncommitted); len(failures) > 0 {
		return strings.Join(failures, "\n"), true, nil
	}
	if len(alone.FailingCommands) == 0 {
		return "", false, nil
	}
	withTheirs, err := f.lab.Measure(ctx, f.knownAs(ctx, w.Tree()))
	return "", err == nil && len(alone.FailingCommands) > len(withTheirs.FailingCommands), err
}

// worse returns the output of all that goes wrong in a commit's tests, and not in those of the whole tree.
func worse(alone, whole testrun.Report, uncommitted []string) (failures []string) {
	known := whole.ByID()
	for _, test := range alone.Failing() {
		if known[test.ID].Status != testrun.Failed {
			failures = append(failures, test.Output)
		}
	}
	for _, broken := range alone.Breaks() {
		if !slices.ContainsFunc(whole.Breaks(), func(b testrun.Break) bool { return b.Path == broken.Path }) {
			failures = append(failures, broken.Output)
		}
	}
	if len(alone.Tests) > 0 {
		return failures
	}
	committed := func(test testrun.Test) bool { return test.File != "" && !slices.Contains(uncommitted, test.File) }
	if slices.ContainsFunc(whole.Tests, committed) {
		failures = append(failures, "no test ran")
	}
	return failures
}
