package engine

import (
	"context"
	"strings"

	"pear/internal/forge"
	"pear/internal/report"
)

// A follow-up belongs in the pull request of the work that it follows up, and not in one of its own.

// earlierReports returns the reports of the runs that a run follows up on its own branch, as far as they have commits.
func (e *Engine) earlierReports(ctx context.Context, state *runState) (reports []report.Report, err error) {
	for _, id := range state.Options.Continues {
		run, unknown := e.Store.Run(ctx, id)
		if unknown != nil || run.Undone {
			continue
		}
		r, err := Report(ctx, e.Store, run)
		if err != nil {
			return nil, err
		}
		if r.Commit != r.Start && r.Branch == strings.TrimPrefix(state.Branch, "refs/heads/") {
			reports = append(reports, r)
		}
	}
	return reports, nil
}

// first returns the report of the run after which Pear's own branch is named.
func (p *proposal) first() report.Report {
	if len(p.earlier) == 0 {
		return p.report
	}
	return p.earlier[0]
}

// findRoute finds the way to the request of the earliest run whose work is not merged yet.
func (p *proposal) findRoute(ctx context.Context) (err error) {
	for {
		first := p.first()
		p.route, err = forge.FindRoute(ctx, p.ws, forge.Work{Branch: p.report.Branch, Start: first.Start, Spare: "pear/" + first.ID})
		if err != nil || len(p.earlier) == 0 {
			return err
		}
		p.dropMerged(ctx)
		if p.first().ID == first.ID {
			return nil
		}
	}
}

// dropMerged forgets the earlier runs whose work the base has, by a merge or a squash. Their request is over.
func (p *proposal) dropMerged(ctx context.Context) {
	base, unreachable := p.route.FetchBase(ctx) // A topic branch can be pushed without it.
	for unreachable == nil && len(p.earlier) > 0 && p.isIn(ctx, p.earlier[0], base) {
		p.earlier = p.earlier[1:]
	}
}

func (p *proposal) isIn(ctx context.Context, r report.Report, commit string) bool {
	tree, err := p.ws.TreeOf(ctx, commit)
	if err != nil {
		return false
	}
	from, unknownStart := p.ws.TreeOf(ctx, r.Start)
	to, unknownEnd := p.ws.TreeOf(ctx, r.Commit)
	if unknownStart != nil || unknownEnd != nil || p.ws.Contains(ctx, commit, r.Commit) {
		return true
	}
	clean, conflicts, err := p.ws.Merge(ctx, from, to, tree)
	return err == nil && len(clean)+len(conflicts) == 0
}

// openForEarlier opens the request with the earlier runs' reports, if nobody has opened it yet. It reports whether it did.
func (p *proposal) openForEarlier(ctx context.Context) (bool, error) {
	if len(p.earlier) == 0 {
		return false, nil
	}
	if open, err := p.route.IsOpen(ctx); open || err != nil {
		return false, err
	}
	for _, r := range p.earlier {
		if _, err := p.route.Open(ctx, p.describe(ctx, r)); err != nil {
			return false, err
		}
	}
	return true, nil
}
