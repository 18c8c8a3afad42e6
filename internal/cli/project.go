package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/workspace"
)

// project is a repository with its store open.
type project struct {
	ws    *workspace.Workspace
	store *store.Store
}

// withProject runs a command on the repository that holds dir.
func (a *app) withProject(ctx context.Context, dir string, command func(project) error) error {
	ws, err := a.open(ctx, dir)
	if err != nil {
		return err
	}
	return a.withWorkspace(ctx, ws, command)
}

// withProjectOrInit is withProject for a command that begins work in the current
// folder. Outside a repository it offers to make one, if a person can be asked.
func (a *app) withProjectOrInit(ctx context.Context, command func(project) error) error {
	ws, err := a.open(ctx, a.dir)
	if errors.Is(err, workspace.ErrNoRepository) && a.mayInit(ctx) {
		ws, err = workspace.Init(ctx, a.dir)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return a.withWorkspace(ctx, ws, command)
}

func (a *app) mayInit(ctx context.Context) bool {
	terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: true})
	defer terminal.Close()
	if !terminal.CanAsk() {
		return false
	}
	answer, err := terminal.Ask(ctx, event.Gate{
		Question: a.dir + " is not a git repository, and Pear keeps your work safe in git. Run `git init` there?",
		Choices:  []event.Choice{{Name: "approve", Help: "run git init"}, {Name: "quit"}},
	})
	return err == nil && answer.Choice == "approve"
}

func (a *app) withWorkspace(ctx context.Context, ws *workspace.Workspace, command func(project) error) error {
	defer ws.Close()
	err := a.withStore(ctx, ws.StateDir(), func(s *store.Store) error { return command(project{ws, s}) })
	if err != nil {
		return cmp.Or(ws.Present(), err)
	}
	return nil
}

func (a *app) withStore(ctx context.Context, dir string, command func(*store.Store) error) error {
	s, err := store.Open(ctx, dir, a.secrets())
	if err != nil {
		return err
	}
	if s.Recovered != "" {
		a.say(a.stderr, "%s", s.Recovered)
	}
	err = command(s)
	if closing := s.Close(); closing != nil && !errors.Is(closing, fs.ErrNotExist) { // A moved project is reported by itself.
		a.say(a.stderr, "pear: the store's backup was not renewed: %v", closing)
	}
	return err
}

// inTreeOf runs a command in the work tree that a run belongs to.
func (a *app) inTreeOf(ctx context.Context, p project, run store.Run, command func(project) error) error {
	if run.Root == p.ws.Root {
		return command(p)
	}
	if _, err := os.Stat(run.Root); err != nil {
		return fault.New(fault.Environment, "run %s worked in %s, which is gone", run.ID, run.Root).Hint("Put the folder back, or start a new run.")
	}
	return a.withProject(ctx, run.Root, command)
}

// findRun returns the run that args names, or else the latest of a kind.
func (p project) findRun(ctx context.Context, args []string, kind string, matches func(store.Run) bool) (store.Run, error) {
	if len(args) > 0 {
		return p.store.Run(ctx, args[0])
	}
	run, found, err := p.store.Latest(ctx, matches)
	if err == nil && !found {
		err = fault.New(fault.Input, "this repository has no %s", kind).Hint("`pear do`, `pear new` or `pear build` starts a run, and `pear status` lists the runs.")
	}
	return run, err
}

// lastRun returns a workflow's latest run on a subject in this work tree, and whether there is one.
func (p project) lastRun(ctx context.Context, wf engine.Workflow, subject string) (store.Run, bool, error) {
	return p.store.Latest(ctx, func(r store.Run) bool { return r.Workflow == wf.Name() && r.Subject == subject && r.Root == p.ws.Root })
}
