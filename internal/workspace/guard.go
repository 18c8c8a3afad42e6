package workspace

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

	"golang.org/x/sys/unix"
)

// pulse is how often a guard notes that Pear is alive.
const pulse = 100 * time.Millisecond

// Guard remembers, while an agent runs, what a snapshot does not hold: HEAD,
// the index, the stash, protected files and small ignored ones. It is kept on
// disk, so that it outlasts a kill.
type Guard struct {
	Name      string // under refs/pear/, for what it must keep
	Before    Tree
	Head      Head
	NoIndex   bool
	Stashes   []string
	Protected []string
	Ignored   []string
	Copies    map[string]copied

	w    *Workspace
	stop func()
	died time.Time // the last pulse of a killed Pear
}

// Guard starts guarding a work tree whose snapshot is before. The protected
// files and folders are absolute paths, and need not exist.
func (w *Workspace) Guard(ctx context.Context, name string, before Tree, protected []string) (*Guard, error) {
	g := &Guard{Name: name, Before: before, Protected: append(slices.Clip(protected), filepath.Join(w.commonDir, "hooks")), Copies: map[string]copied{}, w: w}
	var err error
	if g.Head, err = w.Head(ctx); err != nil {
		return nil, err
	}
	if g.Stashes, err = w.stashes(ctx); err != nil {
		return nil, err
	}
	if err := g.setAside(ctx); err != nil {
		return nil, err
	}
	_ = os.Remove(w.savedIndex())
	err = os.Link(w.userIndex(), w.savedIndex())
	if g.NoIndex = errors.Is(err, fs.ErrNotExist); err != nil && !g.NoIndex {
		return nil, err
	}
	record, err := json.Marshal(g)
	if err != nil {
		return nil, err
	}
	// It must outlast a kill, not a power cut, so it does without the wait for the disk.
	if err := os.WriteFile(w.local("guard.new"), record, 0o600); err != nil {
		return nil, err
	}
	if err := os.Rename(w.local("guard.new"), w.local("guard")); err != nil {
		return nil, err
	}
	var beating context.Context
	beating, g.stop = context.WithCancel(context.WithoutCancel(ctx))
	go g.beat(beating)
	return g, nil
}

func (g *Guard) beat(ctx context.Context) {
	for ticks := time.Tick(pulse); ; {
		select {
		case now := <-ticks:
			_ = os.Chtimes(g.w.local("guard"), now, now)
		case <-ctx.Done():
			return
		}
	}
}

// AbandonedGuard returns the guard of a Pear that was killed, or nil.
func (w *Workspace) AbandonedGuard() (*Guard, error) {
	info, err := os.Stat(w.local("guard"))
	if err != nil {
		return nil, nil
	}
	record, err := os.ReadFile(w.local("guard"))
	if err != nil {
		return nil, err
	}
	g := &Guard{w: w, stop: func() {}, died: info.ModTime()}
	return g, json.Unmarshal(record, g)
}

// Later reports whether a file was written after Pear was killed, and so by a
// person and not by the agent.
func (g *Guard) Later(path string) bool {
	var info unix.Stat_t // Its change time, unlike the other, tells of a file that was moved or unpacked there.
	return !g.died.IsZero() && unix.Lstat(path, &info) == nil && time.Unix(info.Ctim.Unix()).After(g.died.Add(pulse*3/2))
}

// Repairs lists what a guard put back.
type Repairs struct {
	Files []string // absolute paths
	Head  string   // if HEAD had moved, the ref that keeps where it went
}

// Repair puts back all that the guard remembers.
func (g *Guard) Repair(ctx context.Context) (r Repairs, err error) {
	if r.Files, err = g.putBack(); err != nil {
		return r, err
	}
	if !g.Later(filepath.Join(g.w.gitDir, "logs", "HEAD")) {
		if r.Head, err = g.repairHead(ctx); err != nil {
			return r, err
		}
		if err := g.repairIndex(); err != nil {
			return r, err
		}
	}
	return r, g.repairStash(ctx)
}

// Stop ends the pulse, and leaves the guard for the next run to act on.
func (g *Guard) Stop() { g.stop() }

// Release ends the guard, once the step that it guarded is on record.
func (g *Guard) Release() {
	g.stop()
	_ = os.Remove(g.w.local("guard"))
	_ = os.Remove(g.w.savedIndex())
}

func (g *Guard) repairHead(ctx context.Context) (kept string, err error) {
	if operation := g.w.unfinished(); operation != "" {
		if _, err := g.w.Git(ctx, operation, "--quit"); err != nil {
			return "", err
		}
	}
	head, err := g.w.Head(ctx)
	if err != nil || head == g.Head {
		return "", err
	}
	kept = "refs/pear/" + g.Name + "-commit"
	if head.Commit != "" {
		if _, err := g.w.Git(ctx, "update-ref", kept, head.Commit); err != nil {
			return "", err
		}
	}
	return kept, g.w.moveHead(ctx, g.Head, "pear: undo the agent's move")
}

func (w *Workspace) userIndex() string { return filepath.Join(w.gitDir, "index") }

// savedIndex lies outside Pear's folder, which an agent may delete.
func (w *Workspace) savedIndex() string { return w.userIndex() + ".pear" }

func (g *Guard) repairIndex() error {
	if g.Later(g.w.userIndex()) {
		return nil
	} else if g.NoIndex {
		return os.RemoveAll(g.w.userIndex())
	}
	// Through a second link, so that a kill just after leaves the first for another try.
	saved, link := g.w.savedIndex(), g.w.savedIndex()+".new"
	_ = os.Remove(link)
	defer os.Remove(link)
	if err := os.Link(saved, link); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return os.Rename(link, g.w.userIndex())
}

// stashes lists the stash's entries, newest first, each as its commit and subject.
func (w *Workspace) stashes(ctx context.Context) ([]string, error) {
	if _, err := os.Stat(filepath.Join(w.commonDir, "logs", "refs", "stash")); err != nil {
		return nil, nil
	}
	return w.git().list(ctx, "stash", "list", "-z", "--format=%H %gs")
}

func (g *Guard) repairStash(ctx context.Context) error {
	if len(g.Stashes) == 0 || g.Later(filepath.Join(g.w.commonDir, "logs", "refs", "stash")) {
		return nil
	}
	now, err := g.w.stashes(ctx)
	for _, entry := range slices.Backward(g.Stashes) {
		if commit, subject, _ := strings.Cut(entry, " "); err == nil && !slices.Contains(now, entry) {
			_, err = g.w.Git(ctx, "stash", "store", "--message", subject, commit)
		}
	}
	return err
}

// WasIgnored reports whether git ignored a path, given from the root, when the guard began.
func (g *Guard) WasIgnored(path string) bool {
	return slices.ContainsFunc(g.Ignored, func(entry string) bool {
		return entry == path || strings.HasSuffix(entry, "/") && strings.HasPrefix(path, entry)
	})
}

// GitSettings lists the files through which an agent could change how git behaves.
func (w *Workspace) GitSettings() []string {
	return []string{filepath.Join(w.commonDir, "config"), filepath.Join(w.commonDir, "hooks")}
}
