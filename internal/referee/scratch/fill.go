package scratch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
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
	if err := errors.Join(c.furnish(contents), c.linkNeighbours(contents.Files), c.imitateRepository(ctx)); err != nil {
		return fmt.Errorf("cannot prepare %s: %w", c.Dir, err)
	}
	return os.WriteFile(filepath.Join(c.slot, "filled"), []byte(contents.Tree), 0o600)
}

func (c *Checkout) index() string { return filepath.Join(c.slot, "index") }

// reset leaves the work to git, which knows from its index which files changed.
func (c *Checkout) reset(ctx context.Context, contents Contents) error {
	if err := errors.Join(os.RemoveAll(c.index()+".lock"), os.RemoveAll(filepath.Join(c.Dir, ".git")), c.removeLaid()); err != nil {
		return err
	}
	if _, err := c.git(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", string(contents.Tree)); err != nil {
		return err
	}
	clean := []string{"clean", "-ffdxq", "-e", ".vite/"}
	for _, file := range contents.Files {
		if path.Base(file.Path) == "Cargo.toml" {
			clean = append(clean, "-e", path.Join("/", path.Dir(file.Path), "target")+"/")
		}
	}
	// Python tells stale bytecode by whole seconds.
	if age(filepath.Join(c.slot, "filled")) > 1100*time.Millisecond {
		clean = append(clean, "-e", "__pycache__/")
	}
	_, err := c.git(ctx, clean...)
	return err
}

// Modified lists the tree's files whose contents have changed since Fill.
func (c *Checkout) Modified(ctx context.Context) ([]string, error) {
	names, err := c.git(ctx, "ls-files", "--modified", "-z")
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

// imitateRepository gives tests that ask git a repository of their own, with
// the user's history and tags, and the tree staged.
func (c *Checkout) imitateRepository(ctx context.Context) error {
	if c.refs == nil {
		refs, _ := c.ws.Git(ctx, "show-ref", "--head", "--tags") // It fails before the first commit.
		c.refs = &refs
	}
	common := filepath.Dir(c.ws.StateDir())
	files := map[string]string{
		"HEAD":                    "ref: refs/heads/pear\n",
		"objects/info/alternates": filepath.Join(common, "objects") + "\n",
		"refs/heads/.keep":        "",
	}
	if *c.refs != "" {
		files["packed-refs"] = strings.Replace(*c.refs+"\n", " HEAD\n", " refs/heads/pear\n", 1)
	}
	if strings.IndexByte(*c.refs, ' ') == 64 {
		files["config"] = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	if shallow, err := os.ReadFile(filepath.Join(common, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	for name, text := range files {
		name = filepath.Join(c.Dir, ".git", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	// Git replaces an index rather than write to it, so a link is as safe as a copy.
	_ = os.Link(c.index(), filepath.Join(c.Dir, ".git", "index")) // Without it, the tree is merely unstaged.
	return nil
}

// Overlay is files by path, which never enter git. A nil file is one to remove.
type Overlay map[string][]byte

// Lay writes an overlay, which stays until the next Fill. It follows no link
// that leads out of the checkout.
func (c *Checkout) Lay(overlay Overlay) error {
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	c.laid = slices.AppendSeq(c.laid, maps.Keys(overlay))
	for name, data := range overlay {
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(string(data[:min(len(data), 2)]), "#!") {
			mode = 0o755
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		if data != nil {
			if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, data, mode)); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeLaid takes the overlay away, so that no held-out test lies about.
func (c *Checkout) removeLaid() error {
	overlay := Overlay{}
	for _, name := range c.laid {
		overlay[name] = nil
	}
	err := c.Lay(overlay)
	c.laid = nil
	return err
}
