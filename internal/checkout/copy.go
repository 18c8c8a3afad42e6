package checkout

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"pear/internal/workspace"
)

const (
	fileCost  = 8 << 10   // the least that a file counts for, against a limit
	smallFile = 256 << 10 // such a file is copied whatever the limit, and may have its paths rewritten
)

// copier brings into a checkout what git does not hold. Paths are from the two roots.
type copier struct {
	from, to string
	tree     []workspace.File  // the checkout's own files, which stay as they are
	admit    func(string) bool // says whether a file may come along; nil admits all
	moves    []move
	room     int64 // the bytes that may still be copied; what does not fit is linked

	linkPackages bool // link installed packages, even if they fit
	prune        bool // remove from a folder what the original lacks
	dryRun       bool // only list what would change

	linked, changed []string
	writers         errgroup.Group
}

// place says where in a walk a path lies.
type place struct {
	measured   bool      // it has been found to fit
	inPackages bool      // nothing here is a cache of the project's
	since      time.Time // if set, only what has changed since then is copied
}

// bring copies some files and folders. With a time, it leaves alone what the
// checkout has and the original has not changed since.
func (c *copier) bring(names []string, since time.Time) (err error) {
	c.writers.SetLimit(8)
	for _, name := range names {
		if name = strings.TrimSuffix(name, "/"); err == nil && !disposable(c.from, name) && workspace.Reachable(c.to, name) && exists(c.from, name) {
			at := place{}
			if exists(c.to, name) {
				at.since = since
			}
			if err = os.MkdirAll(filepath.Join(c.to, path.Dir(name)), 0o755); err == nil {
				err = c.copy(name, at)
			}
		}
	}
	return errors.Join(err, c.writers.Wait())
}

func (c *copier) copy(name string, at place) error {
	from, to := filepath.Join(c.from, name), filepath.Join(c.to, name)
	info, gone := os.Lstat(from)
	if path.Base(name) == "node_modules" && !at.inPackages {
		info, gone = os.Stat(from) // It may be a link to a folder.
	}
	if i, own := workspace.Find(c.tree, name); gone != nil || own && !c.tree[i].Submodule() {
		return nil
	}
	there, _ := os.Lstat(to)
	packages := info.IsDir() && !at.inPackages && workspace.IsPackages(from)
	if !c.tracks(name) {
		if packages && c.linkPackages || !at.measured && !c.fits(from) {
			return c.link(name)
		}
		at.measured = true
	}
	old := !at.since.IsZero() && changeTime(from).Before(at.since)
	at.inPackages = at.inPackages || packages
	switch {
	case info.IsDir() && there != nil && there.IsDir():
		return c.copyFolder(name, at)
	case old, !info.IsDir() && c.admit != nil && !c.admit(name):
		return nil
	case info.Mode()&fs.ModeSymlink != 0:
		return c.symlink(c.target(name), name)
	case !info.IsDir() && !info.Mode().IsRegular():
		return c.symlink(from, name)
	case there != nil && there.Mode() == info.Mode() && there.ModTime().Equal(info.ModTime()):
		return nil
	}
	if proceed, err := c.clear(name, there != nil); !proceed {
		return err
	} else if info.IsDir() {
		at.since = time.Time{}
		return errors.Join(os.Mkdir(to, 0o755), c.copyFolder(name, at))
	}
	// Elsewhere in a package, or with a short path such as /app, the match may be chance.
	launcher := slices.Contains([]string{"bin", ".bin", "site-packages", "node_modules"}, path.Base(path.Dir(name))) || path.Base(name) == "direct_url.json"
	rewrite := launcher || !at.inPackages && strings.Count(c.from, "/") > 1
	c.writers.Go(func() error { return c.copyFile(from, to, info, rewrite) })
	return nil
}

