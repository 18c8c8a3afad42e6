package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/plan"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Merging the way back unticks a plan that git holds and nobody has edited. Any
// other plan is read as it is now, and the tasks that lose their work are unticked in it.

// findTasks lists the tasks that the run finished, and whose work goes.
func (u *undoing) findTasks(ctx context.Context) error {
	if u.Plan == "" || u.isRepeat() {
		return nil
	}
	if target, err := filepath.EvalSymlinks(u.Plan); err == nil {
		u.Plan = target
	}
	steps, err := u.engine.Store.Steps(ctx, u.record.ID)
	if err != nil {
		return err
	}
	first, last := map[string]store.Step{}, map[string]store.Step{}
	for _, step := range steps {
		if _, begun := first[step.Task]; !begun {
			first[step.Task] = step
		}
		last[step.Task] = step
	}
	for title, end := range last {
		undoneBefore := u.last.UndoneFrom != 0 && end.N >= u.last.UndoneFrom
		if undoneBefore || !u.finished(end) {
			continue
		}
		if end.N >= u.Step || u.lacks(ctx, first[title], end) {
			u.tasks = append(u.tasks, title)
		}
	}
	slices.Sort(u.tasks)
	return nil
}

// finished reports whether the run ticked the task that ended with a step.
// The report knows, unless the run was killed before it could bring that up to date.
func (u *undoing) finished(end store.Step) bool {
	for _, task := range u.last.Outcome.Tasks {
		if task.Title == end.Task && landed(task) {
			return true
		}
	}
	cutShort := u.record.Status == store.Interrupted || u.record.Undone || len(u.last.Outcome.Tasks) == 0
	return cutShort && end.Ruling != nil && end.Ruling.Verdict != string(referee.Rejected)
}

func landed(task report.Task) bool {
	return slices.Contains([]referee.Verdict{referee.Verified, referee.Unproven, referee.Red}, referee.Verdict(task.Status))
}

// lacks reports whether the tree to go back to has none of a task's work. A job does not have the work of those beside it.
func (u *undoing) lacks(ctx context.Context, first, last store.Step) bool {
	before, after := workspace.Tree(first.Before), workspace.Tree(last.After)
	work, _ := u.ws.Changes(ctx, before, after) // If git has cleaned these up, the steps' numbers decide.
	missing, _, _ := u.ws.Merge(ctx, before, after, u.then)
	return len(work) > 0 && len(missing) == len(work)
}

func (u *undoing) isPlan(path string) bool { return u.ws.Abs(path) == u.Plan }

// planIn returns the plan's path from the root, if a tree holds it.
func (u *undoing) planIn(ctx context.Context, tree workspace.Tree) (path string, held bool) {
	path, inside := u.ws.Rel(u.Plan)
	if !inside {
		return "", false
	}
	file, _ := u.ws.File(ctx, tree, path) // A tree that cannot be read fails the undo elsewhere.
	return path, file.Regular()
}

// planFollowsUser reports whether the plan in the user's tree is the run's, and not another branch's.
func (u *undoing) planFollowsUser(ctx context.Context) bool {
	_, tracked := u.planIn(ctx, u.branch.head.Tree)
	return u.branch.here || !tracked
}

// untickIn returns a tree with the tasks unticked in its plan, if it has one.
func (u *undoing) untickIn(ctx context.Context, tree workspace.Tree) (workspace.Tree, error) {
	path, held := u.planIn(ctx, tree)
	if !held || len(u.tasks) == 0 {
		return tree, nil
	}
	contents, err := u.ws.ReadFile(ctx, tree, path)
	if err != nil {
		return "", err
	}
	unticked := u.untick(contents)
	if bytes.Equal(unticked, contents) {
		return tree, nil
	}
	return u.ws.WithFiles(ctx, tree, map[string][]byte{path: unticked})
}

