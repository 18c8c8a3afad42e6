package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/workflow/pair"
)

func (a *app) newCommand() *cobra.Command {
	var feature pair.Pair
	var folder string
	command := &cobra.Command{
		Use:   "new [DESCRIPTION]",
		Short: "Build a feature with an agent, and approve each stage yourself",
		Long: "Build a feature together with an agent, in four phases: Planning, Interface,\n" +
			"Implementation and Testing. You approve the design, the types, the tests and\n" +
			"each unit (a small piece of the code). Pear runs the tests itself, and writes a\n" +
			"record of the results.\n\n" +
			"You need an agent. If you give no DESCRIPTION, Pear asks for one.",
		Example: "  pear new\n  pear new \"Discount codes, one per order\" --path src/discounts",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addRunFlags(command)
	command.Flags().StringVar(&folder, "path", "", "put the feature's code in `DIR`")
	command.Flags().BoolVar(&feature.CodeFirst, "code-first", false, "write the code before the tests")
	addAllowFailing(command, &feature.AllowFailing)
	addUnlock(command, &feature.Unlock)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		if feature.Description = strings.TrimSpace(strings.Join(args, "")); feature.Description == "" && flags.yes {
			return fault.New(fault.Input, "--yes skips questions, so the feature needs a description").Hint(`Give one: pear new "…" --yes`)
		}
		return a.withProjectOrInit(ctx, func(p project) (err error) {
			if folder != "" {
				if feature.Folder, err = pair.Folder(ctx, p.ws, a.path(folder)); err != nil {
					return err
				}
			}
			return a.start(ctx, p, flags, &feature, cmp.Or(feature.Description, "A new feature"), "")
		})
	}
	return command
}
