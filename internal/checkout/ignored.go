package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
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
	switch {
	case !p.serves(run):
		since, err = time.Time{}, errors.Join(os.RemoveAll(p.file(copiedFile)), os.RemoveAll(p.file(busyFile)), removeAll(p.counterpart(pythonLayer)))
		err = errors.Join(err, p.returnLoans(), os.RemoveAll(p.file(setUpFile)))
		for _, name := range p.scan.Ignored {
			if name = strings.TrimSuffix(name, "/"); !disposable(p.Dir, name) && (setUp != nil || workspace.Enclosing(p.source.Ignored, name) == "") {
				err = errors.Join(err, removeAll(filepath.Join(p.Dir, name)))
			}
		}
		if err == nil && setUp != nil {
			err, since = setUp(), time.Now()
			err = errors.Join(err, p.rescan(ctx))
			err = errors.Join(err, os.WriteFile(p.file(setUpFile), []byte(strings.Join(p.scan.Ignored, "\x00")), 0o600))
		}
	case exists(p.file(busyFile)): // Pear was killed during a step.
		err = p.Undo()
	case !p.inspected:
		err = p.mendIdle(wanted)
	}
	p.inspected = true
	if err = errors.Join(err, os.WriteFile(p.file(copiedFile+".new"), []byte(run), 0o600)); err != nil {
		return err
	}
	inside, outside := p.copier(p.files), p.outsideCopier(p.source.top)
	inside.prune, outside.prune = since.IsZero(), since.IsZero()
	if err = errors.Join(inside.bring(wanted, since), outside.bring(p.packagesOutside(), since)); err != nil {
		return p.cannotCopy(err)
	}
	return errors.Join(os.Rename(p.file(copiedFile+".new"), p.file(copiedFile)), p.settle())
}

// Distrust says that the checkout has lain idle, so that the system's cleaner may have
// been at it. The next Load and CopyIgnored then look for what is gone.
func (p *Private) Distrust() { p.scan.Tree, p.inspected = "", false }

// settle notes that the ignored files are as Pear and the agents mean them to be.
func (p *Private) settle() error { return os.WriteFile(p.file(idleFile), []byte("idle"), 0o600) }

// mendIdle copies afresh each folder that has changed while nobody worked in the checkout.
// Packages with holes in them are of no use, so those go even if the source lacks them.
func (p *Private) mendIdle(wanted []string) (err error) {
	since := changeTime(p.file(idleFile)).Add(time.Nanosecond)
	inside, outside := p.copier(p.files), p.outsideCopier(p.source.top)
	inside.prune, outside.prune = true, true
	for _, name := range p.scan.Ignored {
		dir := filepath.Join(p.Dir, name)
		if workspace.IsPackages(dir) && !exists(p.source.Dir, name) && changedSince(dir, since) {
			err = errors.Join(err, removeAll(dir))
		}
	}
	damaged := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return !changedSince(filepath.Join(p.Dir, name), since) })
	damagedOutside := slices.DeleteFunc(p.packagesOutside(), func(name string) bool { return !changedSince(p.counterpart(name), since) })
	return errors.Join(err, inside.bring(damaged, time.Time{}), outside.bring(damagedOutside, time.Time{}))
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
	return errors.Join(err, os.RemoveAll(p.file(busyFile)), os.RemoveAll(p.file(begunFile)), p.settle())
}

// changedInStep reports whether anything at or under a path changed in the latest step, caches aside.
func (p *Private) changedInStep(name string) bool {
	begun := changeTime(p.file(begunFile))
	return !begun.IsZero() && changedSince(filepath.Join(p.Dir, name), begun)
}

func changedSince(top string, since time.Time) (changed bool) {
	_ = filepath.WalkDir(top, func(file string, _ fs.DirEntry, _ error) error {
		if isPackageCache(file) || filepath.Base(file) == "__pycache__" {
			return fs.SkipDir
		}
		if changed = !changeTime(file).Before(since); changed {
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
	return errors.Join(inside.bring(packages, since), outside.bring(p.packagesOutside(), since), p.settle())
}