// untickOnDisk unticks a plan that is ignored, or outside the tree.
func (u *undoing) untickOnDisk(ctx context.Context) error {
	if _, held := u.planIn(ctx, u.files.now); held || len(u.tasks) == 0 {
		return nil
	}
	contents, err := text.ReadBytes(u.Plan)
	if errors.Is(err, fs.ErrNotExist) {
		if u.branch.here {
			u.note("%s is gone. If you have moved it, untick these tasks yourself: %s.", u.ws.Display(u.Plan), text.Some(u.tasks))
		}
		return nil
	} else if err != nil {
		return err
	}
	unticked := u.untick(contents)
	if bytes.Equal(unticked, contents) {
		return nil
	}
	u.done.Files = append(u.done.Files, u.ws.Display(u.Plan))
	return (&Work{ws: u.ws}).writeOutside(Documents{u.Plan: unticked})
}

// untick returns a plan with the tasks open again, and names those that it cannot find.
func (u *undoing) untick(contents []byte) []byte {
	unticked, missed := untickTasks(u.Plan, u.Tag, contents, u.tasks, u.last.Outcome.Tasks)
	if len(missed) > 0 {
		note := fmt.Sprintf("Pear cannot find these tasks in %s, so untick them yourself: %s.", u.ws.Display(u.Plan), text.Some(missed))
		if !slices.Contains(u.done.Notes, note) {
			u.note("%s", note)
		}
	}
	if bytes.Equal(unticked, contents) {
		return contents
	}
	return plan.WithProgress(unticked, fmt.Sprintf("## Progress\n\nRun `%s` was undone.\n", u.record.ID))
}

// untickTasks opens the tasks with some titles. Known is the list as the run last had it.
func untickTasks(path, tag string, contents []byte, titles []string, known []report.Task) (unticked []byte, missed []string) {
	for _, wanted := range withNamesakes(titles, known) {
		p, err := plan.Parse(path, contents, tag)
		if err != nil {
			return contents, titles
		}
		title := wanted.Title
		task, found := findTask(p.Tasks, wanted, known)
		if !found {
			// With no ticked task of a new title, it was removed, or was never in the plan, as a reviewer's is not.
			if slices.ContainsFunc(p.Tasks, func(t plan.Task) bool { return t.Done && isNew(t, titles, known) }) {
				missed = append(missed, title)
			}
			continue
		}
		if next, err := p.Untick(task.ID); err != nil {
			missed = append(missed, title)
		} else {
			contents = next
		}
	}
	return contents, missed
}

// withNamesakes returns each task with one of some titles that the run landed. After a kill, only its title may be known.
func withNamesakes(titles []string, known []report.Task) (tasks []report.Task) {
	for _, title := range titles {
		named := slices.DeleteFunc(slices.Clone(known), func(t report.Task) bool { return t.Title != title || !landed(t) })
		if len(named) == 0 {
			named = []report.Task{{Title: title}}
		}
		tasks = append(tasks, named...)
	}
	return tasks
}

func isNew(task plan.Task, titles []string, known []report.Task) bool {
	listed := slices.ContainsFunc(known, func(t report.Task) bool { return t.Title == task.Title })
	return !listed && !slices.Contains(titles, task.Title)
}

// findTask finds a task in a plan that a person may have edited: by its title, by a new title
// that holds the old one, or by its id. Equal titles are told apart by their order.
func findTask(tasks []plan.Task, wanted report.Task, known []report.Task) (plan.Task, bool) {
	title, old := wanted.Title, map[string]bool{}
	namesakes, place := 0, 0
	for _, task := range known {
		old[task.Title] = true
		if task.ID == wanted.ID {
			place = namesakes
		}
		if task.Title == title {
			namesakes++
		}
	}
	for _, matches := range []func(plan.Task) bool{
		func(t plan.Task) bool { return t.Title == title },
		func(t plan.Task) bool { return !old[t.Title] && t.Done && strings.Contains(t.Title, title) },
		func(t plan.Task) bool { return !old[t.Title] && t.ID == wanted.ID && len(tasks) == len(known) },
	} {
		found := slices.DeleteFunc(slices.Clone(tasks), func(t plan.Task) bool { return !matches(t) })
		if len(found) > 0 {
			return found[min(place, len(found)-1)], true
		}
	}
	return plan.Task{}, false
}
