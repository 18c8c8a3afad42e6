package cli

import (
	"context"

	"pear/internal/config"
	"pear/internal/environment"
	"pear/internal/process"
	"pear/internal/workspace"
)

// ports says what becomes of each server that runs from the user's tree.
func (e *examination) ports(ctx context.Context, ws *workspace.Workspace, tree workspace.Tree, settings config.Config) {
	sandboxed, _ := process.Sandboxed(ctx, settings.Agent.Sandbox) // The sandbox has a line of its own.
	servers, err := environment.Servers(ctx, ws, tree, environment.Options{Settings: settings.Environment}, sandboxed)
	if len(servers) == 0 {
		e.note("ports", "no server from this tree listens on a port that the tests name", err)
	}
	for _, server := range servers {
		if server.Exposed == "" {
			e.note("ports", server.String()+" is hidden from the tests", nil)
			continue
		}
		e.warn("ports", server.String()+" cannot be hidden from the tests, as "+server.Exposed, "No work is verified while it runs. Stop it first.")
	}
}
