package engine

import (
	"context"
	"errors"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/environment"
	"pear/internal/experiment"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/workspace"
)

// Checkout returns the run's private checkout, which then holds its tree.
func (w *Work) Checkout(ctx context.Context) (*checkout.Private, error) {
	return w.checkoutOf(ctx, w.Tree())
}

func (w *Work) checkoutOf(ctx context.Context, tree workspace.Tree) (_ *checkout.Private, err error) {
	r := w.run
	if w.checkout == nil {
		kind := "run"
		if r.lane != "" {
			kind = "job"
		}
		sandboxed, err := r.Sandboxed()
		if err != nil {
			return nil, err
		}
		c, err := checkout.AcquirePrivate(w.ws, kind)
		if err != nil {
			return nil, err
		}
		if sandboxed {
			c.UseSandbox()
		}
		w.checkout = c
		w.environment = environment.New(w.ws, c.Checkout, environment.Options{Use: environment.Agent, Settings: r.Config.Environment, Databases: &w.databases, Progress: r.Busy})
		if err := w.environment.Recover(); err != nil {
			return nil, err
		}
		r.Busy("Preparing a private checkout")
		defer r.Busy("")
	}
	if !w.copied && r.lane == "" {
		if err := w.readSource(ctx); err != nil {
			return nil, err
		}
	}
	if wanted := string(tree) + w.state.Head; w.loaded != wanted || !w.copied {
		w.source.Head, w.loaded = w.Head(), ""
		if err := w.checkout.Load(ctx, tree, w.source); err != nil {
			return nil, err
		}
		w.loaded = wanted
	}
	if !w.copied {
		if err := w.copyIgnored(ctx, tree); err != nil {
			return w.checkout, err
		}
	}
	r.packages.Lock()
	defer r.packages.Unlock()
	return w.checkout, r.Referee.lab.Supply(ctx, tree, w.users, w.checkout)
}

// prepare makes the checkout, which holds a tree, ready for the project's programs.
func (w *Work) prepare(ctx context.Context, tree workspace.Tree) (environment.Ready, error) {
	defer w.run.Busy("")
	c := w.checkout
	return w.environment.Prepare(ctx, tree, process.Command{Dir: c.Dir, Env: c.Environ(), Sandbox: c.Sandbox()})
}

func (w *Work) readSource(ctx context.Context) (err error) {
	if w.source, err = experiment.UsersTree(ctx, w.ws, w.run.Config.Worktree.CopyLimitMB); err != nil {
		return err
	}
	w.users = w.source
	habits, err := w.ws.Habits(ctx)
	w.hookFiles = habits.HookFiles
	return err
}

func (w *Work) copyIgnored(ctx context.Context, tree workspace.Tree) error {
	r := w.run
	var setUp func() error
	if r.lane != "" && r.Config.Worktree.Setup != "" {
		setUp = func() error { return SetUp(ctx, r.Config.Worktree.Setup, w.checkout.Dir, w.ws.Root) }
	}
	r.packages.Lock()
	defer r.packages.Unlock()
	err := w.checkout.CopyIgnored(ctx, r.ID, setUp)
	w.copied = err == nil
	if setUp != nil && err == nil {
		err = w.checkout.Load(ctx, tree, w.source)
	}
	if shortfall := w.checkout.Shortfall(); shortfall != "" {
		r.WarnOnce("%s", shortfall)
	}
	return err
}

// SetUp runs the configured command, if any, in a new checkout of the repository at root.
func SetUp(ctx context.Context, command, dir, root string) error {
	if command == "" {
		return nil
	}
	output, result, err := process.Capture(ctx, process.Command{Args: process.Shell(command), Dir: dir, Env: append(process.Environ(), "PEAR_ROOT="+root)})
	if err == nil && !result.OK() {
		return fault.New(fault.Environment, "the worktree's set-up command failed:\n%s", output).Hint("Correct `setup` under [worktree] in %s.", config.Path)
	}
	return err
}

// Edit lets a program work in the run's checkout, from which some files are withheld. It returns the
// tree that the program left, with those files, which is not the run's yet, and the submodules that it changed.
func (w *Work) Edit(ctx context.Context, withheld []string, program func(*checkout.Private, environment.Ready) error) (left workspace.Tree, submodules []string, err error) {
	shown, err := w.ws.Without(ctx, w.Tree(), withheld)
	if err != nil {
		return "", nil, err
	}
	c, err := w.checkoutOf(ctx, shown)
	if err != nil {
		return "", nil, err
	}
	w.loaded = ""
	versions, err := w.versionsOf(ctx, withheld)
	if err != nil {
		return "", nil, err
	}
	if err := c.Conceal(ctx, versions); err != nil { // It adds to the sandbox, so it comes first.
		return "", nil, err
	}
	ready, err := w.prepare(ctx, shown)
	if err != nil {
		return "", nil, errors.Join(err, w.environment.PutBack())
	}
	w.run.warnOfServices(ready.Gaps)
	if err := errors.Join(c.RemoveTraces(withheld), c.Begin()); err != nil {
		return "", nil, err
	}
	if err := errors.Join(program(c, ready), w.environment.PutBack()); err != nil {
		return "", nil, err
	}
	ctx = context.WithoutCancel(ctx)
	var protected []string
	for _, path := range w.Protected() {
		if rel, inside := w.ws.Rel(path); inside {
			protected = append(protected, rel)
		}
	}
	untracked, err := c.Untrack(ctx)
	if err != nil {
		return "", nil, err
	}
	w.state.Untracked = append(w.state.Untracked, untracked...)
	if left, submodules, err = c.Collect(ctx, protected); err != nil || left == shown {
		return w.Tree(), submodules, err
	}
	if left, err = w.without(ctx, w.Tree(), left, withheld); err != nil {
		return "", nil, err
	}
	// The user's uncommitted work is not a step's to clear away. Where it is still there, this changes nothing.
	left, _, err = w.ws.Apply(ctx, w.state.Landed, w.state.Base, left)
	return left, submodules, err
}

// versionsOf lists the blobs of some files, as the run has them and as each of its steps left them.
func (w *Work) versionsOf(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	steps, err := w.run.Store.Steps(ctx, w.run.ID)
	if err != nil {
		return nil, err
	}
	trees := []workspace.Tree{w.Tree()}
	for _, step := range steps {
		trees = append(trees, workspace.Tree(step.After))
	}
	return w.ws.Versions(ctx, trees, paths)
}

func (w *Work) close() {
	if w.checkout != nil {
		w.environment.Close()
		w.checkout.Release()
	}
	w.databases.Close()
}
