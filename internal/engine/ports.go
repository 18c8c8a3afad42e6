package engine

import (
	"context"

	"pear/internal/environment"
	"pear/internal/workspace"
)

// warnOfServers names the user's servers that cannot be hidden, while no step has been paid for.
func (r *Run) warnOfServers(ctx context.Context, tree workspace.Tree) error {
	sandboxed, err := r.Sandboxed()
	if err != nil {
		return err
	}
	servers, err := environment.Servers(ctx, r.Workspace, tree, environment.Options{Settings: r.Config.Environment}, sandboxed)
	for _, server := range servers {
		if server.Exposed != "" {
			r.WarnInPassing("Stop %s: no work is verified while it runs. Pear cannot hide it from the tests, as %s.", server, server.Exposed)
		}
	}
	return err
}

// turnForHooks waits until git hooks can run beside no other job's tests. They may run tests too, and get no second try.
func (r *Run) turnForHooks(ctx context.Context) (*environment.Turn, error) {
	if r.Turns.Collided() {
		return r.Turns.Test(ctx, environment.Nobody)
	}
	return r.Turns.Test(ctx, environment.OnlyAgents)
}
