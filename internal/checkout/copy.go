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
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pear/internal/workspace"
)

// smallFile is the size up to which a file may have its paths rewritten.
const smallFile = 256 << 10

// copier brings into a checkout what git does not hold. Paths are from the two roots.
type copier struct {
	from, to string
	tree     []workspace.File  // the checkout's own files, which stay as they are
	admit    func(string) bool // says whether a file outside packages may come along; nil admits all
	moves    []move
	apart    []string // paths that another copier sees to
	tooLarge []string // in order; each is linked in a sandbox, and otherwise left out

	usersTree string // only a sandbox makes a link to it safe
	sandboxed bool

	// sealed, if set, is when the copies were last the same as the originals. Their
	// modification times alone then do not count, as a program can set those back.
	sealed time.Time
	prune  bool // remove from a folder what the original lacks
	dryRun bool // only list what would change

	workers errgroup.Group
	mu      sync.Mutex
	changed []string
}

// place says where in a walk a path lies.
type place struct {
	inPackages bool      // nothing here is a cache of the project's
	since      time.Time // if set, only what has changed since then is copied
}

// bring copies some files and folders. With a time, it leaves alone what the
// checkout has and the original has not changed since.
func (c *copier) bring(names []string, since time.Time) error {
	c.workers.SetLimit(8)
	for _, name := range names {
		if err := c.bringOne(strings.TrimSuffix(name, "/"), since); err != nil {
			return errors.Join(err, c.workers.Wait())
		}
	}
	return c.workers.Wait()
}

func (c *copier) bringOne(name string, since time.Time) error {
	original, gone := os.Lstat(followOutward(c.from, name))
	if gone != nil || !workspace.Reachable(c.to, name) {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(c.to, path.Dir(name)), 0o755); err != nil {
		return err
	}
	present, _ := os.Lstat(filepath.Join(c.to, name)) // It is nil if there is none.
	if present == nil {
		since = time.Time{}
	}
	return c.copy(name, original, present, place{since: since})
}

// copy makes what is present at a path, which may be nil, the same as the original.
func (c *copier) copy(name string, original, present fs.FileInfo, at place) error {
	if i, own := workspace.Find(c.tree, name); own && !c.tree[i].Submodule() {
		return nil
	}
	if slices.Contains(c.apart, name) {
		return nil
	}
	if _, large := slices.BinarySearch(c.tooLarge, name); large && !c.tracks(name) {
		return c.linkOriginal(name, present)
	}
	if isLink(present) && !isLink(original) {
		at.since = time.Time{} // It stood in for a copy, which is now due.
	}
	if original.IsDir() {
		return c.copyFolder(name, original, present, at)
	}
	switch {
	case at.skips(original):
		return nil
	case !at.inPackages && c.admit != nil && !c.admit(name):
		return c.remove(name, present)
	case isLink(original):
		return c.copyLink(name, present)
	case !original.Mode().IsRegular(): // A pipe or a socket holds no data to lose.
		return c.symlink(filepath.Join(c.from, name), name, present)
	case c.upToDate(original, present) && (original.Size() == present.Size() || c.rewrites(name, at)):
		return nil
	}
	if err := c.makeWay(name, present); err != nil || c.dryRun {
		return err
	}
	return c.beside(func() error { return c.copyFile(name, original, c.rewrites(name, at)) })
}

// skips reports whether a file is older than the changes that are wanted.
func (at place) skips(original fs.FileInfo) bool {
	return !at.since.IsZero() && changedAt(original).Before(at.since)
}

func (c *copier) upToDate(original, present fs.FileInfo) bool {
	if present == nil || present.Mode() != original.Mode() || !present.ModTime().Equal(original.ModTime()) {
		return false
	}
	if c.sealed.IsZero() {
		return true
	}
	copied := changedAt(present)
	return !copied.After(c.sealed) && !changedAt(original).After(copied)
}

// rewrites reports whether the paths in a file are to lead to the checkout. Elsewhere
// in a package, or with a short path such as /app, a match may be chance.
func (c *copier) rewrites(name string, at place) bool {
	launchers := []string{"bin", ".bin", "site-packages", "node_modules"}
	if slices.Contains(launchers, path.Base(path.Dir(name))) || path.Base(name) == "direct_url.json" {
		return true
	}
	return !at.inPackages && distinctive(c.from)
}

