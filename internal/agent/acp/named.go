package acp

import (
	"cmp"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/config"
)

// Gemini returns the agent that runs Gemini CLI, or c.Command in its place.
func Gemini(c config.Agent, root string) (agent.Agent, error) {
	if untrusted := agent.Google().Check(c, c.BaseURL); untrusted != nil {
		return nil, untrusted.Refusal("gemini")
	}
	return named("gemini", c, root, func(req agent.Request) program.Call {
		// Nobody can have marked the run's checkout as trusted, and without that it reads none of the project's notes.
		call := program.Call{Args: []string{"--acp"}, Env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}}
		if req.Isolated {
			call.Env = []string{"GEMINI_CLI_TRUST_WORKSPACE=false"}
		}
		if c.BaseURL != "" {
			call.Env = append(call.Env, "GOOGLE_GEMINI_BASE_URL="+c.BaseURL)
		}
		return call
	})
}

// OpenCode returns the agent that runs OpenCode, or c.Command in its place.
func OpenCode(c config.Agent, root string) (agent.Agent, error) {
	return named("opencode", c, root, func(req agent.Request) program.Call {
		call := program.Call{Args: []string{"acp"}}
		if req.ReadOnly { // By default it asks for no permission.
			call.Env = append(call.Env, `OPENCODE_PERMISSION={"edit":"deny","bash":"deny"}`)
		}
		if req.Isolated {
			call.Env = append(call.Env, "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1")
		}
		return call
	})
}

func named(name string, c config.Agent, root string, start func(agent.Request) program.Call) (agent.Agent, error) {
	found, err := program.Find(cmp.Or(c.Command, name), root)
	if err != nil {
		return nil, err
	}
	return acp{name, found, start}, nil
}
