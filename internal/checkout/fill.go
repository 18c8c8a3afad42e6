package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/workspace"
)

// fewFiles is how many files are quicker to write by name than by comparing whole trees.
const fewFiles = 100

// These are written when the copies of the ignored files are the same as the originals: any source's, and the user's.
const (
	sealedFile      = "sealed"
	sealedUsersFile = "sealed-users"
)

// Fill makes the checkout hold a tree, the source's ignored files that admit
// accepts, and, but for build caches, nothing else, whatever an earlier run left there.
// The copies of ignored files stay from one use to the next, and only what differs is copied again.
func (c *Checkout) Fill(ctx context.Context, tree workspace.Tree, source Source, admit func(path string) bool) error {
	tree, err := c.ws.Local(ctx, tree)
	if err != nil {
		return err
	}
	files, err := c.ws.Files(ctx, tree)
	if err != nil {
		return err
	}
	first := c.source.Dir != source.Dir
	c.source = source
	wanted := c.wanted(files)
	if first {
		c.tooLarge = pastLimit(source.Dir, wanted, source.Limit)
	}
	sealed := c.sealed()
	unparked, err := c.changeLenders(sealed)
	if err != nil {
		return c.cannotCopy(err)
	}
	if err = c.reset(ctx, tree, files, wanted); err != nil && ctx.Err() == nil && c.wipe() == nil {
		err = c.reset(ctx, tree, files, wanted)
	}
	if err != nil {
		return err
	}
	if err := c.finish(ctx, files, sealed); err != nil {
		return fmt.Errorf("cannot prepare %s: %w", c.Dir, err)
	}
	if err := c.mirror(files, wanted, admit, sealed, unparked); err != nil {
		return c.cannotCopy(err)
	}
	if source.top == "" {
		if err := os.WriteFile(c.file(sealedUsersFile), []byte(tree), 0o600); err != nil {
			return err
		}
	}
	return errors.Join(os.WriteFile(c.file(sealedFile), []byte(tree), 0o600), os.WriteFile(c.filled(), []byte(tree), 0o600))
}

// sealed returns the time after which a change to a copy is in doubt. For the user's
// tree, that includes what a git hook has been given from an agent's checkout since.
func (c *Checkout) sealed() time.Time {
	file := sealedFile
	if c.source.top == "" {
		file = sealedUsersFile
	}
	if sealed := changeTime(c.file(file)); !sealed.IsZero() {
		return sealed
	}
	return time.Unix(0, 0)
}

// mirror makes the checkout's submodules, ignored files and packages the same as the source's.
func (c *Checkout) mirror(files []workspace.File, wanted []string, admit func(path string) bool, sealed time.Time, unparked map[string]time.Time) error {
	modules := submodules(files)
	exact := func(sealed time.Time) *copier {
		inside := c.copier(files)
		inside.prune, inside.sealed = true, sealed
		if admit != nil {
			inside.admit = func(name string) bool { return workspace.Enclosing(modules, name) != "" || admit(name) }
		}
		return inside
	}
	inside := exact(sealed)
	inside.apart = namesOf(c.source.Loans)
	for _, loan := range c.source.Loans {
		if err := c.borrow(loan, exact(cmp.Or(unparked[loan.Name], sealed))); err != nil {
			return err
		}
	}
	for name, parked := range unparked {
		if slices.Contains(inside.apart, name) {
			continue
		}
		inside.apart = append(inside.apart, name)
		if err := exact(parked).bring([]string{name}, time.Time{}); err != nil {
			return err
		}
	}
	outside := c.outsideCopier(cmp.Or(c.source.pythonTop, c.source.top))
	outside.prune, outside.sealed = true, sealed
	if c.source.pythonTop != "" {
		outside.moves = c.movesFrom(c.source.pythonTop)
	}
	if !exists(outside.from, pythonLayer) {
		if err := removeAll(c.counterpart(pythonLayer)); err != nil {
			return err
		}
	}
	return errors.Join(inside.bring(wanted, time.Time{}), outside.bring(c.packagesOutside(), time.Time{}))
}

// wanted lists what the source has to give beside a tree's files.
func (c *Checkout) wanted(files []workspace.File) []string {
	ignored := slices.DeleteFunc(slices.Clone(c.source.Ignored), func(name string) bool {
		return disposable(c.source.Dir, strings.TrimSuffix(name, "/"))
	})
	return append(submodules(files), ignored...)
}

