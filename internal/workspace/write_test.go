package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type files = map[string]string

func treeOf(t *testing.T, ws *Workspace, contents files) Tree {
	t.Helper()
	var changes []Change
	for path, data := range contents {
		entry, _ := ws.Store(t.Context(), []byte(data))
		changes = append(changes, Change{Path: path, New: entry})
	}
	empty, _ := ws.Resolve(t.Context(), "HEAD")
	tree, err := ws.With(t.Context(), empty, changes)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func onDisk(ws *Workspace) files {
	found := files{}
	_ = fs.WalkDir(os.DirFS(ws.Root), ".", func(name string, _ fs.DirEntry, _ error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if data, err := os.ReadFile(ws.Abs(name)); err == nil {
			found[name] = string(data)
		}
		return nil
	})
	return found
}

func TestWriteTouchesOnlyTheVersionThatItExpects(t *testing.T) {
	const crlf = "a text eol=crlf\n"
	for name, c := range map[string]struct {
		from, to, disk files
		blocked        []string
		want           files // if not to
	}{
		"an edited file":          {from: files{"a": "1", "b": "1"}, to: files{"a": "2", "b": "2"}, disk: files{"a": "1", "b": "mine"}, blocked: []string{"b"}},
		"an edited file to go":    {from: files{"a": "1"}, disk: files{"a": "mine"}, blocked: []string{"a"}},
		"a file in a new place":   {to: files{"a": "2"}, disk: files{"a": "mine"}, blocked: []string{"a"}},
		"a file for a folder":     {to: files{"a/b": "2"}, disk: files{"a": "mine"}, blocked: []string{"a/b"}},
		"a folder with one more":  {from: files{"a/b": "1"}, to: files{"a": "2"}, disk: files{"a/b": "1", "a/c": "mine"}, blocked: []string{"a"}},
		"a folder that goes":      {from: files{"a/b": "1"}, to: files{"a": "2"}, disk: files{"a/b": "1"}},
		"a write that is half up": {from: files{"a": "1", "b": "1", "c": "1"}, to: files{"a": "2", "b": "2", "d": "2"}, disk: files{"a": "2", "b": "1", "d": "2"}},
		"a filtered file": {
			from: files{"a": "1\n"}, to: files{"a": "2\n"},
			disk: files{".gitattributes": crlf, "a": "1\r\n"}, want: files{".gitattributes": crlf, "a": "2\r\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			ws := newWorkspace(t)
			for path, data := range c.disk {
				_, _ = os.MkdirAll(filepath.Dir(ws.Abs(path)), 0o755), os.WriteFile(ws.Abs(path), []byte(data), 0o644)
			}
			changes, _ := ws.Changes(t.Context(), treeOf(t, ws, c.from), treeOf(t, ws, c.to))
			err := ws.Write(t.Context(), changes)
			want := c.to
			if c.want != nil {
				want = c.want
			}
			if c.blocked != nil {
				want = c.disk
				if obstacle, found := errors.AsType[*InTheWayError](err); !found || !slices.Equal(obstacle.Paths, c.blocked) {
					t.Errorf("got %v, want %v in the way", err, c.blocked)
				}
			} else if err != nil {
				t.Error(err)
			}
			if diff := cmp.Diff(want, onDisk(ws)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAFileSavedAfterItWasSeenStays(t *testing.T) {
	dir := t.TempDir()
	name, staged := filepath.Join(dir, "file"), filepath.Join(dir, "staged")
	_, _ = os.WriteFile(name, []byte("old"), 0o644), os.WriteFile(staged, []byte("new"), 0o644)
	seen := fingerprintOf(name)
	_ = os.WriteFile(name, []byte("own"), 0o644)
	for what, err := range map[string]error{
		"replace": replaceFile(staged, name, seen), "create": createFile(staged, name), "remove": removeFile(name, staged+"2", seen),
	} {
		if got, _ := os.ReadFile(name); !errors.Is(err, errSaved) || string(got) != "own" {
			t.Errorf("%s left %q: %v", what, got, err)
		}
	}
}

func TestAFileAndAFolderConflict(t *testing.T) {
	ws := newWorkspace(t)
	for name, c := range map[string]struct{ base, file, folder files }{
		"both are new":           {nil, files{"a": "1"}, files{"a/b/c": "1", "a/d": "1"}},
		"the file was edited":    {files{"a": "0"}, files{"a": "1"}, files{"a/b": "1"}},
		"the folder was changed": {files{"a/b": "0"}, files{"a": "1"}, files{"a/b": "1", "a/c": "1"}},
	} {
		base, file, folder := treeOf(t, ws, c.base), treeOf(t, ws, c.file), treeOf(t, ws, c.folder)
		want := append([]string{"a"}, slices.Sorted(maps.Keys(c.folder))...)
		for _, sides := range [][2]Tree{{file, folder}, {folder, file}} {
			to, onto := sides[0], sides[1]
			if got, conflicts, err := ws.Apply(t.Context(), base, to, onto); got != onto || !slices.Equal(Paths(conflicts), want) {
				t.Errorf("%s: got %s with conflicts %v, want %s with %v: %v", name, got, Paths(conflicts), onto, want, err)
			}
			if got, err := ws.Overlay(t.Context(), base, to, onto); got != to {
				t.Errorf("%s: the overlay is %s, want %s: %v", name, got, to, err)
			}
		}
	}
}
