// Package workspace is Pear's use of git: it snapshots a work tree, restores
// it and commits parts of it, and leaves the user's index and stash alone.
package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"pear/internal/fault"
)

// ErrNoRepository reports a folder that git does not manage.
var ErrNoRepository = errors.New("not in a git repository")

// Workspace is one work tree of a repository.
type Workspace struct {
	Root   string // the top of the work tree
	Prefix string // the folder that it was opened in, from Root

	gitDir, commonDir string

	differences memo
	listed      struct { // the tree that was listed last
		sync.Mutex
		tree  Tree
		files []File
	}

	mu      sync.Mutex // guards what the latest snapshot left:
	index   string     // Pear's own index,
	indexed Tree       // the tree that it holds,
	ignored []string   // and what git ignored, or nil if that is not known
}

// Open finds the work tree that holds dir.
func Open(ctx context.Context, dir string) (*Workspace, error) {
	out, err := call{dir: dir, env: []string{"LC_ALL=C"}}.run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix")
	switch {
	case exitCode(err) > 0 && strings.Contains(err.Error(), "not a git repository"):
		return nil, fault.New(fault.Input, "%s is %w", dir, ErrNoRepository).Hint("Run `git init` there: Pear keeps your work safe in git.")
	case exitCode(err) > 0:
		return nil, fault.New(fault.Input, "cannot work in %s: %w", dir, err).Hint("Mend what git names, or start Pear in a work tree.")
	case err != nil:
		return nil, err
	}
	lines := strings.Split(out, "\n")
	return &Workspace{Root: lines[0], gitDir: lines[1], commonDir: lines[2], Prefix: strings.TrimSuffix(lines[3], "/")}, nil
}

// Init makes dir a repository and opens it.
func Init(ctx context.Context, dir string) (*Workspace, error) {
	if _, err := (call{dir: dir}).run(ctx, "-c", "init.defaultBranch=main", "init", "--quiet"); err != nil {
		return nil, err
	}
	return Open(ctx, dir)
}

// Close keeps Pear's index for the next process, whose first snapshot then
// need not read every file again.
func (w *Workspace) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.index != "" {
		_ = os.Rename(w.index, w.local("index")) // Only a cache is at stake.
		_ = os.Remove(w.index)                   // Renaming onto another link to the same file leaves both.
		w.index, w.indexed = "", ""
	}
}

// StateDir is the folder for Pear's state, which all work trees share.
func (w *Workspace) StateDir() string { return filepath.Join(w.commonDir, "pear") }

// Abs turns a slash-separated path from the root into an absolute one.
func (w *Workspace) Abs(path string) string { return filepath.Join(w.Root, filepath.FromSlash(path)) }

// Rel turns an absolute path into a slash-separated one from the root, and
// reports whether it lies in the work tree.
func (w *Workspace) Rel(path string) (string, bool) {
	rel, err := filepath.Rel(w.Root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Holds reports whether a file written at a path from the root would be part
// of a snapshot: not ignored, not in git's own folder, and not beyond a link.
func (w *Workspace) Holds(ctx context.Context, path string) bool {
	_, err := call{dir: w.Root, input: "./" + path + "\x00"}.run(ctx, "check-ignore", "-z", "--stdin")
	return exitCode(err) == 1 && !slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git")
}

// TempDirFor returns a folder from which a file can be renamed to path, and
// which is out of the user's sight if there is such a one.
func (w *Workspace) TempDirFor(path string) string {
	var ours, theirs unix.Stat_t
	if unix.Stat(w.local("tmp"), &ours) == nil && unix.Stat(filepath.Dir(path), &theirs) == nil && ours.Dev == theirs.Dev {
		return w.local("tmp")
	}
	return filepath.Dir(path)
}

// Git runs git at the root and returns its output without the last newline.
func (w *Workspace) Git(ctx context.Context, args ...string) (string, error) {
	return w.git().line(ctx, args...)
}

func (w *Workspace) git() call { return call{dir: w.Root} }

// local names a file of Pear's that belongs to this work tree alone.
func (w *Workspace) local(name string) string { return filepath.Join(w.gitDir, "pear", name) }

// temporary names a new file or folder of Pear's, without making it.
func (w *Workspace) temporary() (string, error) {
	return filepath.Join(w.local("tmp"), fmt.Sprintf("%d-%s", os.Getpid(), rand.Text())), os.MkdirAll(w.local("tmp"), 0o700)
}

// Sweep removes the temporary files and the jobs' worktrees of killed runs.
// The caller holds the work tree.
func (w *Workspace) Sweep(ctx context.Context) error {
	entries, _ := os.ReadDir(w.local("tmp"))
	for _, entry := range entries {
		owner, _, _ := strings.Cut(entry.Name(), "-")
		if pid, err := strconv.Atoi(owner); err != nil || errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
			_ = os.RemoveAll(filepath.Join(w.local("tmp"), entry.Name()))
		}
	}
	return w.RemoveJobs(ctx)
}
