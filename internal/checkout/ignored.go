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

	"pear/internal/workspace"
)

// serves reports whether the checkout's ignored files were copied for a run.
func (p *Private) serves(run string) bool {
	owner, _ := os.ReadFile(p.file(copiedFile))
	return string(owner) == run
}

// CopyIgnored brings the source's ignored files, packages and submodules. For a
// new run it makes them the same as the source's. After that it takes only what has
// changed there, so that what the run's agents installed stays.
//
// If setUp is not nil, a new run starts with no ignored file, and keeps those that setUp makes.
func (p *Private) CopyIgnored(ctx context.Context, run string, setUp func() error) (err error) {
	wanted := p.wanted(p.files)
	p.tooLarge = pastLimit(p.source.Dir, wanted, p.source.Limit)
	var since time.Time
	if info, err := os.Stat(p.file(copiedFile)); err == nil {
		since = info.ModTime()
	}
	if !p.serves(run) {
		since, err = time.Time{}, errors.Join(os.RemoveAll(p.file(copiedFile)), os.RemoveAll(p.file(busyFile)), removeAll(p.counterpart(pythonLayer)))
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
		return err
	}
	inside, outside := p.copier(p.files), p.outsideCopier(p.source.top)
	inside.prune, outside.prune = since.IsZero(), since.IsZero()
	if err = errors.Join(inside.bring(wanted, since), outside.bring(p.packagesOutside(), since)); err != nil {
		return p.cannotCopy(err)
	}
	return os.Rename(p.file(copiedFile+".new"), p.file(copiedFile))
}

// Undo makes the ignored files that the latest step changed the same as the
// source's again. Packages that the source lacks stay, as an earlier step may have installed them.
func (p *Private) Undo() (err error) {
	for _, name := range p.AsSource().Ignored {
		if name = strings.TrimSuffix(name, "/"); disposable(p.Dir, name) || !p.changedInStep(name) {
			continue
		}
		c := p.copier(p.files)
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
	inside, outside := p.copier(nil), p.outsideCopier(job.counterpart("/"))
	inside.from, inside.moves = job.Dir, p.movesFrom(job.counterpart("/"))
	outside.moves = inside.moves
	packages := slices.DeleteFunc(job.AsSource().Ignored, func(name string) bool { return !workspace.IsPackages(filepath.Join(job.Dir, name)) })
	since := changeTime(job.file(copiedFile))
	return errors.Join(inside.bring(packages, since), outside.bring(p.packagesOutside(), since))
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
