// Package backend chooses the agent that the configuration asks for.
package backend

import (
	"strings"

	"pear/internal/agent"
	"pear/internal/agent/acp"
	"pear/internal/agent/anthropic"
	"pear/internal/agent/claude"
	"pear/internal/agent/codex"
	"pear/internal/agent/command"
	"pear/internal/agent/openai"
	"pear/internal/config"
	"pear/internal/fault"
)

type backend struct {
	name string
	open func(c config.Agent, root string) (agent.Agent, error)
}

// backends lists every back end, in order of preference.
func backends() []backend {
	return []backend{
		{"claude", claude.New},
		{"codex", codex.New},
		{"anthropic", anthropic.New},
		{"openai", openai.New},
		{"gemini", acp.Gemini},
		{"opencode", acp.OpenCode},
		{"acp", acp.New},
		{"command", command.New},
	}
}

// Names returns the names that New knows.
func Names() (names []string) {
	for _, b := range backends() {
		names = append(names, b.name)
	}
	return names
}

// New returns the configured agent, having checked for free that its program or
// key is there. Relative programs are taken from root. With no name, a command
// means command, a base URL means openai, and otherwise the first usable one wins.
func New(c config.Agent, root string) (agent.Agent, error) {
	name := strings.ToLower(strings.TrimSpace(c.Name))
	if err := agent.CheckURL(c.BaseURL); err != nil {
		return nil, err
	}
	switch {
	case name != "":
	case c.Command != "":
		name = "command"
	case c.BaseURL != "":
		name = "openai"
	default:
		return detect(c, root)
	}
	for _, b := range backends() {
		if b.name == name {
			return b.open(c, root)
		}
	}
	return nil, fault.New(fault.Input, "unknown agent %q", c.Name).Hint("Choose one of %s.", strings.Join(Names(), ", "))
}

func detect(c config.Agent, root string) (agent.Agent, error) {
	for _, b := range backends() {
		if found, err := b.open(c, root); err == nil {
			return found, nil
		}
	}
	return nil, fault.New(fault.Environment, "no agent found: none of claude, codex, gemini and opencode is on PATH, and neither ANTHROPIC_API_KEY nor OPENAI_API_KEY is set").
		Hint("Install one of them, export a key, or name an agent under [agent] in %s. `pear demo` needs no agent.", config.Path)
}
