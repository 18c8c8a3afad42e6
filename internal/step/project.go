package step

import (
	"context"
	"slices"

	"pear/internal/agent"
	"pear/internal/engine"
)

// agentProject names the folders for which the user gave their agent its rules.
func agentProject(ctx context.Context, r *engine.Run) (agent.Project, error) {
	if r.Options.Isolated {
		return agent.Project{}, nil
	}
	users, main, err := r.Workspace.Origins(ctx)
	return agent.Project{Trees: slices.Compact([]string{users, r.Workspace.Root}), Main: main}, err
}
