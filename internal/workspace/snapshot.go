package workspace

import (
	"context"
	"fmt"
	"os"

	"pear/internal/fault"
)

// plainIndex keeps the user's index settings from hiding an edit from Pear.
var plainIndex = []string{
	"-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false", "-c", "core.splitIndex=false",
	"-c", "core.trustctime=true", "-c", "core.checkStat=default", "-c", "core.safecrlf=false",
}

func plain(args ...string) []string {
	return append(plainIndex[:len(plainIndex):len(plainIndex)], args...)
}

// Snapshot records the work tree as it is: all but the untracked files that git ignores.
// Given a few paths, it may look at those alone, and be out of date in the rest.
func (w *Workspace) Snapshot(ctx context.Context, only ...string) (Tree, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	git, err := w.ownIndex(ctx)
	if err != nil {
		return "", err
	}
	few := len(only) > 0 && len(only) < 100
	if few {
		_, err = git.run(ctx, append(plain("--literal-pathspecs", "add", "--all", "--"), only...)...)
	}
	if !few || err != nil { // Git refuses a path that is ignored or outside.
		_, err = git.run(ctx, plain("add", "--all")...)
	}
	if exitCode(err) > 0 {
		return "", fault.New(fault.Environment, "cannot take a snapshot: %w", err).Hint("Mend what git names, or add it to .gitignore. Nothing was lost.")
	} else if err != nil {
		return "", err
	}
	tree, err := git.line(ctx, "write-tree")
	return Tree(tree), err
}

// ownIndex returns git on an index that no other process uses. It starts from
// HEAD, which may track files that are ignored.
func (w *Workspace) ownIndex(ctx context.Context) (call, error) {
	if _, err := os.Stat(w.index); err == nil {
		return call{dir: w.Root, index: w.index}, nil
	}
	head, err := w.Resolve(ctx, "HEAD")
	if err != nil {
		return call{}, err
	}
	git, err := w.indexOf(ctx, head, w.local("index"))
	w.index = git.index
	return git, err
}

// indexOf makes a temporary index that holds tree. The file times that the
// index named warm knows are carried over; git replaces an index rather than
// write to it, so a hard link is a free copy.
func (w *Workspace) indexOf(ctx context.Context, tree Tree, warm string) (call, error) {
	index, err := w.temporary()
	if err != nil {
		return call{}, err
	}
	git := call{dir: w.Root, index: index}
	if os.Link(warm, index) == nil {
		if _, err := git.run(ctx, plain("read-tree", "--reset", string(tree))...); err == nil {
			return git, nil
		}
		_ = os.Remove(index) // A damaged cache is only a cold start.
	}
	if _, err := git.run(ctx, plain("read-tree", string(tree))...); err != nil {
		return call{}, err
	}
	return git, nil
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
