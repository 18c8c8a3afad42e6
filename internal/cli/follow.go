package cli

import (
	"cmp"
	"context"
	"time"

	"pear/internal/engine"
	"pear/internal/forge"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/workflow/build"
	"pear/internal/workflow/follow"
)

// following says which request is to be followed, and for whom.
type following struct {
	origin store.Run // whose work the request holds
	opened forge.Opened
	// The limits of a command that did that work too count from its start.
	spent store.Totals
	since time.Time
}

// followIfAsked follows the request of a run that was started with --follow. Otherwise it returns nil.
func (a *app) followIfAsked(ctx context.Context, p project, flags *runFlags, f following) (*runReport, error) {
	options, err := engine.OptionsOf(ctx, p.store, f.origin.ID)
	if err != nil || !options.Follow || options.Follows != nil {
		return nil, err
	}
	document, err := a.follow(ctx, p, flags, f)
	if document.ID == "" {
		return nil, err
	}
	return &document, err
}

// openAndFollow is pear pr --follow.
func (a *app) openAndFollow(ctx context.Context, p project, flags *runFlags, run store.Run) error {
	if err := cmp.Or(flags.check(), forge.CanFollow(ctx, p.ws)); err != nil {
		return err
	}
	opened, err := a.openPull(ctx, p, run, true)
	if err != nil {
		return err
	}
	document, err := a.follow(ctx, p, flags, following{origin: run, opened: *opened})
	if document.ID == "" || !a.json {
		return err
	}
	document.Pull = cmp.Or(document.Pull, opened)
	return cmp.Or(err, a.printJSON(document))
}

// follow goes on with the unfinished run that follows a request, or starts one with the origin's flags.
func (a *app) follow(ctx context.Context, p project, flags *runFlags, f following) (runReport, error) {
	wf := &follow.Follow{}
	last, found, err := p.lastRun(ctx, wf, f.opened.URL)
	if err != nil {
		return runReport{}, err
	}
	if found && last.Resumable() {
		return a.run(ctx, p, flags, wf, func(ctx context.Context, e *engine.Engine) (report.Summary, error) {
			return e.Resume(ctx, last, wf, flags.apply)
		})
	}
	past, err := engine.PastOf(ctx, p.ws, p.store, f.origin.ID)
	if err != nil {
		return runReport{}, err
	}
	local, err := engine.BranchOf(ctx, p.store, f.origin.ID)
	if err != nil {
		return runReport{}, err
	}
	var origin build.Build
	if engine.Load(ctx, p.store, f.origin.ID, &origin) == nil { // Other workflows have no such flag.
		wf.NoRed = origin.Queue.NoRed
	}
	options := past.Options
	flags.apply(&options)
	options.Issue, options.PullRequest, options.Follow = "", true, false
	options.Follows = &forge.Address{URL: f.opened.URL, Branch: f.opened.Branch, Local: local}
	if wf.Earlier, options.Continues, err = p.earlierWork(ctx, f.origin); err != nil {
		return runReport{}, err
	}
	return a.run(ctx, p, flags, wf, func(ctx context.Context, e *engine.Engine) (report.Summary, error) {
		e.Spent, e.Since, e.Required = f.spent, f.since, past.Required
		return e.Start(ctx, wf, "Follow the request: "+f.origin.Title, f.opened.URL, options)
	})
}

// stoppedFollower returns the unfinished run that follows a run's request, if there is one.
func (p project) stoppedFollower(ctx context.Context, run store.Run) (store.Run, bool) {
	follower, found, _ := p.store.Latest(ctx, func(r store.Run) bool { // A store that fails here fails again for a new run.
		if r.Workflow != store.FollowWorkflow || !r.Resumable() {
			return false
		}
		origin, err := p.originOf(ctx, r)
		return err == nil && origin.ID == run.ID
	})
	return follower, found
}

// originOf returns the run whose request a run follows, or else that run itself.
func (p project) originOf(ctx context.Context, run store.Run) (store.Run, error) {
	if run.Workflow != store.FollowWorkflow {
		return run, nil
	}
	options, err := engine.OptionsOf(ctx, p.store, run.ID)
	if err != nil {
		return run, err
	}
	return p.store.Run(ctx, options.Continues[len(options.Continues)-1])
}
