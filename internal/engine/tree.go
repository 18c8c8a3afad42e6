package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"pear/internal/fault"
	"pear/internal/workspace"
)

// Protect puts a file or folder, given by its absolute path, out of agents'
// reach: whatever a step does to it is undone. It is not stored, so call it in every phase.
func (r *Run) Protect(path string) {
	if !slices.Contains(r.protected, path) {
		r.protected = append(r.protected, path)
	}
}

func (r *Run) isProtected(path string) bool {
	return slices.ContainsFunc(r.protected, func(p string) bool { return path == p || strings.HasPrefix(path, p+"/") })
}

// Write writes one of Pear's own documents, given by its absolute path. It
// goes into the next commit, and no rollback touches it.
func (r *Run) Write(ctx context.Context, path string, contents []byte) error {
	if err := r.sync(ctx); err != nil {
		return err
	}
	return r.writeDocuments(ctx, map[string][]byte{path: contents})
}

func (r *Run) writeDocuments(ctx context.Context, documents map[string][]byte) error {
	files := make(map[string][]byte, len(documents))
	for path, contents := range documents {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		files[path] = contents
		if rel, inside := r.Workspace.Rel(path); inside && !r.written(rel) {
			r.marks.Written = append(r.marks.Written, rel)
		}
	}
	return r.writeFiles(ctx, files)
}

func (r *Run) written(path string) bool { return slices.Contains(r.marks.Written, path) }

// writeFiles replaces files, each at one stroke, as part of the run's work.
func (r *Run) writeFiles(ctx context.Context, files map[string][]byte) error {
	if len(files) == 0 {
		return nil
	}
	var paths []string
	for path := range files {
		rel, _ := r.Workspace.Rel(path)
		paths = append(paths, rel)
	}
	return r.touch(ctx, paths, func(context.Context) error {
		for path, contents := range files {
			err := os.MkdirAll(filepath.Dir(path), 0o755)
			if err == nil {
				// A kill must not leave the half-written copy among the user's files.
				err = renameio.WriteFile(path, contents, 0o644, renameio.WithTempDir(r.Workspace.TempDirFor(path)))
			}
			if err != nil {
				return fault.New(fault.Environment, "cannot write %s: %w", path, err).Hint("Check that the disk has room and the folder is writable, then `pear resume`.")
			}
		}
		return nil
	})
}

// touch changes some paths of the work tree. They are put on record first, so
// that after a kill the change is not taken for the person's.
func (r *Run) touch(ctx context.Context, paths []string, change func(context.Context) error) error {
	ctx = context.WithoutCancel(ctx)
	r.marks.Touching = paths
	if err := r.save(ctx); err != nil {
		return err
	}
	if err := change(ctx); err != nil {
		return err
	}
	now, err := r.Workspace.Snapshot(ctx, paths...)
	if err != nil {
		return err
	}
	if now, err = r.withTouched(ctx, now); err != nil {
		return err
	}
	r.marks.Seen, r.marks.Touching = now, nil
	return r.save(ctx)
}

// RollBack puts the work tree back to a pinned tree. Pear's documents stay.
func (r *Run) RollBack(ctx context.Context, pin string) error {
	if err := r.sync(ctx); err != nil {
		return err
	}
	return r.moveTo(ctx, r.Pinned(pin))
}

// Revert takes a step's changes out of the work tree. Its snapshot keeps them.
func (r *Run) Revert(ctx context.Context, reply Reply) error {
	if err := r.sync(ctx); err != nil {
		return err
	}
	target, conflicts, err := r.Workspace.Apply(ctx, reply.After, reply.Before, r.Tree())
	if err != nil {
		return err
	}
	if target, err = r.Workspace.With(ctx, target, conflicts); err != nil {
		return err
	}
	return r.moveTo(ctx, target)
}

func (r *Run) moveTo(ctx context.Context, target workspace.Tree) error {
	changes, err := r.Workspace.Changes(ctx, r.Tree(), target)
	changes = slices.DeleteFunc(changes, func(c workspace.Change) bool { return r.written(c.Path) })
	if err != nil || len(changes) == 0 {
		return err
	}
	if err := r.Workspace.Keep(ctx, map[string]workspace.Tree{fmt.Sprintf("%s/left-%s", r.ID, r.Tree().Short()): r.Tree()}); err != nil {
		return err
	}
	return r.touch(ctx, workspace.Paths(changes), func(ctx context.Context) error {
		return r.Workspace.Checkout(ctx, changes)
	})
}

// Changed lists the files that differ from a pinned tree.
func (r *Run) Changed(ctx context.Context, pin string) ([]workspace.Change, error) {
	return r.Workspace.Changes(ctx, r.Pinned(pin), r.Tree())
}
