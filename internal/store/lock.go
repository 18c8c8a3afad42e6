package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"pear/internal/fault"
)

// Holder is who has a work tree.
type Holder struct {
	Run  string
	PID  int
	Mark string // what its child processes carry
}

// Lock gives one run a work tree. The kernel frees it when the process ends.
type Lock struct {
	// Killed is the last holder, if it never let go.
	Killed Holder
	file   *flock.Flock
}

func (s *Store) lockPath(root string) string {
	return filepath.Join(s.dir, fmt.Sprintf("tree-%.8x.lock", sha256.Sum256([]byte(root))))
}

// Lock takes the work tree at root.
func (s *Store) Lock(ctx context.Context, root string) (*Lock, error) {
	file := flock.New(s.lockPath(root))
	// A short wait outlasts Live's glance at the lock, and a process that is exiting.
	waiting, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	locked, err := file.TryLockContext(waiting, 20*time.Millisecond)
	last := readHolder(file.Path())
	if locked {
		return &Lock{Killed: last, file: file}, nil
	} else if ctx.Err() != nil || waiting.Err() == nil {
		return nil, err
	}
	return nil, fault.New(fault.Environment, "run %s (process %d) is working in this tree", last.Run, last.PID).
		Hint("Wait for it, stop it, or give `pear do` or `pear build` the flag --worktree. `pear status` shows the state of each run.")
}

// Claim names the lock's holder.
func (l *Lock) Claim(h Holder) error { return os.WriteFile(l.file.Path(), []byte(encode(h)), 0o600) }

// Release frees the work tree.
func (l *Lock) Release() {
	_ = os.Truncate(l.file.Path(), 0) // At worst the next run looks for orphans in vain.
	l.file.Close()
}

// Live reports whether a process is driving the run now.
func (s *Store) Live(r Run) bool {
	if readHolder(s.lockPath(r.Root)).Run != r.ID {
		return false
	}
	file := flock.New(s.lockPath(r.Root))
	defer file.Close()
	free, err := file.TryRLock()
	return err == nil && !free
}

func readHolder(path string) (h Holder) {
	data, _ := os.ReadFile(path)
	_ = json.Unmarshal(data, &h) // An empty or missing file has no holder.
	return h
}
