package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/workspace"
)

// An undo first works out all that it would change, and stops if that would take anything of the
// person's. It then changes the plan, the files, the index, the branch and the store, in that order.
// So after a kill no box is ticked without its work, no commit of theirs brings the work
// back, and a second undo finds the rest to do.

// Undo says how far back to go. The zero value is to before the run.
type Undo struct {
	Step      int    // to before this step
	Savepoint string // to this savepoint, from which the run can go on
	Force     bool   // even over later edits to the same lines

	Plan, Tag string // the absolute path of the plan that the run ticks, if any, and its list
	Stories   store.UndoneStories

	// Confirm is given a warning before anything changes. Its error stops the undo. It may be nil.
	Confirm func(ctx context.Context, warning string) error
}

// Undone is what an undo did.
type Undone struct {
	Files    []string `json:"files"`
	Commits  int      `json:"commits"`  // taken off the branch
	Reverted int      `json:"reverted"` // by a new commit, as they were pushed
	Kept     string   `json:"kept"`     // the ref of the tree as it was
	// Branch is set if the user's tree is on another. Kept is then that branch's last commit.
	Branch     string   `json:"branch,omitempty"`
	SetAside   string   `json:"set_aside,omitempty"`  // the folder with the ignored files that were in the way
	Migrations []string `json:"migrations,omitempty"` // those of Files that are migrations, and are gone
	Notes      []string `json:"notes,omitempty"`      // what else the person should know
}

// undoing is one undo on its way.
type undoing struct {
	Undo
	engine *Engine
	ws     *workspace.Workspace
	record store.Run
	last   *runState

	// The point to go back to.
	then   workspace.Tree // the run's tree, with the edits that the person has made since
	since  string         // the branch's commit
	moment time.Time
	mixed  []string // files with later edits of the person's that the tree could not be given
	tasks  []string // the titles of the tasks that lose their work

	branch branchUndo
	files  filesUndo

	obstacles []string // each says what of the person's would go
	done      Undone
}

// Undo takes a run's work out of the tree and off its branch. What is the person's stays.
func (e *Engine) Undo(ctx context.Context, record store.Run, to Undo) (Undone, error) {
	lock, err := e.lock(ctx, record.ID)
	if err != nil {
		return Undone{}, err
	}
	defer lock.Release()
	u := &undoing{Undo: to, engine: e, ws: e.Workspace, record: record, done: Undone{Files: []string{}}}
	for _, prepare := range []func(context.Context) error{u.loadRun, u.findPoint, u.findTasks, u.planBranch, u.planFiles, u.checkObstacles, u.warnOfMigrations, u.makeRevert} {
		if err := prepare(ctx); err != nil {
			return Undone{}, err
		}
	}
	ctx = context.WithoutCancel(ctx)
	for _, change := range []func(context.Context) error{u.begin, u.untickOnDisk, u.writeFiles, u.writeIndex, u.moveBranch, u.finish} {
		if err := change(ctx); err != nil {
			return Undone{}, err
		}
	}
	return u.done, nil
}

// loadRun reads the run's state. If the run was killed while it wrote to the
// user's tree, that write is finished first: nothing else says what they have.
func (u *undoing) loadRun(ctx context.Context) (err error) {
	if u.last, err = load(ctx, u.engine.Store, u.record.ID, "", nil); err != nil {
		return err
	}
	bare := &shared{ID: u.record.ID, Workspace: u.ws, engine: u.engine}
	if err := bare.newLane("", u.last, nil, nil).Work.upgrade(ctx); err != nil {
		return err
	}
	if u.last.Landing == nil && u.last.Showing == "" {
		return nil
	}
	r, err := u.engine.newRun(u.record, u.last)
	if err != nil {
		return err
	}
	defer r.close()
	p, err := r.Work.locate(ctx)
	if err != nil {
		return err
	}
	return r.Work.finishWriting(ctx, p)
}

// isRepeat reports whether the run has been undone to this point before. Work like the run's may be another's by now.
func (u *undoing) isRepeat() bool { return u.record.Undone && u.last.Shown == u.then }

func (u *undoing) stopFor(format string, args ...any) {
	u.obstacles = append(u.obstacles, fmt.Sprintf(format, args...))
}

func (u *undoing) note(format string, args ...any) {
	u.done.Notes = append(u.done.Notes, fmt.Sprintf(format, args...))
}

