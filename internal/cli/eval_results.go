package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/eval"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
)

func (a *app) evalHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history",
		Short: "List the results of earlier evals, one batch of trials to a line",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withResults(command.Context(), func(_ evalHome, s *store.Store) error {
				batches, err := eval.Batches(command.Context(), s)
				if err != nil {
					return err
				}
				return a.showHistory(batches)
			})
		},
	}
}

func (a *app) showHistory(batches []eval.Batch) error {
	if a.json {
		return a.printJSON(map[string]any{"batches": batches})
	}
	if len(batches) == 0 {
		return a.tell(nil, "No eval has been run here yet. Try `pear eval fizzbuzz`.")
	}
	var rows [][]string
	for _, b := range batches {
		shard, _ := b.Shard.MarshalText() // It cannot fail.
		rows = append(rows, []string{b.ID, b.Label, b.Created.Local().Format("2006-01-02 15:04"), string(b.Status), passedOf(b.Summary.Statistics), b.Subject + " " + string(shard), b.Setup.String()})
	}
	term.Table(a.stdout, []string{"BATCH", "LABEL", "STARTED", "STATUS", "PASSED", "EVALS", "SET-UP"}, rows)
	return nil
}

func (a *app) evalShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show BATCH",
		Short: "Show the results of one batch, given its id, label or JSON file",
		Args:  cobra.ExactArgs(1),
		RunE: a.onBatches(func(_ context.Context, _ *store.Store, batches []eval.Batch) error {
			return a.showBatch(batches[0])
		}),
	}
}

func (a *app) evalCompareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compare A B",
		Short: "Compare two batches, and say whether the difference could be chance",
		Long: "See which of two batches passed more often, and whether the difference could be\n" +
			"chance. Only evals that have a score in both batches count.\n\n" +
			"A and B are each a batch's id, its label, or a file from `pear eval --json`.",
		Example: "  pear eval compare sonnet opus\n  pear eval compare before.json after.json",
		Args:    cobra.ExactArgs(2),
		RunE: a.onBatches(func(_ context.Context, _ *store.Store, batches []eval.Batch) error {
			comparison, err := eval.Compare(batches[0], batches[1])
			if err != nil {
				return err
			}
			return a.showComparison(comparison)
		}),
	}
}

func (a *app) evalMergeCommand() *cobra.Command {
	var label string
	command := &cobra.Command{
		Use:   "merge SHARD...",
		Short: "Combine the results of a batch that was split with --shard",
		Long: "Combine the shards (parts) of a batch, and store them as one batch. Each SHARD\n" +
			"is a file from `pear eval --shard I/N --json`, or the id of a stored batch.\n\n" +
			"The command fails if a shard is missing, repeated, unfinished or from a\n" +
			"different batch. Failed trials do not make the command fail.",
		Example: "  pear eval merge results/*.json --label nightly",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.onBatches(func(ctx context.Context, s *store.Store, shards []eval.Batch) error {
			whole, err := eval.Merge(shards)
			if err != nil {
				return err
			}
			whole.Label = cmp.Or(label, whole.Label)
			if err := whole.Save(ctx, s); err != nil {
				return err
			}
			return a.showBatch(whole)
		}),
	}
	command.Flags().StringVar(&label, "label", "", "store the combined batch under this `NAME`")
	return command
}

// onBatches makes a command of a function of the batches that its arguments name.
func (a *app) onBatches(act func(context.Context, *store.Store, []eval.Batch) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		return a.withResults(ctx, func(_ evalHome, s *store.Store) (err error) {
			batches := make([]eval.Batch, len(args))
			for i, name := range args {
				if batches[i], err = a.loadBatch(ctx, s, name); err != nil {
					return err
				}
			}
			return act(ctx, s, batches)
		})
	}
}

func (a *app) loadBatch(ctx context.Context, s *store.Store, name string) (eval.Batch, error) {
	if info, err := os.Stat(a.path(name)); (err != nil || info.IsDir()) && !strings.HasSuffix(name, ".json") {
		return eval.Load(ctx, s, name)
	}
	data, err := text.ReadFile(a.path(name))
	if err != nil {
		return eval.Batch{}, err
	}
	return eval.Parse(name, data)
}
