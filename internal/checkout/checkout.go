// Package checkout makes private copies of a project outside the user's tree:
// for agents to work in, and for tests and git hooks to run in.
package checkout

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"pear/internal/fault"
	"pear/internal/workspace"
)

// keptFor is how long an unused checkout is kept for its warm build caches.
const keptFor = 7 * 24 * time.Hour

// Checkout is a folder that one holder at a time fills with trees. Its path
// stays the same from one use to the next, as compilers' caches depend on it.
type Checkout struct {
	Dir string

	ws   *workspace.Workspace
	slot string // holds Dir and what Pear knows about it
	lock *flock.Flock
	laid []string // the files of the overlay

	source    Source
	moves     []move
	sandboxed bool
	turned    []turnedLink

	tooLarge        []string // of the source's ignored paths, in order
	neighbours      []string // see outside.go
	environments    []string
	largeNeighbours []string
	hiddenObjects   []string // see Conceal
}

// originFile holds the path of the slot's work tree, and is written whenever the slot is taken.
const originFile = "origin"

// Acquire takes a checkout to run tests in.
func Acquire(ws *workspace.Workspace) (*Checkout, error) { return acquire(ws, "") }

// acquire takes the work tree's first checkout of a kind that nobody holds.
func acquire(ws *workspace.Workspace, kind string) (*Checkout, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	name := slotPrefix(ws) + kind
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
		Evict(time.Now().Add(-keptFor))
		if err := c.claim(); err != nil {
			c.Release()
			return nil, err
		}
		return c, nil
	}
}

// slotPrefix begins the names of a work tree's slots.
func slotPrefix(ws *workspace.Workspace) string {
	return fmt.Sprintf("%x-", sha256.Sum256([]byte(ws.Root)))[54:]
}

func (c *Checkout) claim() error {
	return errors.Join(os.MkdirAll(c.Dir, 0o755), os.WriteFile(c.file(originFile), []byte(c.ws.Root), 0o600))
}

// Release hands the checkout back.
func (c *Checkout) Release() {
	_ = errors.Join(c.removeLaid(), c.turnLinksBack(), c.removeSecrets()) // The next holder cleans up in any case.
	_ = c.lock.Unlock()
}

// removeSecrets removes the copies of files such as .env, which must not outlive their originals.
func (c *Checkout) removeSecrets() (err error) {
	for _, name := range c.source.Ignored {
		if workspace.HoldsSecrets(name) && workspace.Reachable(c.Dir, name) && exists(c.source.Path(name)) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(c.Dir, name)))
		}
	}
	return err
}

// Ignored lists what the checkout got beside its tree, as workspace.Scan has it.
func (c *Checkout) Ignored() []string { return c.source.Ignored }

// Slot returns the folder that holds the checkout, and the copies that lie beside it.
func (c *Checkout) Slot() string { return c.slot }

// file names one of the slot's own files.
func (c *Checkout) file(name string) string { return filepath.Join(c.slot, name) }

// counterpart returns the place that stands for an absolute path, as seen from the checkout.
func (c *Checkout) counterpart(name string) string { return filepath.Join(c.slot, "tree", name) }

// Home returns the folder of all checkouts. It is not in the user's cache
// folder, whose name starts with a dot, as many programs pass over such paths.
func Home() (string, error) {
	dir := filepath.Join(os.TempDir(), homeName())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fault.New(fault.Environment, "cannot make a folder for checkouts: %w", err).Hint("Point TMPDIR at a folder that you can write to.")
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

func homeName() string { return "pear-scratch-" + strconv.Itoa(os.Getuid()) }

// Mentions counts the places where some text names a path in a checkout.
func Mentions(contents []byte) int { return bytes.Count(contents, []byte(homeName()+"/")) }

// hold locks a slot, or returns nil if somebody else has it.
func hold(slot string) (*flock.Flock, error) {
	lock := flock.New(slot + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	held, err := lock.Stat()
	if named, _ := os.Stat(lock.Path()); err != nil || !os.SameFile(held, named) {
		return nil, lock.Unlock() // It was evicted meanwhile.
	}
	return lock, nil
}

// Evict removes the checkouts whose work tree is gone, or that were last taken before a time.
func Evict(before time.Time) {
	home, _ := Home() // Without it there is nothing to list.
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		slot := filepath.Join(home, entry.Name())
		if entry.IsDir() && !inUse(slot, before) {
			removeSlot(slot)
		}
	}
}

// removeSlot removes a slot that nobody holds, and reports whether it did.
func removeSlot(slot string) bool {
	lock, _ := hold(slot)
	if lock == nil {
		return false
	}
	removed := removeAll(slot) == nil
	if removed {
		_ = os.Remove(lock.Path()) // Only tidiness is at stake.
	}
	_ = lock.Unlock()
	return removed
}

func inUse(slot string, since time.Time) bool {
	origin, _ := os.ReadFile(filepath.Join(slot, originFile))
	if _, err := os.Stat(string(origin)); err != nil {
		return false
	}
	return changeTime(filepath.Join(slot, originFile)).After(since)
}