func (c *copier) copyFolder(name string, original, present fs.FileInfo, at place) error {
	if present == nil || !present.IsDir() {
		if at.skips(original) {
			return nil
		}
		if err := c.makeWay(name, present); err != nil || c.dryRun {
			return err
		}
		if err := os.Mkdir(filepath.Join(c.to, name), 0o755); err != nil {
			return err
		}
		at.since = time.Time{}
	} else if present.Mode().Perm()&0o700 != 0o700 { // A test has locked it.
		if err := os.Chmod(filepath.Join(c.to, name), 0o755); err != nil {
			return err
		}
	}
	at.inPackages = at.inPackages || workspace.IsPackages(filepath.Join(c.from, name))
	if !at.inPackages {
		return c.copyEntries(name, at) // One at a time, for admit.
	}
	return c.beside(func() error { return c.copyEntries(name, at) })
}

func (c *copier) copyEntries(dir string, at place) error {
	extra := map[string]fs.FileInfo{}
	for _, present := range entries(c.to, dir) {
		extra[present.Name()] = present
	}
	for _, original := range entries(c.from, dir) {
		name, present := dir+"/"+original.Name(), extra[original.Name()]
		if original.Name() == ".git" || c.isCache(name, original, at) {
			continue
		}
		delete(extra, original.Name())
		if err := c.copy(name, original, present, at); err != nil {
			return err
		}
	}
	if !c.prune {
		return nil
	}
	for _, present := range extra {
		if name := dir + "/" + present.Name(); !c.spares(name, present, at) {
			if err := c.remove(name, present); err != nil {
				return err
			}
		}
	}
	return nil
}

// isCache reports whether a path is something that each checkout makes for itself.
func (c *copier) isCache(name string, info fs.FileInfo, at place) bool {
	if !info.IsDir() {
		return false
	}
	if at.inPackages {
		return isPackageCache(name)
	}
	return disposable(c.from, name)
}

// spares reports whether pruning leaves a path that the original lacks.
func (c *copier) spares(name string, present fs.FileInfo, at place) bool {
	if _, own := workspace.Find(c.tree, name); own || c.tracks(name) || slices.Contains(c.apart, name) {
		return true
	}
	if at.inPackages && present.Name() == "__pycache__" {
		return true
	}
	if !c.sealed.IsZero() { // A task runner's cache could stand in for a run of the tests.
		return present.Name() == ".vite"
	}
	return c.isCache(name, present, at)
}

// beside does some work in the background if a worker is free, and otherwise now.
func (c *copier) beside(work func() error) error {
	if c.workers.TryGo(work) {
		return nil
	}
	return work()
}

// makeWay notes that a path changes, and removes what is there unless this is a dry run.
func (c *copier) makeWay(name string, present fs.FileInfo) error {
	if c.dryRun {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.changed = append(c.changed, name)
		return nil
	}
	if present == nil {
		return nil
	}
	return removeAll(filepath.Join(c.to, name))
}

func (c *copier) remove(name string, present fs.FileInfo) error {
	if present == nil {
		return nil
	}
	return c.makeWay(name, present)
}

// copyFile leaves a large file to the kernel, which shares its blocks where the file system can.
func (c *copier) copyFile(name string, info fs.FileInfo, rewrite bool) error {
	original, err := os.Open(filepath.Join(c.from, name))
	if err != nil {
		return nil // What Pear may not read, the tests may not either.
	}
	defer original.Close()
	to := filepath.Join(c.to, name)
	rewrite = rewrite && info.Size() <= smallFile
	if !rewrite && clone(original, to) {
		return errors.Join(os.Chmod(to, info.Mode()), os.Chtimes(to, info.ModTime(), info.ModTime()))
	}
	var contents io.Reader = original
	if rewrite {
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

// tracks reports whether the tree has files of its own in a folder.
func (c *copier) tracks(dir string) bool {
	i, _ := workspace.Find(c.tree, dir+"/")
	return i < len(c.tree) && strings.HasPrefix(c.tree[i].Path, dir+"/")
}
