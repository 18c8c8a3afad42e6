package workspace

import (
	"context"
	"os"
	"slices"
	"strings"
)

// plain keeps the user's index settings from hiding an edit from Pear.
func plain(args ...string) []string {
	return append([]string{
		"-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false", "-c", "core.splitIndex=false",
		"-c", "core.trustctime=true", "-c", "core.checkStat=default", "-c", "core.safecrlf=false",
	}, args...)
}

// ownIndex returns git on an index that no other process uses. It starts from
// HEAD, which may track files that are ignored. The caller holds w.mu.
func (w *Workspace) ownIndex(ctx context.Context) (call, error) {
	if _, err := os.Stat(w.index); err == nil {
		return call{dir: w.Root, index: w.index}, nil
	}
	head, err := w.Resolve(ctx, "HEAD")
	if err != nil {
		return call{}, err
	}
	git, err := w.newIndex()
	if err != nil {
		return git, err
	}
	// The last process's index knows the files' times. Git replaces an index
	// rather than write to it, so a hard link is a free copy.
	_ = os.Link(w.local("index"), git.index)
	if _, err = git.run(ctx, plain("read-tree", "--reset", string(head))...); err != nil {
		_ = os.Remove(git.index) // A damaged cache is only a cold start.
		_, err = git.run(ctx, plain("read-tree", string(head))...)
	}
	if err == nil {
		w.index = git.index
	}
	return git, err
}

// newIndex returns git on an empty index, which the caller removes.
func (w *Workspace) newIndex() (call, error) {
	index, err := w.temporary()
	return call{dir: w.Root, index: index}, err
}

// indexOf makes a temporary index that holds a tree with some changes. Mending
// a copy of the latest snapshot's costs far less than reading a large tree.
func (w *Workspace) indexOf(ctx context.Context, tree Tree, changes []Change) (call, error) {
	git, err := w.newIndex()
	if err != nil {
		return git, err
	}
	w.mu.Lock()
	held := w.indexed
	copied := held != "" && os.Link(w.index, git.index) == nil
	w.mu.Unlock()
	var mends []Change
	if copied {
		mends, err = w.Changes(ctx, held, tree)
	} else {
		_, err = git.run(ctx, plain("read-tree", string(tree))...)
	}
	if err == nil {
		err = git.stage(ctx, slices.Concat(mends, changes))
	}
	if err != nil {
		_ = os.Remove(git.index)
	}
	return git, err
}

// stage puts the new side of each change in the call's index.
func (c call) stage(ctx context.Context, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	var input strings.Builder
	for _, change := range changes {
		if e := change.New; e.Exists() {
			input.WriteString(e.Mode + " " + e.Blob + "\t" + change.Path + "\x00")
		} else {
			input.WriteString("0 " + strings.Repeat("0", len(change.Old.Blob)) + "\t" + change.Path + "\x00")
		}
	}
	c.input = input.String()
	_, err := c.run(ctx, "update-index", "-z", "--index-info")
	return err
}
