package config

import (
	"cmp"
	"maps"
	"strings"
)

// UseModel makes every role use one model, or one comma-separated list of them.
func (c *Config) UseModel(names string) {
	fallback := c.Models[FallbackRole]
	if c.Models = (map[string]Names{"default": splitNames(names)}); fallback != nil {
		c.Models[FallbackRole] = fallback
	}
}

// UseAgent makes one agent play every role. What was set for another agent
// does not carry over to it.
func (c *Config) UseAgent(name string) {
	if c.Agent.Name != "" && c.Agent.Name != name && name != "command" {
		c.Agent.Command, c.Agent.BaseURL = "", ""
	}
	c.Agent.Name = name
	c.Roles = maps.Clone(c.Roles)
	for role, r := range c.Roles {
		if r.Agent != "" && r.Agent != name {
			r.Agent, r.Command, r.BaseURL = "", "", ""
			c.Roles[role] = r
		}
	}
}

// AgentFor returns the agent that plays a role.
func (c Config) AgentFor(role string) Agent {
	agent := c.Agent
	for _, r := range []Role{c.Roles["default"], c.Roles[role]} {
		if r.Agent != "" && r.Agent != agent.Name {
			agent.Name, agent.Command, agent.BaseURL = r.Agent, "", ""
		}
		agent.Command = cmp.Or(r.Command, agent.Command)
		agent.BaseURL = cmp.Or(r.BaseURL, agent.BaseURL)
	}
	return agent
}

// FallbackRole names the settings of agent.fallback under [models] and [roles].
const FallbackRole = "fallback"

// Fallback returns the agent that works while a usage limit lasts, and its model,
// if there is one. Other roles' models belong to other agents, so it takes none of them.
func (c Config) Fallback() (_ Agent, model string, ok bool) {
	agent, own := c.Agent, c.Roles[FallbackRole]
	if agent.Fallback == "" {
		return Agent{}, "", false
	} else if agent.Fallback != agent.Name {
		agent.Name, agent.Command, agent.BaseURL = agent.Fallback, "", ""
	}
	agent.Command, agent.BaseURL = cmp.Or(own.Command, agent.Command), cmp.Or(own.BaseURL, agent.BaseURL)
	return agent, cmp.Or(c.Models[FallbackRole]...), true
}

// Tuning returns a role's effort, output limit and temperature.
func (c Config) Tuning(role string) Role {
	own, rest := c.Roles[role], c.Roles["default"]
	return Role{
		Effort:      cmp.Or(own.Effort, rest.Effort),
		MaxTokens:   cmp.Or(own.MaxTokens, rest.MaxTokens),
		Temperature: cmp.Or(own.Temperature, rest.Temperature),
	}
}

// Model returns a role's model after some rejections, each of which moves one
// up its list. It is empty if the choice is left to the agent.
func (c Config) Model(role string, rejections int) string {
	models := c.ModelsOf(role)
	if len(models) == 0 {
		return ""
	}
	return models[min(rejections, len(models)-1)]
}

// ModelsOf returns a role's list of models. Of the default list, the roles that write tests
// get only the last, as weak tests let wrong code through and no rejection would show that.
func (c Config) ModelsOf(role string) Names {
	if own := c.Models[role]; len(own) > 0 {
		return own
	}
	models := c.Models["default"]
	if role == "test-author" || role == "reviewer" {
		return models[max(len(models)-1, 0):]
	}
	return models
}

// roleName knows "test-author" in any case, and with an underscore.
func roleName(written string) string { return strings.ReplaceAll(strings.ToLower(written), "_", "-") }

// respell moves what was set for a role under another spelling to its name.
func respell[T any](byRole map[string]T) {
	for written, setting := range byRole {
		if name := roleName(written); name != written {
			byRole[name] = setting
			delete(byRole, written)
		}
	}
}
