package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// signingLimit is how long a revert waits for the signing program.
const signingLimit = 5 * time.Minute

// branchUndo is what an undo does to the run's branch.
type branchUndo struct {
	head     workspace.Head // where the user is
	here     bool           // that is on the branch
	from, to workspace.Head // with a revert, to.Commit is at first its parent

	commits []workspace.Commit // the run's, since the point to go back to, the newest first
	earlier int                // how many of its commits come before those
	revert  []workspace.Commit
	buried  bool // the commits stay, as others follow them
}

// planBranch takes off the run's commits that nobody else has, and reverts those that were pushed.
func (u *undoing) planBranch(ctx context.Context) error {
	b := &u.branch
	if err := u.findBranch(ctx); err != nil {
		return err
	}
	if err := u.findCommits(ctx); err != nil {
		return err
	}
	remotes, err := u.ws.PushedBranches(ctx)
	if err != nil {
		return err
	}
	pushed, err := u.pushed(ctx, remotes)
	if err != nil {
		return err
	}
	rest, parent := b.commits, b.from.Commit
	for len(rest) > 0 && rest[0].ID == parent && len(rest[0].Parents) < 2 && !pushed(rest[0]) {
		rest, parent = rest[1:], rest[0].Parent()
	}
	switch {
	case len(b.commits) == 0:
	case len(rest) == 0:
		err = u.planTakingOff(ctx, parent)
	case slices.ContainsFunc(rest, pushed) && !u.isRepeat():
		err = u.planRevert(ctx, parent, rest)
	case b.here || u.isRepeat():
		b.buried = true
	default:
		return fault.New(fault.NotDone, "run %s worked on %s, where other commits follow its own", u.record.ID, b.from.Name()).
			Hint("Nothing was undone. Go there with `git switch %s`, and run `pear undo` again.", b.from.Name())
	}
	if err != nil {
		return err
	}
	if b.buried && !u.isRepeat() {
		u.note("Other commits follow the run's, which therefore stay. Commit the changed files to take the work off the branch.")
	}
	if !b.here && b.to != b.from {
		if err := u.checkUnattended(ctx); err != nil {
			return err
		}
	}
	return u.nameRemotes(ctx, remotes)
}

func (u *undoing) findBranch(ctx context.Context) (err error) {
	b := &u.branch
	if b.head, err = u.ws.Head(ctx); err != nil {
		return err
	}
	b.here, b.from, b.to = true, b.head, b.head
	if u.last.Branch == "" || u.last.Branch == b.head.Branch {
		return nil
	}
	tip, exists, err := u.ws.Tip(ctx, u.last.Branch)
	if exists {
		b.here, b.from, b.to, u.done.Branch = false, tip, tip, tip.Name()
	}
	return err
}

func (u *undoing) planTakingOff(ctx context.Context, parent string) (err error) {
	b := &u.branch
	b.to.Commit, u.done.Commits = parent, len(b.commits)
	if b.to.Tree, err = u.ws.TreeOf(ctx, parent); err != nil {
		return err
	}
	rest, conflicts, err := u.withoutWork(ctx)
	if err != nil {
		return err
	}
	amended, err := u.ws.Changes(ctx, b.to.Tree, rest)
	if err != nil {
		return err
	}
	paths := workspace.Paths(amended)
	switch {
	case len(conflicts) > 0:
		u.stopFor("the commits of run %s were amended within its own lines of %s", u.record.ID, text.Some(conflicts))
	case len(paths) > 0 && !b.here:
		u.stopFor("the commits of run %s were amended, in %s", u.record.ID, text.Some(paths))
	case len(paths) > 0:
		u.note("What you amended into the run's commits is no longer committed, and stays in your tree: %s.", text.Some(paths))
	}
	return nil
}

func (u *undoing) planRevert(ctx context.Context, parent string, commits []workspace.Commit) error {
	b := &u.branch
	tree, conflicts, err := u.withoutWork(ctx)
	if err != nil {
		return err
	}
	if len(conflicts) > 0 {
		u.stopFor("%s changed again on %s, in the same lines as run %s", text.Some(conflicts), b.from.Name(), u.record.ID)
	}
	parentTree, err := u.ws.TreeOf(ctx, parent)
	b.to.Commit, b.to.Tree, u.done.Commits = parent, tree, len(b.commits)-len(commits)
	if tree != parentTree {
		b.revert, u.done.Reverted = commits, len(commits)
	}
	return err
}

