package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"pear/internal/workspace"
)

// trailer marks the commits of a run.
const trailer = "Pear-Run"

// Commit commits the run's work since its last commit, and none of the user's.
// Documents, by absolute path, are written as by Write, and unwritten if a hook
// refuses with a *workspace.HookError. With commits turned off, the work is
// only marked as settled.
func (r *Run) Commit(ctx context.Context, message string, documents map[string][]byte) error {
	if err := r.Settle(ctx); err != nil {
		return err
	}
	if err := r.warnOfSubmodules(ctx); err != nil {
		return err
	}
	include := *r.overlap
	if r.overlap = nil; !r.Config.Git.Commit {
		return r.settleWithoutCommit(ctx, documents)
	}
	head, err := r.Workspace.Head(ctx)
	if err != nil {
		return err
	}
	if made, err := r.committedAlready(ctx, head); err != nil {
		return err
	} else if made {
		return r.finishCommit(ctx)
	}
	if r.marks.Unwritten == nil {
		if r.marks.Unwritten, err = readAll(documents); err != nil {
			return err
		}
	}
	if err := r.writeDocuments(ctx, documents); err != nil {
		return err
	}
	tree, err := r.treeToCommit(ctx, head, include)
	if err != nil {
		return err
	}
	r.marks.Committing = &head
	if tree != head.Tree {
		if err := r.save(ctx); err != nil {
			return err
		}
		message = strings.TrimSpace(r.keys.Safe(message)) + "\n\n" + trailer + ": " + r.ID + "\n"
		if err := r.Workspace.Commit(ctx, tree, message); err != nil {
			if ctx.Err() != nil {
				return err // It may have been made, which resuming will see.
			}
			return errors.Join(err, r.abandonCommit(ctx))
		}
		subject, _, _ := strings.Cut(message, "\n")
		r.Say("Committed: %s", subject)
	}
	return r.finishCommit(ctx)
}

// CommitDocuments is Commit for work that no agent could mend: if a hook
// refuses it, it stays in the tree uncommitted.
func (r *Run) CommitDocuments(ctx context.Context, message string, documents map[string][]byte) error {
	if err := r.Settle(ctx); err != nil {
		return err
	}
	if err := r.writeDocuments(ctx, documents); err != nil {
		return err
	}
	err := r.Commit(ctx, message, nil)
	if refusal, ok := errors.AsType[*workspace.HookError](err); ok {
		r.Warn("Left uncommitted, since %v", refusal)
		return nil
	}
	return err
}

// warnOfSubmodules names, once each, the submodules whose edits a commit leaves behind.
func (r *Run) warnOfSubmodules(ctx context.Context) error {
	edited, err := r.Workspace.EditedSubmodules(ctx, r.Tree())
	for _, path := range edited {
		if !slices.Contains(r.submodules, path) {
			r.submodules = append(r.submodules, path)
			r.Warn("The submodule %s has uncommitted changes. The tests see them, but Pear neither judges nor commits them.", path)
		}
	}
	return err
}

// abandonCommit takes back the documents of a commit that was not made.
func (r *Run) abandonCommit(ctx context.Context) error {
	err := r.writeFiles(ctx, r.marks.Unwritten)
	r.marks.Committing, r.marks.Unwritten = nil, nil
	return err
}

// committedAlready recognises a commit that was made just before a kill.
func (r *Run) committedAlready(ctx context.Context, head workspace.Head) (bool, error) {
	if r.marks.Committing == nil || r.marks.Committing.Commit == head.Commit {
		return false, nil
	}
	runs, err := r.Workspace.Trailers(ctx, r.marks.Committing.Commit, trailer)
	return slices.Contains(runs, r.ID), err
}

func (r *Run) finishCommit(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	landed, err := r.Workspace.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	if err := r.Workspace.Follow(ctx, r.marks.Committing.Tree, landed); err != nil {
		return err
	}
	if landed != r.Tree() {
		r.synced = time.Time{} // A hook may have reformatted files.
	}
	r.marks.Landed, r.marks.Base, r.marks.Committing, r.marks.Unwritten = landed, r.Tree(), nil, nil
	return r.save(ctx)
}

func (r *Run) settleWithoutCommit(ctx context.Context, documents map[string][]byte) error {
	if err := r.writeDocuments(ctx, documents); err != nil {
		return err
	}
	landed, conflicts, err := r.Workspace.Apply(ctx, r.marks.Base, r.Tree(), r.marks.Landed)
	if err != nil {
		return err
	}
	if overlap := r.withoutDocuments(conflicts); len(overlap) > 0 && r.marks.Start != "" {
		r.Warn("This change overlaps your uncommitted edits in %s. `pear undo` brings your version back.", strings.Join(workspace.Paths(overlap), ", "))
	}
	r.marks.Landed, r.marks.Base = landed, r.Tree()
	return r.save(ctx)
}

func (r *Run) withoutDocuments(changes []workspace.Change) []workspace.Change {
	return slices.DeleteFunc(changes, func(c workspace.Change) bool { return r.written(c.Path) })
}

func (r *Run) treeToCommit(ctx context.Context, head workspace.Head, include bool) (workspace.Tree, error) {
	ws := r.Workspace
	tree, conflicts, err := ws.Apply(ctx, r.marks.Base, r.Tree(), head.Tree)
	if err != nil {
		return "", err
	}
	if include {
		if tree, err = ws.With(ctx, tree, r.withoutDocuments(conflicts)); err != nil {
			return "", err
		}
	}
	changes, err := ws.Changes(ctx, head.Tree, tree)
	if err != nil {
		return "", err
	}
	var withheld []workspace.Change
	for _, change := range changes {
		if why := ws.Secret(ctx, change, r.keys); why != "" {
			r.Warn("Not committing %s: %s. It stays in your tree.", change.Path, why)
			withheld = append(withheld, workspace.Change{Path: change.Path, Old: change.New, New: change.Old})
		}
	}
	return ws.With(ctx, tree, withheld)
}

// readAll returns the present contents of those of the files that exist.
func readAll(files map[string][]byte) (map[string][]byte, error) {
	present := map[string][]byte{}
	for path := range files {
		if contents, err := os.ReadFile(path); err == nil {
			present[path] = contents
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return present, nil
}
