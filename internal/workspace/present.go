package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"pear/internal/fault"
)

// Present says that the project's folder was moved or deleted after it was opened, or returns nil.
func (w *Workspace) Present() error {
	if isGone(w.commonDir) && !isGone(w.Root) && w.gitDir != w.commonDir {
		return fault.New(fault.Environment, "the repository in %s was moved or deleted while Pear was working", filepath.Dir(w.commonDir)).
			Hint("If you moved it, go to its new place and run `git worktree repair`, then `pear resume`. Nothing that was accepted is lost.")
	}
	for _, dir := range []string{w.Root, w.gitDir} {
		if isGone(dir) {
			return fault.New(fault.Environment, "the folder %s was moved or deleted while Pear was working", dir).
				Hint("If you moved it, go to its new place and run `pear resume`. Nothing that was accepted is lost.")
		}
	}
	return nil
}

func isGone(dir string) bool {
	_, err := os.Stat(dir)
	return errors.Is(err, fs.ErrNotExist)
}

// MakeDirs is os.MkdirAll, except that it never makes the project's folder again once that is gone.
func (w *Workspace) MakeDirs(dir string, mode fs.FileMode) error {
	if err := w.Present(); err != nil {
		return err
	}
	return os.MkdirAll(dir, mode)
}
