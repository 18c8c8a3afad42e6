package eval

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/store"
)

// hold takes a batch for this process, and clears away what a killed one left
// of it: its processes, and its folders but for the trials that were kept.
func (r *Runner) hold(ctx context.Context, b Batch) (*store.Lock, error) {
	lock, err := r.Store.LockBatch(ctx, b.ID)
	if err != nil || lock.Killed.Mark == "" {
		return lock, err
	}
	process.Reap(lock.Killed.Mark)
	if err := b.load(ctx, r.Store); err != nil {
		lock.Release()
		return nil, err
	}
	left, _ := filepath.Glob(filepath.Join(os.TempDir(), b.tempPrefix()+"*", "*"))
	for _, home := range left {
		tail := filepath.Join(filepath.Base(filepath.Dir(home)), filepath.Base(home))
		if !slices.ContainsFunc(b.Results, func(r Result) bool { return strings.HasSuffix(filepath.Dir(r.Dir), tail) }) {
			_ = os.RemoveAll(home) // Only tidiness is at stake.
			_ = os.Remove(filepath.Dir(home))
		}
	}
	return lock, nil
}

// sweep clears up after the killed batches, whether or not they are ever taken up again.
func (r *Runner) sweep(ctx context.Context, batches []Batch) {
	for _, b := range batches {
		if b.Status != store.Interrupted {
			continue
		}
		if lock, err := r.hold(ctx, b); err == nil { // Otherwise another process has just taken it up.
			lock.Release()
		}
	}
}

func (h Header) tempPrefix() string { return "pear-eval-" + h.ID + "-" }

// tempDir makes a folder whose path holds no link, as test runners need.
func tempDir(prefix string) (string, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return "", fault.New(fault.Environment, "cannot make a temporary folder: %w", err).Hint("Point TMPDIR at a folder that you can write to.")
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
