package acp

import (
	"cmp"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/config"
)

func named(name string, c config.Agent, root string, prepare preparation) (agent.Agent, error) {
	found, err := program.Find(cmp.Or(c.Command, name), root)
	if err != nil {
		return nil, err
	}
	return acp{name, found, prepare}, nil
}
