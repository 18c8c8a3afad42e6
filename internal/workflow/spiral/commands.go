package spiral

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"pear/internal/engine"
	"pear/internal/text"
)

// Commands are the shell commands of a spiral, each run from the repository's root.
type Commands struct {
	Setup string `json:"setup,omitempty" jsonschema:"installs dependencies; runs in every pass, once the manifests exist"`
	Build string `json:"build,omitempty" jsonschema:"compiles the program, if it needs that"`
	Lint  string `json:"lint,omitempty" jsonschema:"a linter or type checker that is installed"`
	Test  string `json:"test,omitempty" jsonschema:"only for checks that the usual test runners would not run"`
	Run   string `json:"run" jsonschema:"runs the program, which prints the quantities as one JSON object"`
}

type commandField struct {
	name  string
	value *string
}

func (c *Commands) fields() []commandField {
	return []commandField{{"setup", &c.Setup}, {"build", &c.Build}, {"lint", &c.Lint}, {"test", &c.Test}, {"run", &c.Run}}
}

// over returns c, with the commands that it lacks taken from others.
func (c Commands) over(others Commands) Commands {
	for i, field := range c.fields() {
		*field.value = cmp.Or(*field.value, *others.fields()[i].value)
	}
	return c
}

func (c Commands) markdown() string {
	var lines string
	for _, field := range c.fields() {
		if *field.value != "" {
			// Only a configured command can span lines, and the configuration's version is the one that runs.
			lines += field.name + ": " + strings.ReplaceAll(strings.TrimSpace(text.Clean(*field.value)), "\n", " ") + "\n"
		}
	}
	if lines == "" {
		return ""
	}
	return text.Fence("text", lines)
}

func (c *Commands) read(line string) error {
	if line == "" || strings.HasPrefix(line, "```") {
		return nil
	}
	name, command, _ := strings.Cut(line, ":")
	for _, field := range c.fields() {
		if !strings.EqualFold(strings.TrimSpace(name), field.name) {
			continue
		} else if *field.value != "" {
			return fmt.Errorf("there is a second %s command", field.name)
		}
		*field.value = strings.TrimSpace(command)
		return nil
	}
	return errors.New("a command's line starts with setup:, build:, lint:, test: or run: and nothing else")
}

func configured(r *engine.Run) Commands {
	c := r.Config.Spiral
	return Commands{Setup: c.Setup, Build: c.Build, Lint: c.Lint, Test: c.Test, Run: c.Run}
}
