package engine

import (
	"context"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Checkout returns the run's private checkout, which then holds its tree.
func (w *Work) Checkout(ctx context.Context) (_ *checkout.Private, err error) {
	r := w.run
	if w.checkout == nil {
		kind := "run"
		if r.lane != "" {
			kind = "job"
		}
		c, err := checkout.AcquirePrivate(w.ws, kind, int64(r.Config.Worktree.CopyLimitMB)<<20)
		if err != nil {
			return nil, err
		}
		w.checkout = c
		r.Busy("Preparing a private checkout")
		defer r.Busy("")
	}
	if !w.copied && r.lane == "" {
		if err := w.readSource(ctx); err != nil {
			return nil, err
		}
	}
	if wanted := string(w.Tree()) + w.state.Head; w.loaded != wanted || !w.copied {
		w.source.Head, w.loaded = w.Head(), ""
		if err := w.checkout.Load(ctx, w.Tree(), w.source); err != nil {
			return nil, err
		}
		w.loaded = wanted
	}
	if !w.copied {
		err = w.copyIgnored(ctx)
	}
	return w.checkout, err
}

func (w *Work) readSource(ctx context.Context) (err error) {
	if w.source, err = checkout.UsersTree(ctx, w.ws); err != nil {
		return err
	}
	// Poetry finds its environment by the project's path, which the checkout does not have.
	if environment := testrun.VirtualEnvironment(ctx, testrun.Job{Root: w.ws.Root, Env: w.source.Env}); environment != "" {
		if _, inside := w.ws.Rel(environment); !inside {
			w.source.Env = append(w.source.Env, "VIRTUAL_ENV="+environment)
		}
	}
	habits, err := w.ws.Habits(ctx)
	w.hookFiles = habits.HookFiles
	return err
}

func (w *Work) copyIgnored(ctx context.Context) error {
	r := w.run
	var setUp func() error
	if r.lane != "" && r.Config.Worktree.Setup != "" {
		setUp = func() error { return SetUp(ctx, r.Config.Worktree.Setup, w.checkout.Dir, w.ws.Root) }
	}
	r.packages.Lock()
	defer r.packages.Unlock()
	linked, err := w.checkout.CopyIgnored(ctx, r.ID, setUp)
	w.copied = err == nil
	if setUp != nil && err == nil {
		err = w.checkout.Load(ctx, w.Tree(), w.source)
	}
	if len(linked) > 0 {
		r.WarnOnce("Linked, not copied, being past worktree.copy_limit_mb (%d): %s. Without the sandbox, what an agent writes there reaches your own files.", r.Config.Worktree.CopyLimitMB, text.Some(linked))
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

// testSource gives the referee the packages and ignored files that the run's agents have.
func (w *Work) testSource(ctx context.Context) (checkout.Source, error) {
	if !w.copied {
		if _, err := w.Checkout(ctx); err != nil {
			return checkout.Source{}, err
		}
	}
	source := w.checkout.AsSource()
	source.Head = w.Head()
	return source, nil
}

// Edit lets a program work in the run's checkout. It returns the tree that the
// program left, which is not the run's yet, and the submodules that it changed.
func (w *Work) Edit(ctx context.Context, program func(*checkout.Private) error) (left workspace.Tree, submodules []string, err error) {
	c, err := w.Checkout(ctx)
	if err != nil {
		return "", nil, err
	}
	w.loaded = ""
	if err := c.Begin(); err != nil {
		return "", nil, err
	}
	if err := program(c); err != nil {
		return "", nil, err
	}
	ctx = context.WithoutCancel(ctx)
	var protected []string
	for _, path := range w.Protected() {
		if rel, inside := w.ws.Rel(path); inside {
			protected = append(protected, rel)
		}
	}
	if left, submodules, err = c.Collect(ctx, protected); err != nil || left == w.Tree() {
		return left, submodules, err
	}
	// The user's uncommitted work is not a step's to clear away. Where it is still there, this changes nothing.
	left, _, err = w.ws.Apply(ctx, w.state.Landed, w.state.Base, left)
	return left, submodules, err
}

// warnOfExtras names what the run's tests had, and the user's tree does not get.
func (w *Work) warnOfExtras() {
	if w.checkout == nil || !w.copied {
		return
	}
	files, packages := w.checkout.Extras()
	if len(packages) > 0 {
		w.run.Warn("The run's checkout has packages that your tree lacks: %s. Install the project's dependencies again.", text.Some(packages))
	}
	if len(files) > 0 {
		w.run.Warn("Git ignores %s, so neither your tree nor a commit has what the agents made there. If you need it, copy it from %s before the next run.", text.Some(files), w.checkout.Dir)
	}
}

func (w *Work) close() {
	if w.checkout != nil {
		w.checkout.Release()
	}
}