// copier returns a copier from the source, for a checkout that holds some files.
func (c *Checkout) copier(files []workspace.File) *copier {
	return &copier{from: c.source.Dir, to: c.Dir, tree: files, moves: c.moves, tooLarge: c.tooLarge, usersTree: c.ws.Root, sandboxed: c.sandboxed}
}

func (c *Checkout) cannotCopy(err error) error {
	return fault.New(fault.Environment, "cannot copy the project's packages and ignored files to %s: %w", c.Dir, err).
		Hint("Check that the disk has room. TMPDIR says where checkouts go, and worktree.copy_limit_mb limits how much is copied, apart from packages.")
}

// finish gives a checkout that holds its tree all that lies around the files.
func (c *Checkout) finish(ctx context.Context, files []workspace.File, sealed time.Time) error {
	c.neighbours, c.environments, c.hiddenObjects = c.findNeighbours(files), c.findEnvironments(files), nil
	c.moves = c.movesFrom(c.source.top)
	if err := workspace.Respell(c.Dir, files); err != nil {
		return err
	}
	if err := c.ws.Folder(c.Dir, c.index()).Hydrate(ctx, files); err != nil {
		return err
	}
	return errors.Join(c.turnLinks(files), c.copyNeighbours(sealed), c.redirectPython(), c.makeRepository(filepath.Join(c.Dir, ".git"), ""))
}

// wipe empties a checkout that a kill or a program has damaged beyond git's repair.
func (c *Checkout) wipe() error {
	return errors.Join(removeAll(c.counterpart("/")), os.RemoveAll(c.index()), os.RemoveAll(c.file(copiedFile)), os.MkdirAll(c.Dir, 0o755))
}

