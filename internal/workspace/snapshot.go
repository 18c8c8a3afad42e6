package workspace

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"pear/internal/fault"
)

// Snapshot records the work tree as it is: all but the untracked files that git ignores.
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
		var beside sync.WaitGroup
		defer beside.Wait()
		beside.Go(func() { w.ignored, _ = w.listIgnored(ctx) }) // After a failure, Ignored asks again.
		_, err = git.run(ctx, plain("add", "--all")...)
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

// Ignored lists what git ignored in the work tree at the latest snapshot. A
// folder that is ignored as a whole is one entry, which ends in a slash.
func (w *Workspace) Ignored(ctx context.Context) (_ []string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ignored == nil {
		w.ignored, err = w.listIgnored(ctx)
	}
	return slices.Clone(w.ignored), err
}

func (w *Workspace) forgetIgnored() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ignored = nil
}

func (w *Workspace) listIgnored(ctx context.Context) ([]string, error) {
	entries, err := w.git().list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	ignored := []string{}
	for i, entry := range entries {
		// Git also lists a folder that merely holds nothing else, followed by what it holds.
		if i+1 == len(entries) || !strings.HasSuffix(entry, "/") || !strings.HasPrefix(entries[i+1], entry) {
			ignored = append(ignored, entry)
		}
	}
	return ignored, nil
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
