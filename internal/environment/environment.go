// Package environment gives a checkout what its tree needs beside files: databases and ports.
// It serves agents and the referee alike. Packages come with the files, so package packages sees to them first.
package environment

import (
	"context"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/workspace"
)

// Use says whom a checkout serves.
type Use int

// The uses.
const (
	// Verdict starts each run of the tests from what the tree itself gives.
	Verdict Use = iota
	// Agent keeps the packages that an agent installed from one step to the next.
	Agent
)

// Options holds what stays the same for as long as a checkout is held.
type Options struct {
	Use       Use
	Settings  config.Environment
	Databases *Databases   // shared with other checkouts, and closed after them; may be nil
	Progress  func(string) // told of each slow thing as it begins; may be nil
}

// Environment belongs to one checkout, for as long as that is held. It is not safe for concurrent use.
type Environment struct {
	ws       *workspace.Workspace
	checkout *checkout.Checkout
	options  Options

	// Each stage keeps here what it needs from one tree to the next.
	services services
	ports    ports
}

// New returns the environment of a checkout. It does no work until Prepare.
func New(ws *workspace.Workspace, c *checkout.Checkout, o Options) *Environment {
	return &Environment{ws: ws, checkout: c, options: o}
}

// Ready is a checkout in which a tree's programs can run.
type Ready struct {
	Tree workspace.Tree
	// Site is where and how programs run: Dir, Env and Sandbox. Of two entries in Env, the later counts.
	Site process.Command
	// Gaps are what the checkout lacks.
	Gaps []Gap
	// Servers run from the user's tree. Site hides those that it can.
	Servers []Server
	// Addresses are the entries of Site.Env that stand in for the user's services.
	Addresses []string
	// Rewritten lists the files that hold such addresses, until PutBack.
	Rewritten []string
	// Suite is that of ExpectSuite, with such addresses.
	Suite config.Suite
	// Notes are sentences for an agent's prompt.
	Notes []string
}

// Prepare makes a checkout that holds a tree ready, given how programs would run there
// without it. What it cannot provide is a Gap; an error means that nothing can run.
func (e *Environment) Prepare(ctx context.Context, tree workspace.Tree, site process.Command) (Ready, error) {
	ready := Ready{Tree: tree, Site: site}
	// Migrations must reach their database before any port is hidden.
	stages := []func(context.Context, *Ready) error{e.prepareServices, e.preparePorts}
	for _, stage := range stages {
		if err := stage(ctx, &ready); err != nil {
			return Ready{}, err
		}
	}
	return ready, nil
}

// Close ends what Prepare started. It comes before the checkout's release.
func (e *Environment) Close() {
	e.closeServices()
}

func (e *Environment) say(message string) {
	if e.options.Progress != nil {
		e.options.Progress(message)
	}
}
