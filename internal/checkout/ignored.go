package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/workspace"
)

// serves reports whether the checkout's ignored files were copied for a run.
func (p *Private) serves(run string) bool {
	owner, _ := os.ReadFile(p.file(copiedFile))
	return string(owner) == run
}

// CopyIgnored brings the source's ignored files, packages and submodules, and
// returns those that it could only link. For a new run it makes them the same as
// the source's. After that it takes only what has changed there, so that what
// the run's agents installed stays.
//
// If setUp is not nil, a new run starts with no ignored file, and keeps those that setUp makes.
func (p *Private) CopyIgnored(ctx context.Context, run string, setUp func() error) (linked []string, err error) {
	var since time.Time
	if info, err := os.Stat(p.file(copiedFile)); err == nil {
		since = info.ModTime()
	}
	if !p.serves(run) {
		since, err = time.Time{}, errors.Join(os.RemoveAll(p.file(copiedFile)), os.RemoveAll(p.file(busyFile)))
		for _, name := range p.scan.Ignored {
			if name = strings.TrimSuffix(name, "/"); !disposable(p.Dir, name) && (setUp != nil || workspace.Enclosing(p.source.Ignored, name) == "") {
				err = errors.Join(err, removeAll(filepath.Join(p.Dir, name)))
			}
		}
		if err == nil && setUp != nil {
			err, since = setUp(), time.Now()
			err = errors.Join(err, p.rescan(ctx))
		}
	} else if exists(p.file(busyFile)) { // Pear was killed during a step.
		err = p.Undo()
	}
	if err = errors.Join(err, os.WriteFile(p.file(copiedFile+".new"), []byte(run), 0o600)); err != nil {
		return nil, err
	}
	inside, outside := p.copier(), p.copier()
	inside.prune, outside.prune = since.IsZero(), since.IsZero()
	outside.from, outside.to, outside.tree = "/", p.counterpart("/"), nil
	if environment := p.outsideEnvironment(); environment != "" {
		err = outside.bring([]string{environment[1:]}, since)
	}
	if err = errors.Join(err, inside.bring(p.wanted(), since)); err != nil {
		return nil, fault.New(fault.Environment, "cannot copy the project's ignored files to %s: %w", p.Dir, err).
			Hint("Check that the disk has room. TMPDIR says where checkouts go, and worktree.copy_limit_mb how much is copied.")
	}
	return append(inside.linked, outside.linked...), os.Rename(p.file(copiedFile+".new"), p.file(copiedFile))
}

func (p *Private) copier() *copier {
	return &copier{from: p.source.Dir, to: p.Dir, tree: p.files, moves: p.moves, room: p.limit}
}

// wanted lists what the source has to give, packages first, as they matter most if not all fits.
func (p *Private) wanted() []string {
	var packages, others []string
	for _, name := range p.source.Ignored {
		if workspace.IsPackages(filepath.Join(p.source.Dir, name)) {
			packages = append(packages, name)
		} else {
			others = append(others, name)
		}
	}
	return slices.Concat(packages, submodules(p.files), others)
}

// outsideEnvironment returns the active virtual environment, if it is not in the source's folder.
func (p *Private) outsideEnvironment() string {
	dir := filepath.Clean(process.Getenv(p.source.Env, "VIRTUAL_ENV"))
	if !filepath.IsAbs(dir) || workspace.Within(p.source.Dir, dir) || workspace.Within(dir, p.ws.Root) || !exists(dir, "pyvenv.cfg") {
		return ""
	}
	return dir
}

// Undo makes the ignored files that the latest step changed the same as the
// source's again. Packages that the source lacks stay, as an earlier step may have installed them.
func (p *Private) Undo() (err error) {
	for _, name := range p.AsSource().Ignored {
		if name = strings.TrimSuffix(name, "/"); disposable(p.Dir, name) || !p.changedInStep(name) {
			continue
		}
		c := p.copier()
		c.prune = !workspace.IsPackages(filepath.Join(p.Dir, name))
		if c.prune && !exists(p.source.Dir, name) {
			err = errors.Join(err, removeAll(filepath.Join(p.Dir, name)))
		}
		err = errors.Join(err, c.bring([]string{name}, time.Time{}))
	}
	return errors.Join(err, os.RemoveAll(p.file(busyFile)), os.RemoveAll(p.file(begunFile)))
}

// changedInStep reports whether anything at or under a path changed in the latest step, caches aside.
func (p *Private) changedInStep(name string) (changed bool) {
	begun := changeTime(p.file(begunFile))
	_ = filepath.WalkDir(filepath.Join(p.Dir, name), func(file string, _ fs.DirEntry, _ error) error {
		if isPackageCache(file) || filepath.Base(file) == "__pycache__" {
			return fs.SkipDir
		}
		if changed = !begun.IsZero() && !changeTime(file).Before(begun); changed || begun.IsZero() {
			return fs.SkipAll
		}
		return nil
	})
	return changed
}

// TakePackages copies what was installed in another checkout, which was made from this one.
func (p *Private) TakePackages(job *Private) error {
	c := &copier{from: job.Dir, to: p.Dir, room: p.limit}
	for _, m := range job.moves {
		c.moves = append(c.moves, move{m.to, m.from})
	}
	packages := slices.DeleteFunc(job.AsSource().Ignored, func(name string) bool { return !workspace.IsPackages(filepath.Join(job.Dir, name)) })
	return c.bring(packages, changeTime(job.file(copiedFile)))
}

// Made lists the ignored files and folders, packages and caches aside, that the checkout has and its source lacks.
func (p *Private) Made() []string {
	return slices.DeleteFunc(p.AsSource().Ignored, func(name string) bool { return !p.isExtra(name) || workspace.IsPackages(filepath.Join(p.Dir, name)) })
}

// Installed names the packages that the checkout has and its source lacks.
func (p *Private) Installed() (packages []string) {
	for _, name := range p.AsSource().Installed() {
		if base := path.Base(name); base[0] != '.' && path.Ext(base) != ".dist-info" && p.isExtra(name) && !slices.Contains(packages, base) {
			packages = append(packages, base)
		}
	}
	return packages
}

func (p *Private) isExtra(name string) bool {
	return exists(p.Dir, name) && !exists(p.source.Dir, name) && !disposable(p.Dir, path.Clean(name))
}

// Altered lists those of the source's ignored files and folders in which a file that counts is newer in the checkout.
func (p *Private) Altered(counts func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(p.source.Ignored), func(name string) bool {
		altered := false
		_ = filepath.WalkDir(filepath.Join(p.Dir, name), func(file string, entry fs.DirEntry, err error) error { // What cannot be read is not altered.
			rel := strings.TrimPrefix(file, p.Dir+"/")
			if err != nil || altered || entry.IsDir() && (workspace.IsPackages(file) || disposable(p.Dir, rel)) {
				return fs.SkipDir
			}
			if own, err := entry.Info(); err == nil && own.Mode().IsRegular() && counts(rel) {
				original, absent := os.Stat(filepath.Join(p.source.Dir, rel))
				altered = absent != nil || own.ModTime().After(original.ModTime())
			}
			return nil
		})
		return !altered
	})
}
