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
		Short: "Build a feature with you, in four gated phases",
		Long: "New takes a feature through Planning, Interface, Implementation and Testing.\n" +
			"You approve the design, the types, the tests and each unit; Pear runs the tests\n" +
			"itself and writes the evidence.",
		Example: "  pear new\n  pear new \"Discount codes, one per order\" --path src/discounts",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := addRunFlags(command)
	command.Flags().StringVar(&folder, "path", "", "the feature's folder `DIR`")
	command.Flags().BoolVar(&feature.CodeFirst, "code-first", false, "write the units before the test bodies")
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