func (c *copier) copyFolder(name string, at place) error {
	kept := func(child string) bool { return isPackageCache(child) || !at.inPackages && disposable(c.from, child) }
	for _, child := range children(c.from, name) {
		if path.Base(child) != ".git" && !kept(child) {
			if err := c.copy(child, at); err != nil {
				return err
			}
		}
	}
	if !c.prune {
		return nil
	}
	for _, child := range children(c.to, name) {
		if _, own := workspace.Find(c.tree, child); !own && !c.tracks(child) && !kept(child) && !exists(c.from, child) {
			if _, err := c.clear(child, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// clear notes that a path changes, and makes way for it unless this is a dry run.
func (c *copier) clear(name string, present bool) (proceed bool, err error) {
	if c.dryRun {
		c.changed = append(c.changed, name)
	} else if present {
		err = removeAll(filepath.Join(c.to, name))
	}
	return !c.dryRun && err == nil, err
}

// copyFile leaves a large file to the kernel, which shares its blocks where the file system can.
func (c *copier) copyFile(from, to string, info fs.FileInfo, rewrite bool) error {
	original, err := os.Open(from)
	if err != nil {
		return nil // What Pear may not read, the tests may not either.
	}
	defer original.Close()
	var contents io.Reader = original
	if rewrite && info.Size() <= smallFile {
		data, err := io.ReadAll(original)
		if err != nil {
			return err
		}
		contents = bytes.NewReader(moveInText(data, c.moves))
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, contents)
	if err = errors.Join(err, copied.Chmod(info.Mode()), copied.Close()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// fits takes room for a file or a folder, if there is enough.
func (c *copier) fits(name string) bool {
	var size int64
	_ = filepath.WalkDir(name+trailingSlash(name), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || c.linkPackages && entry.Name() == "node_modules" && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			size += max(info.Size(), fileCost)
		}
		if size > max(c.room, smallFile) {
			return fs.SkipAll
		}
		return nil
	})
	if size > max(c.room, smallFile) {
		return false
	}
	c.room -= size
	return true
}

// trailingSlash makes a walk follow a node_modules that is a link.
func trailingSlash(name string) string {
	if filepath.Base(name) == "node_modules" {
		return "/"
	}
	return ""
}

// tracks reports whether the tree has files of its own in a folder.
func (c *copier) tracks(dir string) bool {
	i, _ := workspace.Find(c.tree, dir+"/")
	return i < len(c.tree) && strings.HasPrefix(c.tree[i].Path, dir+"/")
}

// isPackageCache reports whether a path is a cache that tools keep among the packages.
func isPackageCache(name string) bool {
	return path.Base(path.Dir(name)) == "node_modules" && slices.Contains([]string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}, path.Base(name))
}

// disposable reports whether an ignored path under root is a cache, a tool's
// output or another checkout: nothing that tests need, and often something stale.
func disposable(root, name string) bool {
	switch path.Base(name) {
	case "__pycache__", ".cache", ".coverage", ".nyc_output", ".tox", ".nox", ".next", ".turbo", ".gradle", ".idea", ".pear", ".DS_Store":
		return true
	case "target":
		return exists(root, name, "../Cargo.toml") || exists(root, name, "../pom.xml")
	}
	link, _ := os.ReadFile(filepath.Join(root, name, ".git"))
	tagged := func(dir string) bool { return exists(root, dir, "CACHEDIR.TAG") && !exists(root, dir, "pyvenv.cfg") }
	return bytes.Contains(link, []byte("/worktrees/")) && !bytes.Contains(link, []byte("/modules/")) ||
		tagged(name) || tagged(path.Dir(name)) || path.Dir(name) == ".pear/runs"
}

func exists(elements ...string) bool {
	_, err := os.Lstat(filepath.Join(elements...))
	return err == nil
}

func children(root, dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(root, dir))
	for _, entry := range entries {
		names = append(names, path.Join(dir, entry.Name()))
	}
	return names
}

// changeTime tells of a file that was moved or unpacked there, which its modification time does not.
func changeTime(name string) time.Time {
	var info unix.Stat_t
	if unix.Lstat(name, &info) != nil {
		return time.Time{}
	}
	return time.Unix(info.Ctim.Unix())
}