func (u *undoing) checkObstacles(context.Context) error {
	if len(u.obstacles) == 0 || u.Force {
		return nil
	}
	hint := "--force undoes those files too, and keeps their present contents under refs/pear/."
	if len(u.files.ignored) > 0 {
		hint += " It moves ignored files to .git/pear/kept/."
	}
	if !u.branch.here {
		hint = fmt.Sprintf("Undo can keep more of your edits after `git switch %s`. %s", u.branch.from.Name(), hint)
	}
	return fault.New(fault.NotDone, "%s", strings.Join(u.obstacles, "; ")).Hint("Nothing was undone. %s", hint)
}

// begin keeps all that is about to change under refs/pear/, and puts the undo on record.
func (u *undoing) begin(ctx context.Context) error {
	name := fmt.Sprintf("%s/undone-%s", u.record.ID, u.files.now.Short())
	kept := map[string]workspace.Tree{name: u.files.now}
	if commit := u.branch.from.Commit; commit != "" {
		commitName := fmt.Sprintf("%s/undone-%.12s", u.record.ID, commit)
		kept[commitName] = workspace.Tree(commit)
		if !u.branch.here {
			name = commitName
		}
	}
	if u.files.losesStaged {
		stagedName := fmt.Sprintf("%s/undone-staged-%s", u.record.ID, u.files.staged.Short())
		kept[stagedName] = u.files.staged
		u.note("What you had staged: git restore --staged --source=refs/pear/%s .", stagedName)
	}
	if err := u.ws.Keep(ctx, kept); err != nil {
		return err
	}
	u.done.Kept = "refs/pear/" + name
	if killed := u.last.Undoing; killed != nil {
		u.carryOn(*killed)
	}
	u.last.Undoing = &u.done
	return u.engine.Store.SaveWithinPhase(ctx, u.record.ID, u.last.encode(), nil)
}

// carryOn makes this undo report the work of one that was cut short as its own.
func (u *undoing) carryOn(killed Undone) {
	done := &u.done
	if len(u.obstacles) > 0 && done.Kept != killed.Kept {
		u.note("What --force replaced this time is in %s.", done.Kept)
	}
	if done.Branch == killed.Branch {
		done.Kept = killed.Kept
	}
	done.Files = append(done.Files, killed.Files...)
	slices.Sort(done.Files)
	done.Files = slices.Compact(done.Files)
	if done.Commits+done.Reverted == 0 && len(u.branch.commits) == 0 {
		done.Commits, done.Reverted, done.Notes = killed.Commits, killed.Reverted, killed.Notes
	}
}

// finish tells the store.
func (u *undoing) finish(ctx context.Context) error {
	record, last := u.record, u.last
	checkpoint, err := u.engine.Store.Checkpoint(ctx, record.ID, u.Savepoint)
	if err != nil {
		return err
	}
	record.Status, record.Error, record.Hint, record.Undone = store.Interrupted, "", "", false
	if u.Savepoint == "" {
		last.Tree, last.Shown, last.Undoing = u.then, u.then, nil
		last.UndoneFrom = max(u.Step, 1)
		last.Made = last.Made[:min(u.branch.earlier, len(last.Made))]
		last.Joined = slices.DeleteFunc(last.Joined, func(edit joinedEdit) bool {
			return slices.Contains(u.mixed, edit.Path) && !edit.At.Before(u.moment)
		})
		checkpoint.Engine = last.encode()
		record.Status, record.Error, record.Undone = store.Failed, "undone", true
	} else if err := u.logReturn(); err != nil {
		return err
	}
	return u.engine.Store.Undo(ctx, store.Undo{Run: record, Checkpoint: checkpoint, Savepoint: u.Savepoint, Stories: u.Stories})
}

// logReturn says in the log that what the run did after the savepoint no longer counts.
func (u *undoing) logReturn() error {
	log, err := u.engine.Store.Log(u.record.ID)
	if err != nil {
		return err
	}
	defer log.Close()
	log.Show(event.Event{Kind: event.Heading, Time: time.Now(), Title: "Undone, back to the end of " + strings.ReplaceAll(u.Savepoint, "-", " ")})
	log.Show(event.Event{Kind: event.Progress})
	return nil
}

// halfUndone is why a run whose undo was cut short cannot go on.
func halfUndone(run string) error {
	return fault.New(fault.Input, "run %s is half undone", run).Hint("Run the same `pear undo` again, which finishes it.")
}
