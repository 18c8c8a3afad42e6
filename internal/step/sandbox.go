package step

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/workspace"
)

func sandboxed(r *engine.Run) (bool, error) {
	if r.Config.Agent.Sandbox == "off" {
		return false, nil
	}
	missing := r.NoSandbox()
	if missing != nil && r.Config.Agent.Sandbox == "on" {
		return false, fault.New(fault.Environment, `agent.sandbox is "on", but there is no sandbox: %v`, missing).Hint(`Install bubblewrap, or set sandbox = "auto".`)
	}
	return missing == nil, nil
}

// sandbox returns what a step that works in dir is kept from, or nil if there is no sandbox.
func sandbox(r *engine.Run, s Step, c *checkout.Private, dir string) (*process.Sandbox, error) {
	if on, err := sandboxed(r); !on {
		return nil, err
	}
	ws := r.Workspace
	_, gitDir := ws.GitDirs()
	box := &process.Sandbox{
		ReadOnly: append(r.Work.Protected(), gitDir),
		Hidden:   append([]string{ws.StateDir(), r.Options.Holdout, filepath.Dir(c.Slot())}, r.Options.Hidden...),
		Writable: []string{c.Slot()},
	}
	// An agent keeps its own files in the home folder and the temporary one.
	own := slices.DeleteFunc([]string{os.Getenv("HOME"), os.TempDir()}, func(dir string) bool { _, inside := ws.Rel(dir); return !inside })
	if s.Blind != nil {
		box.Writable = []string{dir}
	}
	fallback, _, _ := r.Config.Fallback()
	switch blind := s.Blind != nil; {
	case blind && !livesIn(ws, r.Config.AgentFor(s.Role).Command+" "+fallback.Command):
		box.Hidden = append(box.Hidden, ws.Root)
	case !slices.Contains(own, ws.Root):
		box.ReadOnly, box.Writable = append(box.ReadOnly, ws.Root), append(box.Writable, own...)
		if blind {
			r.WarnOnce("The agent's program is in the repository, so the sandbox cannot hide the code from a blind step.")
		}
	}
	// A mount within another is only slower, and would show again what that one hides.
	covering := slices.Concat(box.Hidden, box.ReadOnly)
	box.ReadOnly = slices.DeleteFunc(box.ReadOnly, func(path string) bool {
		return slices.ContainsFunc(covering, func(dir string) bool { return dir != "" && strings.HasPrefix(path, dir+"/") })
	})
	for _, path := range s.Frozen {
		box.ReadOnly = append(box.ReadOnly, filepath.Join(dir, path))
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
