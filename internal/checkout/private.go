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

// The files of a slot whose times say when something happened, by the same clock as the files that they are compared with.
const (
	copiedFile = "copied" // holds the run that the ignored files are for; written before they are copied, and renamed after
	begunFile  = "begun"  // the latest step began
	busyFile   = "busy"   // a step is under way
)

// Private is the checkout in which a run's agents work. Its ignored files are
// copies, and last from one step to the next.
type Private struct {
	*Checkout
	limit int64
	files []workspace.File
	scan  workspace.Scan // its Tree is empty while that is in doubt
}

// AcquirePrivate takes a private checkout of a kind, such as the run's or a job's.
// Past limit bytes, ignored files are linked and not copied.
func AcquirePrivate(ws *workspace.Workspace, kind string, limit int64) (*Private, error) {
	c, err := acquire(ws, kind)
	return &Private{Checkout: c, limit: limit}, err
}

// Load makes the checkout hold a tree, and gives it a fresh repository. Ignored files stay as they are.
func (p *Private) Load(ctx context.Context, tree workspace.Tree, source Source) (err error) {
	p.use(source)
	if outside := p.outsideEnvironment(); outside != "" {
		p.moves = append(p.moves, move{outside, p.counterpart(outside)})
	}
	if p.files, err = p.ws.Files(ctx, tree); err != nil {
		return err
	}
	if err = p.load(ctx, tree); err != nil && ctx.Err() == nil {
		if p.scan = (workspace.Scan{}); p.wipe() == nil {
			err = p.load(ctx, tree)
		}
	}
	if err != nil {
		p.scan.Tree = ""
		return err
	}
	if tree != source.Head.Tree { // With all committed, an agent's git reset or git stash takes away only its own work.
		draft := workspace.Draft{Parent: source.Head, Tree: tree, Message: "Work so far, which the user has not committed"}
		if p.source.Head, err = p.ws.CommitAsPear(ctx, draft); err != nil {
			return err
		}
	}
	err, p.source = p.finish(p.files), source
	return err
}

func (p *Private) load(ctx context.Context, tree workspace.Tree) error {
	for range 2 { // Other ignore rules may bring more files to light.
		if p.scan.Tree == "" {
			if err := errors.Join(os.RemoveAll(p.index()+".lock"), p.rescan(ctx)); err != nil {
				return err
			}
		}
		changes, err := p.ws.Changes(ctx, p.scan.Tree, tree)
		if err != nil {
			return err
		}
		if len(changes) > fewFiles || p.restore(ctx, tree, workspace.Paths(changes)) != nil {
			if err := p.readTree(ctx, tree); err != nil {
				return err
			}
		}
		if p.scan.Tree = ""; !slices.ContainsFunc(changes, func(c workspace.Change) bool { return path.Base(c.Path) == ".gitignore" }) {
			break
		}
	}
	p.scan.Tree = tree
	return nil
}

// rescan reads the checkout. The user's ignored files stay out of the tree whatever
// a step did to the ignore rules, and a repository that a step made becomes plain files.
func (p *Private) rescan(ctx context.Context) (err error) {
	users := func(name string) bool {
		entry := workspace.Enclosing(p.source.Ignored, name)
		return entry != "" && (exists(p.source.Dir, name) || exists(p.source.Dir, entry, ".git"))
	}
	for {
		if p.scan, err = p.ws.Folder(p.Dir, p.index()).Scan(ctx, users); err != nil || len(p.scan.Repositories) == 0 {
			return err
		}
		for _, repository := range p.scan.Repositories {
			if err := removeAll(filepath.Join(p.Dir, repository, ".git")); err != nil {
				return err
			}
		}
	}
}

// Holds reports whether the checkout's files are those of a tree.
func (p *Private) Holds(tree workspace.Tree) bool { return p.scan.Tree == tree }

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
	if !filepath.IsAbs(dir) || strings.HasPrefix(dir+"/", p.source.Dir+"/") || strings.HasPrefix(p.ws.Root+"/", dir+"/") || !exists(dir, "pyvenv.cfg") {
		return ""
	}
	return dir
}

