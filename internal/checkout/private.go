package checkout

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/workspace"
)

// The files of a slot whose times say when something happened, by the same clock as the files that they are compared with.
const (
	copiedFile = "copied" // holds the run that the ignored files are for; written before they are copied, and renamed after
	begunFile  = "begun"  // the latest step began
	busyFile   = "busy"   // a step is under way
	idleFile   = "idle"   // the ignored files were last changed on purpose
	setUpFile  = "set-up" // lists what worktree.setup made
)

// Private is the checkout in which a run's agents work. Its ignored files are
// copies, and last from one step to the next.
type Private struct {
	*Checkout
	files []workspace.File
	scan  workspace.Scan // its Tree is empty while that is in doubt
	whole workspace.Tree // the tree that was loaded last,
	given workspace.Tree // and what the checkout got of it: all but what a partial clone lacks

	inspected bool // for what was removed while the checkout lay idle

	askedPython  bool
	sharedPython []string
}

// AcquirePrivate takes a private checkout of a kind, such as the run's or a job's.
func AcquirePrivate(ws *workspace.Workspace, kind string) (*Private, error) {
	c, err := acquire(ws, kind)
	return &Private{Checkout: c}, err
}

// Load makes the checkout hold a tree, and gives it a fresh repository. Ignored files stay as they are.
func (p *Private) Load(ctx context.Context, whole workspace.Tree, source Source) error {
	tree, err := p.ws.Local(ctx, whole)
	if err = errors.Join(err, p.turnLinksBack()); err != nil {
		return err
	}
	if !exists(p.file(originFile)) || !exists(p.Dir) {
		p.Distrust()
		if err := p.claim(); err != nil {
			return err
		}
	}
	p.source, p.whole, p.given = source, whole, tree
	if p.files, err = p.ws.Files(ctx, tree); err != nil {
		return err
	}
	if err = p.load(ctx, tree); err != nil && ctx.Err() == nil {
		p.scan = workspace.Scan{}
		if p.wipe() == nil {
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
	err, p.source = p.finish(ctx, p.files, time.Time{}), source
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
		if err := p.removeSubmodules(changes); err != nil {
			return err
		}
		if len(changes) > fewFiles || p.restore(ctx, tree, workspace.Paths(changes)) != nil {
			if err := p.readTree(ctx, tree); err != nil {
				return err
			}
		}
		p.scan.Tree = ""
		if !slices.ContainsFunc(changes, func(c workspace.Change) bool { return path.Base(c.Path) == ".gitignore" }) {
			break
		}
	}
	p.scan.Tree = tree
	return nil
}

// removeSubmodules removes the copies of those that some changes drop. Git would leave their files, as if a step had made them.
func (p *Private) removeSubmodules(changes []workspace.Change) (err error) {
	for _, change := range changes {
		if change.Old.Submodule() && !change.New.Submodule() && workspace.Reachable(p.Dir, change.Path) {
			err = errors.Join(err, removeAll(filepath.Join(p.Dir, change.Path)))
		}
	}
	return err
}

// rescan reads the checkout. The user's ignored files stay out of the tree whatever
// a step did to the ignore rules, and a repository that a step made becomes plain files.
func (p *Private) rescan(ctx context.Context) (err error) {
	if err := p.turnLinksBack(); err != nil {
		return err
	}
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
func (p *Private) Holds(tree workspace.Tree) bool { return p.scan.Tree == p.given && p.whole == tree }

// AsSource returns the checkout as a source for others, with what its agents installed.
func (p *Private) AsSource() Source {
	s := p.source
	s.Dir, s.top, s.Env = p.Dir, p.counterpart("/"), moveEnviron(s.Env, p.moves)
	s.Earlier = append([]string{p.source.Dir}, s.Earlier...)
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
	renew := slices.DeleteFunc(p.wanted(p.files), func(name string) bool {
		guarded := slices.ContainsFunc(protected, func(file string) bool { return workspace.Within(file, name) || workspace.Within(name, file) })
		return exists(p.Dir, name) && (!guarded || !p.changedInStep(name))
	})
	for _, module := range slices.DeleteFunc(submodules(p.files), func(name string) bool { return !p.changedInStep(name) }) {
		trial := p.copier(p.files)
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
	if left, err = p.ws.Overlay(ctx, p.given, p.scan.Tree, p.whole); err != nil {
		return "", nil, err
	}
	p.whole, p.given = left, p.scan.Tree
	c := p.copier(p.files)
	c.prune = true
	return left, edited, errors.Join(c.bring(renew, time.Time{}), os.Remove(p.file(busyFile)), p.settle())
}

// Untrack takes out of the tree the files that the latest program has told git to ignore and
// to stop tracking, and returns them. They stay in the folder. It comes before Collect.
func (p *Private) Untrack(ctx context.Context) ([]string, error) {
	own := filepath.Join(p.Dir, ".git", "index")
	if changeTime(own).Before(changeTime(p.file(begunFile))) {
		return nil, nil
	}
	return p.ws.Folder(p.Dir, p.index()).Untrack(ctx, own)
}

// RemoveTraces removes what test runners have cached of some files.
func (p *Private) RemoveTraces(files []string) (err error) {
	for _, file := range files {
		for dir := path.Dir(file); ; dir = path.Dir(dir) {
			for _, cache := range []string{path.Join(dir, "__pycache__"), path.Join(dir, ".pytest_cache")} {
				if workspace.Reachable(p.Dir, cache) && !slices.ContainsFunc(p.files, func(f workspace.File) bool { return workspace.Within(cache, f.Path) }) {
					err = errors.Join(err, removeAll(filepath.Join(p.Dir, cache)))
				}
			}
			if dir == "." {
				break
			}
		}
	}
	return err
}