func submodules(files []workspace.File) (paths []string) {
	for _, file := range files {
		if file.Submodule() {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

func (c *Checkout) index() string { return c.file("index") }

// filled names the file that says which tree the index holds, once a fill is complete.
func (c *Checkout) filled() string { return c.file("filled") }

// held returns the tree that the index holds, or nothing if that is in doubt.
func (c *Checkout) held() workspace.Tree {
	tree, _ := os.ReadFile(c.filled())
	filled, unfilled := os.Stat(c.filled())
	index, missing := os.Stat(c.index())
	if unfilled != nil || missing != nil || index.ModTime().After(filled.ModTime()) {
		return ""
	}
	return workspace.Tree(tree)
}

// reset leaves the work to git, which knows from its index which files changed.
func (c *Checkout) reset(ctx context.Context, tree workspace.Tree, files []workspace.File, copies []string) error {
	held, clean := c.held(), c.cleaning(files, copies)
	if err := errors.Join(os.RemoveAll(c.filled()), os.RemoveAll(c.index()+".lock"), os.RemoveAll(filepath.Join(c.Dir, ".git")), c.removeLaid(), c.turnLinksBack()); err != nil {
		return err
	}
	if held != "" && c.mend(ctx, held, tree, clean) {
		return nil
	}
	if err := c.readTree(ctx, tree); err != nil {
		return err
	}
	_, err := c.git(ctx, clean...)
	return err
}

// mend is the quick way from one tree to another that differs in a few files.
// It reports whether it got there.
func (c *Checkout) mend(ctx context.Context, from, to workspace.Tree, clean []string) bool {
	changes, err := c.ws.Changes(ctx, from, to)
	if err != nil || len(changes) > fewFiles {
		return false
	}
	var beside sync.WaitGroup
	var cleaning error
	beside.Go(func() { _, cleaning = c.git(ctx, clean...) })
	touched, err := c.touched(ctx)
	beside.Wait()
	paths := append(workspace.Paths(changes), touched...)
	// A folder that has taken a removed file's place would escape both commands.
	replaced := func(change workspace.Change) bool {
		return !change.New.Exists() && slices.Contains(touched, change.Path)
	}
	if err != nil || cleaning != nil || len(paths) > fewFiles || slices.ContainsFunc(changes, replaced) {
		return false
	}
	return c.restore(ctx, to, paths) == nil
}

// restore writes some paths of a tree to the index and the folder.
func (c *Checkout) restore(ctx context.Context, tree workspace.Tree, paths []string) (err error) {
	if workspace.DifferByCase(paths) { // Git could write the new name first, and then remove the same file by its old name.
		return c.readTree(ctx, tree)
	}
	if len(paths) > 0 {
		_, err = c.git(ctx, append([]string{"--literal-pathspecs", "restore", "--source=" + string(tree), "--staged", "--worktree", "--no-recurse-submodules", "--"}, paths...)...)
	}
	return err
}

func (c *Checkout) readTree(ctx context.Context, tree workspace.Tree) error {
	_, err := c.git(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", string(tree))
	return err
}

// cleaning returns the git command that removes all but the tree, the build caches,
// and those of some copies that would take long to make again.
func (c *Checkout) cleaning(files []workspace.File, copies []string) []string {
	clean := []string{"clean", "-ffdxq", "-e", ".vite/"}
	for _, name := range copies {
		if info, err := os.Stat(filepath.Join(c.source.Dir, name)); err == nil && (info.IsDir() || info.Size() > smallFile) {
			clean = append(clean, "-e", ignoreRule(name))
		}
	}
	for _, loan := range c.source.Loans {
		if workspace.IsPackages(filepath.Join(c.Dir, loan.Name)) {
			clean = append(clean, "-e", ignoreRule(loan.Name))
		}
	}
	for _, file := range files {
		if path.Base(file.Path) == "Cargo.toml" {
			clean = append(clean, "-e", path.Join("/", path.Dir(file.Path), "target")+"/")
		}
	}
	// Python tells stale bytecode by whole seconds.
	if filled := changeTime(c.filled()); !filled.IsZero() && time.Since(filled) > 1100*time.Millisecond {
		clean = append(clean, "-e", "__pycache__/")
	}
	return clean
}

// KeepOnlyIgnored undoes all that a program has done since Fill, but for what it did to files that git ignores.
func (c *Checkout) KeepOnlyIgnored(ctx context.Context) error {
	clean := []string{"clean", "-fdq"}
	for _, name := range slices.Concat(c.source.Ignored, namesOf(c.source.Loans)) {
		clean = append(clean, "-e", ignoreRule(name))
	}
	touched, err := c.touched(ctx)
	if err != nil {
		return err
	}
	touched = slices.DeleteFunc(touched, func(name string) bool {
		turned := slices.ContainsFunc(c.turned, func(link turnedLink) bool { return link.path == name })
		return turned || c.isLaid(name)
	})
	if len(touched) > 0 {
		if _, err := c.git(ctx, append([]string{"checkout-index", "-f", "--"}, touched...)...); err != nil {
			return err
		}
	}
	_, err = c.git(ctx, clean...)
	return err
}

// Modified lists the tree's files whose contents have changed since Fill.
func (c *Checkout) Modified(ctx context.Context) ([]string, error) {
	if touched, err := c.touched(ctx); len(touched) == 0 {
		return nil, err
	}
	return c.listVisible(ctx, "ls-files", "--modified", "-z")
}

// touched lists the tree's files that may have changed. It reads none of them,
// and looks at many at once.
func (c *Checkout) touched(ctx context.Context) ([]string, error) {
	return c.listVisible(ctx, "diff-files", "--name-only", "--ignore-submodules", "-z")
}

// listVisible returns the paths that git prints, but for those whose place a file of the same name in another case has taken.
func (c *Checkout) listVisible(ctx context.Context, args ...string) ([]string, error) {
	output, err := c.git(ctx, args...)
	if err != nil {
		return nil, err
	}
	names := strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
	return c.ws.Folder(c.Dir, c.index()).WithoutShadowed(ctx, names)
}

// git runs the user's repository, with its filters, on the checkout's files.
func (c *Checkout) git(ctx context.Context, args ...string) (string, error) {
	gitDir, _ := c.ws.GitDirs()
	command := append([]string{"git", "--git-dir", gitDir, "--work-tree", c.Dir}, workspace.Plain()...)
	var stdout, stderr strings.Builder
	result, err := process.Run(ctx, process.Command{
		Args: append(command, args...), Dir: c.Dir, Env: append(process.Environ(), "GIT_INDEX_FILE="+c.index(), workspace.NoDownloads), Stdout: &stdout, Stderr: &stderr,
	})
	if err == nil && !result.OK() {
		err = fmt.Errorf("git %s in %s: %s", args[0], c.Dir, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), err
}
