package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"pear/internal/event"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// In format version 1, agents worked in the user's tree. This file lets such runs go on.

// version1 is what a run of that version recorded as under way.
type version1 struct {
	Touching   []string        `json:"touching,omitempty"` // files that Pear was writing
	Committing *workspace.Head `json:"committing,omitempty"`
	Unwritten  Documents       `json:"unwritten,omitempty"` // the documents of that commit, as they were before it
}

// upgrade brings a run's state to the current version.
func (w *Work) upgrade(ctx context.Context) (err error) {
	s, old := w.state, w.state.version1
	if s.Version == stateVersion {
		return nil
	}
	head, err := w.ws.Head(ctx)
	if err != nil {
		return err
	}
	if s.Tree, err = w.ws.SnapshotOf(ctx, s.Tree, slices.DeleteFunc(old.Touching, func(path string) bool { return !filepath.IsLocal(path) })); err != nil {
		return err
	}
	s.Version, s.Branch, s.Head, s.Tip, s.Shown, s.version1 = stateVersion, head.Branch, head.Commit, head.Tree, s.Tree, version1{}
	if old.Committing != nil && old.Committing.Commit != head.Commit {
		runs, err := w.ws.Trailers(ctx, old.Committing.Commit, head.Commit, trailer)
		if err != nil {
			return err
		} else if slices.Contains(runs, w.run.ID) {
			s.Landed, s.Base, s.Committed = head.Tree, s.Tree, true
			_, err = w.ws.Follow(ctx, old.Committing.Tree, head.Tree)
			return err
		}
	}
	return w.Write(ctx, old.Unwritten)
}

// rollBackKilledStep takes out of the user's tree the step during which a run of
// version 1 was killed. What was written after the kill is a person's, and stays.
func (e *Engine) rollBackKilledStep(ctx context.Context) error {
	ws := e.Workspace
	gitDir, _ := ws.GitDirs()
	file := filepath.Join(gitDir, "pear", "guard")
	info, none := os.Stat(file) // Its time is that of the kill.
	if none != nil {
		return nil
	}
	var guard struct {
		Name    string // the run and the step
		Before  workspace.Tree
		Ignored []string
		Copies  map[string]struct {
			Contents []byte
			Mode     fs.FileMode
		}
	}
	record, _ := os.ReadFile(file)
	unreadable := json.Unmarshal(record, &guard)
	n, _ := strconv.Atoi(path.Base(guard.Name))
	steps, err := e.Store.Steps(ctx, path.Dir(guard.Name))
	if err != nil {
		return err
	} else if unreadable != nil || slices.ContainsFunc(steps, func(s store.Step) bool { return s.N == n }) {
		return os.Remove(file)
	}
	left, err := ws.Snapshot(ctx)
	if err != nil {
		return err
	}
	changes, err := ws.Changes(ctx, left, guard.Before)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c workspace.Change) bool {
		var now unix.Stat_t
		later := unix.Lstat(ws.Abs(c.Path), &now) == nil && time.Unix(now.Ctim.Unix()).After(info.ModTime().Add(150*time.Millisecond))
		return later || !c.New.Exists() && workspace.Enclosing(guard.Ignored, c.Path) != ""
	})
	kept := guard.Name + "-killed-" + left.Short()
	if err := ws.Keep(ctx, map[string]workspace.Tree{kept: left}); err != nil {
		return err
	}
	if err := ws.Write(ctx, changes); err != nil {
		return err
	}
	for name, copied := range guard.Copies {
		_, inside := ws.Rel(name) // The repository may have been moved.
		if _, gone := os.Lstat(name); gone != nil && inside && copied.Mode.IsRegular() && os.MkdirAll(filepath.Dir(name), 0o755) == nil {
			if err := os.WriteFile(name, copied.Contents, copied.Mode); err != nil {
				return err
			}
		}
	}
	if len(changes) > 0 {
		e.View.Show(event.Event{Kind: event.Warning, Time: time.Now(), Text: fmt.Sprintf(
			"Run %s was killed during step %d. Its unfinished changes to %s were rolled back, and are kept in refs/pear/%s.", path.Dir(guard.Name), n, text.Some(workspace.Paths(changes)), kept)})
	}
	_ = os.Remove(filepath.Join(gitDir, "index.pear")) // That version's copy of the index.
	return os.Remove(file)
}

// removeJobWorktrees removes the linked worktrees in which a killed run of version 1 had its jobs.
func (e *Engine) removeJobWorktrees(ctx context.Context) {
	list, _ := e.Workspace.Git(ctx, "worktree", "list", "--porcelain")
	own := regexp.QuoteMeta(filepath.Base(e.Workspace.Root))
	for _, match := range regexp.MustCompile(`(?m)^worktree (.*/pear/worktrees/`+own+`-\w+/job\.\d+)$`).FindAllStringSubmatch(list, -1) {
		_ = e.Workspace.RemoveWorktree(ctx, match[1]) // What it leaves only takes up room.
	}
}
