package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pear/internal/fault"
	"pear/internal/workspace"
)

// Equip gives a checkout that holds a tree what hooks need beside files, and returns their
// environment. Release takes that away again, and is called after an error too.
type Equip func(ctx context.Context, c *Checkout, tree workspace.Tree) (environ []string, release func(), err error)

// Commit makes a commit through the user's hooks, in a checkout that holds only
// the draft, so that no hook can add their other work. The untracked files that
// hooks may need come from the source, as do hooks with uncommitted edits, and git overlooks both.
func Commit(ctx context.Context, ws *workspace.Workspace, draft workspace.Draft, source Source, untracked, editedHooks []string, equip Equip) (workspace.Head, error) {
	c, err := Acquire(ws)
	if err != nil {
		return workspace.Head{}, err
	}
	defer c.Release()
	source.Head, source.Ignored = draft.Parent, slices.Sorted(slices.Values(slices.Concat(source.Ignored, untracked)))
	if err := c.Fill(ctx, draft.Tree, source, nil); err != nil {
		return workspace.Head{}, err
	}
	own, common := ws.GitDirs()
	dir := filepath.Join(own, "pear", "commit") // Settings that are included by the git folder's place then apply.
	defer os.RemoveAll(dir)
	settings := fmt.Sprintf("[include]\npath = %q\npath = %q\n[core]\nbare = false\nsparseCheckout = false\nfsmonitor = false\nsplitIndex = false\n",
		filepath.Join(common, "config"), filepath.Join(own, "config.worktree"))
	err = errors.Join(c.makeRepository(dir, settings), removeAll(filepath.Join(c.Dir, ".git")), os.Symlink(dir, filepath.Join(c.Dir, ".git")))
	for _, shared := range []string{"hooks", "info/attributes"} {
		if err == nil && exists(common, shared) {
			err = os.Symlink(filepath.Join(common, shared), filepath.Join(dir, shared))
		}
	}
	err = cmp.Or(err, ws.ShareFilterState(dir), ws.StageAbsent(ctx, draft.Tree, c.Dir))
	for _, hook := range editedHooks {
		script, unread := os.ReadFile(filepath.Join(source.Dir, hook))
		_, unmarked := (&workspace.Workspace{Root: c.Dir}).Git(ctx, "update-index", "--assume-unchanged", "--", hook)
		err = cmp.Or(err, unread, unmarked, os.WriteFile(filepath.Join(c.Dir, hook), script, 0o755))
	}
	if err != nil {
		return workspace.Head{}, err
	}
	environ, release, err := equip(ctx, c, draft.Tree)
	defer release()
	if err != nil {
		return workspace.Head{}, err
	}
	made, err := ws.CommitIn(ctx, c.Dir, environ, draft)
	if err != nil {
		return made, err
	}
	added, err := ws.Changes(ctx, draft.Tree, made.Tree)
	for _, change := range added {
		if !change.Old.Exists() && workspace.Enclosing(source.Ignored, change.Path) != "" {
			return made, fault.New(fault.Environment, "a git hook forced %s into the commit, which is no part of the run's work", change.Path).
				Hint("Nothing was committed. Commit that file yourself, or take --force out of the hook; then `pear resume`.")
		}
	}
	return made, err
}

// PostCommit runs the user's post-commit hook for a branch that their tree is not on. It runs in a
// checkout of the branch which, like a linked worktree, shares the repository's refs, settings and hooks.
func PostCommit(ctx context.Context, ws *workspace.Workspace, head workspace.Head, source Source, limit time.Duration, equip Equip) (problem string, err error) {
	c, err := Acquire(ws)
	if err != nil {
		return "", err
	}
	defer c.Release()
	source.Head = head
	if err := c.Fill(ctx, head.Tree, source, nil); err != nil {
		return "", err
	}
	_, common := ws.GitDirs()
	dir := filepath.Join(c.Dir, ".git")
	defer os.RemoveAll(dir) // No test that gets the checkout next may reach the user's refs.
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "commondir"), []byte(common+"\n"), 0o644), ws.ShareFilterState(dir)); err != nil {
		return "", err
	}
	environ, release, err := equip(ctx, c, head.Tree)
	defer release()
	if err != nil {
		return "", err
	}
	return workspace.PostCommit(ctx, c.Dir, environ, limit)
}
