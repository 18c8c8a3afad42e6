package engine

import (
	"context"

	"pear/internal/checkout"
	"pear/internal/environment"
	"pear/internal/process"
	"pear/internal/workspace"
)

// warnOfServices says once what a checkout's services lack. Migrations that fail are the referee's business.
func (r *Run) warnOfServices(gaps []environment.Gap) {
	for _, gap := range gaps {
		if gap.OfService() && gap.Kind != environment.Unmigrated {
			r.WarnOnce("%s", gap.Message)
		}
	}
}

// equipForHooks gives the checkout of a git hook its own services, since many a hook runs the tests.
func (w *Work) equipForHooks(ctx context.Context, c *checkout.Checkout, tree workspace.Tree) (environ []string, release func(), err error) {
	e := environment.New(w.ws, c, environment.Options{Settings: w.run.Config.Environment, Databases: &w.databases})
	ready, err := e.PrepareServices(ctx, tree, process.Command{Dir: c.Dir, Env: c.Environ()})
	return ready.Site.Env, e.Close, err
}
