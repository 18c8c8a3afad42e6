package workspace

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"pear/internal/toolchain"
)

func newWorkspace(t *testing.T) *Workspace {
	t.Helper()
	ws, err := Init(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ws.Close)
	return ws
}

// TestAnySnapshotRestoresToAnyOther covers files that become folders and links, and awkward names.
func TestAnySnapshotRestoresToAnyOther(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25")
	ws := newWorkspace(t)
	names := rapid.SampledFrom([]string{"a", "a/b", "a/b/c", "a.b", "a0", "d e", "-f", ":(glob)*", "ü\n/x"})
	rapid.Check(t, func(r *rapid.T) {
		var trees [2]Tree
		var err error
		for i := range trees {
			for range rapid.IntRange(1, 4).Draw(r, "edits") {
				path := ws.Abs(names.Draw(r, "name"))
				for dir := filepath.Dir(path); dir != ws.Root; dir = filepath.Dir(dir) {
					if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
						_ = os.Remove(dir)
					}
				}
				_, _ = os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o755)
				switch rapid.IntRange(0, 3).Draw(r, "kind") {
				case 0:
					_ = os.Symlink("nowhere", path)
				case 1:
					_ = os.WriteFile(path, []byte("run"), 0o755)
				case 2:
					_ = os.WriteFile(path, rapid.SliceOf(rapid.Byte()).Draw(r, "contents"), 0o644)
				}
			}
			if trees[i], err = ws.Snapshot(t.Context()); err != nil {
				r.Fatal(err)
			}
		}
		for _, tree := range trees {
			whole, _ := ws.listFiles(t.Context(), tree)
			if mended, err := ws.Files(t.Context(), tree); err != nil || !slices.Equal(mended, whole) {
				r.Fatalf("listed %v, want %v: %v", mended, whole, err)
			}
		}
		changes, _ := ws.Changes(t.Context(), trees[0], trees[1])
		if got, err := ws.With(t.Context(), trees[0], changes); got != trees[1] {
			r.Fatalf("made %s, want %s: %v", got, trees[1], err)
		}
		if got, err := ws.SnapshotOf(t.Context(), trees[0], Paths(changes)); got != trees[1] {
			r.Fatalf("read %s by its paths, want %s: %v", got, trees[1], err)
		}
		back, _ := ws.Changes(t.Context(), trees[1], trees[0])
		if err := ws.Write(t.Context(), back); err != nil {
			r.Fatal(err)
		}
		if got, err := ws.Snapshot(t.Context()); got != trees[0] {
			r.Fatalf("restored %s, want %s: %v", got, trees[0], err)
		}
	})
}

func TestApplyMergesWhatItCanAndKeepsTheRest(t *testing.T) {
	ctx := t.Context()
	ws := newWorkspace(t)
	empty, _ := ws.Resolve(ctx, "HEAD")
	tree := func(files map[string]string) Tree {
		var changes []Change
		for path, contents := range files {
			entry, _ := ws.Store(ctx, []byte(contents))
			changes = append(changes, Change{Path: path, New: entry})
		}
		made, _ := ws.With(ctx, empty, changes)
		return made
	}
	got, conflicts, err := ws.Apply(ctx,
		tree(map[string]string{"apart": "1\n2\n3\n4\n5\n", "same line": "1\n", "removed": "1\n"}),
		tree(map[string]string{"apart": "1\n2\n3\n4\nv\n", "same line": "theirs\n", "added": "1\n"}),
		tree(map[string]string{"apart": "i\n2\n3\n4\n5\n", "same line": "ours\n", "removed": "1\n"}))
	want := tree(map[string]string{"apart": "i\n2\n3\n4\nv\n", "same line": "ours\n", "added": "1\n"})
	if diff := cmp.Diff([]string{"same line"}, Paths(conflicts)); got != want || diff != "" || err != nil {
		t.Errorf("got %s, want %s: %v\n%s", got, want, err, diff)
	}
}

func TestIgnoredFollowsTheWorkTree(t *testing.T) {
	ctx := t.Context()
	ws := newWorkspace(t)
	expect := func(when string, want ...string) {
		t.Helper()
		if got, err := ws.Ignored(ctx); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v: %v", when, got, want, err)
		}
	}
	write := func(name, contents string) { _ = os.WriteFile(ws.Abs(name), []byte(contents), 0o644) }
	write(".gitignore", "a\n")
	write("a", "")
	expect("before any snapshot", "a")
	write("b", "")
	write(".gitignore", "a\nb\n")
	_, _ = ws.Git(ctx, "init", "--quiet", "nested")
	_, _ = ws.Snapshot(ctx)
	expect("after the next", "a", "b", "nested/")
}

func TestInstalledPackagesAreLeftOutUnlessTracked(t *testing.T) {
	ctx := t.Context()
	ws := newWorkspace(t)
	for name, contents := range map[string]string{
		"py/pyvenv.cfg": "", "py/lib/x.py": "", "new/.venv/pyvenv.cfg": "", "new/.venv/.gitignore": "*", "new/.venv/lib/x.py": "", "new/main.py": "",
		"node_modules/x/index.js": "", "hidden/node_modules/x.js": "", ".gitignore": "hidden/node_modules",
		"hidden/main.js": "", "fixture/node_modules/old.js": "", "fixture/node_modules/new.js": "", "venv/source.py": "",
	} {
		_, _ = os.MkdirAll(filepath.Dir(ws.Abs(name)), 0o755), os.WriteFile(ws.Abs(name), []byte(contents), 0o644)
	}
	_, _ = ws.Git(ctx, "add", "fixture/node_modules/old.js")
	tree, err := ws.Snapshot(ctx)
	held, _ := ws.Git(ctx, "ls-tree", "-r", "--name-only", string(tree))
	if want := ".gitignore\nfixture/node_modules/new.js\nfixture/node_modules/old.js\nhidden/main.js\nnew/main.py\nvenv/source.py"; held != want {
		t.Errorf("the snapshot holds\n%s\n%v", held, err)
	}
	if got, err := ws.Ignored(ctx); !slices.Equal(got, []string{"hidden/node_modules/", "new/.venv/", "node_modules/", "py/"}) {
		t.Errorf("left out %q: %v", got, err)
	}
}

func TestASignalMeantForPearDoesNotFailGit(t *testing.T) {
	git, bin := toolchain.Need(t, "git"), t.TempDir()
	script := "#!/bin/sh\nmkdir " + bin + "/once 2>/dev/null && kill -TERM $$\nexec " + git + ` "$@"`
	if err := os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	if _, err := Init(t.Context(), t.TempDir()); err != nil {
		t.Error(err)
	}
}
