package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
)

// Origins returns the work tree that Pear made this one from, and the
// repository's main work tree. Either is Root if there is no other.
func (w *Workspace) Origins(ctx context.Context) (madeFrom, main string, err error) {
	if w.gitDir == w.commonDir {
		return w.Root, w.Root, nil
	}
	list, err := w.Git(ctx, "worktree", "list", "--porcelain")
	madeFrom = w.Root
	for line := range strings.SplitSeq(list, "\n") {
		tree, ok := strings.CutPrefix(line, "worktree ")
		if !ok {
			continue
		}
		if main == "" {
			main = tree
		}
		if worktreesFolder(tree) == filepath.Base(filepath.Dir(w.Root)) {
			madeFrom = tree
		}
	}
	return madeFrom, main, err
}

// worktreesFolder names the folder for the worktrees that Pear makes from the one at root.
func worktreesFolder(root string) string {
	return fmt.Sprintf("%s-%.4x", filepath.Base(root), sha256.Sum256([]byte(root)))
}
