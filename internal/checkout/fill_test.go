package checkout

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"pear/internal/workspace"
)

// scribble turns a few paths under root into files, links, folders or nothing.
func scribble(r *rapid.T, root string) {
	for range rapid.IntRange(0, 3).Draw(r, "edits") {
		path := filepath.Join(root, rapid.SampledFrom([]string{"a", "a/b", "a/b/c", "d e", "-f", ":(glob)*", "ü\n/x"}).Draw(r, "name"))
		for dir := filepath.Dir(path); dir != root; dir = filepath.Dir(dir) {
			if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
				_ = os.Remove(dir)
			}
		}
		_, _ = os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o755)
		switch contents := rapid.SliceOfN(rapid.Byte(), 1, 1).Draw(r, "contents"); rapid.IntRange(0, 3).Draw(r, "kind") {
		case 0:
			_ = os.Symlink("nowhere", path)
		case 1:
			_ = os.WriteFile(path, contents, 0o755)
		case 2:
			_ = os.WriteFile(path, contents, 0o644)
		}
	}
}

func TestAFillHoldsTheTreeWhateverWasThere(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "150")
	t.Setenv("TMPDIR", t.TempDir())
	ctx := t.Context()
	ws, err := workspace.Init(ctx, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	c, err := Acquire(ws)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Release()
	rapid.Check(t, func(r *rapid.T) {
		scribble(r, ws.Root)
		scribble(r, c.Dir)
		if lost := rapid.SampledFrom([]string{"", "", "", "", c.filled(), c.index()}).Draw(r, "lost"); lost != "" {
			_ = os.Remove(lost)
		}
		want, err := ws.Snapshot(ctx)
		if err != nil {
			r.Fatal(err)
		}
		// Fill would hide a failure of this, by starting afresh.
		if err := c.reset(ctx, want, nil, nil); err != nil {
			r.Fatal(err)
		}
		if got, err := contents(t, ws, c.Dir); got != want {
			r.Fatalf("the checkout holds %s, want %s: %v", got, want, err)
		}
		if err := c.Fill(ctx, want, Source{Dir: ws.Root}, nil); err != nil {
			r.Fatal(err)
		}
		if modified, err := c.Modified(ctx); len(modified) > 0 || err != nil {
			r.Fatalf("modified: %q, %v", modified, err)
		}
	})
}

// contents reads a folder through a fresh index.
func contents(t *testing.T, ws *workspace.Workspace, dir string) (workspace.Tree, error) {
	scan, err := ws.Folder(dir, filepath.Join(t.TempDir(), "index")).Scan(t.Context(), func(string) bool { return false })
	return scan.Tree, err
}

func TestALoadHoldsTheTreeWhateverAStepLeft(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "60")
	t.Setenv("TMPDIR", t.TempDir())
	ctx := t.Context()
	ws, err := workspace.Init(ctx, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close()
	p, err := AcquirePrivate(ws, "run")
	if err != nil {
		t.Fatal(err)
	}
	defer p.Release()
	rapid.Check(t, func(r *rapid.T) {
		scribble(r, ws.Root)
		want, err := ws.Snapshot(ctx)
		// Load would hide a failure of this, by starting afresh.
		if err = errors.Join(err, p.load(ctx, want), p.Begin()); err != nil {
			r.Fatal(err)
		}
		if got, err := contents(t, ws, p.Dir); got != want {
			r.Fatalf("the checkout holds %s, want %s: %v", got, want, err)
		}
		scribble(r, p.Dir)
		if rapid.Bool().Draw(r, "the step ends") {
			left, _, err := p.Collect(ctx, nil)
			if there, _ := contents(t, ws, p.Dir); left != there {
				r.Fatalf("collected %s, want %s: %v", left, there, err)
			}
		}
	})
}
