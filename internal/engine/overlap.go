package engine

import (
	"context"
	"slices"
	"strings"

	"pear/internal/event"
	"pear/internal/text"
	"pear/internal/workspace"
)

// takeWhatLands takes in the person's commits, and their edits of the plan and
// Pear's other files. It returns the files in which their changes conflict with the run's.
func (w *Work) takeWhatLands(ctx context.Context, p position, theirsWin bool) ([]string, error) {
	conflicts, err := w.takeCommits(ctx, p, theirsWin)
	if err != nil || !p.here {
		return conflicts, err
	}
	if err := w.unshowStashed(ctx); err != nil {
		return nil, err
	}
	work, err := w.ws.Changes(ctx, w.state.Shown, w.Tree())
	if err != nil {
		return nil, err
	}
	paths := slices.Clone(w.state.Written)
	for _, path := range w.protected {
		if rel, held := w.locateFile(ctx, path); held {
			paths = append(paths, rel)
		}
	}
	now, err := w.usersVersion(ctx, work, paths...)
	if err != nil {
		return nil, err
	}
	edited, err := w.conflicts(ctx, w.state.Shown, now)
	if err != nil {
		return nil, err
	}
	if now, err = w.ws.WithOnly(ctx, w.state.Shown, now, func(path string) bool {
		return w.IsProtected(path) && !theirsWin || slices.Contains(edited, path) && theirsWin
	}); err == nil {
		err = w.takeEdits(ctx, now, theirsWin)
	}
	return slices.Compact(slices.Sorted(slices.Values(append(conflicts, edited...)))), err
}

// askAboutConflicts settles the files that the person and the run have changed at the same time, in the same lines.
func (w *Work) askAboutConflicts(ctx context.Context, paths []string, commits bool) error {
	answer, err := w.askAbout(ctx, w.state.Base, paths, "The agent's change", event.Gate{
		Question: "The accepted work conflicts with what you changed meanwhile in " + text.Some(paths) + ". If you take your change back, `pear resume` lands it. Or choose what to do:",
		Choices:  []event.Choice{{Name: "keep", Help: "keep your version of these files; the rest is judged again, and goes back to the agent if need be"}},
	})
	if err != nil || answer.Choice != "keep" {
		return err
	}
	p, err := w.awaitUser(ctx, commits)
	if err == nil {
		_, err = w.takeWhatLands(ctx, p, true)
	}
	return err
}

// separate carries the work from base to tree over to onto, which lacks the person's
// uncommitted work. It holds back, and returns, the changes that have some of
// theirs in them: those to the same lines, copies of their files, and a folder in a file's place or the reverse.
func (w *Work) separate(ctx context.Context, base, tree, onto workspace.Tree) (workspace.Tree, []workspace.Change, error) {
	if base == onto {
		return tree, nil, nil
	}
	clean, overlap, err := w.ws.Merge(ctx, base, tree, onto)
	if err != nil {
		return "", nil, err
	}
	uncommitted, err := w.ws.Changes(ctx, onto, base)
	if err != nil {
		return "", nil, err
	}
	theirs := map[string]bool{}
	for _, change := range uncommitted {
		theirs[change.New.Blob] = change.New.Regular() && !change.New.Empty() && change.New.Blob != change.Old.Blob
	}
	clashes := workspace.Clashes(uncommitted, clean)
	var own []workspace.Change
	for _, change := range clean {
		takesTheirs := theirs[change.New.Blob] || clashes[change.Path]
		if takesTheirs && !w.IsDocument(change.Path) {
			overlap = append(overlap, change)
		} else {
			own = append(own, change)
		}
	}
	tree, err = w.ws.With(ctx, onto, own)
	return tree, overlap, err
}

// askAboutOverlap asks about the files in which the run has changed the person's uncommitted lines, if there are any.
func (w *Work) askAboutOverlap(ctx context.Context, base workspace.Tree) (event.Answer, error) {
	_, overlap, err := w.separate(ctx, base, w.Tree(), w.state.Tip)
	paths := workspace.Paths(w.withoutDocuments(overlap))
	if err != nil || len(paths) == 0 {
		return event.Answer{}, err
	}
	return w.askAbout(ctx, base, paths, "From your version to the agent's", event.Gate{
		Question: "The change overlaps your uncommitted work in " + strings.Join(paths, ", ") + ". What should Pear do?",
		Choices: []event.Choice{
			{Name: "include", Help: "commit these files whole, your edits with them"},
			{Name: "leave", Help: "commit the rest, and leave these files changed but uncommitted"},
		},
	})
}

// askAbout shows the run's change to some files and puts a gate, even under --yes. The user's tree stays as it is.
func (w *Work) askAbout(ctx context.Context, from workspace.Tree, paths []string, title string, gate event.Gate) (event.Answer, error) {
	if err := w.ShowBetween(ctx, title, from, w.Tree(), paths...); err != nil {
		return event.Answer{}, err
	}
	gate.Choices = append(gate.Choices, event.Choice{Name: "discard", Help: "drop the agent's change, and keep your version"}, Quit)
	answer, err := w.run.ask(ctx, gate, "")
	if answer.Choice == "discard" {
		return answer, ErrDiscard
	}
	return answer, err
}
