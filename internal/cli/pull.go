package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/forge"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
)

func (a *app) prCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pr [RUN]",
		Short: "Push a run's work, and open a pull request",
		Long: "Open a pull request for a run, with the run's report as its description. The\n" +
			"pull request is a draft if the report leaves you something to decide. You need\n" +
			"gh, the GitHub CLI, and must be logged in to it.\n\n" +
			"Pear pushes a feature branch as it is. On a long-lived branch, such as main or\n" +
			"develop, Pear pushes a new branch, pear/RUN, with only the run's commits. If you\n" +
			"run the command again, Pear updates only its own part of the description.\n\n" +
			"With --follow, Pear then watches the pull request, which needs an agent. Pear\n" +
			"works on each failed check, and on each open review comment from someone with\n" +
			"write access. It pushes the fixes and replies to the comments. It stops when the\n" +
			"checks pass and no comment is open, or after three rounds.",
		Example: "  pear pr\n  pear pr k3f9\n  pear pr --follow --yes --budget 10",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addRunFlags(command)
	flags.addFollow()
	flags.addReview(command)
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		run, err := p.findRun(ctx, args, "run", func(r store.Run) bool { return !r.Undone && r.MayChange() })
		if err != nil {
			return err
		}
		if run, err = p.originOf(ctx, run); err != nil {
			return err
		}
		if follower, stopped := p.stoppedFollower(ctx, run); stopped && flags.follow {
			return a.resume(ctx, p, flags, follower)
		}
		open := func(p project) error {
			if flags.follow {
				return a.openAndFollow(ctx, p, flags, run)
			}
			opened, err := a.openPull(ctx, p, run, false)
			if err != nil || !a.json {
				return err
			}
			return a.printJSON(opened)
		}
		if _, gone := os.Stat(run.Root); gone != nil { // The commits outlive their worktree.
			return open(p)
		}
		return a.inTreeOf(ctx, p, run, open)
	})
}

// deliver prints the report of a run that has ended, and opens its pull request if it was asked to.
func (a *app) deliver(ctx context.Context, p project, run store.Run) (*forge.Opened, error) {
	r, err := engine.Report(ctx, p.store, run)
	if err != nil || !r.HasWork() {
		return nil, err
	}
	if r.WantsPull && run.Status == store.Done {
		r.Next = ""
	}
	fmt.Fprintf(a.human(), "\n%s\n", text.Clean(r.Markdown(report.Screen)))
	if !r.WantsPull || r.Commit == r.Start {
		return nil, nil
	}
	options, err := engine.OptionsOf(ctx, p.store, run.ID)
	if err != nil {
		return nil, err
	}
	return a.openPull(ctx, p, run, options.Follow && options.Follows == nil)
}

// openPull opens or updates a run's request. If it is patient, it waits out GitHub's rate limits.
func (a *app) openPull(ctx context.Context, p project, run store.Run, patient bool) (*forge.Opened, error) {
	terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: true})
	e := &engine.Engine{Workspace: p.ws, Store: p.store, View: terminal}
	if terminal.CanAsk() {
		e.Asker = terminal
	}
	var wait forge.Wait
	if patient {
		wait = e.Wait
	}
	var opened forge.Opened
	err := wait.Through(ctx, func() (err error) {
		opened, err = e.OpenPull(ctx, run)
		return err
	})
	terminal.Close()
	if err != nil || opened == (forge.Opened{}) { // A request that was followed may be merged by now.
		return nil, err
	}
	a.say(a.human(), "%s", opened)
	return &opened, nil
}
