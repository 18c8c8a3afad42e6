package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/environment/service"
	"pear/internal/experiment"
	"pear/internal/store"
	"pear/internal/text"
)

func (a *app) gcCommand() *cobra.Command {
	var keep int
	var age time.Duration
	command := &cobra.Command{
		Use:   "gc",
		Short: "Free disk space by deleting old runs and caches",
		Long: "Delete the logs and snapshots of old runs that are done or failed. A run is kept\n" +
			"if either --keep or --older-than covers it. You cannot undo a deleted run. Your\n" +
			"files and commits do not change. Git frees the space of the snapshots at its\n" +
			"next garbage collection.\n\n" +
			"This command also deletes Pear's template databases on your database servers,\n" +
			"and the packages that Pear installed. Pear makes them again when it needs them.",
		Example: "  pear gc\n  pear gc --keep 5 --older-than 24h",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			return a.withProject(ctx, a.dir, func(p project) error {
				forgotten, err := p.forget(ctx, keep, time.Now().Add(-age))
				if err != nil {
					return err
				}
				fmt.Fprintf(a.human(), "Forgot %s.\n", text.Count(len(forgotten), "run"))
				if dropped := checkout.DropPackages(p.ws); dropped > 0 {
					fmt.Fprintf(a.human(), "Removed %s of packages.\n", text.Count(dropped, "cached install"))
				}
				templates, err := p.dropTemplates(ctx)
				if err != nil {
					return err
				}
				if templates > 0 {
					fmt.Fprintf(a.human(), "Dropped %s.\n", text.Count(templates, "database template"))
				}
				if a.json {
					return a.printJSON(map[string][]string{"runs": forgotten})
				}
				return nil
			})
		},
	}
	command.Flags().IntVar(&keep, "keep", 20, "always keep the latest `N` runs")
	command.Flags().DurationVar(&age, "older-than", 30*24*time.Hour, "delete only runs that have not changed for this `DURATION`")
	return command
}

func (p project) dropTemplates(ctx context.Context) (int, error) {
	settings, _ := config.Load(p.ws.Root) // A mistake there hides only the addresses that it has.
	return service.Collect(ctx, p.ws, settings)
}

func (p project) forget(ctx context.Context, keep int, before time.Time) ([]string, error) {
	runs, err := p.store.Runs(ctx)
	if err != nil {
		return nil, err
	}
	forgotten := []string{}
	for i, run := range runs {
		if i < keep || run.Updated.After(before) || run.Status != store.Done && run.Status != store.Failed {
			continue
		}
		if err := p.ws.Forget(ctx, run.ID); err != nil {
			return nil, err
		}
		if err := p.store.Delete(ctx, run.ID); err != nil {
			return nil, err
		}
		forgotten = append(forgotten, run.ID)
	}
	checkout.Evict(before)
	experiment.ForgetReports(p.ws, before)
	experiment.ArtifactsOf(p.ws).Forget(forgotten, before)
	return forgotten, errors.Join(p.store.Purge(ctx), p.ws.ForgetDisplaced(before))
}
