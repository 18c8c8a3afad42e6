package service

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pear/internal/process"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Applications read .env themselves, and some let it override the environment. So the new addresses
// are written into the checkout's files. They are not exported too: a test that never reads .env must not get them.

// lentList is a file in the slot. It names the files that have new addresses, in case Pear is killed.
const lentList = "addresses"

// lentFile is a file of the checkout that has new addresses for a while.
type lentFile struct {
	*variablesFile
	root    string
	written []byte
	was     fs.FileInfo
	link    string // where it led, if it was a link
}

// lendFiles writes the new addresses into the checkout's files.
func (p *provision) lendFiles(ctx context.Context) error {
	var tracked []string
	for _, file := range p.files {
		edits := file.layer.Edits()
		if len(edits) == 0 {
			continue
		}
		if err := p.lend(file, text.Splice(file.original, edits...)); err != nil {
			return err
		}
		if _, found := workspace.Find(p.recipe.Files, file.name); found {
			tracked = append(tracked, file.name)
		}
	}
	if len(tracked) == 0 {
		return nil
	}
	// The checkout's git then neither shows the new addresses, nor brings the user's back with a stash or a reset.
	_, _, err := process.Capture(ctx, process.Command{Args: append([]string{"git", "update-index", "--skip-worktree", "--"}, tracked...), Dir: p.Site.Dir})
	return err
}

func (p *provision) lend(file *variablesFile, contents []byte) (err error) {
	l := lentFile{variablesFile: file, root: p.Site.Dir, written: contents}
	if l.was, err = os.Stat(l.path()); err != nil {
		return err
	}
	l.link, _ = os.Readlink(l.path()) // Most are none.
	p.lent, p.outcome.Rewritten = append(p.lent, l), append(p.outcome.Rewritten, file.name)
	if err := os.WriteFile(filepath.Join(p.Slot, lentList), []byte(strings.Join(p.outcome.Rewritten, "\x00")), 0o600); err != nil {
		return err
	}
	return l.write(contents)
}

func (l lentFile) path() string { return filepath.Join(l.root, l.name) }

// write replaces the file, and so never writes through a link.
func (l lentFile) write(contents []byte) error {
	if err := os.Remove(l.path()); err != nil {
		return err
	}
	return os.WriteFile(l.path(), contents, l.was.Mode().Perm())
}

func (s *Set) returnFiles() (err error) {
	if len(s.lent) == 0 {
		return nil
	}
	for _, l := range s.lent {
		err = errors.Join(err, l.giveBack())
	}
	s.lent = nil
	if err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(s.Slot, lentList))
}

func (l lentFile) giveBack() error {
	info, err := os.Lstat(l.path())
	if err != nil || !info.Mode().IsRegular() || !workspace.Reachable(l.root, l.name) {
		return nil // A program has removed or replaced it.
	}
	now, err := os.ReadFile(l.path())
	if err != nil {
		return err
	}
	if string(now) != string(l.written) {
		if edits := l.layer.Undo(text.Decode(now)); len(edits) > 0 {
			return l.write(text.Splice(now, edits...))
		}
		return nil
	}
	if l.link != "" {
		return errors.Join(os.Remove(l.path()), os.Symlink(l.link, l.path()))
	}
	return errors.Join(l.write(l.original), os.Chtimes(l.path(), l.was.ModTime(), l.was.ModTime()))
}

// RemoveAbandoned removes the files that a killed Pear left with new addresses in a
// checkout, so that they are copied again. It comes before the checkout is loaded.
func RemoveAbandoned(slot, dir string) error {
	list := filepath.Join(slot, lentList)
	names, err := os.ReadFile(list)
	if err != nil {
		return nil // There is usually none.
	}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if workspace.HoldsVariables(name) && filepath.IsLocal(name) && workspace.Reachable(dir, name) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	return errors.Join(err, os.Remove(list))
}
