// Package workspace is the user's repository: it reads the work tree as
// snapshots, merges trees, and lands work on a branch, its index and its files.
package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"pear/internal/fault"
	"pear/internal/text"
)

// ErrNoRepository reports a folder that git does not manage.
var ErrNoRepository = errors.New("not in a git repository")

// Workspace is one work tree of a repository.
type Workspace struct {
	Root   string // the top of the work tree
	Prefix string // the folder that it was opened in, from Root

	gitDir, commonDir string

	differences memo
	absent      sync.Map // by tree: see Absent
	screened    sync.Map // by tree: see KeepSnapshots
	harmless    sync.Map // the blobs that are known to add no secret
	secrets     struct {
		sync.Once
		redactor text.Redactor
	}
	listed struct { // the tree that was listed last
		sync.Mutex
		tree  Tree
		files []File
	}

	mu    sync.Mutex // guards what the latest snapshot left:
	index string     // Pear's own index,
	scan  Scan       // and what that holds
}

// Open finds the work tree that holds dir.
func Open(ctx context.Context, dir string) (*Workspace, error) {
	out, err := call{dir: dir, env: []string{"LC_ALL=C"}}.run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix")
	switch {
	case exitCode(err) > 0 && strings.Contains(err.Error(), "not a git repository"):
		return nil, fault.New(fault.Input, "%s is %w", dir, ErrNoRepository).Hint("Run `git init` there: Pear keeps your work safe in git.")
	case exitCode(err) > 0:
		return nil, fault.New(fault.Input, "cannot work in %s: %w", dir, err).Hint("Fix the problem that git reports, or start Pear in a folder with the repository's files.")
	case err != nil:
		return nil, err
	case strings.HasPrefix(out, "--path-format"): // It prints a flag that it does not know.
		return nil, fault.New(fault.Environment, "this git is too old: Pear needs 2.31 or later").Hint("Upgrade git.")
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
		w.index, w.scan = "", Scan{}
	}
}

// StateDir is the folder for Pear's state, which all work trees share.
func (w *Workspace) StateDir() string { return filepath.Join(w.commonDir, "pear") }

// GitDirs returns git's folder for this work tree, and the one that all work trees share.
func (w *Workspace) GitDirs() (own, common string) { return w.gitDir, w.commonDir }

// Abs turns a slash-separated path from the root into an absolute one.
func (w *Workspace) Abs(path string) string { return filepath.Join(w.Root, filepath.FromSlash(path)) }

// Rel turns an absolute path into a slash-separated one from the root, and
// reports whether it lies in the work tree.
func (w *Workspace) Rel(path string) (string, bool) {
	rel, err := filepath.Rel(w.Root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// ReplaceFile writes a file in the user's tree whole or not at all, given its absolute path.
func (w *Workspace) ReplaceFile(path string, contents []byte) error {
	return renameio.WriteFile(path, contents, 0o644, renameio.WithTempDir(w.TempDirFor(path)))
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
	return filepath.Join(w.local("tmp"), fmt.Sprintf("%d-%s", os.Getpid(), rand.Text())), w.MakeDirs(w.local("tmp"), 0o700)
}

// Sweep removes the temporary files of killed runs.
func (w *Workspace) Sweep() {
	entries, _ := os.ReadDir(w.local("tmp"))
	for _, entry := range entries {
		owner, _, _ := strings.Cut(strings.TrimPrefix(entry.Name(), "."), "-")
		if pid, err := strconv.Atoi(owner); err != nil || errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
			_ = os.RemoveAll(filepath.Join(w.local("tmp"), entry.Name()))
		}
	}
}

// Display shortens an absolute path in the work tree to one from its root.
func (w *Workspace) Display(path string) string {
	if rel, inside := w.Rel(path); inside {
		return rel
	}
	return path
}
