package cli

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/workflow/spiral"
)

func (a *app) spiralCommand() *cobra.Command {
	var asked spiral.Spiral
	command := &cobra.Command{
		Use:   "spiral [BRIEF]",
		Short: "Compute the answer to an engineering problem, and refine it in passes",
		Long: "Get a numeric answer to an engineering problem, with a program that computes it.\n" +
			"Each pass makes the method more accurate, until the numbers stop changing. An\n" +
			"agent writes tests from your references, without seeing the code. Pear takes the\n" +
			"numbers from running the program.\n\n" +
			"You need an agent, and a file BRIEF that describes the problem (default\n" +
			spiral.DefaultBrief + "). `pear spiral init` writes a template. If the run stops, run\n" +
			"the same command again to continue.",
		Example: "  pear spiral init\n  pear spiral\n  pear spiral drag/BRIEF.md --yes --max-passes 8",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addRunFlags(command)
	command.Flags().IntVar(&asked.MaxPasses, "max-passes", 0, "stop after pass `N` (default from the configuration)")
	addAllowFailing(command, &asked.AllowFailing)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		if command.Flags().Changed("max-passes") && asked.MaxPasses < 1 {
			return fault.New(fault.Input, "--max-passes must be 1 or more").Hint("Convergence needs at least 2 passes, as it compares their results.")
		}
		return a.withProjectOrInit(ctx, func(p project) error { return a.spiral(ctx, p, flags, &asked, a.path(briefPath(args))) })
	}
	command.AddCommand(a.spiralInitCommand())
	return command
}

func briefPath(args []string) string { return cmp.Or(append(args, spiral.DefaultBrief)...) }

// spiral goes on with the brief's unfinished run, or starts one.
func (a *app) spiral(ctx context.Context, p project, flags *runFlags, asked *spiral.Spiral, brief string) error {
	if target, err := filepath.EvalSymlinks(brief); err == nil {
		brief = target
	}
	last, found, err := p.lastRun(ctx, asked, brief)
	if err != nil {
		return err
	}
	if found && last.Resumable() {
		resumed := &spiral.Spiral{}
		return a.repeat(ctx, p, flags, resumed, last, func() {
			resumed.MaxPasses, resumed.AllowFailing = cmp.Or(asked.MaxPasses, resumed.MaxPasses), asked.AllowFailing
		})
	}
	if _, err := spiral.ReadBrief(brief); err != nil {
		return err
	}
	var inside bool
	if asked.Brief, inside = p.ws.Rel(brief); !inside || !p.ws.Holds(ctx, asked.Brief) {
		return fault.New(fault.Input, "the brief %s is outside the repository, or git ignores it", brief).Hint("Move it into a folder that git tracks. Pear writes each pass's documents beside the brief.")
	}
	settings, err := config.Load(p.ws.Root)
	if err = cmp.Or(err, spiral.Check(settings.Spiral)); err != nil {
		return err
	}
	return a.start(ctx, p, flags, asked, asked.Brief, brief)
}

func (a *app) spiralInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [BRIEF]",
		Short:   "Write a template for describing the problem, and a folder for references",
		Example: "  pear spiral init\n  pear spiral init drag/BRIEF.md",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			brief, next := briefPath(args), "pear spiral"
			references, err := spiral.Init(a.path(brief))
			if err != nil {
				return err
			}
			if brief != spiral.DefaultBrief {
				next += " " + brief
			}
			return a.tell(map[string]string{"brief": a.path(brief), "references": references},
				"Describe the problem in %s, and put your sources in %s.\nThen run: %s", brief, filepath.Join(filepath.Dir(brief), filepath.Base(references)), next)
		},
	}
}
