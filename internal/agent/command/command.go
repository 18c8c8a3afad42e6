// Package command makes any program the agent: the prompt goes to its standard
// input, and what it prints is its answer.
package command

import (
	"context"
	"strings"

	"pear/internal/agent"
	"pear/internal/agent/program"
	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/text"
)

type command struct{ program program.Program }

// New returns the agent that c.Command starts.
func New(c config.Agent, root string) (agent.Agent, error) {
	if strings.TrimSpace(c.Command) == "" {
		return nil, fault.New(fault.Input, "the command agent has no program to run").
			Hint(`Set command = "./my-agent.sh" under [agent] in %s, or PEAR_AGENT_COMMAND.`, config.Path)
	}
	found, err := program.Find(c.Command, root)
	if err != nil {
		return nil, err
	}
	return command{found}, nil
}

func (c command) Describe() string { return "command: " + c.program.String() }

func (c command) Step(ctx context.Context, req agent.Request) (agent.Result, error) {
	output := &answer{observe: req.Observe}
	stdout := text.Decoding(output)
	call := program.Call{Stdin: strings.NewReader(req.SchemaInPrompt().Text()), Stdout: stdout}
	if len(req.Schema) > 0 {
		path, remove, err := program.TempFile("pear-schema-*.json", req.Schema)
		if err != nil {
			return agent.Result{}, err
		}
		defer remove()
		call.Env = []string{"PEAR_SCHEMA=" + path}
	}
	err := c.program.Run(ctx, req, call)
	stdout.Close()
	return agent.Result{Text: req.Answer(output.String())}, err
}