// AsSource returns the checkout as a source for others, with what its agents installed.
func (p *Private) AsSource() Source {
	s := p.source
	s.Dir, s.Env, s.Earlier = p.Dir, moveEnviron(s.Env, p.moves), append([]string{s.Dir}, s.Earlier...)
	own := slices.DeleteFunc(slices.Clone(p.scan.Ignored), func(name string) bool { return workspace.Enclosing(s.Ignored, name) != "" })
	s.Ignored = slices.Sorted(slices.Values(append(own, s.Ignored...)))
	return s
}

// Begin notes that a program is about to work in the checkout.
func (p *Private) Begin() error {
	p.scan.Tree = ""
	return errors.Join(os.WriteFile(p.file(begunFile), nil, 0o600), os.WriteFile(p.file(busyFile), nil, 0o600))
}

// Collect returns the tree that the program left, and the submodules in which it
// changed files. It undoes those changes, and any to ignored files in the protected
// paths, and brings back the ignored files that are gone.
func (p *Private) Collect(ctx context.Context, protected []string) (left workspace.Tree, edited []string, err error) {
	if err := errors.Join(os.MkdirAll(p.Dir, 0o755), p.rescan(ctx)); err != nil {
		return "", nil, fault.New(fault.Environment, "cannot read what the step left in %s: %w", p.Dir, err).Hint("Check that the disk has room. Your own files are untouched, and `pear resume` takes the step again.")
	}
	renew := slices.DeleteFunc(p.wanted(), func(name string) bool {
		guarded := slices.ContainsFunc(protected, func(file string) bool { return within(file, name) || within(name, file) })
		return exists(p.Dir, name) && (!guarded || !p.changedInStep(name))
	})
	for _, module := range slices.DeleteFunc(submodules(p.files), func(name string) bool { return !p.changedInStep(name) }) {
		trial := p.copier()
		trial.prune, trial.dryRun = true, true
		if err := trial.bring([]string{module}, time.Time{}); err != nil {
			return "", nil, err
		}
		for i, name := range trial.changed {
			trial.changed[i] = strings.TrimPrefix(name, module+"/")
		}
		if len(p.ws.Unignored(ctx, module, trial.changed)) > 0 {
			edited, renew = append(edited, module), append(renew, module)
		}
	}
	c := p.copier()
	c.prune = true
	return p.scan.Tree, edited, errors.Join(c.bring(renew, time.Time{}), os.Remove(p.file(busyFile)))
}

func within(dir, name string) bool {
	return strings.HasPrefix(path.Clean(name)+"/", path.Clean(dir)+"/")
}

// Undo makes the ignored files that the latest step changed the same as the
// source's again. Packages that the source lacks stay, as an earlier step may have installed them.
func (p *Private) Undo() (err error) {
	for _, name := range p.AsSource().Ignored {
		if name = strings.TrimSuffix(name, "/"); disposable(p.Dir, name) || !p.changedInStep(name) {
			continue
		}
		c := p.copier()
		if c.prune = !workspace.IsPackages(filepath.Join(p.Dir, name)); c.prune && !exists(p.source.Dir, name) {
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

// Extras lists the ignored files, and the names of the installed packages, that the checkout has and its source lacks.
func (p *Private) Extras() (files, packages []string) {
	extra := func(name string) bool {
		return exists(p.Dir, name) && !exists(p.source.Dir, name) && !disposable(p.Dir, path.Clean(name))
	}
	now := p.AsSource()
	for _, name := range now.Installed() {
		if base := path.Base(name); base[0] != '.' && path.Ext(base) != ".dist-info" && extra(name) && !slices.Contains(packages, base) {
			packages = append(packages, base)
		}
	}
	files = slices.DeleteFunc(now.Ignored, func(name string) bool { return !extra(name) || workspace.IsPackages(filepath.Join(p.Dir, name)) })
	return files, packages
}
