package checkout

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pear/internal/workspace"
)

// These tests hold on any file system. They are hard only where TMPDIR ignores case, as on a Mac.

type caseFixture struct {
	*testing.T
	ws *workspace.Workspace
}

func newCaseFixture(t *testing.T) caseFixture {
	t.Setenv("TMPDIR", t.TempDir())
	ws, err := workspace.Init(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ws.Close)
	return caseFixture{t, ws}
}

func (f caseFixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f caseFixture) git(args ...string) string {
	f.Helper()
	output, err := f.ws.Git(f.Context(), append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	f.must(err)
	return output
}

// tree stages some files, each of which holds its own path, and writes none to disk.
func (f caseFixture) tree(names string) workspace.Tree {
	f.git("read-tree", "--empty")
	for name := range strings.FieldsSeq(names) {
		entry, err := f.ws.Store(f.Context(), []byte(name))
		f.must(err)
		f.git("update-index", "--add", "--cacheinfo", entry.Mode, entry.Blob, name)
	}
	return workspace.Tree(f.git("write-tree"))
}

func (f caseFixture) names(tree workspace.Tree) string {
	return strings.Join(strings.Fields(f.git("ls-tree", "-r", "--name-only", string(tree))), " ")
}

func (f caseFixture) onDisk(dir string) string {
	var names []string
	f.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	slices.Sort(names)
	return strings.Join(names, " ")
}

// step returns the tree that an agent leaves, which starts from a tree and does something in its checkout.
func (f caseFixture) step(tree workspace.Tree, work func(dir string)) workspace.Tree {
	p, err := AcquirePrivate(f.ws, "run")
	f.must(err)
	defer p.Release()
	f.must(p.Load(f.Context(), tree, Source{Dir: f.ws.Root}))
	f.must(p.Begin())
	work(p.Dir)
	left, _, err := p.Collect(f.Context(), nil)
	f.must(err)
	return left
}

// rename goes by way of a third name, which every file system accepts.
func (f caseFixture) rename(dir, from, to string) {
	f.must(os.Rename(filepath.Join(dir, from), filepath.Join(dir, "between")))
	f.must(os.Rename(filepath.Join(dir, "between"), filepath.Join(dir, to)))
}

func TestAFillFollowsRenamesOfCase(t *testing.T) {
	f := newCaseFixture(t)
	c, err := Acquire(f.ws)
	f.must(err)
	defer c.Release()
	for _, names := range []string{"cart.js lib/x", "Cart.js Lib/x", "cart.js lib/x", "Lib/y cart.js"} {
		f.must(c.Fill(t.Context(), f.tree(names), Source{Dir: f.ws.Root}, nil))
		if got := f.onDisk(c.Dir); got != names {
			t.Errorf("the checkout holds %q, want %q", got, names)
		}
	}
}

func TestAnAgentsRenameOfCaseIsSeen(t *testing.T) {
	f := newCaseFixture(t)
	left := f.step(f.tree("Cart.js Lib/x"), func(dir string) {
		f.rename(dir, "Cart.js", "cart.js")
		f.rename(dir, "Lib", "lib")
	})
	if got := f.names(left); got != "cart.js lib/x" {
		t.Errorf("the step left %q", got)
	}
}

func TestTheUsersRenameOfCaseIsSeen(t *testing.T) {
	f := newCaseFixture(t)
	f.tree("Cart.js")
	f.git("commit", "--message", "Start")
	f.git("reset", "--hard")
	f.git("mv", "Cart.js", "cart.js")
	tree, err := f.ws.Snapshot(t.Context())
	f.must(err)
	if got := f.names(tree); got != "cart.js" {
		t.Errorf("the snapshot holds %q", got)
	}
}

func TestNamesInTwoCasesAreNobodysChange(t *testing.T) {
	f := newCaseFixture(t)
	tree := f.tree("BUILD Docs/a OUT/y README build/x docs/b out readme")
	f.git("commit", "--message", "Start")
	f.git("reset", "--hard")
	if got, err := f.ws.Snapshot(t.Context()); got != tree {
		t.Errorf("the user's tree has changed: %v", err)
	}
	if left := f.step(tree, func(string) {}); left != tree {
		t.Errorf("an idle step left another tree, with %q", f.names(left))
	}
	c, err := Acquire(f.ws)
	f.must(err)
	defer c.Release()
	f.must(c.Fill(t.Context(), tree, Source{Dir: f.ws.Root}, nil))
	if modified, err := c.Modified(t.Context()); len(modified) > 0 || err != nil {
		t.Errorf("without a run of tests, %q are modified: %v", modified, err)
	}
}
