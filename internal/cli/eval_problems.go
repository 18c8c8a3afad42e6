package cli

import (
	"context"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"pear/internal/config"
	"pear/internal/eval"
	"pear/internal/term"
	"pear/internal/text"
)

// findEvals takes no names to mean all the built-in evals.
func (a *app) findEvals(ctx context.Context, subjects []string) ([]*eval.Eval, error) {
	if len(subjects) == 0 {
		subjects = []string{eval.All}
	}
	return eval.Find(ctx, a.dir, a.secrets(), subjects...)
}

func (a *app) listEvals(ctx context.Context, subjects []string) error {
	evals, err := a.findEvals(ctx, subjects)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]any{"evals": evals})
	}
	var rows [][]string
	for _, e := range evals {
		rows = append(rows, []string{e.Name, e.Language, e.Title})
	}
	term.Table(a.stdout, []string{"EVAL", "LANGUAGE", "TASK"}, rows)
	return nil
}

func (a *app) evalValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate [NAME|PATH]...",
		Short: "Check that an eval is unsolved at the start, and can be solved",
		Long: "Check that an eval's hidden tests fail on its starting code, and pass on its\n" +
			"reference solution. Without an argument, Pear checks every built-in eval. This\n" +
			"command needs no agent.",
		Example: "  pear eval validate evals/",
		RunE: func(command *cobra.Command, args []string) error {
			validations, err := a.validateEvals(command.Context(), args)
			if err != nil {
				return err
			}
			invalid := slices.DeleteFunc(slices.Clone(validations), func(v eval.Validation) bool { return v.Valid })
			a.say(a.human(), "Valid: %d of %s.", len(validations)-len(invalid), text.Count(len(validations), "eval"))
			if a.json {
				err = a.printJSON(map[string]any{"results": validations})
			}
			if len(invalid) > 0 {
				return errReported
			}
			return err
		},
	}
}

func (a *app) validateEvals(ctx context.Context, subjects []string) ([]eval.Validation, error) {
	home, err := a.evalHome(ctx)
	if err != nil {
		return nil, err
	}
	c, err := config.Load(home.root)
	if err != nil {
		return nil, err
	}
	evals, err := a.findEvals(ctx, subjects)
	if err != nil {
		return nil, err
	}
	validations := make([]eval.Validation, len(evals))
	var group errgroup.Group
	group.SetLimit(max(runtime.GOMAXPROCS(0)/2, 1))
	for i, e := range evals {
		group.Go(func() (err error) {
			if validations[i], err = eval.Validate(ctx, e, c); err == nil {
				a.say(a.human(), "%s: %s (%s)", e.Name, validations[i].Status, validations[i].Detail)
			}
			return err
		})
	}
	return validations, group.Wait()
}

func (a *app) evalCopyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "copy NAME DIR",
		Short:   "Copy a built-in eval to a folder, as a template for your own",
		Example: "  pear eval copy fizzbuzz evals/mine",
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := eval.Copy(args[0], a.path(args[1])); err != nil {
				return err
			}
			return a.tell(map[string]string{"dir": a.path(args[1])}, "Edit %[1]s, then check it: pear eval validate %[1]s", args[1])
		},
	}
}

// stripTypesCommand serves the loader with which evals run TypeScript on an older Node.
func (a *app) stripTypesCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "strip-types FILE",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			script, err := eval.StripTypes(a.path(args[0]))
			if err == nil {
				_, err = a.stdout.Write(script)
			}
			return err
		},
	}
}
