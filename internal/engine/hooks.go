package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/checkout"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file is about what the user's git hooks do beside saying yes or no.

// judgeRewrite has the referee judge what hooks made of a landing's commit. The rewrite
// may touch any test, but all that passed must still pass: if not, it counts as the hook's refusal.
func (w *Work) judgeRewrite(ctx context.Context, l landing, claim referee.Claim) error {
	changes, err := w.ws.Changes(ctx, l.Drafted, l.To.Tree)
	rewritten := workspace.Paths(w.withoutDocuments(changes))
	if err != nil || len(rewritten) == 0 {
		return err
	}
	r := w.run
	r.Say("A git hook rewrote %s, so the work is judged again.", text.Some(rewritten))
	// Where the rewrite conflicts with the person's uncommitted lines, both trees have the commit's file.
	if claim.Head, err = w.ws.Overlay(ctx, l.Drafted, l.To.Tree, l.Tree); err != nil {
		return err
	}
	if claim.Base, err = w.beforeRewrite(ctx, l); err != nil {
		return err
	}
	before, err := r.Referee.Recall(ctx, claim.Base)
	if err != nil {
		return err
	}
	claim.Kind = cmp.Or(claim.Kind, referee.Harmless)
	claim.Unlock, claim.Failing, claim.Waived = approval.OfFiles(rewritten), referee.MayFail, before.Unreadable() != ""
	j, err := r.Referee.Judge(ctx, claim)
	if err != nil {
		return err
	}
	findings := report.Describe(j.Findings)
	if lost := passingIn(before, rewritten) - passingIn(j.Report, rewritten); lost > 0 && len(findings) == 0 {
		findings = []string{text.Count(lost, "test") + " that passed would no longer run"}
	}
	if len(findings) == 0 {
		return nil
	}
	output := "It rewrote " + text.Some(rewritten) + ", and the referee rejects the result:\n" + strings.Join(findings, "\n")
	if visible := slices.DeleteFunc(rewritten, func(path string) bool { return slices.Contains(claim.Hidden, path) }); len(visible) > 0 {
		diff, err := w.ws.Diff(ctx, l.Drafted, l.To.Tree, visible...)
		if err != nil {
			return err
		}
		output += "\nThe rewrite:\n" + text.ClipDiff(diff, 2000)
	}
	return &workspace.HookError{Output: output}
}

// beforeRewrite returns the run's tree, with the drafted version of each file whose rewrite does not merge into it.
func (w *Work) beforeRewrite(ctx context.Context, l landing) (workspace.Tree, error) {
	_, conflicts, err := w.ws.Merge(ctx, l.Drafted, l.To.Tree, l.Tree)
	if err != nil {
		return "", err
	}
	return w.without(ctx, l.Drafted, l.Tree, workspace.Paths(conflicts))
}

// passingIn counts tests, as a formatter may change their ids by moving their lines.
func passingIn(tests testrun.Report, files []string) (n int) {
	for _, test := range tests.Tests {
		if test.Status == testrun.Passed && slices.Contains(files, test.File) {
			n++
		}
	}
	return n
}

// takeRewrite makes what hooks changed in a commit part of the run's work. A file
// stays as it was where that would replace lines which the person has not committed, and so does a new one that a hook unstaged.
func (w *Work) takeRewrite(ctx context.Context, l *landing) error {
	if l.Drafted == l.To.Tree {
		return nil
	}
	s := w.state
	clean, conflicts, err := w.ws.Merge(ctx, l.Drafted, l.To.Tree, s.Tree)
	if err != nil {
		return err
	}
	work, err := w.ws.Changes(ctx, l.From.Tree, l.Drafted)
	if err != nil {
		return err
	}
	var unstaged []string
	for _, change := range clean {
		if slices.Contains(work, workspace.Change{Path: change.Path, New: change.Old}) && !change.New.Exists() {
			unstaged = append(unstaged, change.Path)
		}
	}
	if len(unstaged) > 0 {
		w.run.Warn("A git hook took %s out of the commit. It is left in your tree.", text.Some(unstaged))
	}
	merging, err := w.without(ctx, l.Drafted, l.To.Tree, append(workspace.Paths(conflicts), unstaged...))
	if err != nil {
		return err
	}
	origin := w.Pinned(Origin)
	if err := w.carry(ctx, l.Drafted, merging, nil); err != nil {
		return err
	}
	w.Pin(Origin, origin) // The rewrite is no edit of the person's, so undo takes it out too.
	for _, change := range clean {
		if !slices.Contains(s.Rewritten, change.Path) {
			s.Rewritten = append(s.Rewritten, change.Path)
		}
	}
	return nil
}

// postCommit runs that hook, if the last landing has yet to. A kill during the hook does not make it run twice.
func (w *Work) postCommit(ctx context.Context) error {
	r, commit := w.run, w.state.PostCommit
	if commit == "" {
		return nil
	}
	p, err := w.locate(ctx)
	if err != nil {
		return err
	}
	w.state.PostCommit = ""
	if err := r.save(ctx); err != nil || p.tip.Commit != commit { // The hook would take a later commit for this one.
		return err
	}
	r.Busy("Running your post-commit hook")
	defer r.Busy("")
	problem, err := w.runPostCommit(ctx, p)
	if problem != "" {
		r.Warn("The commit stands, but your post-commit hook %s", problem)
	}
	return err
}

// runPostCommit runs the hook in the person's tree, or in a checkout of the branch if they are on another.
func (w *Work) runPostCommit(ctx context.Context, p position) (problem string, err error) {
	limit := w.run.Config.Tests.Timeout.Duration
	if p.here {
		return workspace.PostCommit(ctx, w.ws.Root, nil, limit)
	}
	c, err := w.Checkout(ctx)
	if err != nil {
		return "", err
	}
	return checkout.PostCommit(ctx, w.ws, p.tip, c.AsSource(), limit, w.equipForHooks)
}
