package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
)

func (a *app) answerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "answer [RUN] CHOICE [TEXT]",
		Short: "Answer the question that a run is waiting on",
		Long: "Answer a run's question, and continue the run. A point where a run waits for\n" +
			"your answer is called a gate. `pear status` shows the question and its choices.\n\n" +
			"If the run is still open in another terminal, it continues in that terminal.",
		Example: "  pear answer approve\n  pear answer k3f9 modify \"Round half up\"",
		Args:    cobra.RangeArgs(1, 3),
	}
	flags := addRunFlags(command)
	return a.onProject(command, func(ctx context.Context, p project, args []string) error { return a.answer(ctx, p, flags, args) })
}

func (a *app) answer(ctx context.Context, p project, flags *runFlags, args []string) error {
	run, gate, args, err := p.findGate(ctx, args)
	if err = cmp.Or(flags.check(), err); err != nil {
		return err
	}
	answer := event.Answer{Choice: strings.ToLower(args[0]), Text: strings.Join(args[1:], " ")}
	live := p.store.Live(run)
	if err := p.store.Answer(ctx, *gate, answer, p.ws.Who(ctx)); err != nil {
		return err
	}
	if !live {
		return a.resume(ctx, p, flags, run)
	}
	fmt.Fprintf(a.human(), "Answered. Run %s goes on where it was started, in the other terminal or on the board.\n", run.ID)
	run.Status = store.Running
	return a.printRun(ctx, p, run)
}

// findGate returns the gate that args are about, and the args that are the answer.
func (p project) findGate(ctx context.Context, args []string) (run store.Run, gate *store.Gate, rest []string, err error) {
	if run, err = p.store.Run(ctx, args[0]); err == nil && len(args) > 1 {
		if gate, err = p.store.Waiting(ctx, run.ID); err == nil && gate == nil {
			err = fault.New(fault.Input, "run %s is not waiting at a gate: it is %s", run.ID, run.Status).Hint("`pear status` shows the state of each run.")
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
