package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"sync"

	"pear/internal/fault"
)

// Snapshot records the work tree as it is: all but what Ignored lists.
// Given a few paths, it may look at those alone, and be out of date in the rest.
func (w *Workspace) Snapshot(ctx context.Context, only ...string) (Tree, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	git, err := w.ownIndex(ctx)
	if err != nil {
		return "", err
	}
	w.indexed = ""
	few := len(only) > 0 && len(only) < 100 && !slices.ContainsFunc(only, func(name string) bool { return path.Base(name) == ".gitignore" })
	if few {
		_, err = git.run(ctx, append(plain("--literal-pathspecs", "add", "--all", "--"), only...)...)
	}
	if !few || err != nil { // Git refuses a path that is ignored or outside.
		err = w.addAll(ctx, git)
	}
	if exitCode(err) > 0 {
		return "", fault.New(fault.Environment, "cannot take a snapshot: %w", err).Hint("Mend what git names, or add it to .gitignore. Nothing was lost.")
	} else if err != nil {
		return "", err
	}
	tree, err := git.line(ctx, "write-tree")
	w.indexed = Tree(tree)
	return w.indexed, err
}

// addAll brings Pear's index up to date, and lists what it leaves out meanwhile.
func (w *Workspace) addAll(ctx context.Context, git call) error {
	environments, err := w.environments(ctx)
	if err != nil {
		return err
	}
	var beside sync.WaitGroup
	defer beside.Wait()
	beside.Go(func() { w.ignored, _ = w.listIgnored(ctx, environments) }) // After a failure, Ignored asks again.
	add := plain("add", "--all", "--")
	for _, folder := range environments {
		add = append(add, ":(exclude,literal)"+folder)
	}
	_, err = git.run(ctx, add...)
	return err
}

// Keep pins trees or commits under refs/pear/, by name, so that git's clean-up spares them.
func (w *Workspace) Keep(ctx context.Context, trees map[string]Tree) error {
	git := w.git()
	for name, tree := range trees {
		git.input += fmt.Sprintf("update refs/pear/%s %s\n", name, tree)
	}
	_, err := git.run(ctx, "update-ref", "--stdin")
	return err
}

// Forget drops all that is kept under refs/pear/name/.
func (w *Workspace) Forget(ctx context.Context, name string) (err error) {
	git := w.git()
	if git.input, err = git.run(ctx, "for-each-ref", "--format=delete %(refname)", "refs/pear/"+name+"/"); err == nil {
		_, err = git.run(ctx, "update-ref", "--stdin")
	}
	return err
}

// EditedSubmodules lists those of a tree's submodules that hold uncommitted work, which no snapshot has.
func (w *Workspace) EditedSubmodules(ctx context.Context, tree Tree) (edited []string, err error) {
	if _, none := os.Stat(w.Abs(".gitmodules")); none != nil {
		return nil, nil
	}
	files, err := w.Files(ctx, tree)
	for _, file := range files {
		if file.Submodule() {
			// It fails in one that is not checked out.
			if status, _ := (call{dir: w.Abs(file.Path)}).run(ctx, "--git-dir=.git", "status", "--porcelain"); status != "" {
				edited = append(edited, file.Path)
			}
		}
	}
	return edited, err
}