// withoutWork returns the branch's tree less what the run committed, so with what a person amended.
// A file that has changed again in the same lines gets its old version, and is named.
func (u *undoing) withoutWork(ctx context.Context) (tree workspace.Tree, conflicts []string, err error) {
	commits, err := u.asMade(ctx)
	if err != nil {
		return "", nil, err
	}
	tree = u.branch.from.Tree
	for _, commit := range commits {
		before, err := u.ws.TreeOf(ctx, commit.Parent())
		if err != nil {
			return "", nil, err
		}
		merged, clashing, err := u.ws.Apply(ctx, commit.Tree, before, tree)
		if err != nil {
			return "", nil, err
		}
		clashing = slices.DeleteFunc(clashing, func(c workspace.Change) bool { return u.isPlan(c.Path) })
		if tree, err = u.ws.With(ctx, merged, clashing); err != nil {
			return "", nil, err
		}
		conflicts = append(conflicts, workspace.Paths(clashing)...)
	}
	slices.Sort(conflicts)
	tree, err = u.untickIn(ctx, tree)
	return tree, slices.Compact(conflicts), err
}

// asMade returns the commits to undo as the run made them, if they were amended or rebased since and git still has those.
func (u *undoing) asMade(ctx context.Context) ([]workspace.Commit, error) {
	b := &u.branch
	made := slices.Clone(u.last.Made[min(b.earlier, len(u.last.Made)):])
	rewritten := slices.ContainsFunc(b.commits, func(c workspace.Commit) bool { return !slices.Contains(made, c.ID) })
	if !rewritten || len(made) == 0 {
		return b.commits, nil
	}
	slices.Reverse(made)
	originals, err := u.ws.Commits(ctx, made)
	if len(originals) < len(made) {
		return b.commits, err
	}
	return originals, err
}

// checkUnattended guards a branch that the user is not on, where no tree keeps what leaves it.
func (u *undoing) checkUnattended(ctx context.Context) error {
	b := &u.branch
	if err := u.ws.Free(ctx, b.from); err != nil || b.earlier > 0 {
		return err
	}
	leaving, err := u.ws.Changes(ctx, b.from.Tree, b.to.Tree)
	if err != nil {
		return err
	}
	// A file that was committed whole, and that they had changed before the run did, holds their uncommitted lines.
	theirs, err := u.differing(ctx, b.to.Tree, u.last.Pins[Origin])
	if err != nil {
		return err
	}
	notWhole, err := u.differing(ctx, b.from.Tree, u.last.Base)
	var included []string
	for _, path := range workspace.Paths(leaving) {
		if theirs[path] && !notWhole[path] && u.startedWith(ctx, path) {
			included = append(included, path)
		}
	}
	if len(included) > 0 {
		u.stopFor("the commits of run %s hold your own lines of %s", u.record.ID, text.Some(included))
	}
	return err
}

// startedWith reports whether the branch goes back to the version of a file that it had when the run began.
// If not, somebody has committed to the file, and that explains why it differs from the origin.
func (u *undoing) startedWith(ctx context.Context, path string) bool {
	start, err := u.ws.TreeOf(ctx, u.last.Start)
	if err != nil {
		return true
	}
	changed, _ := u.differing(ctx, start, u.branch.to.Tree) // In doubt, it did.
	return !changed[path]
}

// differing returns the set of paths in which two trees differ.
func (u *undoing) differing(ctx context.Context, a, b workspace.Tree) (map[string]bool, error) {
	changes, err := u.ws.Changes(ctx, a, b)
	paths := map[string]bool{}
	for _, change := range changes {
		paths[change.Path] = true
	}
	return paths, err
}

// makeRevert makes the commit that reverts pushed work, on no branch yet. Like `git revert`, it is signed but runs no checks.
func (u *undoing) makeRevert(ctx context.Context) error {
	b := &u.branch
	if len(b.revert) == 0 {
		return nil
	}
	habits, err := u.ws.Habits(ctx)
	if err != nil {
		return err
	}
	draft := workspace.Draft{Parent: b.to, Tree: b.to.Tree, Message: revertMessage(b.revert), Signed: habits.Signed, Limit: signingLimit}
	if b.to, err = u.ws.CommitTree(ctx, draft); err != nil && ctx.Err() == nil {
		return fault.New(fault.Environment, "the run's commits were pushed, and cannot be reverted: %w", err).
			Hint("Nothing was undone. Check your name, email and signing key in git, then try again.")
	}
	return err
}

func revertMessage(commits []workspace.Commit) string {
	subject, _, _ := strings.Cut(commits[len(commits)-1].Message, "\n")
	message := `Revert "` + subject + `"`
	if later := len(commits) - 1; later > 0 {
		message += " and " + text.Count(later, "later commit")
	}
	message += "\n\n"
	for _, commit := range commits {
		message += fmt.Sprintf("This reverts commit %s.\n", commit.ID)
	}
	return message
}

func (u *undoing) moveBranch(ctx context.Context) error {
	b := u.branch
	if b.to.Commit == b.from.Commit {
		return nil
	}
	if err := u.ws.Move(ctx, b.from, b.to.Commit, "pear undo"); err != nil {
		return fault.New(fault.Environment, "cannot move %s: %w", b.from.Name(), err).Hint("Fix the problem that git reports. The same `pear undo` then finishes the job.")
	}
	return nil
}
