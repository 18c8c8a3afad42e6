package toolloop

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pear/internal/agent"
	"pear/internal/process"
	"pear/internal/text"
)

const (
	maxOutput    = 30 << 10 // bytes of one result that the model sees
	shellTimeout = 10 * time.Minute
)

// Tool is something that the model can call.
type Tool struct {
	Name        string
	Description string
	Properties  map[string]any // JSON Schemas, by name
	Required    []string

	changes bool
	run     func(t tree, ctx context.Context, input gjson.Result) (string, error)
}

// Tools returns the tools that a step offers.
func Tools(req agent.Request) []Tool {
	str := func(about string) any { return map[string]string{"type": "string", "description": about} }
	file, folder := str("The file's path"), str("A folder; the whole project if left out")
	tools := []Tool{{
		Name: "read", Description: "Read a file.", run: tree.read, Required: []string{"path"},
		Properties: map[string]any{"path": file, "line": map[string]string{"type": "integer", "description": "The line to start at, in a long file"}},
	}, {
		Name: "list", Description: "List the files in a folder and below it.", run: tree.list, Required: []string{},
		Properties: map[string]any{"path": folder},
	}, {
		Name: "search", Description: "Find the lines that match a regular expression.", run: tree.search, Required: []string{"pattern"},
		Properties: map[string]any{"pattern": str("A regular expression"), "path": folder},
	}, {
		Name: "write", Description: "Create a file, or replace all of it.", run: tree.write, changes: true, Required: []string{"path", "content"},
		Properties: map[string]any{"path": file, "content": str("The whole file")},
	}, {
		Name: "edit", Description: "Replace one passage of a file.", run: tree.edit, changes: true, Required: []string{"path", "old", "new"},
		Properties: map[string]any{"path": file, "old": str("Text that occurs exactly once"), "new": str("Its replacement")},
	}, {
		Name: "shell", Description: "Run a shell command in the project, such as its tests.", run: tree.shell, changes: true, Required: []string{"command"},
		Properties: map[string]any{"command": str("The command line")},
	}}
	return slices.DeleteFunc(tools, func(t Tool) bool { return t.changes && req.ReadOnly })
}

// call runs a tool. A mistake goes back to the model, which can correct it.
func (t tree) call(ctx context.Context, call Call) Result {
	input := gjson.Parse(call.Input)
	t.req.Observe(t.req.ToolCall(call.Name, input.Get("[command,pattern,path].0").Str))
	output, err := t.dispatch(ctx, call, input)
	if err != nil {
		return Result{ID: call.ID, Output: "Error: " + err.Error(), Failed: true}
	}
	return Result{ID: call.ID, Output: text.Clip(cmp.Or(output, "(nothing)"), maxOutput)}
}

func (t tree) dispatch(ctx context.Context, call Call, input gjson.Result) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	var names []string
	for _, tool := range Tools(t.req) {
		if names = append(names, tool.Name); tool.Name != call.Name {
			continue
		}
		if call.Input != "" && !json.Valid([]byte(call.Input)) {
			return "", fmt.Errorf("the input of %s is not valid JSON", tool.Name)
		}
		for _, name := range tool.Required {
			if input.Get(name).Type != gjson.String {
				return "", fmt.Errorf("%s needs the string %q", tool.Name, name)
			}
		}
		return tool.run(t, ctx, input)
	}
	return "", fmt.Errorf("there is no tool %q; the tools are %s", call.Name, strings.Join(names, ", "))
}

func (t tree) shell(ctx context.Context, input gjson.Result) (string, error) {
	output, result, err := process.Capture(ctx, process.Command{
		Args: process.Shell(input.Get("command").Str), Dir: t.req.Dir, Env: t.req.Env, Timeout: shellTimeout, Sandbox: t.req.Sandbox,
	})
	if result.TimedOut {
		return fmt.Sprintf("%s\n[ended after %s]", text.Clean(output), shellTimeout), err
	}
	return fmt.Sprintf("%s\n[exit code %d]", text.Clean(output), result.ExitCode), err
}
