package engine

import (
	"context"
	"fmt"
	"time"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/workspace"
)

// A run that follows a pull request works on a branch of its own, which starts at the request's. So
// it tests what the forge tests, and can publish none of the user's commits or edits.

// followingState is firstState for such a run.
func (e *Engine) followingState(ctx context.Context, id string, options Options) (*runState, error) {
	standing, err := forge.Follow(ctx, e.Workspace, *options.Follows, e.Wait).Look(ctx)
	if err != nil {
		return nil, err
	}
	if standing.Ended != "" {
		return nil, fault.New(fault.Input, "%s is %s, so there is nothing to follow", options.Follows.URL, standing.Ended).Hint("`pear pr` opens a new pull request.")
	}
	tree, err := e.Workspace.TreeOf(ctx, standing.Head)
	if err != nil {
		return nil, err
	}
	state := &runState{
		Version: stateVersion, Options: options, Branch: "refs/heads/pear/follow-" + id, Start: standing.Head, Head: standing.Head,
		Tip: tree, Landed: tree, Base: tree, Tree: tree, Shown: tree, Pins: map[string]workspace.Tree{Origin: tree},
	}
	state.Required = e.Required
	state.Forgiven.Iterations = -e.Spent.Iterations
	state.Forgiven.Usage.CostUSD = -e.Spent.Usage.CostUSD
	return state, e.Workspace.Move(ctx, workspace.Head{Branch: state.Branch}, standing.Head, "pear: for run "+id)
}

// Wait is a forge.Wait for the time before a run and after it.
func (e *Engine) Wait(ctx context.Context, d time.Duration, why string) error {
	e.View.Show(waiting(d, why))
	return sleep(ctx, d)
}

// Wait is a forge.Wait that keeps to the run's time limit. Without a reason it says nothing.
func (r *Run) Wait(ctx context.Context, d time.Duration, why string) error {
	if err := r.Budget.Outlasts(time.Now().Add(d)); err != nil {
		return err
	}
	if why != "" {
		r.Show(waiting(d, why))
	}
	return sleep(ctx, d)
}

func waiting(d time.Duration, why string) event.Event {
	return event.Event{Kind: event.Info, Time: time.Now(), Text: fmt.Sprintf("%s. Pear waits for %s.", why, d.Round(time.Second))}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// MoveTo puts the run's branch and tree at a commit, and drops any work that has not landed.
func (w *Work) MoveTo(ctx context.Context, commit string) error {
	if err := w.Set(ctx, w.state.Base); err != nil {
		return err
	}
	p, err := w.locate(ctx)
	if err != nil {
		return err
	}
	if err := w.ws.Forward(ctx, p.tip, commit); err != nil {
		return err
	}
	if p, err = w.locate(ctx); err != nil {
		return err
	}
	if _, err := w.takeCommits(ctx, p, true); err != nil {
		return err
	}
	return w.run.save(ctx)
}

// DraftMerge commits the run's tree as the merge of its branch and another commit, and moves no branch.
// Merged is what git made of the two by itself.
func (w *Work) DraftMerge(ctx context.Context, other string, merged workspace.Tree, message string) (string, error) {
	r := w.run
	tree, err := w.screen(ctx, merged, w.Tree())
	if err != nil {
		return "", err
	}
	habits, err := w.ws.Habits(ctx)
	if err != nil {
		return "", err
	}
	made, err := w.ws.CommitTree(ctx, workspace.Draft{
		Parent: w.Head(), Merges: other, Tree: tree, Signed: habits.Signed, Limit: r.Config.Tests.Timeout.Duration,
		Message: r.keys.Safe(message) + "\n\n" + trailer + ": " + r.ID + "\n",
	})
	return made.Commit, err
}

// BringAlong takes the user's topic branch to a commit of its request, as `git pull --ff-only` would.
func (r *Run) BringAlong(ctx context.Context, commit string) {
	at := r.Options.Follows
	if at.Local != at.Branch {
		return
	}
	branch, exists, _ := r.Workspace.Tip(ctx, "refs/heads/"+at.Local)
	if !exists || r.Workspace.Contains(ctx, branch.Commit, commit) {
		return
	}
	if !r.Workspace.Contains(ctx, commit, branch.Commit) || r.Workspace.Forward(ctx, branch, commit) != nil {
		r.WarnOnce("Your %s has work of its own in the way, so it lacks the request's latest commits. `git pull` brings them.", at.Local)
	}
}

// DropBranch deletes the run's own branch, once the remote has all of it.
func (w *Work) DropBranch(ctx context.Context) {
	if branch := w.Head(); w.ws.Free(ctx, branch) == nil {
		_ = w.ws.Move(ctx, branch, "", "pear: all is pushed") // It stays if the person has added to it.
	}
}

// describeFollowed is OpenPull for a run that has pushed its work itself.
func (p *proposal) describeFollowed(ctx context.Context) (forge.Opened, error) {
	pull := p.describe(ctx, p.report)
	pull.Body = "---\n\n**Later work, on this request's checks and comments.** " + pull.Body
	return forge.Follow(ctx, p.ws, *p.run.Options.Follows, p.run.engine.Wait).Describe(ctx, pull)
}
