package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/task"
	"pear/internal/workflow/build"
)

// runToContinue returns the run that --after names, or else the latest on this branch.
func (p project) runToContinue(ctx context.Context, named string) (store.Run, error) {
	head, err := p.ws.Head(ctx)
	if err != nil {
		return store.Run{}, err
	}
	here := strings.TrimPrefix(head.Branch, "refs/heads/")
	isHere := func(r store.Run) bool {
		branch, err := engine.BranchOf(ctx, p.store, r.ID)
		return err == nil && branch == here
	}
	if named == "" {
		run, found, err := p.store.Latest(ctx, func(r store.Run) bool { return !r.Undone && r.MayChange() && isHere(r) })
		if err == nil && !found {
			err = fault.New(fault.Input, "there is no run on %s to follow up", head.Name()).
				Hint("Leave out --continue, or name a run with --after. `pear status` lists them.")
		}
		return run, err
	}
	run, err := p.store.Run(ctx, named)
	if err != nil {
		return run, err
	}
	if run.Undone {
		return run, fault.New(fault.Input, "run %s was undone, so there is nothing to follow up", run.ID).Hint("Start a new job with `pear do`.")
	}
	r, err := engine.Report(ctx, p.store, run)
	if err != nil || isHere(run) || p.ws.Contains(ctx, head.Commit, r.Commit) {
		return run, err
	}
	there := cmp.Or(r.Branch, "--detach "+r.Commit)
	return run, fault.New(fault.Input, "%s does not have the work of run %s", head.Name(), run.ID).
		Hint("Go there with `git switch %s`, or merge it here.", there)
}

// earlierWork gathers a run and those that it followed up. Their ids come oldest first.
func (p project) earlierWork(ctx context.Context, last store.Run) (earlier task.Earlier, ids []string, err error) {
	past, err := engine.PastOf(ctx, p.ws, p.store, last.ID)
	if err != nil {
		return earlier, nil, err
	}
	known, err := p.store.Runs(ctx)
	if err != nil {
		return earlier, nil, err
	}
	for _, run := range slices.Backward(known) {
		if run.Undone || run.ID != last.ID && !slices.Contains(past.Options.Continues, run.ID) {
			continue
		}
		each, err := engine.PastOf(ctx, p.ws, p.store, run.ID)
		if err != nil {
			return earlier, nil, err
		}
		earlier.Add(run.Title, p.requestOf(ctx, run), each)
		ids = append(ids, run.ID)
	}
	return earlier, ids, nil
}

// requestOf returns the words of a run's job or plan, or "" if it has neither any more.
func (p project) requestOf(ctx context.Context, run store.Run) string {
	wf, err := blankWorkflow(run.Workflow)
	if err != nil || engine.Load(ctx, p.store, run.ID, wf) != nil {
		return ""
	}
	switch wf := wf.(type) {
	case *build.Planning:
		return wf.Idea
	case *build.Build:
		if wf.Job != nil {
			return task.Request(*wf.Job)
		}
		_, _ = wf.File.Read() // A plan that is gone has no text.
		return wf.File.Text()
	}
	return ""
}

// followUp gives a new job the work that it follows up, if it was asked to.
func (a *app) followUp(ctx context.Context, p project, b *buildRequest) error {
	asked := b.continues || b.after != ""
	if !asked || b.earlier != nil {
		return nil
	}
	last, err := p.runToContinue(ctx, b.after)
	if err != nil {
		return err
	}
	a.say(a.human(), "Following up run %s: %s", last.ID, last.Title)
	b.Earlier, b.earlier, err = p.earlierWork(ctx, last)
	return err
}
