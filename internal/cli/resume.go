package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
)

func (a *app) resumeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "resume [RUN]",
		Short:   "Go on with a run",
		Long:    "Resume goes on from a run's last checkpoint, with the flags that it was started\nwith unless you give others. Without RUN it takes the latest unfinished one.",
		Example: "  pear resume\n  pear resume k3f9 --model opus",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addRunFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		return a.withProject(ctx, a.dir, func(p project) error {
			run, err := p.findRun(ctx, args, "unfinished run", store.Run.Resumable)
			if err != nil {
				return err
			}
			return a.resume(ctx, p, flags, run)
		})
	}
	return command
}

// findRun returns the run that args names, or else the latest of a kind.
func (p project) findRun(ctx context.Context, args []string, kind string, matches func(store.Run) bool) (store.Run, error) {
	if len(args) > 0 {
		return p.store.Run(ctx, args[0])
	}
	run, found, err := p.store.Latest(ctx, matches)
	if err == nil && !found {
		err = fault.New(fault.Input, "this repository has no %s", kind).Hint("`pear status` lists its runs; `pear new` or `pear build` starts one.")
	}
	return run, err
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

func (a *app) resume(ctx context.Context, p project, flags *runFlags, run store.Run) error {
	wf, err := blankWorkflow(run.Workflow)
	if err != nil {
		return err
	}
	if run.Undone {
		return fault.New(fault.Input, "run %s was undone", run.ID).Hint("Start a new one.")
	}
	if run.Status == store.Done {
		fmt.Fprintf(a.human(), "Run %s is done already.\n", run.ID)
		return a.printRun(ctx, p, run)
	}
	return a.inTreeOf(ctx, p, run, func(p project) error {
		return a.drive(ctx, p, flags, wf, func(ctx context.Context, e *engine.Engine) (engine.Summary, error) {
			return e.Resume(ctx, run, wf, flags.apply)
		})
	})
}

// printRun prints a stored run's document, if --json asks for one.
func (a *app) printRun(ctx context.Context, p project, run store.Run) error {
	if !a.json {
		return nil
	}
	report, err := p.report(ctx, run)
	if err != nil {
		return err
	}
	return a.printJSON(report)
}

func (p project) report(ctx context.Context, run store.Run) (runReport, error) {
	summary, err := engine.Summarize(ctx, p.store, run)
	if err != nil {
		return runReport{}, err
	}
	wf, err := blankWorkflow(run.Workflow)
	if err != nil {
		return runReport{}, err
	}
	err = engine.Load(ctx, p.store, run.ID, wf)
	return runDocument(summary, wf), err
}

func (a *app) answerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "answer [RUN] CHOICE [TEXT]",
		Short:   "Answer a run's open gate, and go on",
		Long:    "Answer settles the gate at which a run waits, and goes on with the run. If the run\nis waiting in another terminal, it goes on there. `pear status` shows the choices.",
		Example: "  pear answer approve\n  pear answer k3f9 modify \"Round half up\"",
		Args:    cobra.RangeArgs(1, 3),
	}
	flags := addRunFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		return a.withProject(ctx, a.dir, func(p project) error { return a.answer(ctx, p, flags, args) })
	}
	return command
}

func (a *app) answer(ctx context.Context, p project, flags *runFlags, args []string) error {
	run, gate, args, err := p.findGate(ctx, args)
	if err != nil {
		return err
	}
	answer := event.Answer{Choice: strings.ToLower(args[0]), Text: strings.Join(args[1:], " ")}
	live := p.store.Live(run)
	if err := cmp.Or(flags.check(), p.store.Answer(ctx, *gate, answer, engine.Who(ctx, p.ws))); err != nil {
		return err
	}
	if !live {
		return a.resume(ctx, p, flags, run)
	}
	fmt.Fprintf(a.human(), "Answered. Run %s goes on where it was started.\n", run.ID)
	run.Status = store.Running
	return a.printRun(ctx, p, run)
}

// findGate returns the gate that args are about, and the args that are the answer.
func (p project) findGate(ctx context.Context, args []string) (run store.Run, gate *store.Gate, rest []string, err error) {
	if run, err = p.store.Run(ctx, args[0]); err == nil && len(args) > 1 {
		if gate, err = p.store.Waiting(ctx, run.ID); err == nil && gate == nil {
			err = fault.New(fault.Input, "run %s is not waiting at a gate: it is %s", run.ID, run.Status).Hint("`pear status` shows where it stands.")
		}
		return run, gate, args[1:], err
	}
	unknownRun := err
	run, err = p.findRun(ctx, nil, "run that waits at a gate", func(r store.Run) bool {
		if r.Resumable() {
			gate, _ = p.store.Waiting(ctx, r.ID) // A store that fails here fails again below.
		}
		return gate != nil
	})
	if len(args) > 1 && (gate == nil || !slices.Contains(gate.Names(), strings.ToLower(args[0])) && slices.Contains(gate.Names(), args[1])) {
		err = unknownRun
	}
	return run, gate, args, err
}
