package checkout

import (
	"os"
	"path/filepath"
	"slices"

	"pear/internal/process"
	"pear/internal/workspace"
)

// UseSandbox promises that every program in the checkout runs in its Sandbox.
// What is too large to copy is then linked, and not left out.
func (c *Checkout) UseSandbox() { c.sandboxed = true }

// Sandbox returns what keeps a program in the checkout from the user's files,
// from Pear's state and from other checkouts. It is nil without UseSandbox.
func (c *Checkout) Sandbox() *process.Sandbox {
	if !c.sandboxed {
		return nil
	}
	_, gitDir := c.ws.GitDirs()
	box := &process.Sandbox{
		ReadOnly: slices.Concat([]string{gitDir}, c.neighbours, c.environments, c.largeNeighbours),
		Hidden:   slices.Concat([]string{c.ws.StateDir(), filepath.Dir(c.slot)}, c.hiddenObjects),
		Writable: []string{c.slot},
	}
	for _, name := range c.tooLarge {
		box.ReadOnly = append(box.ReadOnly, filepath.Join(c.source.Dir, name))
	}
	// Programs keep their own files in the home folder and the temporary one, even if those are in the tree.
	own := slices.DeleteFunc([]string{os.Getenv("HOME"), os.TempDir()}, func(dir string) bool { return !workspace.Within(c.ws.Root, dir) })
	if !slices.Contains(own, c.ws.Root) {
		box.ReadOnly = append(box.ReadOnly, c.ws.Root)
		box.Writable = append(box.Writable, own...)
	}
	return box
}
