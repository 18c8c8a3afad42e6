// Package demo holds small projects and the scripted agent that works on them.
package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// AgentCommand is the hidden command of pear that plays a script.
const AgentCommand = "scripted-agent"

// SetUp makes a demo's repository in dir, or in a temporary folder if that is
// empty, and returns the folder. A paced agent types at a speed that people can follow.
func SetUp(ctx context.Context, name, dir string, paced bool) (*Script, string, error) {
	script, err := Load(name)
	if err != nil {
		return nil, "", err
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "pear-demo-"); err != nil {
			return nil, "", err
		}
	} else if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil, "", fault.New(fault.Input, "%s is not empty", dir).Hint("Give --dir a new or empty folder.")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, "", err
	}
	agent := text.ShellWords(self, AgentCommand, name)
	if paced {
		agent += " --pace 25ms"
	}
	// With the sandbox on, the scripted cheat could not even be tried.
	settings := fmt.Sprintf("[agent]\nname = \"command\"\ncommand = %s\nsandbox = \"off\"\n\n[git]\ncommit = true\npush = false\n\n", strconv.Quote(agent))
	script.project[config.Path] = append([]byte(settings), script.project[config.Path]...)
	if err := write(dir, script.project); err != nil {
		return nil, "", err
	}
	ws, err := workspace.Init(ctx, dir)
	if err != nil {
		return nil, "", err
	}
	err = git(ctx, ws, [][]string{
		{"config", "user.name", "Pear demo"}, {"config", "user.email", "demo@example.com"},
		{"config", "commit.gpgSign", "false"}, {"config", "core.hooksPath", ".git/hooks"},
		{"add", "--all"}, {"commit", "--quiet", "--message", "Start the project"},
	})
	if err == nil && script.branch != nil {
		err = script.branch.commit(ctx, ws)
	}
	return script, dir, err
}

func (b *branch) commit(ctx context.Context, ws *workspace.Workspace) error {
	if err := write(ws.Root, b.files); err != nil {
		return err
	}
	return git(ctx, ws, [][]string{
		{"branch", "--move", "--force", "main"},
		{"switch", "--quiet", "--create", b.name},
		{"add", "--all"},
		{"commit", "--quiet", "--message", b.message},
	})
}

func git(ctx context.Context, ws *workspace.Workspace, commands [][]string) error {
	for _, args := range commands {
		if _, err := ws.Git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func write(dir string, files map[string][]byte) error {
	for name, contents := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, contents, 0o644)); err != nil {
			return err
		}
	}
	return nil
}
