package web

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"

	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/report"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file passes a finished run on: to a pull request, or to a reviewer.

func (b *Board) openPull(r *http.Request) (string, error) {
	run, err := b.store.Run(r.Context(), r.PathValue("run"))
	if err != nil {
		return "", err
	}
	document, err := b.launcher.finish(r.Context(), []string{"pr"}, run.ID)
	if err != nil {
		return "", err
	}
	var opened forge.Opened
	if err := json.Unmarshal(document, &opened); err != nil {
		return "", fault.New(fault.Environment, "pear pr gave no address: %w", err).Hint("Run it in a terminal to see what it says.")
	}
	b.pulls.Store(run.ID, opened.URL)
	return withNotice(b.link("runs", run.ID), opened.String()), nil
}

// startReview has a reviewer try to break a run's work. A review reads the work tree, so that must still hold the work.
func (b *Board) startReview(r *http.Request) (string, error) {
	h, err := b.findHead(r, "")
	if err != nil {
		return "", err
	}
	if !h.CanReview() {
		return "", fault.New(fault.Input, "run %s has no finished work to review", h.ID).Hint("The run's page shows its state.")
	}
	if err := b.checkHolds(r, h); err != nil {
		return "", err
	}
	base := h.Report.Start
	if commits := h.Landed.Commits; len(commits) > 0 {
		base = cmp.Or(commits[0].Parent, base)
	}
	return b.review(r, h, "--base="+base, "--request="+requestOf(h.Report))
}

// mendFindings goes on from a review, as `pear review --fix` does.
func (b *Board) mendFindings(r *http.Request) (string, error) {
	h, err := b.findHead(r, "")
	if err != nil {
		return "", err
	}
	reviewed, is := b.reviewOf(r.Context(), h.Run)
	if !is || !h.CanMend() {
		return "", fault.New(fault.Input, "run %s has no finding to mend", h.ID).Hint("The run's page shows its state.")
	}
	if err := b.checkHolds(r, h); err != nil {
		return "", err
	}
	commits, err := b.ws.Log(r.Context(), "--max-count=1000", h.Report.Start)
	if err != nil {
		return "", err
	}
	base := h.Report.Start
	for _, commit := range commits { // The review has kept only its base's tree.
		if commit.Tree == reviewed.Claim.Base {
			base = commit.ID
		}
	}
	return b.review(r, h, "--fix", "--base="+base, "--request="+reviewed.Request)
}

func (b *Board) review(r *http.Request, h runHead, flags ...string) (string, error) {
	run, err := b.launcher.start(r.Context(), append([]string{"review", "-C", h.Root}, flags...))
	if run == "" {
		return "", err
	}
	return b.link("runs", run), nil // A review that finds something ends as a failure does, and its page says what.
}

// checkHolds says if the run's work tree has moved to other work.
func (b *Board) checkHolds(r *http.Request, h runHead) error {
	ws := b.ws
	if h.Root != ws.Root {
		if _, err := os.Stat(h.Root); err != nil {
			return fault.New(fault.Input, "the work tree of run %s is gone", h.ID).Hint("Switch to %s, and run `pear review --base %.12s` there.", h.Report.Branch, h.Report.Start)
		}
		other, err := workspace.Open(r.Context(), h.Root)
		if err != nil {
			return err
		}
		defer other.Close()
		ws = other
	}
	head, err := ws.Head(r.Context())
	if err != nil {
		return err
	}
	if head.Name() == h.Report.Branch || ws.Contains(r.Context(), head.Commit, h.Report.Commit) {
		return nil
	}
	return fault.New(fault.Input, "%s does not have the work of run %s", head.Name(), h.ID).
		Hint("Go there with `git switch %s`, and press the button again.", cmp.Or(h.Report.Branch, "--detach "+h.Report.Commit))
}

// requestOf says what a run was asked for, by its tasks and their criteria.
func requestOf(r report.Report) string {
	lines := []string{r.Title, ""}
	for _, task := range r.Tasks {
		if task.Status == "done" { // before the run
			continue
		}
		asked := []string{task.Title}
		for _, c := range task.Criteria {
			asked = append(asked, c.Text)
		}
		for _, words := range asked {
			if line := "- " + text.Line(words, 2000); words != r.Title && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return text.Clip(strings.Join(lines, "\n"), maxArgument/2)
}
