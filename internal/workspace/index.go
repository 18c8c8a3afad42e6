package workspace

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
)

// Plain keeps the user's index settings from hiding an edit from Pear.
func Plain(args ...string) []string {
	return append([]string{
		"-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false", "-c", "core.splitIndex=false",
		"-c", "core.trustctime=true", "-c", "core.checkStat=default", "-c", "core.safecrlf=false",
		"-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "core.untrackedCache=false", "-c", "core.hooksPath=/dev/null",
	}, args...)
}

// openIndex gives this process an index of its own that holds HEAD, which may
// track files that are ignored, or left out of a sparse checkout. The caller holds w.mu.
func (w *Workspace) openIndex(ctx context.Context) error {
	head, err := w.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	git, err := w.newIndex()
	if err != nil {
		return err
	}
	// The last index knows the files' times. Git replaces an index rather than
	// write to it, so a hard link is a free copy.
	_ = os.Link(cmp.Or(w.index, w.local("index")), git.index)
	_ = os.Remove(w.index)
	w.index, w.scan = git.index, Scan{}
	if _, err = git.run(ctx, Plain("read-tree", "--reset", string(head))...); err != nil {
		_ = os.Remove(git.index) // A damaged cache is only a cold start.
		_, err = git.run(ctx, Plain("read-tree", string(head))...)
	}
	return err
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
	held := w.scan.Tree
	copied := held != "" && os.Link(w.index, git.index) == nil
	w.mu.Unlock()
	var mends []Change
	if copied {
		mends, err = w.Changes(ctx, held, tree)
	} else {
		_, err = git.run(ctx, Plain("read-tree", string(tree))...)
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

// staged lists the call's index, in path order.
func (c call) staged(ctx context.Context) ([]File, error) {
	rows, err := c.list(ctx, Plain("ls-files", "--stage", "-z")...)
	files := make([]File, len(rows))
	for i, row := range rows {
		meta, name, _ := strings.Cut(row, "\t")
		fields := strings.Fields(meta)
		files[i] = File{name, Entry{fields[0], fields[1]}}
	}
	return files, err
}

// update gives some paths to git update-index.
func (c call) update(ctx context.Context, paths []string, flags ...string) error {
	if len(paths) == 0 {
		return nil
	}
	c.input = strings.Join(paths, "\x00") + "\x00"
	_, err := c.run(ctx, slices.Concat(Plain("update-index"), flags, []string{"-z", "--stdin"})...)
	return err
}
