package eval

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"pear/internal/plan"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/store"
	"pear/internal/task"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// gitSettings keep the user's identity, signing, hooks and ignore rules out of a trial.
const gitSettings = `[user]
	name = Pear
	email = eval@pear.invalid
[commit]
	gpgSign = false
[core]
	autocrlf = false
	hooksPath = .git/no-hooks
	excludesFile = /dev/null
`

// repository makes the trial's repository under home, and returns it with the tree that it starts from.
func (t *trial) repository(ctx context.Context, home string) (*workspace.Workspace, workspace.Tree, error) {
	dir, err := t.layOut(ctx, home, t.opening())
	if err != nil {
		return nil, "", err
	}
	ws, err := workspace.Init(ctx, dir)
	if err != nil {
		return nil, "", err
	}
	settings, err := os.ReadFile(ws.Abs(".git/config"))
	if err != nil {
		return nil, "", err
	}
	own := files{"config": {data: string(settings) + gitSettings}, "info/exclude": {data: strings.Join(byproducts(), "/\n") + "/\n"}}
	if err := own.write(ws.Abs(".git")); err != nil {
		return nil, "", err
	}
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--allow-empty", "--message", "Start " + t.Name}} {
		if _, err := ws.Git(ctx, args...); err != nil {
			return nil, "", err
		}
	}
	origin, err := ws.Resolve(ctx, "HEAD")
	return ws, origin, err
}

// opening is the tree that the agent finds.
func (t *trial) opening() files {
	tree := maps.Clone(t.start)
	if t.runner.VisibleTests {
		tree = tree.with(t.hidden)
	}
	for name, template := range t.runner.templates {
		tree[prompt.Dir+"/"+name] = template
	}
	switch {
	case t.plan != "":
		tree[planFile] = file{data: t.plan + "\n"}
	case !t.settings.PlanFirst:
		draft := plan.Draft{Title: t.Title, Tasks: []plan.DraftTask{{Title: t.Title, Description: strings.TrimPrefix(t.task, "# "+t.Title+"\n")}}}
		tree[planFile] = file{data: string(draft.Markdown())}
	}
	return tree
}

// finalTree is the work tree, with the work on unfinished tasks that the build
// rolled back or set aside put in again.
func (t *trial) finalTree(ctx context.Context) (workspace.Tree, error) {
	ws := t.engine.Workspace
	tree, err := ws.Snapshot(ctx)
	if err != nil || len(t.steps) == 0 {
		return tree, err
	}
	if t.runner.Bare {
		return workspace.Tree(t.steps[len(t.steps)-1].After), nil
	}
	for _, open := range slices.DeleteFunc(t.build.Tasks(), func(r task.Report) bool { return r.Done }) {
		from, to := lastAttempt(t.steps, open.Title)
		if from == to {
			continue
		}
		if tree, err = ws.Overlay(ctx, from, to, tree); err != nil {
			return "", err
		}
	}
	// The referee remembers its report on the last step's tree.
	judged := workspace.Tree(t.steps[len(t.steps)-1].After)
	changes, err := ws.Changes(ctx, judged, tree)
	if !slices.ContainsFunc(changes, func(c workspace.Change) bool { return !isDocument(c.Path) }) {
		return judged, err
	}
	return tree, err
}

// lastAttempt returns the trees before a task and after the last step that
// worked on it: the implementer's, if that changed anything.
func lastAttempt(steps []store.Step, task string) (from, to workspace.Tree) {
	implemented := false
	for _, s := range steps {
		if s.Task != task {
			continue
		}
		if from == "" {
			from, to = workspace.Tree(s.Before), workspace.Tree(s.Before)
		}
		if implementer := s.Role == step.Implementer; s.After != s.Before && (implementer || !implemented) {
			to, implemented = workspace.Tree(s.After), implementer
		}
	}
	return from, to
}

func isDocument(path string) bool { return path == planFile || path == report.EvidenceFile }

// solution is the starting project with the agent's changes to its code. Those
// to tests and to what a runner loads are left out: they could clash with the
// hidden tests, or answer for them.
func (t *trial) solution(ctx context.Context, origin, final workspace.Tree) (files, error) {
	ws := t.engine.Workspace
	changes, err := ws.Changes(ctx, origin, final)
	if err != nil {
		return nil, err
	}
	work := maps.Clone(t.start)
	for _, change := range changes {
		switch name := change.Path; {
		case isDocument(name) || project.IsTest(name) || project.LoadsByItself(name) || t.inWayOfHidden(name):
		case !change.New.Regular():
			delete(work, name)
		default:
			data, err := ws.Read(ctx, final, name)
			if err != nil {
				return nil, err
			}
			work[name] = file{string(data), change.New.Mode == "100755"}
		}
	}
	return work, nil
}

// inWayOfHidden reports whether a file lies where a hidden one needs a folder, or the other way round.
func (e *Eval) inWayOfHidden(name string) bool {
	return slices.ContainsFunc(e.hidden.names(), func(hidden string) bool { return testrun.Within(name, hidden) || testrun.Within(hidden, name) })
}
