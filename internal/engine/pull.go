package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// proposal is a run's work on its way to a pull request. It only reads the run's
// record: the remote knows what was pushed, so proposing again is safe at any time.
type proposal struct {
	run    *Run
	ws     *workspace.Workspace
	report report.Report
	// earlier are the runs that it follows up, whose work goes into the same request.
	earlier []report.Report
	route   *forge.Route
	source  string // the local commit that holds the work
	pushed  string // where the route's branch stands on the remote, or ""
	base    string // where its base stands, for a branch of Pear's own

	order  []workspace.Logged // the local commits that the remote lacks, oldest first
	judged workspace.Tree     // the last tree that the run's referee accepted
}

// OpenPull pushes a run's work, and opens or updates its pull request.
func (e *Engine) OpenPull(ctx context.Context, record store.Run) (forge.Opened, error) {
	p, err := e.propose(ctx, record)
	if err != nil {
		return forge.Opened{}, err
	}
	defer p.run.close()
	if p.run.Options.Follows != nil {
		return p.describeFollowed(ctx)
	}
	if err := p.push(ctx); err != nil {
		return forge.Opened{}, err
	}
	opens, err := p.openForEarlier(ctx)
	if err != nil {
		return forge.Opened{}, err
	}
	opened, err := p.route.Open(ctx, p.describe(ctx, p.report))
	opened.Updated = opened.Updated && !opens
	if err == nil && opened.Unreported {
		p.run.Warn("Pear could not add its report to the description, which stays as it is. `pear report %s` prints the report.", record.ID)
	}
	return opened, err
}

// pushesWhenDone reports whether git.push applies. Under --pr the pull request decides what is
// pushed, since work that is on the shared branch already cannot be reviewed.
func (r *Run) pushesWhenDone() bool {
	return r.Config.Git.Push && r.Config.Git.Commit && !r.Options.PullRequest
}

func (e *Engine) propose(ctx context.Context, record store.Run) (p *proposal, err error) {
	p = &proposal{ws: e.Workspace}
	if p.report, err = Report(ctx, e.Store, record); err != nil {
		return nil, err
	}
	if p.report.Commit == p.report.Start || record.Undone {
		return nil, noCommit(record.ID)
	}
	state, err := load(ctx, e.Store, record.ID, "", nil)
	if err != nil {
		return nil, err
	}
	p.judged = state.Judged
	if p.earlier, err = e.earlierReports(ctx, state); err != nil {
		return nil, err
	}
	p.run, err = e.newRun(record, state)
	return p, err
}

func noCommit(run string) error {
	return fault.New(fault.Input, "run %s has no commit to push", run).Hint("`pear report %s` shows what the run did.", run)
}

func (p *proposal) push(ctx context.Context) (err error) {
	if err := p.findRoute(ctx); err != nil {
		return err
	}
	if p.pushed, err = p.route.FetchPushed(ctx); err != nil {
		return err
	}
	if err := p.findSource(ctx); err != nil {
		return err
	}
	commit := p.source
	if p.route.Own {
		commit, err = p.ownBranch(ctx)
	} else {
		err = p.nameOtherCommits(ctx)
	}
	if err != nil {
		return err
	}
	if p.pushed != "" && p.ws.Contains(ctx, p.pushed, commit) {
		return nil
	}
	return p.route.Push(ctx, commit)
}

// findSource takes the branch as it is now, since the person may have rebased or amended the
// run's commits. If they have taken those off a long-lived branch, it takes them as the run left them.
func (p *proposal) findSource(ctx context.Context) error {
	p.source = p.report.Commit
	if p.report.Branch == "" {
		return nil
	}
	tip, exists, err := p.ws.Tip(ctx, "refs/heads/"+p.report.Branch)
	if err != nil || !exists {
		return err
	}
	commits, err := p.sinceStart(ctx, tip.Commit)
	if !p.route.Own || slices.ContainsFunc(commits, p.isRuns) {
		p.source = tip.Commit
	}
	return err
}

func (p *proposal) sinceStart(ctx context.Context, commit string) ([]workspace.Logged, error) {
	if p.first().Start == "" {
		return p.ws.Log(ctx, commit)
	}
	return p.ws.Log(ctx, commit, "^"+p.first().Start)
}

func (p *proposal) isRuns(c workspace.Logged) bool {
	return madeBy(c, p.run.ID) || slices.ContainsFunc(p.earlier, func(r report.Report) bool { return madeBy(c, r.ID) })
}

func madeBy(c workspace.Logged, run string) bool {
	return slices.Contains(strings.Split(c.Message, "\n"), trailer+": "+run)
}

// nameOtherCommits says what else becomes public with a topic branch.
func (p *proposal) nameOtherCommits(ctx context.Context) error {
	unpushed, err := p.ws.Log(ctx, p.source, "--not", "--remotes")
	if others := slices.DeleteFunc(unpushed, p.isRuns); len(others) > 0 {
		p.run.Say("Pushing %s also publishes %s of yours: %s.", p.route.Branch, text.Count(len(others), "unpushed commit"), text.Some(nameCommits(others)))
	}
	return err
}

func nameCommits(commits []workspace.Logged) (names []string) {
	for _, c := range commits {
		names = append(names, fmt.Sprintf("%.7s %s", c.ID, c.Subject()))
	}
	return names
}

// describe writes what a run has to say in the request.
func (p *proposal) describe(ctx context.Context, r report.Report) forge.Pull {
	pull := forge.Pull{Run: r.ID, Title: r.Title, Draft: len(r.Concerns) > 0}
	commits, _ := p.sinceStart(ctx, r.Commit) // Without them, the run's title serves.
	if own := slices.DeleteFunc(commits, func(c workspace.Logged) bool { return !madeBy(c, r.ID) }); len(own) == 1 {
		pull.Title = cmp.Or(own[0].Subject(), r.Title) // It is in the repository's style.
	}
	pull.Body = "Pear's verdict: **" + r.Standing() + "**.\n" + text.Unlinked(p.publicReport())
	switch {
	case r.Issue == "":
	case r.Status == store.Done && r.Verdict != referee.Rejected:
		pull.Body = "Closes " + r.Issue + "\n\n" + pull.Body
	default:
		pull.Body = "Part of " + r.Issue + "\n\n" + pull.Body
	}
	pull.Summary = p.run.keys.Safe(overviewOf(r))
	pull.Title, pull.Body = p.run.keys.Safe(pull.Title), p.run.keys.Safe(pull.Body)
	return pull
}

// overviewOf says what a run's work does: by its title and, if it is one job, in its agents' words.
func overviewOf(r report.Report) string {
	summary := text.Prose(r.Title)
	if len(r.Tasks) == 1 && r.Tasks[0].Said != "" {
		summary += "\n\nThe agent says: " + text.Prose(text.Line(r.Tasks[0].Said, 700))
	}
	return text.Unlinked(summary)
}
