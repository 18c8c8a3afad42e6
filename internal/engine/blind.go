package engine

import (
	"bytes"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"pear/internal/referee/locked"
	"pear/internal/syntax"
	"pear/internal/workspace"
)

// Blind says what a blind step sees besides the tests, the manifests and the
// code's signatures. Both are globs from the root.
type Blind struct {
	Show []string `json:"show,omitempty"` // whole, such as a design or references
	Hide []string `json:"hide,omitempty"` // not even as signatures
}

// blindRoom is the folder in which a blind step works. The zero value is none.
type blindRoom struct {
	dir   string
	given workspace.Tree
}

func (r *Run) blindRoom(ctx context.Context, blind *Blind) (room blindRoom, err error) {
	if blind == nil {
		return room, nil
	}
	files, err := r.Workspace.Files(ctx, r.Tree())
	if err != nil {
		return room, err
	}
	if room.dir, err = os.MkdirTemp("", "pear-blind-"); err != nil {
		return room, err
	}
	for _, file := range files {
		if err == nil && file.Regular() {
			err = blind.copy(r.Workspace.Abs(file.Path), room.dir, file)
		}
	}
	if err == nil {
		room.given, err = r.Workspace.SnapshotDir(ctx, room.dir)
	}
	if err != nil {
		room.remove()
	}
	return room, err
}

// copy puts in dir as much of a file as the step may see.
func (b *Blind) copy(from, dir string, file workspace.File) error {
	matches := func(glob string) bool { return doublestar.MatchUnvalidated(glob, file.Path) }
	whole := slices.ContainsFunc(b.Show, matches)
	if !whole && slices.ContainsFunc(b.Hide, matches) {
		return nil
	}
	whole = whole || locked.IsTest(file.Path) || locked.IsSetting(file.Path) || slices.Contains([]string{".gitignore", "AGENTS.md", "CLAUDE.md"}, path.Base(file.Path))
	if info, err := os.Stat(from); err != nil || !whole && info.Size() > 1<<20 {
		return err
	}
	contents, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if !whole {
		var known bool
		if contents, known = syntax.Skeleton(file.Path, contents); !known {
			return nil
		}
	}
	to := filepath.Join(dir, file.Path)
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	mode := os.FileMode(0o644)
	if file.Mode == "100755" {
		mode = 0o755
	}
	return os.WriteFile(to, contents, mode)
}

// bringBack carries what the step did in the room over to the real tree, and
// lists the changes that do not fit the code that it could not see.
func (room blindRoom) bringBack(ctx context.Context, ws *workspace.Workspace, onto workspace.Tree) (_ workspace.Tree, refused []string, err error) {
	if room.dir == "" {
		return onto, nil, nil
	}
	left, err := ws.SnapshotDir(ctx, room.dir)
	if err != nil {
		return "", nil, err
	}
	tree, conflicts, err := ws.Apply(ctx, room.given, left, onto)
	if err != nil {
		return "", nil, err
	}
	var appended []workspace.Change
	for _, conflict := range conflicts {
		// A stub added after the last function conflicts with its hidden body, but is harmless.
		given, missing := ws.Read(ctx, room.given, conflict.Path)
		edited, _ := ws.Read(ctx, left, conflict.Path)
		actual, _ := ws.Read(ctx, onto, conflict.Path)
		addition, ok := bytes.CutPrefix(edited, given)
		if !ok || missing != nil {
			refused = append(refused, conflict.Path)
			continue
		}
		if conflict.New, err = ws.Store(ctx, append(actual, addition...)); err != nil {
			return "", nil, err
		}
		appended = append(appended, conflict)
	}
	tree, err = ws.With(ctx, tree, appended)
	return tree, refused, err
}

func (room blindRoom) remove() { _ = os.RemoveAll(room.dir) }
