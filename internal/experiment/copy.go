package experiment

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/process"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Copy is a checkout of some tree, which an agent may run beside its own.
type Copy struct {
	Dir string
	// Launcher is a program that runs its arguments in Dir, with that tree's packages and databases.
	Launcher string
	Sandbox  *process.Sandbox // nil if there is none

	bench *bench
}

// OpenCopy makes a checkout of a tree, as tests would get it.
func (l *Lab) OpenCopy(ctx context.Context, tree workspace.Tree) (*Copy, error) {
	b, err := l.openBench(ctx, referee.Claim{})
	if err != nil {
		return nil, err
	}
	c := &Copy{Dir: b.checkout.Dir, Launcher: filepath.Join(b.checkout.Slot(), "run"), bench: b}
	if err = b.prepare(ctx, referee.Version{Code: tree}, false); err == nil {
		c.Sandbox = b.site().Sandbox
		err = os.WriteFile(c.Launcher, []byte(launcher(b.site())), 0o700)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close hands the checkout back.
func (c *Copy) Close() {
	_ = os.Remove(c.Launcher) // The next copy writes its own.
	c.bench.close()
}

// launcher sets only the variables that the checkout changes, so that it holds none of the user's secrets.
func launcher(site process.Command) string {
	own := process.Environ()
	changed := slices.DeleteFunc(slices.Clone(site.Env), func(variable string) bool { return slices.Contains(own, variable) })
	return strings.Join([]string{
		"#!/bin/sh",
		"cd " + text.ShellWords(site.Dir) + " || exit",
		"exec env " + text.ShellWords(changed...) + ` "$@"`,
		"",
	}, "\n")
}
