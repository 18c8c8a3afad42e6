package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
)

func (a *app) reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "report [RUN]",
		Short:   "Say what a run did, and what needs a person",
		Long:    "Report prints one screen of Markdown: first what needs you, then each task with\nthe tests that prove it. Without RUN it takes the latest run.",
		Example: "  pear report\n  pear report k3f9 --json",
		Args:    cobra.MaximumNArgs(1),
	}
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		run, err := p.findRun(ctx, args, "run", func(store.Run) bool { return true })
		if err != nil {
			return err
		}
		r, err := engine.Report(ctx, p.store, run)
		if err != nil {
			return err
		} else if a.json {
			return a.printJSON(r)
		}
		fmt.Fprint(a.stdout, text.Clean(r.Markdown(report.Screen)))
		return nil
	})
}

func (a *app) prCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pr [RUN]",
		Short: "Push a run's work, and open a pull request",
		Long: "Pr pushes the run's branch, or pear/RUN if the work lies on the default branch, and\n" +
			"has gh open a pull request with the report as its body. It is a draft if anything\n" +
			"needs a person. Running it again updates the same request.",
		Example: "  pear pr\n  pear pr k3f9",
		Args:    cobra.MaximumNArgs(1),
	}
	return a.onProject(command, func(ctx context.Context, p project, args []string) error {
		run, err := p.findRun(ctx, args, "run", func(r store.Run) bool { return !r.Undone })
		if err != nil {
			return err
		}
		opened, err := a.openPull(ctx, p, run)
		if err != nil || !a.json {
			return err
		}
		return a.printJSON(opened)
	})
}

// deliver prints the report of a run that has ended, and opens its pull request if it was asked to.
func (a *app) deliver(ctx context.Context, p project, run store.Run) (*forge.Opened, error) {
	r, err := engine.Report(ctx, p.store, run)
	if err != nil || len(r.Tasks) == 0 {
		return nil, err
	}
	if r.WantsPull && run.Status == store.Done {
		r.Next = ""
	}
	fmt.Fprintf(a.human(), "\n%s\n", text.Clean(r.Markdown(report.Screen)))
	if !r.WantsPull || r.Commit == r.Start {
		return nil, nil
	}
	return a.openPull(ctx, p, run)
}

func (a *app) openPull(ctx context.Context, p project, run store.Run) (*forge.Opened, error) {
	r, err := engine.Report(ctx, p.store, run)
	if err != nil {
		return nil, err
	} else if r.Commit == r.Start || run.Undone {
		return nil, fault.New(fault.Input, "run %s has no commit to push", run.ID).Hint("`pear report %s` says where it stands.", run.ID)
	}
	pull := forge.Pull{Branch: r.Branch, Commit: r.Commit, Spare: "pear/" + run.ID, Title: run.Title, Draft: len(r.Concerns) > 0}
	if count, _ := p.ws.Git(ctx, "rev-list", "--count", r.Start+".."+r.Commit); count == "1" { // Its subject is in the repository's style.
		pull.Title, _ = p.ws.Git(ctx, "log", "-1", "--format=%s", r.Commit)
	}
	pull.Body = "Pear's verdict: **" + r.Standing() + "**.\n" + text.Unlinked(r.Body(report.Page))
	if r.Issue != "" {
		pull.Body = map[bool]string{true: "Closes ", false: "Part of "}[run.Status == store.Done] + r.Issue + "\n\n" + pull.Body
	}
	keys := text.NewRedactor(append(os.Environ(), p.ws.LocalVariables()...))
	pull.Title, pull.Body = keys.Safe(pull.Title), keys.Safe(pull.Body)
	opened, err := forge.Open(ctx, p.ws, pull)
	if err != nil {
		return nil, err
	}
	say(a.human(), "%s %s from %s: %s", map[bool]string{true: "Updated the", false: "Opened a"}[opened.Updated],
		map[bool]string{true: "draft pull request", false: "pull request"}[opened.Draft], opened.Branch, opened.URL)
	return &opened, nil
}
