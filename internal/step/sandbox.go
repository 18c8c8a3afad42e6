package step

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/engine"
	"pear/internal/environment"
	"pear/internal/process"
	"pear/internal/workspace"
)

// sandbox adds to the checkout's box what a step that works in dir is kept from. It returns nil if there is no sandbox.
func sandbox(ctx context.Context, r *engine.Run, s Step, c *checkout.Private, box *process.Sandbox, dir string) *process.Sandbox {
	if box == nil {
		return nil
	}
	box.ReadOnly = slices.Concat(box.ReadOnly, r.Work.Protected(), c.SharedPython(ctx))
	box.Hidden = slices.Concat(box.Hidden, []string{r.Options.Holdout}, r.Options.Hidden)
	own := r.Config.AgentFor(s.Role)
	fallback, _, _ := r.Config.Fallback()
	environment.KeepReachable(box, own.BaseURL, own.Command, fallback.BaseURL, fallback.Command)
	if s.Beside != nil && s.Beside.Sandbox != nil {
		box.ReadOnly = slices.Concat(box.ReadOnly, s.Beside.Sandbox.ReadOnly)
		box.Writable = slices.Concat(box.Writable, s.Beside.Sandbox.Writable)
	}
	if s.Blind != nil {
		hideCode(r, s, box, c.Slot())
		box.Writable = append(box.Writable, dir)
	} else {
		box.ReadOnly = append(box.ReadOnly, r.Artifacts())
	}
	for _, path := range s.Frozen {
		box.ReadOnly = append(box.ReadOnly, filepath.Join(dir, path))
	}
	return box
}

// hideCode keeps a blind step from the run's checkout, which is in slot, and from the user's tree.
func hideCode(r *engine.Run, s Step, box *process.Sandbox, slot string) {
	box.Writable = slices.DeleteFunc(box.Writable, func(dir string) bool { return dir == slot })
	fallback, _, _ := r.Config.Fallback()
	if livesIn(r.Workspace, r.Config.AgentFor(s.Role).Command+" "+fallback.Command) {
		r.WarnOnce("The agent's program is in the repository, so the sandbox cannot hide the code from a blind step.")
		return
	}
	box.Hidden, box.Writable = append(box.Hidden, r.Workspace.Root), nil
	// A mount within a hidden folder would show that part of it again.
	box.ReadOnly = slices.DeleteFunc(box.ReadOnly, func(path string) bool { return workspace.Within(r.Workspace.Root, path) })
}

// livesIn reports whether a command line names a file in the work tree.
func livesIn(ws *workspace.Workspace, command string) bool {
	command = os.ExpandEnv(command)
	return strings.Contains(command, ws.Root+"/") || slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		info, err := os.Stat(ws.Abs(strings.Trim(word, `"'`)))
		return err == nil && !info.IsDir()
	})
}
