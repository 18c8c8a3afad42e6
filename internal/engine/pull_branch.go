package engine

import (
	"context"
	"slices"

	"pear/internal/approval"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file makes a branch of Pear's own: the run's commits, replayed on the remote's. It
// works on trees, and makes commits only of what is to be pushed.

// replay is some local commits laid over a commit of the remote's.
type replay struct {
	commits []workspace.Logged // those that change something there
	trees   []workspace.Tree   // after each
	tree    workspace.Tree     // after all

	conflicts []string           // the paths at which it stopped
	judgement *referee.Judgement // nil if it is the tree that the run judged
}

// failure says why the replay cannot be pushed, or returns "".
func (r replay) failure() string {
	switch {
	case len(r.conflicts) > 0:
		return "conflicts in " + text.Some(r.conflicts)
	case r.judgement != nil && r.judgement.Verdict == referee.Rejected:
		return "is rejected: " + report.Gist(report.Describe(r.judgement.Findings))
	}
	return ""
}

// ownBranch returns the commit to push. It only ever adds to what was pushed before.
func (p *proposal) ownBranch(ctx context.Context) (commit string, err error) {
	if p.base, err = p.route.FetchBase(ctx); err != nil {
		return "", err
	}
	onto := p.pushed
	if onto == "" || p.ws.Contains(ctx, p.base, onto) {
		onto = p.base
	}
	own, others, err := p.unpushed(ctx, onto)
	if err != nil {
		return "", err
	}
	result, err := p.replay(ctx, own, onto)
	if err != nil {
		return "", err
	}
	if len(result.commits)+len(result.conflicts) == 0 { // The verdict is only for the description.
		p.adopt(result)
		return onto, p.checkUnmerged(ctx, onto)
	}
	if !p.holds(result) {
		if result, err = p.withNeeded(ctx, result, own, others, onto); err != nil {
			return "", err
		}
	}
	p.adopt(result)
	if left := len(others) - countIn(result.commits, others); left > 0 {
		p.run.Say("%s leaves out %s of yours.", p.route.Branch, text.Count(left, "unpushed commit"))
	}
	commit = onto
	for i, c := range result.commits {
		if commit, err = p.ws.Recommit(ctx, c, commit, result.trees[i], p.run.Config.Tests.Timeout.Duration); err != nil {
			return "", err
		}
	}
	return commit, nil
}

func countIn(commits, among []workspace.Logged) (n int) {
	for _, c := range commits {
		if slices.Contains(among, c) {
			n++
		}
	}
	return n
}

// unpushed lists the local commits of which a commit of the remote's has no copy: the run's, and the user's.
func (p *proposal) unpushed(ctx context.Context, onto string) (own, others []workspace.Logged, err error) {
	local, err := p.ws.Log(ctx, p.source, "^"+onto, "^"+p.base)
	if err != nil {
		return nil, nil, err
	}
	remote, err := p.ws.Log(ctx, onto, "^"+p.source)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range local {
		i := slices.IndexFunc(remote, c.SameAs)
		switch {
		case i >= 0:
			p.warnIfAmended(ctx, c, remote[i])
			remote = slices.Delete(remote, i, i+1)
		case p.isRuns(c):
			own = append(own, c)
		default:
			others = append(others, c)
		}
	}
	p.order = local
	return own, others, nil
}

// warnIfAmended tells of a commit that was changed, here or there, after it was pushed.
func (p *proposal) warnIfAmended(ctx context.Context, local, pushed workspace.Logged) {
	before, err := p.ws.Resolve(ctx, pushed.Parent)
	if err != nil || !p.isRuns(local) {
		return
	}
	if tree, _, err := p.ws.Pick(ctx, local, before); err == nil && tree != pushed.Tree {
		p.run.Warn("The remote has another version of %q. Pear never forces a push, so that version stays.", local.Subject())
	}
}

// checkUnmerged refuses a branch that would bring nothing to the base.
func (p *proposal) checkUnmerged(ctx context.Context, commit string) error {
	from, err := p.ws.ForkPoint(ctx, p.base, commit)
	if err != nil {
		return err
	}
	to, err := p.ws.Resolve(ctx, commit)
	if err != nil {
		return err
	}
	base, err := p.ws.Resolve(ctx, p.base)
	if err != nil {
		return err
	}
	clean, conflicts, err := p.ws.Merge(ctx, from, to, base)
	if err != nil || len(clean)+len(conflicts) > 0 {
		return err
	}
	return fault.New(fault.Input, "run %s has no commit that the remote's %s lacks", p.run.ID, p.route.Base).
		Hint("There is nothing to open a pull request for. `pear report %s` says where the run stands.", p.run.ID)
}

// replay lays commits over one of the remote's, in their local order, and has the result judged.
func (p *proposal) replay(ctx context.Context, commits []workspace.Logged, onto string) (r replay, err error) {
	if r.tree, err = p.ws.Resolve(ctx, onto); err != nil {
		return r, err
	}
	for _, c := range p.order {
		if !slices.Contains(commits, c) {
			continue
		}
		tree, conflicts, err := p.ws.Pick(ctx, c, r.tree)
		if err != nil {
			return r, err
		}
		// No work needs a tick in a plan that the remote lacks, or has in another version.
		if r.conflicts = workspace.Paths(p.run.Work.withoutDocuments(conflicts)); len(r.conflicts) > 0 {
			return r, nil
		}
		if tree != r.tree {
			r.commits, r.trees, r.tree = append(r.commits, c), append(r.trees, tree), tree
		}
	}
	r.judgement, err = p.judge(ctx, r.tree, onto)
	return r, err
}

// judge judges the request's whole change, unless the run has judged that tree or there is no change.
func (p *proposal) judge(ctx context.Context, tree workspace.Tree, onto string) (*referee.Judgement, error) {
	r := p.run
	if p.judged != "" {
		differences, err := p.ws.Changes(ctx, p.judged, tree)
		if err == nil && len(r.Work.withoutDocuments(differences)) == 0 {
			return nil, nil
		}
	}
	base, err := p.ws.ForkPoint(ctx, p.base, onto)
	if err != nil {
		return nil, err
	}
	changes, err := p.ws.Changes(ctx, base, tree)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	steps, err := r.Store.StandingSteps(ctx, r.ID)
	if err != nil {
		return nil, err
	}
	r.WarnOnceInPassing("On the remote's %s, this work is not the tree that was judged, so Pear judges it again.", p.route.Base)
	r.Referee.Require(r.state.Required...)
	claim := referee.Claim{
		Kind: referee.Whole, Base: base, Head: tree, Failing: referee.MayFail, ForPerson: true,
		Unlock:  approval.OfFiles(workspace.Paths(changes)), // Its changes to tests were approved when they landed.
		SeenRed: report.SeenRed(steps),
		Holdout: r.Options.Holdout != "" && p.report.Status == store.Done,
	}
	claim.Doubt(p.report.Verdict != referee.Verified, "the run's work was not verified")
	j, err := r.Referee.Judge(ctx, claim)
	return &j, err
}

// holds reports whether a replay is as good as the run's own tree.
func (p *proposal) holds(r replay) bool {
	if r.failure() != "" {
		return false
	}
	return r.judgement == nil || r.judgement.Verdict == referee.Verified || p.report.Verdict != referee.Verified
}

// adopt has the description speak of the tree that is pushed. Its verdict is never better than the run's.
func (p *proposal) adopt(r replay) {
	if r.judgement == nil {
		return
	}
	counts := r.judgement.Counts
	p.run.Say("%s is %s: %d passed, %d failed, %d skipped.", p.route.Branch, r.judgement.Verdict, counts.Passed, counts.Failed, counts.Skipped)
	p.report.Counts = counts
	if p.holds(r) {
		return
	}
	concern := report.Concern{Kind: report.Unproven, Text: "on " + p.route.Base + ", no test shows this work"}
	if failure := r.failure(); failure != "" {
		concern = report.Concern{Kind: report.Stopped, Text: "this branch " + failure}
	}
	p.report.Verdict = r.judgement.Verdict
	p.report.Concerns = slices.Insert(p.report.Concerns, 0, concern)
}
