package engine

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"pear/internal/agent"
	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/workspace"
)

// The roles that every workflow shares.
const (
	Planner     = "planner"
	TestAuthor  = "test-author"
	Implementer = "implementer"
	Reviewer    = "reviewer"
)

// cast holds the agents that a run has found so far.
type cast struct {
	mu        sync.Mutex
	agents    map[config.Agent]agent.Agent
	probed    bool
	noSandbox error
	unhidden  sync.Once // warns that blind steps can see
}

// Prepare finds the agents for some roles, and checks that git can commit, so
// that a run stops for neither after it has begun to spend.
func (r *Run) Prepare(ctx context.Context, roles ...string) error {
	for _, role := range roles {
		if _, err := r.agentFor(role); err != nil {
			return err
		}
	}
	if _, err := r.sandboxed(ctx); err != nil || !r.Config.Git.Commit {
		return err
	}
	_, err := r.Workspace.Identity(ctx)
	return err
}

func (r *Run) agentFor(role string) (agent.Agent, error) {
	r.cast.mu.Lock()
	defer r.cast.mu.Unlock()
	settings := r.Config.AgentFor(role)
	if found, ok := r.cast.agents[settings]; ok {
		return found, nil
	}
	found, err := r.engine.Agents(settings)
	if err != nil {
		return nil, err
	}
	if r.cast.agents == nil {
		r.cast.agents = map[config.Agent]agent.Agent{}
	}
	r.cast.agents[settings] = found
	r.Say("Agent: %s", found.Describe())
	return found, nil
}

func (r *Run) sandboxed(ctx context.Context) (bool, error) {
	r.cast.mu.Lock()
	defer r.cast.mu.Unlock()
	if r.Config.Agent.Sandbox == "off" {
		return false, nil
	}
	if !r.cast.probed {
		r.cast.probed, r.cast.noSandbox = true, process.ProbeSandbox(ctx)
	}
	if r.cast.noSandbox != nil && r.Config.Agent.Sandbox == "on" {
		return false, fault.New(fault.Environment, `agent.sandbox is "on", but there is no sandbox: %v`, r.cast.noSandbox).Hint(`Install bubblewrap, or set sandbox = "auto".`)
	}
	return r.cast.noSandbox == nil, nil
}

// sandbox returns what a step is kept from, or nil if there is no sandbox.
func (r *Run) sandbox(ctx context.Context, s Step) (*process.Sandbox, error) {
	if on, err := r.sandboxed(ctx); !on {
		return nil, err
	}
	ws := r.Workspace
	box := &process.Sandbox{ReadOnly: append(ws.GitSettings(), r.mains...), Hidden: append([]string{ws.StateDir(), r.Options.Holdout}, r.Options.Hidden...)}
	if s.Blind != nil && livesIn(r.engine.Workspace, r.Config.AgentFor(s.Role).Command) {
		r.cast.unhidden.Do(func() {
			r.Warn("The agent's program is in the repository, so the sandbox cannot hide the code from a blind step.")
		})
	} else if s.Blind != nil {
		box.Hidden = append(box.Hidden, ws.Root)
	}
	for _, path := range s.Frozen {
		box.ReadOnly = append(box.ReadOnly, ws.Abs(path))
	}
	return box, nil
}

// livesIn reports whether a command line names a file in the work tree.
func livesIn(ws *workspace.Workspace, command string) bool {
	command = os.ExpandEnv(command)
	return strings.Contains(command, ws.Root+"/") || slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		info, err := os.Stat(ws.Abs(strings.Trim(word, `"'`)))
		return err == nil && !info.IsDir()
	})
}
