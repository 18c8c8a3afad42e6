// Package scratch keeps checkouts outside the repository, in which tests run
// without touching the user's tree.
package scratch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"pear/internal/fault"
	"pear/internal/workspace"
)

// shelfLife is how long an unused checkout is kept for its warm build caches.
const shelfLife = 7 * 24 * time.Hour

// Checkout is a folder that one holder at a time fills with trees. Its path
// stays the same from one use to the next, as compilers' caches depend on it.
type Checkout struct {
	Dir string

	ws   *workspace.Workspace
	slot string // holds Dir and what Pear knows about it
	lock *flock.Flock
	refs func() string // the repository's HEAD and tags, asked for beside the first fill
	laid []string      // the files of the overlay
}

// Acquire takes the work tree's first checkout that nobody holds.
func Acquire(ws *workspace.Workspace) (*Checkout, error) {
	home, err := home()
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%x-", sha256.Sum256([]byte(ws.Root)))[54:]
	for n := 0; ; n++ {
		slot := filepath.Join(home, name+strconv.Itoa(n))
		lock, err := hold(slot)
		if err != nil {
			return nil, err
		} else if lock == nil {
			continue
		}
		// The work tree's whole path is repeated, so that "../x" has somewhere to lead.
		c := &Checkout{Dir: filepath.Join(slot, "tree", ws.Root), ws: ws, slot: slot, lock: lock}
		if _, err := os.Stat(c.Dir); err != nil {
			evict(home)
		}
		if err := errors.Join(os.MkdirAll(c.Dir, 0o755), os.WriteFile(filepath.Join(slot, "origin"), []byte(ws.Root), 0o600)); err != nil {
			c.Release()
			return nil, err
		}
		return c, nil
	}
}

// Release hands the checkout back.
func (c *Checkout) Release() {
	_ = c.removeLaid() // The next holder cleans up in any case.
	_ = c.lock.Unlock()
}

// home returns the folder of all checkouts. It is not in the user's cache
// folder, whose name starts with a dot, as many programs pass over such paths.
func home() (string, error) {
	dir := filepath.Join(os.TempDir(), "pear-scratch-"+strconv.Itoa(os.Getuid()))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fault.New(fault.Environment, "cannot make a folder to run tests in: %w", err).Hint("Point TMPDIR at a folder that you can write to.")
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() {
		return "", fault.New(fault.Environment, "%s is not a folder of your own", dir).Hint("Remove it, or point TMPDIR elsewhere.")
	}
	return filepath.EvalSymlinks(dir)
}

// hold locks a slot, or returns nil if somebody else has it.
func hold(slot string) (*flock.Flock, error) {
	lock := flock.New(slot + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	held, err := lock.Stat()
	if named, _ := os.Stat(lock.Path()); err != nil || !os.SameFile(held, named) {
		return nil, lock.Unlock() // It was evicted under our hands.
	}
	return lock, nil
}

// evict removes the checkouts whose work tree is gone or has long been idle.
func evict(home string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		slot := filepath.Join(home, entry.Name())
		if !entry.IsDir() || inUse(slot) {
			continue
		}
		if lock, _ := hold(slot); lock != nil {
			if removeAll(slot) == nil {
				_ = os.Remove(lock.Path()) // Only tidiness is at stake.
			}
			_ = lock.Unlock()
		}
	}
}

func inUse(slot string) bool {
	origin, _ := os.ReadFile(filepath.Join(slot, "origin"))
	if _, err := os.Stat(string(origin)); err != nil {
		return false
	}
	return age(filepath.Join(slot, "origin")) < shelfLife
}

// age returns the time since a file was written, which is zero if there is none.
func age(name string) time.Duration {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return time.Since(info.ModTime())
}

// removeAll is os.RemoveAll for folders that a test may have made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // The removal reports what still resists.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
