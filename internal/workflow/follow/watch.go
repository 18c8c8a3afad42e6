package follow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/task"
	"pear/internal/text"
	"pear/internal/workspace"
)

// How long the run waits.
const (
	shortestPause = time.Second
	longestPause  = 30 * time.Second
	// A comment waits so long for the checks, so that one round can take both.
	patienceWithWork = 5 * time.Minute
	// Some checks never end, as one that wants a signature.
	patienceWithChecks = 2 * time.Hour
)

// watching is what the run knows of one commit of the request.
type watching struct {
	Head     string           `json:"head"`
	Since    time.Time        `json:"since,omitzero"`
	Expected []string         `json:"expected,omitempty"` // the checks that the commit before it had
	Seen     []string         `json:"seen,omitempty"`
	Reruns   map[string]rerun `json:"reruns,omitempty"` // by the checks' group
}

// moveTo starts to watch another commit.
func (w *watching) moveTo(head string) {
	if len(w.Seen) > 0 {
		w.Expected = w.Seen
	}
	*w = watching{Head: head, Expected: w.Expected}
}

// watch takes one look at the request, and starts a round, waits or ends.
func (f *Follow) watch(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	standing, err := f.request.Look(ctx)
	if err != nil {
		return "", err
	}
	if standing.Ended != "" {
		return f.end(ctx, r, "The request is "+standing.Ended+"."), nil
	}
	if err := f.takeIn(ctx, r, standing.Head); err != nil {
		return "", err
	}
	conflicts, err := conflictsWithBase(ctx, r, standing)
	if err != nil {
		return "", err
	}
	var found findings
	if !conflicts { // GitHub runs few checks on a request that conflicts, and the merge outdates the rest.
		if found, err = f.readChecks(ctx, r, standing); err != nil {
			return "", err
		}
	}
	waited := time.Since(f.Watch.Since)
	if len(found.pending) > 0 && waited < patienceWithWork {
		return watch, f.pause(ctx, r, found.pending)
	}
	items, err := f.openItems(ctx, r, standing, found.failed)
	if err != nil {
		return "", err
	}
	switch {
	case conflicts || len(items) > 0:
		return f.beginRound(r, standing, conflicts, items), nil
	case len(found.pending) > 0 && waited < patienceWithChecks:
		return watch, f.pause(ctx, r, found.pending)
	}
	return f.conclude(ctx, r, standing, found), nil
}

// takeIn brings the run to the request's commit, to which people may have pushed.
func (f *Follow) takeIn(ctx context.Context, r *engine.Run, head string) error {
	if head != f.Watch.Head {
		f.Watch.moveTo(head)
	}
	if f.Watch.Since.IsZero() {
		f.Watch.Since = time.Now()
	}
	if head == r.Work.Head().Commit {
		return nil
	}
	r.Say("Somebody has pushed to the request, which is now at %.7s.", head)
	r.BringAlong(ctx, head)
	return r.Work.MoveTo(ctx, head)
}

func conflictsWithBase(ctx context.Context, r *engine.Run, s forge.Standing) (bool, error) {
	if r.Workspace.Contains(ctx, s.Head, s.Base) {
		return false, nil
	}
	_, conflicts, err := r.Workspace.MergeCommits(ctx, s.Head, s.Base)
	if !errors.Is(err, workspace.ErrCannotMerge) {
		return len(conflicts) > 0, err
	}
	if !s.Conflicts {
		return false, nil
	}
	return false, fault.New(fault.Environment, "the request conflicts with %s, and %w", s.BaseBranch, err).
		Hint("Pear needs git 2.38 and a clone that is not shallow. Or merge %s yourself, and push. Then run `pear pr --follow`.", s.BaseBranch)
}

// pause waits the longer, the longer the checks have taken.
func (f *Follow) pause(ctx context.Context, r *engine.Run, pending []string) error {
	if says := "Waiting for " + text.Some(pending) + "."; says != f.said {
		f.said = says
		r.Say("%s", says)
	}
	return r.Wait(ctx, min(max(time.Since(f.Watch.Since)/4, shortestPause), longestPause), "")
}

// openItems lists what is to be done, less what an earlier round could not do.
func (f *Follow) openItems(ctx context.Context, r *engine.Run, s forge.Standing, failed []forge.Check) ([]item, error) {
	threads, others, err := f.request.Threads(ctx, s)
	if err != nil {
		return nil, err
	}
	if others > 0 {
		r.WarnOnce("Pear leaves alone %s by people without write access.", text.Count(others, "open comment"))
	}
	items, err := f.checkItems(ctx, s.Head, failed)
	for _, thread := range threads {
		items = append(items, threadItem(thread))
	}
	f.Left = slices.DeleteFunc(f.Left, func(left item) bool { return !left.Replied && !slices.ContainsFunc(items, left.is) })
	return slices.DeleteFunc(items, func(it item) bool { return slices.ContainsFunc(f.Left, it.is) }), err
}

func (f *Follow) beginRound(r *engine.Run, s forge.Standing, conflicts bool, items []item) engine.Phase {
	var open []string
	if conflicts {
		open = append(open, "a conflict with "+s.BaseBranch)
	}
	for _, it := range items {
		open = append(open, it.About)
	}
	if f.Rounds >= mostRounds {
		return f.stop("after three rounds, the request still has " + text.Some(open))
	}
	f.Rounds++
	f.said = ""
	r.Heading("Round %d of %d: %s", f.Rounds, mostRounds, text.Some(open))
	f.Round = &round{}
	f.Round.Queue.NoRed = f.NoRed
	for _, it := range items {
		f.add(it)
	}
	r.Work.Pin(unreviewed, r.Work.Tree())
	if !conflicts {
		return work
	}
	f.Round.Merge = &task.Merge{Name: s.BaseBranch + " into " + r.Options.Follows.Branch, Theirs: s.Base, Concludes: len(f.Finished) == 0}
	return merge
}

// conclude ends a run that has nothing more that it can do.
func (f *Follow) conclude(ctx context.Context, r *engine.Run, s forge.Standing, found findings) engine.Phase {
	var open []string
	for _, left := range f.Left {
		open = append(open, left.About+" is not done: "+left.Outcome.Reason)
	}
	open = append(open, found.stuck...)
	if len(found.pending) > 0 {
		open = append(open, fmt.Sprintf("Pear waited two hours for %s", text.Some(found.pending)))
	}
	switch {
	case len(open) > 0:
		return f.stop("the request needs a person: " + strings.Join(open, "\n  "))
	case len(found.inherited) > 0:
		r.Warn("The request is not green, through no fault of its own. These checks fail on %s too: %s.", s.BaseBranch, strings.Join(found.inherited, ", "))
		return f.end(ctx, r, "Nothing else is open.")
	case len(f.Watch.Seen) == 0:
		return f.end(ctx, r, "The request has no checks, and nothing is open.")
	}
	return f.end(ctx, r, "The request is green, with nothing open.")
}
