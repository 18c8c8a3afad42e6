package checkout

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"pear/internal/workspace"
)

// The bounds of the cache of installed packages. Past either, those that were used longest ago go.
const (
	shelvesPerFolder = 4
	shelvedBytes     = 10 << 30 // for all projects together
)

const (
	shelfKind    = "packages-"
	contentsFile = "contents" // written last
)

// Shelf keeps the packages of one install. It is a slot among the checkouts, so
// a sandbox hides it from tests, and it is evicted when they would be.
type Shelf struct {
	ws   *workspace.Workspace
	slot string
	lock *flock.Flock
}

// label is what a shelf says of itself.
type label struct {
	Written string // see Loan
	Names   []string
	Files   int
	Bytes   int64
}

// FindShelf returns the shelf for the install in a folder of the project that has a key. It may be empty.
func FindShelf(ws *workspace.Workspace, dir, key string) (*Shelf, error) {
	home, err := Home()
	name := slotPrefix(ws) + shelfKind + shortHash(dir) + "-" + key
	return &Shelf{ws: ws, slot: filepath.Join(home, name)}, err
}

// Stocked reports whether an install was put on the shelf. It needs no lock.
func (s *Shelf) Stocked() bool { return exists(s.slot, contentsFile) }

// HasBorrowed reports whether the checkout has had a shelf's packages, and still has their folders.
func (p *Private) HasBorrowed(s *Shelf) bool {
	for name, lender := range p.lenders() {
		if lender == s.top() && exists(p.Dir, name) {
			return true
		}
	}
	return false
}

// Lock waits until nobody else fills the shelf or copies from it.
func (s *Shelf) Lock(ctx context.Context) (err error) {
	for {
		if s.lock, err = hold(s.slot); s.lock != nil || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Unlock undoes Lock.
func (s *Shelf) Unlock() {
	if !exists(s.slot) {
		_ = os.Remove(s.lock.Path()) // Only tidiness is at stake.
	}
	_ = s.lock.Unlock()
}

func readContents(slot string) (c label, found bool) {
	data, err := os.ReadFile(filepath.Join(slot, contentsFile))
	return c, err == nil && json.Unmarshal(data, &c) == nil
}

// Loans returns what the shelf holds, or nothing if any of it is gone, as after the system's cleaner.
func (s *Shelf) Loans() (loans []Loan) {
	held, found := readContents(s.slot)
	if !found || countFiles(s.top()) != held.Files || s.markUsed() != nil {
		return nil
	}
	for _, name := range held.Names {
		loans = append(loans, Loan{Name: name, top: s.top(), written: held.Written})
	}
	return loans
}

func (s *Shelf) top() string { return filepath.Join(s.slot, "tree") }

func (s *Shelf) markUsed() error {
	return os.WriteFile(filepath.Join(s.slot, originFile), []byte(s.ws.Root), 0o600)
}

// Put moves to the shelf what was installed in a checkout.
func (s *Shelf) Put(c *Checkout, names []string) error {
	if err := errors.Join(removeAll(s.slot), os.MkdirAll(s.top(), 0o755), s.markUsed()); err != nil {
		return err
	}
	for _, name := range names {
		if !exists(c.Dir, name) || !workspace.Reachable(c.Dir, name) {
			continue
		}
		place := filepath.Join(s.top(), s.ws.Root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(place), 0o755), os.Rename(filepath.Join(c.Dir, name), place)); err != nil {
			return c.cannotCopy(err)
		}
	}
	held := label{Written: c.counterpart("/"), Names: names, Files: countFiles(s.top()), Bytes: countBytes(s.top())}
	data, _ := json.Marshal(held) // Plain data always has a JSON form.
	if err := os.WriteFile(filepath.Join(s.slot, contentsFile), data, 0o600); err != nil {
		return err
	}
	trimShelves(filepath.Dir(s.slot), shelvedBytes)
	return nil
}

func countFiles(dir string) (n int) {
	_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error { // The function never fails.
		n++
		return nil
	})
	return n
}

func countBytes(dir string) (n int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error { // The function never fails.
		if err == nil {
			n += info.Size()
		}
		return nil
	})
	return n
}

// shelves lists the slots of all projects' shelves, the one that was used last first.
func shelves(home string) (slots []string) {
	for _, name := range children(home, ".") {
		if strings.Contains(name, "-"+shelfKind) && filepath.Ext(name) == "" {
			slots = append(slots, filepath.Join(home, name))
		}
	}
	used := func(slot string) time.Time { return changeTime(filepath.Join(slot, originFile)) }
	slices.SortFunc(slots, func(a, b string) int { return used(b).Compare(used(a)) })
	return slots
}

// trimShelves holds the cache to its bounds. The latest two stay in any case: a verdict needs a base's and a head's.
func trimShelves(home string, room int64) {
	perFolder := map[string]int{}
	for i, slot := range shelves(home) {
		folder := slot[:strings.LastIndexByte(slot, '-')]
		held, _ := readContents(slot)
		perFolder[folder]++
		if i < 2 || perFolder[folder] <= shelvesPerFolder && held.Bytes <= room {
			room -= held.Bytes
			continue
		}
		removeSlot(slot)
	}
}

// DropPackages removes the packages that Pear has installed for a work tree, and says how many installs that was.
func DropPackages(ws *workspace.Workspace) (dropped int) {
	home, _ := Home() // Without it there is nothing to list.
	for _, slot := range shelves(home) {
		if strings.HasPrefix(filepath.Base(slot), slotPrefix(ws)) && removeSlot(slot) {
			dropped++
		}
	}
	parked, _ := filepath.Glob(filepath.Join(home, slotPrefix(ws)+"*", "parked"))
	for _, dir := range parked {
		if lock, _ := hold(filepath.Dir(dir)); lock != nil {
			_ = errors.Join(removeAll(dir), lock.Unlock()) // What stays costs only room.
		}
	}
	return dropped
}
