package scratch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"pear/internal/process"
	"pear/internal/workspace"
)

// Contents is what a checkout is to hold.
type Contents struct {
	Tree  workspace.Tree
	Files []workspace.File // the tree's
	// Ignored is what git ignores in the work tree and tests may need.
	Ignored []string
	// Admit says whether an ignored file may come along.
	Admit func(path string) bool
}

// Fill makes the checkout hold the contents and, but for build caches, nothing
// else, whatever an earlier run left or changed there.
func (c *Checkout) Fill(ctx context.Context, contents Contents) error {
	if c.refs == nil {
		c.refs = sync.OnceValue(func() string {
			refs, _ := c.ws.Git(ctx, "show-ref", "--head", "--tags") // It fails before the first commit.
			return refs
		})
		go c.refs()
		defer c.refs()
	}
	if err := c.reset(ctx, contents); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// A kill or a test has damaged it beyond git's repair.
		if err := errors.Join(removeAll(filepath.Join(c.slot, "tree")), os.RemoveAll(c.index()), os.MkdirAll(c.Dir, 0o755)); err != nil {
			return err
		}
		if err := c.reset(ctx, contents); err != nil {
			return err
		}
	}
	if err := errors.Join(c.furnish(contents), c.linkNeighbours(contents.Files), c.imitateRepository(c.refs())); err != nil {
		return fmt.Errorf("cannot prepare %s: %w", c.Dir, err)
	}
	return os.WriteFile(c.filled(), []byte(contents.Tree), 0o600)
}

func (c *Checkout) index() string { return filepath.Join(c.slot, "index") }

// filled names the file that says which tree the index holds, once a fill is complete.
func (c *Checkout) filled() string { return filepath.Join(c.slot, "filled") }

// held returns the tree that the index holds, or nothing if that is in doubt.
func (c *Checkout) held() workspace.Tree {
	tree, _ := os.ReadFile(c.filled())
	filled, unfilled := os.Stat(c.filled())
	index, missing := os.Stat(c.index())
	if unfilled != nil || missing != nil || index.ModTime().After(filled.ModTime()) {
		return ""
	}
	return workspace.Tree(tree)
}

// reset leaves the work to git, which knows from its index which files changed.
func (c *Checkout) reset(ctx context.Context, contents Contents) error {
	held, clean := c.held(), c.cleaning(contents.Files)
	if err := errors.Join(os.RemoveAll(c.filled()), os.RemoveAll(c.index()+".lock"), os.RemoveAll(filepath.Join(c.Dir, ".git")), c.removeLaid()); err != nil {
		return err
	}
	if held != "" && c.mend(ctx, held, contents.Tree, clean) {
		return nil
	}
	if _, err := c.git(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", string(contents.Tree)); err != nil {
		return err
	}
	_, err := c.git(ctx, clean...)
	return err
}

// mend is the quick way from one tree to another that differs in a few files.
// It reports whether it got there.
func (c *Checkout) mend(ctx context.Context, from, to workspace.Tree, clean []string) bool {
	const few = 100
	changes, err := c.ws.Changes(ctx, from, to)
	if err != nil || len(changes) > few {
		return false
	}
	var beside sync.WaitGroup
	var cleaning error
	beside.Go(func() { _, cleaning = c.git(ctx, clean...) })
	touched, err := c.touched(ctx)
	beside.Wait()
	paths := append(workspace.Paths(changes), touched...)
	// A folder that has taken a removed file's place would escape both commands.
	replaced := func(change workspace.Change) bool {
		return !change.New.Exists() && slices.Contains(touched, change.Path)
	}
	if err != nil || cleaning != nil || len(paths) > few || slices.ContainsFunc(changes, replaced) {
		return false
	}
	if len(paths) > 0 {
		_, err = c.git(ctx, append([]string{"--literal-pathspecs", "restore", "--source=" + string(to), "--staged", "--worktree", "--no-recurse-submodules", "--"}, paths...)...)
	}
	return err == nil
}

// cleaning returns the git command that removes all but the tree and the build caches.
func (c *Checkout) cleaning(files []workspace.File) []string {
	clean := []string{"clean", "-ffdxq", "-e", ".vite/"}
	for _, file := range files {
		if path.Base(file.Path) == "Cargo.toml" {
			clean = append(clean, "-e", path.Join("/", path.Dir(file.Path), "target")+"/")
		}
	}
	// Python tells stale bytecode by whole seconds.
	if age(c.filled()) > 1100*time.Millisecond {
		clean = append(clean, "-e", "__pycache__/")
	}
	return clean
}

// Modified lists the tree's files whose contents have changed since Fill.
func (c *Checkout) Modified(ctx context.Context) ([]string, error) {
	if touched, err := c.touched(ctx); len(touched) == 0 {
		return nil, err
	}
	return c.list(ctx, "ls-files", "--modified", "-z")
}

// touched lists the tree's files that may have changed. It reads none of them,
// and looks at many at once.
func (c *Checkout) touched(ctx context.Context) ([]string, error) {
	return c.list(ctx, "diff-files", "--name-only", "--ignore-submodules", "-z")
}

func (c *Checkout) list(ctx context.Context, args ...string) ([]string, error) {
	names, err := c.git(ctx, args...)
	return strings.FieldsFunc(names, func(r rune) bool { return r == 0 }), err
}

// git runs the user's repository, with its filters, on the checkout's files.
func (c *Checkout) git(ctx context.Context, args ...string) (string, error) {
	command := []string{"git", "--git-dir", filepath.Dir(c.ws.StateDir()), "--work-tree", c.Dir}
	for _, setting := range []string{"fsmonitor=false", "ignoreStat=false", "splitIndex=false", "sparseCheckout=false", "untrackedCache=false", "trustctime=true", "checkStat=default", "hooksPath=/dev/null"} {
		command = append(command, "-c", "core."+setting)
	}
	var stdout, stderr strings.Builder
	result, err := process.Run(ctx, process.Command{
		Args: append(command, args...), Dir: c.Dir, Env: append(process.Environ(), "GIT_INDEX_FILE="+c.index()), Stdout: &stdout, Stderr: &stderr,
	})
	if err == nil && !result.OK() {
		err = fmt.Errorf("git %s in %s: %s", args[0], c.Dir, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), err
}
