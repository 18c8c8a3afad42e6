package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/workflow/review"
	"pear/internal/workspace"
)

// runHead is what each of a run's tabs begins with.
type runHead struct {
	runCard
	Tab      string
	Report   report.Report
	Landed   engine.Landed
	Size     diffSize // of what has landed, and of what has yet to
	Comments []store.Comment
	Pull     string // the address of its pull request, if this board has opened one

	trees engine.Trees
}

// diffSize counts the files and lines of a change.
type diffSize struct{ Files, Added, Removed int }

// landedKey changes whenever a run's landed work may have.
type landedKey struct {
	run, commit string
	trees       engine.Trees
}

// findHead reads the head of a tab. A run whose checkpoint is unreadable still shows its steps.
func (b *Board) findHead(r *http.Request, tab string) (h runHead, err error) {
	ctx := r.Context()
	h.Tab = tab
	if h.runCard, err = b.findRun(r); err != nil {
		return h, err
	}
	if h.Comments, err = b.store.Comments(h.ID); err != nil {
		return h, err
	}
	if address, opened := b.pulls.Load(h.ID); opened {
		h.Pull = address.(string)
	}
	h.Report, _ = engine.Report(ctx, b.store, h.Run)
	if h.Undone {
		return h, nil
	}
	h.trees, _ = engine.TreesOf(ctx, b.store, h.ID)
	h.Landed, _ = b.landed.get(landedKey{h.ID, h.Report.Commit, h.trees}, func() (engine.Landed, error) { return b.workOf(ctx, h.Run) })
	landed, waiting := b.sizeOf(ctx, h.Landed.From, h.Landed.To), b.sizeOf(ctx, h.trees.Landed, h.trees.Latest)
	h.Size = diffSize{landed.Files + waiting.Files, landed.Added + waiting.Added, landed.Removed + waiting.Removed}
	return h, nil
}

// workOf returns what a run has landed. A review is also about the change that it was given.
func (b *Board) workOf(ctx context.Context, run store.Run) (engine.Landed, error) {
	landed, err := engine.LandedBy(ctx, b.ws, b.store, run.ID)
	if reviewed, is := b.reviewOf(ctx, run); is {
		landed.From = reviewed.Claim.Base
	}
	return landed, err
}

func (b *Board) reviewOf(ctx context.Context, run store.Run) (wf review.Workflow, is bool) {
	is = run.Workflow == store.ReviewWorkflow && engine.Load(ctx, b.store, run.ID, &wf) == nil
	return wf, is
}

func (b *Board) sizeOf(ctx context.Context, from, to workspace.Tree) diffSize {
	size, _ := b.sizes.get([2]workspace.Tree{from, to}, func() (size diffSize, _ error) {
		files, _ := b.changedFiles(ctx, from, to) // The tab says so if git has lost them.
		for _, f := range files {
			size = diffSize{size.Files + 1, size.Added + f.Added, size.Removed + f.Removed}
		}
		return size, nil
	})
	return size
}

// Standing is the run's status in the report's words.
func (h runHead) Standing() string {
	if h.Status == store.Done && h.Report.ID != "" && !h.Undone {
		return h.Report.Standing()
	}
	return h.runCard.Standing()
}

// Unsent lists the comments that no follow-up has taken.
func (h runHead) Unsent() []store.Comment {
	return slices.DeleteFunc(slices.Clone(h.Comments), func(c store.Comment) bool { return c.SentIn != "" })
}

// AtRest reports whether the run's work may be passed on.
func (h runHead) AtRest() bool { return !h.Live && !h.Undone }

// CanPull reports whether the run has commits to propose.
func (h runHead) CanPull() bool {
	return h.AtRest() && len(h.Landed.Commits) > 0 && h.MayChange() && !h.Asking
}

// PullIsNext reports whether the report names the pull request as the next thing to do, and no comment comes first.
func (h runHead) PullIsNext() bool {
	return strings.HasPrefix(h.Report.Next, "pear pr ") && len(h.Unsent()) == 0
}

// CanReview reports whether there is finished work to give a reviewer.
func (h runHead) CanReview() bool {
	hasWork := h.Size.Files > 0 && h.Report.Start != ""
	return h.AtRest() && h.Status == store.Done && hasWork && h.Workflow != store.ReviewWorkflow && h.Workflow != "plan"
}

// CanMend reports whether the run is a review with findings that stand.
func (h runHead) CanMend() bool {
	return h.AtRest() && h.Status == store.Done && !h.MayChange() && h.Report.HasOpen()
}

// newestCommits is how many commits the head shows before the others are folded away.
const newestCommits = 4

// EarlierCommits and LatestCommits divide the run's commits.
func (h runHead) EarlierCommits() []workspace.Logged {
	return h.Landed.Commits[:max(0, len(h.Landed.Commits)-newestCommits)]
}

func (h runHead) LatestCommits() []workspace.Logged {
	return h.Landed.Commits[len(h.EarlierCommits()):]
}
