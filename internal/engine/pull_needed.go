package engine

import (
	"context"
	"slices"
	"strings"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file finds the user's unpushed commits that a pull request cannot do without, and asks about them.

// withNeeded is for work that does not hold alone. If commits of the user's mend that, it asks whether to publish them.
func (p *proposal) withNeeded(ctx context.Context, alone replay, own, others []workspace.Logged, onto string) (replay, error) {
	result, needed, err := p.findNeeded(ctx, own, others, onto)
	switch {
	case err != nil:
		return replay{}, err
	case len(needed) > 0:
		return result, p.askToPublish(ctx, alone, needed)
	case alone.failure() == "": // It is only unproven, which the description says.
		return alone, nil
	}
	remote, next := p.route.Base, "Rebase on the remote's "+p.route.Base+", and commit what the work needs"
	if onto != p.base {
		remote, next = p.route.Branch, "Bring that branch up to date with "+p.route.Base+", or delete it on the remote to have it made afresh"
	}
	return replay{}, fault.New(fault.NotDone, "nothing was pushed: on the remote's %s, the work of run %s %s", remote, p.run.ID, alone.failure()).
		Hint("%s; then `pear pr %s`.", next, p.run.ID)
}

// mostToSift bounds the test runs that go into finding which of the user's commits the work needs.
const mostToSift = 12

// findNeeded returns commits of the user's with which the work holds, and the replay that has them. It returns none if none help.
func (p *proposal) findNeeded(ctx context.Context, own, others []workspace.Logged, onto string) (result replay, needed []workspace.Logged, err error) {
	// The run was judged with the commits before its last. A later one may be the person's mending, or broken.
	last := slices.Index(p.order, own[len(own)-1])
	earlier := others[:countIn(p.order[:last], others)]
	for _, candidates := range [][]workspace.Logged{earlier, others} {
		if len(candidates) == len(needed) {
			continue
		}
		needed = candidates
		if result, err = p.replay(ctx, slices.Concat(own, needed), onto); err != nil {
			return replay{}, nil, err
		}
		if p.holds(result) {
			return p.sift(ctx, result, own, needed, onto)
		}
	}
	return replay{}, nil, nil
}

// sift drops each of the user's commits that the work holds without, the latest first.
func (p *proposal) sift(ctx context.Context, result replay, own, needed []workspace.Logged, onto string) (replay, []workspace.Logged, error) {
	for i, tries := len(needed)-1, 0; i >= 0 && len(needed) > 1 && tries < mostToSift; i-- {
		fewer := slices.Concat(needed[:i], needed[i+1:])
		without, err := p.replay(ctx, slices.Concat(own, fewer), onto)
		if err != nil {
			return replay{}, nil, err
		}
		if without.judgement != nil {
			tries++
		}
		if p.holds(without) {
			result, needed = without, fewer
		}
	}
	return result, needed, nil
}

// askToPublish asks even under --yes, which approves the agents' work and not the publishing of the user's.
func (p *proposal) askToPublish(ctx context.Context, alone replay, needed []workspace.Logged) error {
	r := p.run
	why := alone.failure()
	if why == "" {
		why = "is unproven"
	}
	situation := r.keys.Safe("the work needs " + text.Count(len(needed), "unpushed commit") + " of yours:\n  " +
		strings.Join(nameCommits(needed), "\n  ") + "\nAlone on the remote's " + p.route.Base + ", it " + why)
	kind := fault.Waiting
	if asker := r.engine.Asker; asker != nil {
		r.WarnInPassing("Before Pear pushes: %s", situation)
		answer, err := asker.Ask(ctx, event.Gate{
			Question: "Publish " + text.Count(len(needed), "commit") + " of yours in the pull request?",
			Choices:  []event.Choice{{Name: "stop", Help: "push nothing"}, {Name: "publish", Help: "push them with the run's commits"}},
		})
		if err != nil || answer.Choice == "publish" {
			return err
		}
		kind = fault.NotDone
	}
	return fault.New(kind, "nothing was pushed, since %s", situation).
		Hint("To publish them with the work, run `pear pr %s` in a terminal. Or get them into the remote's %s first, and then run it.", r.ID, p.route.Base)
}
